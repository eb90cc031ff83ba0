#include "capture/run_steps.h"

#include "base/hash.h"
#include "base/text.h"
#include "capture/build_finder.h"
#include "capture/run_step_record.h"
#include "toolchain/tools.h"

/* Deeper processes count as part of the step above them. */
enum {
	DEEPEST = 200
};

struct divider {
	struct step_context context;
	struct process *processes;
	struct step_sink *sink;
	bool *contains_steps;
	int *linkers; /* by process: how many there are in its subtree */
	size_t *next_line;
	struct arena arena;
};

typedef VEC(size_t) index_list;

/* In the graph of orderings, a node is a step's uid or a meeting point of several; 0 is the start.
 */
typedef uint64_t node;

static const char *program_of(const struct process *process)
{
	return process->last.count ? path_base(process->last.words[0]) : "";
}

static void note_jobs(struct divider *divider, const struct process *tool)
{
	text_list words = {tool->last.words, tool->last.count, 0};
	int64_t jobs = build_jobs_in_arguments(&words);
	if (jobs == UNKNOWN && tool == divider->processes &&
	    text_among(program_of(tool), TOOL_MAKES))
		jobs = build_jobs_in_makeflags(
		        text_from_env("MAKEFLAGS") ? text_from_env("MAKEFLAGS") : "");
	divider->sink->jobs = max_i64(divider->sink->jobs, jobs);
}

/* An opaque build tool shows no jobs, so it is a step itself. */
static bool schedules_in_sight(const struct process *process)
{
	return tool_is_scheduler(program_of(process)) &&
	       (!process->opacity || process->children.count > process->early_children);
}

static void mark_containers(struct divider *divider)
{
	struct process_tree *tree = divider->context.tree;
	for (size_t i = tree->processes.count; i--;) {
		const struct process *process = &divider->processes[i];
		if (schedules_in_sight(process)) {
			divider->contains_steps[i] = true;
			note_jobs(divider, process);
		}
		divider->linkers[i] += tool_is_linker(program_of(process));
		divider->contains_steps[i] |=
		        divider->linkers[i] > 1; /* each link deserves a row */
		divider->linkers[process->parent] += i ? divider->linkers[i] : 0;
		if (i && (divider->contains_steps[i] || process->claim))
			divider->contains_steps[process->parent] = true;
		if (process->previous_line)
			divider->next_line[process->previous_line] = i;
		VEC_EACH(use, &process->files)
			*id_map_at(&divider->context.readers, (int64_t)(intptr_t)use->path) +=
			        !use->is_write;
	}
	/* A build script is made of the commands that it runs. */
	int64_t children_us = 0;
	VEC_EACH(child, &divider->processes->children)
		children_us += divider->processes[*child].outcome.wall_us;
	divider->contains_steps[0] |=
	        children_us && (tool_is_shell(program_of(divider->processes)) ||
	                        2 * children_us > divider->processes->outcome.wall_us);
}

static void order(struct divider *divider, node before, node after)
{
	if (before && before != after)
		VEC_ADD(divider->sink->orderings, (struct ordering){before, after});
}

/* The point at which `a` and `b` have both happened. If `a` is a meeting point already, `b` is
 * added to it. */
struct meeting {
	node point;
	bool is_own;
};

static void meet(struct divider *divider, struct meeting *meeting, node arrival)
{
	if (!meeting->point || arrival == meeting->point) {
		meeting->point = arrival;
		return;
	}
	if (!meeting->is_own) {
		node point = random_u64() | 1;
		order(divider, meeting->point, point);
		*meeting = (struct meeting){point, true};
	}
	order(divider, arrival, meeting->point);
}

static node add_step(struct divider *divider, const size_t *tops, size_t count, node after)
{
	struct record record;
	record_init(&record, ORIGIN_RECORDED);
	run_step_record_fill(&record, &divider->arena, &divider->context, tops, count);
	node step = record.uid;
	divider->sink->on_step(divider->sink->context, &record);
	record_release(&record);
	arena_reset(&divider->arena);
	order(divider, after, step);
	return step;
}

static node add_process(struct divider *divider, size_t index, node after, int depth);

/* A recipe of several lines is one step, unless some line holds steps of its own. */
static node add_job(struct divider *divider, size_t first, node after, int depth)
{
	index_list lines = {0};
	bool splits = false;
	int linkers = 0;
	for (size_t line = first; line; line = divider->next_line[line]) {
		VEC_ADD(&lines, line);
		splits |= divider->contains_steps[line] || divider->processes[line].claim ||
		          (linkers += divider->linkers[line]) > 1;
	}
	if (!splits)
		after = add_step(divider, lines.items, lines.count, after);
	for (size_t i = 0; splits && i < lines.count; i++)
		after = add_process(divider, lines.items[i], after, depth);
	VEC_RELEASE(&lines);
	return after;
}

struct running_job {
	int64_t end_us;
	node done;
};

static int64_t end_of(const struct outcome *outcome)
{
	return outcome->start_us + outcome->wall_us;
}

/* A shell, or a script that never runs two commands at once, waits for each. A build tool is free
 * to choose. */
