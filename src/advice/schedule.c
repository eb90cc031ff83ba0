/* Advice on when the steps run, and on those that hold the others up. */
#include "advice/advisers.h"

#include "base/format.h"
#include "base/heap.h"
#include "base/path.h"
#include "base/text.h"
#include "query/short_paths.h"
#include "store/totals.h"
#include "toolchain/command_line.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
	MOST_PARTS = 4,
	STEPS_TRIED = 3,
	NAMES_SHOWN = 4
};
/* Reordering moves this much by chance. */
#define LEAST_WALL_SHARE 0.03
#define LEAST_EMPTY_SLOTS 0.3
/* What is left of GNU ld's time with lld, and of a serial LTO link for each further job. */
#define FAST_LINKER_TIME 0.5
#define PARALLEL_PART_OF_LTO 0.8

void advise_on_duplicates(struct adviser *adviser)
{
	const struct compile_groups *compiles = &adviser->compiles;
	struct advice advice = {.kind = ADVICE_SCHEDULE, .removes_repeats = true};
	struct interner seen = {0};
	text_list sources = {0};
	for (size_t i = 0; i < compiles->units.count && !compiles->build->is_import; i++) {
		const struct grouped_unit *unit = &compiles->units.items[i];
		const uint64_t key[] = {compiles->groups.items[unit->group].flags_hash,
		                        (uint64_t)unit->facts.source_id};
		if (intern_add(&seen, key, sizeof(key)) || *unit->facts.source == '<')
			continue;
		VEC_ADD(&advice.savings, (struct saving){i, (double)unit->cpu_us});
		VEC_ADD(&sources, advice_path(adviser, unit->facts.source));
	}
	short_paths_prepare(&sources);
	advice.name = format_list(compiles->arena, &sources, NAMES_SHOWN);
	advice.action = arena_format(compiles->arena, "Compile %s only once", advice.name);
	adviser_say(adviser, &advice.evidence,
	            "%s repeat%s another of the same source with the same flags.",
	            format_count(compiles->arena, (int64_t)advice.savings.count, "compile"),
	            advice.savings.count == 1 ? "s" : "");
	VEC_ADD(&advice.edits, "Link one object into each program that needs it; in CMake: "
	                       "add_library(NAME OBJECT ...)");
	adviser_add(adviser, &advice);
	VEC_RELEASE(&sources);
	intern_release(&seen);
}

static struct advice wall_advice(enum advice_kind kind, const char *name, int64_t saved_us)
{
	return (struct advice){
	        .kind = kind, .name = name, .wall_us = saved_us, .saves_only_wall = true};
}

static void add_if_sizeable(struct adviser *adviser, struct advice *advice)
{
	if ((double)advice->wall_us >= LEAST_WALL_SHARE * (double)adviser->compiles.build->wall_us)
		adviser_add(adviser, advice);
	else
		advice_release(advice);
}

static void advise_more_jobs(struct adviser *adviser)
{
	const struct timeline *timeline = &adviser->timeline;
	struct arena *arena = adviser->compiles.arena;
	int64_t jobs = timeline->most_jobs_that_fit > 0
	                       ? min_i64(timeline->cores, timeline->most_jobs_that_fit)
	                       : timeline->cores;
	if (jobs <= timeline->usual_jobs || !adviser->compiles.build->jobs)
		return;
	struct advice advice =
	        wall_advice(ADVICE_SCHEDULE, arena_format(arena, "-j%" PRId64, jobs),
	                    timeline_predict(timeline, timeline->usual_jobs).wall_here_us -
	                            timeline_predict(timeline, jobs).wall_here_us);
	advice.action = arena_format(arena, "Build with %s", advice.name);
	adviser_say(adviser, &advice.evidence, "At most %s ran at once, on %s.",
	            format_count(arena, timeline->usual_jobs, "job"),
	            format_count(arena, timeline->cores, "core"));
	adviser_say(adviser, &advice.edits, "Give the build tool %s", advice.name);
	add_if_sizeable(adviser, &advice);
}

static void advise_fewer_jobs(struct adviser *adviser)
{
	const struct timeline *timeline = &adviser->timeline;
	struct arena *arena = adviser->compiles.arena;
	int64_t memory_kb = adviser->compiles.build->memory_kb;
	int64_t waited_us = 0;
	if (timeline->most_jobs_that_fit <= 0 ||
	    timeline->occupancy.most_running <= timeline->most_jobs_that_fit ||
	    timeline->peak_memory_kb <= memory_kb)
		return;
	VEC_EACH(waiter, &timeline->waiters)
		waited_us += waiter->cause == WAIT_FOR_DISK ? waiter->waited_us : 0;
	struct advice advice = wall_advice(
	        ADVICE_SCHEDULE, arena_format(arena, "-j%" PRId64, timeline->most_jobs_that_fit),
	        waited_us / timeline->occupancy.most_running);
	advice.is_warning = true;
	advice.action = arena_format(arena, "Build with no more than %s, to stay within memory",
	                             advice.name);
	adviser_say(adviser, &advice.evidence,
	            "Jobs that ran together had peaks of %s in all, and the machine has %s. They "
	            "waited %s for the disk.",
	            format_memory(arena, timeline->peak_memory_kb), format_memory(arena, memory_kb),
	            format_time(arena, waited_us));
	adviser_say(adviser, &advice.edits, "Give the build tool %s", advice.name);
	adviser_add(adviser, &advice);
}

