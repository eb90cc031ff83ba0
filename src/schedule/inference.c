#include "schedule/inference.h"

#include "base/clock.h"

/* Shorter pauses are the build tool's own work. Without `run`, unrecorded steps also look like
 * pauses. */
#define RUN_TOLERANCE_US (80 * MILLISECOND_US)
#define WRAPPER_TOLERANCE_US (200 * MILLISECOND_US)

/* A wrapper that took longer to start was testing its compiler, which happens once. */
#define USUAL_LEAD_US (5 * MILLISECOND_US)

struct moment {
	int64_t time_us;
	size_t node;
};
typedef VEC(struct moment) moment_list;

struct guesser {
	struct graph *graph;
	const struct occupancy *occupancy;
	int64_t slots, tolerance_us;
	moment_list ends, gates;
};

static int compare_moments(const void *a, const void *b)
{
	return compare_i64(((const struct moment *)a)->time_us,
	                   ((const struct moment *)b)->time_us);
}

static const struct moment *latest_by(const moment_list *moments, int64_t time_us)
{
	size_t low = 0;
	for (size_t high = moments->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (moments->items[middle].time_us <= time_us)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &moments->items[low - 1] : NULL;
}

static void add_unobserved(struct guesser *guesser, const struct segment *segment)
{
	const struct moment *last = latest_by(&guesser->ends, segment->start_us);
	size_t node = graph_add_node(guesser->graph, segment->start_us,
	                             segment->end_us - segment->start_us);
	if (last)
		graph_add_edge(guesser->graph, last->node, node, EDGE_INFERRED);
	guesser->graph->unobserved_us += segment->end_us - segment->start_us;
	VEC_ADD(&guesser->gates, (struct moment){segment->end_us, node});
}

static void find_gates(struct guesser *guesser)
{
	const struct segment *segments = guesser->occupancy->segments.items;
	size_t count = guesser->occupancy->segments.count;
	int64_t free_since_us = 0; /* a slot has been free, and no step has started, since then */
	for (size_t i = 0; i < count; i++) {
		const struct segment *segment = &segments[i];
		if (i && (segments[i - 1].running >= guesser->slots ||
		          segment->running > segments[i - 1].running))
			free_since_us = segment->start_us;
		bool was_waiting = segment->running < guesser->slots &&
		                   segment->end_us - free_since_us >= guesser->tolerance_us;
		const struct moment *end = latest_by(&guesser->ends, segment->end_us);
		if (!segment->running &&
		    segment->end_us - segment->start_us >= guesser->tolerance_us)
			add_unobserved(guesser, segment);
		else if (was_waiting && end && end->time_us == segment->end_us)
			VEC_ADD(&guesser->gates, *end);
	}
}

/* When the last thing that it is known to wait for had ended. */
static int64_t known_ready_time(const struct graph *graph, const struct node *node)
{
	int64_t ready_us = 0;
	VEC_EACH(edge, &node->before)
		ready_us = max_i64(ready_us, graph->nodes.items[edge->node].start_us +
		                                     graph->nodes.items[edge->node].wall_us);
	return ready_us;
}

static bool is_unexplained(const struct guesser *guesser, const struct node *node,
                           const struct moment *gate)
{
	int64_t margin_us =
	        guesser->graph->nodes.items[gate->node].step ? guesser->tolerance_us : 0;
	return known_ready_time(guesser->graph, node) + margin_us < gate->time_us;
}

/* A step that read nothing of the build's, and started only as all else had ended, waited for all
 * of it. */
static void join_loose_ends(struct guesser *guesser, size_t index, size_t *next_end)
{
	struct node *nodes = guesser->graph->nodes.items;
	for (; *next_end < guesser->ends.count &&
	       guesser->ends.items[*next_end].time_us <= nodes[index].start_us;
	     ++*next_end) {
		size_t ended = guesser->ends.items[*next_end].node;
		if (ended < index && !nodes[ended].after.count)
			graph_add_edge(guesser->graph, ended, index, EDGE_INFERRED);
	}
}

static void connect_steps(struct guesser *guesser)
{
	struct graph *graph = guesser->graph;
	size_t next_end = 0;
	for (size_t i = 0; i < guesser->occupancy->steps.count; i++) {
		struct node *node = &graph->nodes.items[i];
		int64_t dispatched_us = node->start_us - node->step->lead_us;
		const struct moment *gate = latest_by(&guesser->gates, dispatched_us);
		const struct moment *last = latest_by(&guesser->ends, dispatched_us);
		bool knew_nothing = !node->before.count;
		if (gate && gate->node != i && is_unexplained(guesser, node, gate)) {
			/* Every step waits for the build tool to start up, so that edge is no
			 * guess. */
			bool is_start_up = !graph->nodes.items[gate->node].step &&
			                   !graph->nodes.items[gate->node].start_us;
			graph_add_edge(graph, gate->node, i,
			               is_start_up ? EDGE_ORDER : EDGE_INFERRED);
			if (knew_nothing && last && last->node == gate->node &&
			    occupancy_at(guesser->occupancy, gate->time_us - 1)->running == 1)
				join_loose_ends(guesser, i, &next_end);
		} else if (last && last->node < i &&
		           known_ready_time(graph, node) < last->time_us &&
		           (node->step->is_opaque ||
		            graph->nodes.items[last->node].step->is_opaque)) {
			/* Nothing is known of a static program's files, so its neighbours in time
			 * stand in. */
			graph_add_edge(graph, last->node, i, EDGE_INFERRED);
		}
	}
}

static int compare_times(const void *a, const void *b)
{
	return compare_i64(*(const int64_t *)a, *(const int64_t *)b);
}

static int64_t median_dispatch(const struct guesser *guesser)
{
	id_list delays = {0};
	for (size_t i = 0; i < guesser->occupancy->steps.count; i++) {
		const struct node *node = &guesser->graph->nodes.items[i];
		int64_t start_us = node->start_us - node->step->lead_us;
		const struct moment *last = latest_by(&guesser->ends, start_us);
		if (last && start_us - last->time_us < guesser->tolerance_us)
			VEC_ADD(&delays, start_us - last->time_us +
			                         min_i64(node->step->lead_us, USUAL_LEAD_US));
	}
	VEC_SORT(&delays, compare_times);
	int64_t median_us = delays.count ? delays.items[delays.count / 2] : 0;
	VEC_RELEASE(&delays);
	return median_us;
}

void inference_add_edges(struct graph *graph, const struct occupancy *occupancy, int64_t jobs)
{
	struct occupancy slots;
	occupancy_of_slots(&slots, occupancy);
	struct guesser guesser = {.graph = graph,
	                          .occupancy = &slots,
	                          .slots = jobs ? max_i64(jobs, slots.most_running) : INT64_MAX,
	                          .tolerance_us = graph->saw_every_process ? RUN_TOLERANCE_US
	                                                                   : WRAPPER_TOLERANCE_US};
	for (size_t i = 0; i < occupancy->steps.count; i++)
		VEC_ADD(&guesser.ends,
		        (struct moment){
		                graph->nodes.items[i].start_us + graph->nodes.items[i].wall_us, i});
	VEC_SORT(&guesser.ends, compare_moments);
	find_gates(&guesser);
	connect_steps(&guesser);
	graph->dispatch_us = median_dispatch(&guesser);
	VEC_RELEASE(&guesser.ends);
	VEC_RELEASE(&guesser.gates);
	occupancy_release(&slots);
}
