#include "schedule/replay.h"

#include "base/heap.h"

bool replay_was_crowded(struct concurrency concurrency, int64_t cores)
{
	return cores > 0 && concurrency.running > 1.1 * (double)cores &&
	       concurrency.cores_used > 0.75 * (double)cores;
}

/* With N steps on C cores, computing takes N / C times as long; sleeping takes no longer. */
static int64_t uncrowded_duration(const struct occupancy *occupancy, const struct stored_step *step,
                                  int64_t cores)
{
	struct concurrency concurrency = occupancy_concurrency(occupancy, step);
	if (step->cpu_us < 0 || !replay_was_crowded(concurrency, cores))
		return step->wall_us;
	int64_t queued_us = (int64_t)((double)step->cpu_us *
	                              (concurrency.running / concurrency.cores_used - 1));
	return max_i64(step->wall_us - queued_us, min_i64(step->cpu_us, step->wall_us));
}

void replay_init(struct replay *replay, const struct graph *graph,
                 const struct occupancy *occupancy, int64_t cores)
{
	*replay = (struct replay){.graph = graph,
	                          .durations_us = mem_alloc(graph->nodes.count, sizeof(int64_t))};
	for (size_t i = 0; i < graph->nodes.count; i++) {
		const struct node *node = &graph->nodes.items[i];
		replay->durations_us[i] =
		        node->step ? uncrowded_duration(occupancy, node->step, cores) +
		                             graph->dispatch_us
		                   : node->wall_us;
		replay->cpu_us += node->step ? max_i64(node->step->cpu_us, 0) : 0;
	}
}

void replay_release(struct replay *replay)
{
	free(replay->durations_us);
}

struct scheduler {
	const struct replay *replay;
	enum replay_order order;
	int64_t now_us;
	struct heap ready, running;
};

/* Only steps need a job slot. The next step of the same recipe keeps that recipe's slot, and so
 * comes first.
 */
static void make_ready(struct scheduler *scheduler, size_t index, bool continues_job)
{
	const struct node *node = &scheduler->replay->graph->nodes.items[index];
	int64_t priority = scheduler->order == REPLAY_LONG_FIRST ? -node->tail_us : node->start_us;
	if (node->step)
		heap_push(&scheduler->ready, continues_job ? INT64_MIN : priority, index);
	else
		heap_push(&scheduler->running,
		          scheduler->now_us + scheduler->replay->durations_us[index], index);
}

int64_t replay_wall(const struct replay *replay, int64_t jobs, enum replay_order order)
{
	const struct graph *graph = replay->graph;
	struct scheduler scheduler = {.replay = replay, .order = order};
	size_t *waiting = mem_alloc(graph->nodes.count, sizeof(*waiting));
	int64_t free_slots = jobs ? jobs : INT64_MAX;
	for (size_t i = 0; i < graph->nodes.count; i++)
		if (!(waiting[i] = graph->nodes.items[i].before.count))
			make_ready(&scheduler, i, false);
	while (scheduler.ready.count || scheduler.running.count) {
		for (; free_slots && scheduler.ready.count; free_slots--) {
			size_t index = heap_pop(&scheduler.ready).value;
			heap_push(&scheduler.running,
			          scheduler.now_us + replay->durations_us[index], index);
		}
		struct heap_item ended = heap_pop(&scheduler.running);
		const struct node *node = &graph->nodes.items[ended.value];
		scheduler.now_us = ended.key;
		free_slots += node->step != NULL;
		VEC_EACH(edge, &node->after)
			if (!--waiting[edge->node])
				make_ready(&scheduler, edge->node,
				           node->step && edge->cause == EDGE_ORDER &&
				                   node->after.count == 1);
	}
	free(waiting);
	VEC_RELEASE(&scheduler.ready);
	VEC_RELEASE(&scheduler.running);
	return scheduler.now_us;
}