static void advise_on_order(struct adviser *adviser)
{
	const struct timeline *timeline = &adviser->timeline;
	struct arena *arena = adviser->compiles.arena;
	const struct node *late = NULL;
	int64_t slots = adviser->compiles.slots;
	/* The job that could have started soonest, and had most to follow it when it did. */
	VEC_EACH(node, &timeline->graph.nodes)
		if (node->step &&
		    (!late || min_i64(node->start_us - node->head_us, node->tail_us) >
		                      min_i64(late->start_us - late->head_us, late->tail_us)))
			late = node;
	if (!late)
		return;
	struct advice advice =
	        wall_advice(ADVICE_SCHEDULE, late->step->name,
	                    replay_wall(&timeline->replay, slots, REPLAY_AS_RECORDED) -
	                            replay_wall(&timeline->replay, slots, REPLAY_LONG_FIRST));
	advice.step_id = late->step->id;
	advice.action = arena_format(arena, "Start %s and the other long jobs first",
	                             advice_path(adviser, advice.name));
	adviser_say(adviser, &advice.evidence, "It takes %s, and started %s into a build of %s.",
	            format_time(arena, late->wall_us), format_time(arena, late->start_us),
	            format_time(arena, timeline->occupancy.wall_us));
	adviser_say(adviser, &advice.edits,
	            "Move %s to the front of its list of sources or prerequisites",
	            path_base(advice.name));
	add_if_sizeable(adviser, &advice);
}

/* The wall time saved if a step took `new_us`, while `added_us` of work had to find other slots. */
static int64_t saving_if_shorter(struct adviser *adviser, size_t node, int64_t new_us,
                                 int64_t added_us)
{
	struct replay *replay = &adviser->timeline.replay;
	int64_t slots = adviser->compiles.slots;
	int64_t old_us = replay->durations_us[node];
	int64_t before_us = replay_wall(replay, slots, REPLAY_AS_RECORDED);
	int64_t busy_us = added_us;
	replay->durations_us[node] = new_us;
	for (size_t i = 0; i < adviser->timeline.occupancy.steps.count; i++)
		busy_us += replay->durations_us[i];
	int64_t after_us = max_i64(replay_wall(replay, slots, REPLAY_AS_RECORDED), busy_us / slots);
	replay->durations_us[node] = old_us;
	return before_us - after_us;
}

/* Its self time, and the name of the costliest. */
static int64_t time_of_kind(struct adviser *adviser, int64_t unit_id, enum kind kind,
                            struct total *costliest)
{
	total_list totals = {0};
	int64_t sum_us = 0;
	store_totals_of_units(adviser->compiles.store, &(id_list){&unit_id, 1, 0}, kind,
	                      &(struct id_map){0}, &totals);
	*costliest = (struct total){0};
	VEC_EACH(total, &totals) {
		sum_us += total->self_us;
		*costliest = total->total_us > costliest->total_us ? *total : *costliest;
	}
	VEC_RELEASE(&totals);
	return sum_us;
}

static void advise_splitting(struct adviser *adviser, size_t node, const struct unit_facts *unit)
{
	struct arena *arena = adviser->compiles.arena;
	struct total function;
	int64_t parts = min_i64(adviser->compiles.slots, MOST_PARTS);
	int64_t whole_us = adviser->timeline.replay.durations_us[node];
	/* Each part parses the headers again. */
	int64_t headers_us =
	        (int64_t)((double)whole_us *
	                  (double)time_of_kind(adviser, unit->id, KIND_HEADER, &function) /
	                  (double)max_i64(unit->wall_us, 1));
	int64_t part_us = headers_us + (whole_us - headers_us) / parts;
	struct advice advice =
	        wall_advice(ADVICE_SPLIT, unit->source,
	                    saving_if_shorter(adviser, node, part_us, part_us * (parts - 1)));
	const char *shown = advice_path(adviser, unit->source);
	time_of_kind(adviser, unit->id, KIND_FUNCTION, &function);
	advice.step_id = unit->step_id;
	advice.one_off_us = (double)(headers_us * (parts - 1));
	advice.action = arena_format(arena, "Split %s into %" PRId64 " files", shown, parts);
	adviser_say(adviser, &advice.evidence,
	            "It takes %s of the build's %s, and other job slots stand empty while it ends.",
	            format_time(arena, unit->wall_us),
	            format_time(arena, adviser->timeline.occupancy.wall_us));
	if (function.total_us * 2 >= unit->wall_us) {
		const char *name = adviser_name(adviser, function.name_id);
		advice.action =
		        arena_format(arena, "Split the function `%s` of %s over %" PRId64 " files",
		                     name, shown, parts);
		adviser_say(adviser, &advice.evidence, "%s of that goes on `%s`.",
		            format_time(arena, function.total_us), name);
	}
	adviser_say(adviser, &advice.edits,
	            "%s: divide it evenly; `btprof show %s` lists what is inside", shown,
	            text_shell_word(arena, path_base(shown)));
	add_if_sizeable(adviser, &advice);
}

