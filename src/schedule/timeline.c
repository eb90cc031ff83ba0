#include "schedule/timeline.h"

#include "base/clock.h"
#include "base/format.h"
#include "query/caveats.h"
#include "query/short_paths.h"
#include "schedule/inference.h"

#define SHORTEST_WAIT_US (200 * MILLISECOND_US)
/* What is left for the system and for whatever else is running. */
#define USABLE_MEMORY 0.9
/* At a slow disk's speed, this many bytes explain a microsecond of waiting. */
enum {
	DISK_BYTES_PER_US = 50
};

static int compare_stretches(const void *a, const void *b)
{
	return compare_i64(((const struct serial_stretch *)b)->wall_us,
	                   ((const struct serial_stretch *)a)->wall_us);
}

static void find_serial_stretches(struct timeline *timeline)
{
	const struct occupancy *occupancy = &timeline->occupancy;
	VEC_EACH(segment, &occupancy->segments) {
		int64_t length_us = segment->end_us - segment->start_us;
		timeline->parallelism +=
		        (double)(length_us * segment->running) / (double)occupancy->wall_us;
		timeline->peak_memory_kb = max_i64(timeline->peak_memory_kb, segment->memory_kb);
		timeline->serial_us += segment->alone ? length_us : 0;
		/* Every change of job leaves the others alone for a moment. */
		if (segment->alone && length_us * 100 >= occupancy->wall_us)
			VEC_ADD(&timeline->serial,
			        (struct serial_stretch){segment->alone, segment->start_us,
			                                length_us});
	}
	VEC_SORT(&timeline->serial, compare_stretches);
}

static bool machine_waited_for_disk(const struct timeline *timeline, const struct stored_step *step)
{
	int64_t sum = 0;
	int64_t count = 0;
	VEC_EACH(sample, &timeline->samples) {
		if (sample->time_us > step->start_us &&
		    sample->time_us <= step->start_us + step->wall_us) {
			sum += sample->io_wait;
			count++;
		}
	}
	/* In thousandths of the machine: half a core or more. */
	return count && sum * max_i64(timeline->cores, 1) >= 500 * count;
}

static int compare_waiters(const void *a, const void *b)
{
	return compare_i64(((const struct waiter *)b)->waited_us,
	                   ((const struct waiter *)a)->waited_us);
}

static void find_waiters(struct timeline *timeline)
{
	VEC_EACH(step, &timeline->occupancy.steps) {
		struct waiter waiter = {step, step->wall_us - step->cpu_us, WAIT_FOR_OTHER};
		if (step->cpu_us < 0 || waiter.waited_us < SHORTEST_WAIT_US ||
		    waiter.waited_us * 10 < step->wall_us * 3)
			continue;
		struct concurrency concurrency = occupancy_concurrency(&timeline->occupancy, step);
		bool would_compute = (double)step->cpu_us * concurrency.running >
		                     0.5 * (double)step->wall_us * concurrency.cores_used;
		if (replay_was_crowded(concurrency, timeline->cores) && would_compute)
			waiter.cause = WAIT_FOR_CORES;
		else if (step->disk_bytes > waiter.waited_us * DISK_BYTES_PER_US / 2 ||
		         (step->disk_bytes > 0 && machine_waited_for_disk(timeline, step)))
			waiter.cause = WAIT_FOR_DISK;
		VEC_ADD(&timeline->waiters, waiter);
	}
	VEC_SORT(&timeline->waiters, compare_waiters);
}

struct prediction timeline_predict(const struct timeline *timeline, int64_t jobs)
{
	struct prediction prediction = {
	        jobs, replay_wall(&timeline->replay, jobs, REPLAY_AS_RECORDED), UNKNOWN};
	if (timeline->cores > 0 && timeline->replay.cpu_us)
		prediction.wall_here_us =
		        max_i64(prediction.wall_us, timeline->replay.cpu_us / timeline->cores);
	return prediction;
}

static void predict(struct timeline *timeline, int64_t recorded_jobs)
{
	const struct replay *replay = &timeline->replay;
	int64_t best_us = replay_wall(replay, 0, REPLAY_AS_RECORDED);
	int64_t usual =
	        recorded_jobs > 0 ? recorded_jobs : max_i64(timeline->occupancy.most_running, 1);
	for (int64_t jobs = 1;; jobs *= 2) {
		if (jobs > usual && jobs < 2 * usual)
			VEC_ADD(&timeline->predictions, timeline_predict(timeline, usual));
		struct prediction prediction = timeline_predict(timeline, jobs);
		VEC_ADD(&timeline->predictions, prediction);
		if (prediction.wall_us <= best_us + best_us / 50)
			break;
	}
	timeline->usual_jobs = usual;
	timeline->long_first_saving_us =
	        max_i64(replay_wall(replay, usual, REPLAY_AS_RECORDED) -
	                        replay_wall(replay, usual, REPLAY_LONG_FIRST),
	                0);
}

static int compare_descending(const void *a, const void *b)
{
	return compare_i64(*(const int64_t *)b, *(const int64_t *)a);
}