static bool runs_in_turn(const struct divider *divider, const struct process *parent)
{
	if (!parent->last.count || tool_is_shell(program_of(parent)))
		return true;
	for (size_t i = 1; i < parent->children.count; i++)
		if (divider->processes[parent->children.items[i]].outcome.start_us <
		    end_of(&divider->processes[parent->children.items[i - 1]].outcome))
			return false;
	return !tool_is_scheduler(program_of(parent));
}

/* As `tee` in `make | tee log`: it lives as long as the build before it, and only passes text
 * along. */
static bool filters_output(const struct divider *divider, const size_t *child,
                           const index_list *siblings)
{
	enum {
		NEIGHBOURS = 3
	};
	const struct outcome *own = &divider->processes[*child].outcome;
	size_t at = (size_t)(child - siblings->items);
	if (divider->contains_steps[*child] || divider->processes[*child].claim ||
	    (own->user_us + own->system_us) * 10 > own->wall_us)
		return false;
	/* The members of a pipeline may announce themselves in any order. */
	for (size_t i = at > NEIGHBOURS ? at - NEIGHBOURS : 0;
	     i < siblings->count && i <= at + NEIGHBOURS; i++) {
		const struct outcome *source = &divider->processes[siblings->items[i]].outcome;
		if (divider->contains_steps[siblings->items[i]] &&
		    llabs(own->start_us - source->start_us) + llabs(end_of(own) - end_of(source)) <
		            source->wall_us / 10)
			return true;
	}
	return false;
}

static node add_children(struct divider *divider, const index_list *children, bool is_sequential,
                         node after, int depth)
{
	VEC(struct running_job) running = {0};
	VEC_EACH(child, children) {
		const struct outcome *outcome = &divider->processes[*child].outcome;
		struct meeting ended = {0};
		size_t kept = 0;
		if (divider->processes[*child].previous_line ||
		    (is_sequential && filters_output(divider, child, children)))
			continue;
		for (size_t i = 0; is_sequential && i < running.count; i++) {
			if (running.items[i].end_us <= outcome->start_us)
				meet(divider, &ended, running.items[i].done);
			else
				running.items[kept++] = running.items[i];
		}
		running.count = is_sequential ? kept : running.count;
		after = ended.point ? ended.point : after;
		node done = add_job(divider, *child, after, depth + 1);
		VEC_ADD(&running, (struct running_job){end_of(outcome), done});
	}
	struct meeting all = {0};
	VEC_EACH(job, &running)
		meet(divider, &all, job->done);
	VEC_RELEASE(&running);
	return all.point ? all.point : after;
}

/* The program that a shell became, once the shell's own commands have been made steps. */
static node add_last_program(struct divider *divider, size_t index, node after)
{
	struct process *process = &divider->processes[index];
	int64_t end_us = end_of(&process->outcome);
	VEC_EACH(child, &process->children) {
		const struct outcome *earlier = &divider->processes[*child].outcome;
		process->outcome.start_us =
		        min_i64(max_i64(process->outcome.start_us, end_of(earlier)), end_us);
	}
	process->outcome.wall_us = end_us - process->outcome.start_us;
	process->outcome.user_us = UNKNOWN; /* its figures include theirs */
	process->children.count = 0;
	return add_step(divider, &index, 1, after);
}

/* Returns the point at which the process is done. */
static node add_process(struct divider *divider, size_t index, node after, int depth)
{
	const struct process *process = &divider->processes[index];
	size_t early = process->early_children;
	if (!process->claim && (!divider->contains_steps[index] || depth >= DEEPEST))
		return add_step(divider, &index, 1, after);
	/* bash runs the last command of `a; b` by becoming it. */
	if (early && depth < DEEPEST)
		after = add_children(divider, &(index_list){process->children.items, early, 0},
		                     true, after, depth);
	if (process->claim) {
		order(divider, after, process->claim);
		return process->claim;
	}
	if (early == process->children.count)
		return early && !schedules_in_sight(process)
		               ? add_last_program(divider, index, after)
		               : after;
	return add_children(
	        divider,
	        &(index_list){process->children.items + early, process->children.count - early, 0},
	        runs_in_turn(divider, process), after, depth);
}

void run_steps_divide(struct process_tree *tree, const char *build_log, struct step_sink *sink)
{
	struct divider divider = {
	        .context = {.tree = tree,
	                    .build_log =
	                            build_log ? process_tree_path(tree, NULL, build_log) : NULL},
	        .processes = tree->processes.items,
	        .sink = sink,
	        .contains_steps = mem_alloc(tree->processes.count, sizeof(bool)),
	        .linkers = mem_alloc(tree->processes.count, sizeof(int)),
	        .next_line = mem_alloc(tree->processes.count, sizeof(size_t))};
	sink->jobs = UNKNOWN;
	mark_containers(&divider);
	add_process(&divider, 0, 0, 0);
	free(divider.contains_steps);
	free(divider.linkers);
	free(divider.next_line);
	id_map_release(&divider.context.readers);
	arena_release(&divider.arena);
}