static void advise_on_link(struct adviser *adviser, size_t node, const struct stored_step *step)
{
	struct arena *arena = adviser->compiles.arena;
	text_list words = {0};
	struct command_line line;
	store_load_command(adviser->compiles.store, arena, step->id, &words);
	command_line_parse(&line, arena, words.items, words.count);
	const char *lto = command_line_find(&line, "-flto -flto=*");
	bool is_serial_lto = lto && text_among(lto, "-flto -flto=1 -flto=full") &&
	                     step->cpu_us < step->wall_us * 5 / 4;
	bool is_fast = command_line_find(&line, "-fuse-ld=lld* -fuse-ld=mold --ld-path=*") ||
	               strstr(step->tool, "lld") || strstr(step->tool, "mold");
	double left =
	        !lto ? FAST_LINKER_TIME
	             : 1 - PARALLEL_PART_OF_LTO +
	                        PARALLEL_PART_OF_LTO / (double)max_i64(adviser->timeline.cores, 1);
	if (lto ? is_serial_lto : !is_fast) {
		int64_t new_us =
		        (int64_t)(left * (double)adviser->timeline.replay.durations_us[node]);
		struct advice advice = wall_advice(ADVICE_SCHEDULE, step->name,
		                                   saving_if_shorter(adviser, node, new_us, 0));
		advice.action = arena_format(arena, "Link %s %s", advice_path(adviser, step->name),
		                             lto ? "with parallel LTO" : "with lld or mold");
		adviser_say(adviser, &advice.evidence,
		            "The link takes %s, and is on the critical path. The saving is a rule "
		            "of thumb.",
		            format_time(arena, step->wall_us));
		VEC_ADD(&advice.edits, lto ? "Use -flto=auto with GCC, or -flto=thin with Clang"
		                           : "Add -fuse-ld=lld or -fuse-ld=mold to the link flags");
		add_if_sizeable(adviser, &advice);
	}
	command_line_release(&line);
	VEC_RELEASE(&words);
}

/* Tries the longest steps of the critical path, and of those that ran alone. */
static void advise_on_long_steps(struct adviser *adviser)
{
	const struct timeline *timeline = &adviser->timeline;
	struct id_map is_alone = {0};
	struct heap longest = {0};
	for (size_t i = 0; i < timeline->serial.count && i < STEPS_TRIED; i++)
		*id_map_at(&is_alone, timeline->serial.items[i].step->id) = 1;
	for (size_t i = 0; i < timeline->occupancy.steps.count; i++) {
		const struct node *node = &timeline->graph.nodes.items[i];
		if (node->is_critical || id_map_get(&is_alone, node->step->id))
			heap_push(&longest, -node->wall_us, i);
	}
	for (int tried = 0; tried < 2 * STEPS_TRIED && longest.count; tried++) {
		size_t node = heap_pop(&longest).value;
		const struct stored_step *step = &timeline->occupancy.steps.items[node];
		if (step->kind == STEP_LINK)
			advise_on_link(adviser, node, step);
		bool leaves_slots_empty =
		        occupancy_concurrency(&timeline->occupancy, step).running <
		        (double)adviser->compiles.slots - LEAST_EMPTY_SLOTS;
		VEC_EACH(unit, &adviser->compiles.units)
			if (unit->facts.step_id == step->id && !unit->facts.is_share &&
			    leaves_slots_empty)
				advise_splitting(adviser, node, &unit->facts);
	}
	VEC_RELEASE(&longest);
	id_map_release(&is_alone);
}

void advise_on_schedule(struct adviser *adviser)
{
	advise_more_jobs(adviser);
	advise_fewer_jobs(adviser);
	advise_on_order(adviser);
	advise_on_long_steps(adviser);
}