/* In the worst case, the largest steps all run at once. */
static int64_t most_jobs_that_fit(const struct occupancy *occupancy, int64_t memory_kb)
{
	id_list sizes = {0};
	size_t fitting = 0;
	VEC_EACH(step, &occupancy->steps)
		if (step->max_rss_kb >= 0)
			VEC_ADD(&sizes, step->max_rss_kb);
	VEC_SORT(&sizes, compare_descending);
	for (int64_t left_kb = (int64_t)((double)memory_kb * USABLE_MEMORY);
	     fitting < sizes.count && sizes.items[fitting] <= left_kb;)
		left_kb -= sizes.items[fitting++];
	int64_t jobs = memory_kb <= 0 || !sizes.count ? UNKNOWN
	               : fitting == sizes.count       ? 0
	                                              : max_i64((int64_t)fitting, 1);
	VEC_RELEASE(&sizes);
	return jobs;
}

static void load_graph(struct timeline *timeline, struct store *store, const struct build *build)
{
	struct connections known = {.saw_every_process = build->is_run};
	store_list_dependencies(store, build->id, &known.dependencies);
	store_list_orderings(store, build->id, &known.orderings);
	graph_init(&timeline->graph, &timeline->occupancy, &known);
	inference_add_edges(&timeline->graph, &timeline->occupancy, build->jobs);
	graph_measure(&timeline->graph);
	VEC_RELEASE(&known.dependencies);
	VEC_RELEASE(&known.orderings);
}

bool timeline_make(struct timeline *timeline, struct store *store, struct arena *arena,
                   const struct build *build, struct err *err)
{
	*timeline = (struct timeline){.cores = build->cores, .machine_peak_kb = UNKNOWN};
	if (!occupancy_load(&timeline->occupancy, store, arena, build, err))
		return false;
	store_list_machine_samples(store, build->id, &timeline->samples);
	VEC_EACH(sample, &timeline->samples)
		timeline->machine_peak_kb = max_i64(timeline->machine_peak_kb, sample->used_kb);
	VEC_EACH(step, &timeline->occupancy.steps)
		VEC_ADD(&timeline->names, step->name);
	short_paths_prepare(&timeline->names);
	load_graph(timeline, store, build);
	replay_init(&timeline->replay, &timeline->graph, &timeline->occupancy, build->cores);
	find_serial_stretches(timeline);
	find_waiters(timeline);
	predict(timeline, build->jobs);
	timeline->most_jobs_that_fit = most_jobs_that_fit(&timeline->occupancy, build->memory_kb);
	return store_ok(store, err);
}

void timeline_release(struct timeline *timeline)
{
	occupancy_release(&timeline->occupancy);
	graph_release(&timeline->graph);
	replay_release(&timeline->replay);
	VEC_RELEASE(&timeline->samples);
	VEC_RELEASE(&timeline->names);
	VEC_RELEASE(&timeline->serial);
	VEC_RELEASE(&timeline->waiters);
	VEC_RELEASE(&timeline->predictions);
}

/* Steps that started late, though nothing that they read was built. */
static int64_t count_unexplained(const struct timeline *timeline)
{
	int64_t first_end_us = INT64_MAX;
	int64_t unexplained = 0;
	VEC_EACH(node, &timeline->graph.nodes) {
		if (!node->step)
			continue;
		unexplained += node->step->kind == STEP_OTHER && !node->before.count &&
		               node->start_us >= first_end_us &&
		               node->wall_us * 50 >= timeline->occupancy.wall_us;
		first_end_us = min_i64(first_end_us, node->start_us + node->wall_us);
	}
	return unexplained;
}

void timeline_add_caveats(const struct timeline *timeline, const struct chosen_build *chosen,
                          text_list *notes)
{
	const struct graph *graph = &timeline->graph;
	struct arena *arena = chosen->arena;
	int64_t unexplained = count_unexplained(timeline);
	if (graph->unobserved_us)
		VEC_ADD(notes,
		        arena_format(arena, "For %s no recorded step was running: %s",
		                     format_time(arena, graph->unobserved_us),
		                     graph->saw_every_process ? "that is the build tool's own time."
		                                              : "that time is unobserved."));
	if (!chosen->build->has_graphs)
		VEC_ADD(notes, "An import has no links or dependencies, so the path and the "
		               "predictions rest on timing alone.");
	else if (!graph->saw_every_process)
		VEC_ADD(notes, "Only wrapped steps were seen. `btprof run -- CMD` records "
		               "generators, archives and links too.");
	if (graph->inferred_edges)
		VEC_ADD(notes,
		        arena_format(arena, "%zu of %zu dependencies are inferred from timing.",
		                     graph->inferred_edges,
		                     graph->inferred_edges + graph->known_edges));
	if (unexplained)
		VEC_ADD(notes,
		        arena_format(
		                arena,
		                "%s started late and read nothing that was built. If that was for "
		                "a prerequisite, such as a stamp file, the critical path and the "
		                "predictions are too short; a run at a higher -j would show it.",
		                format_count(arena, unexplained, "step")));
	if (timeline->occupancy.untimed)
		VEC_ADD(notes,
		        arena_format(
		                arena, "Left out for want of a start time: %s.",
		                format_count(arena, (int64_t)timeline->occupancy.untimed, "step")));
	caveats_about_opacity(chosen, notes);
}
