#include "capture/jobs.h"

#include "base/hash.h"
#include "capture/build_finder.h"
#include "capture/job_record.h"
#include "toolchain/tools.h"

/* Deeper processes count as part of the step above them. */
enum {
	DEEPEST = 200
};

struct divider {
	struct job_context context;
	struct process *processes;
	struct job_sink *sink;
	bool *contains_steps;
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
	divider->sink->jobs = max_i64(divider->sink->jobs, build_jobs_in_arguments(&words));
}

static void survey(struct divider *divider)
{
	struct process_tree *tree = divider->context.tree;
	for (size_t i = tree->processes.count; i--;) {
		const struct process *process = &divider->processes[i];
		if (tool_is_scheduler(program_of(process))) {
			divider->contains_steps[i] = true;
			note_jobs(divider, process);
		}
		if (i && (divider->contains_steps[i] || process->claim))
			divider->contains_steps[process->parent] = true;
		if (process->previous_line)
			divider->next_line[process->previous_line] = i;
		VEC_EACH(use, &process->files)
			*id_map_at(&divider->context.readers, (int64_t)(intptr_t)use->path) +=
			        !use->is_write;
	}
	/* A build script is made of the commands that it runs. */
	divider->contains_steps[0] |=
	        divider->processes->children.count && tool_is_shell(program_of(divider->processes));
}

static void order(struct divider *divider, node before, node after)
{
	if (before && before != after)
		VEC_ADD(divider->sink->orderings, (struct ordering){before, after});
}

/* The point at which `a` and `b` have both happened. Extends `a` in place if it is such a point
 * already. */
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
	record_init(&record, "recorded");
	job_record_fill(&record, &divider->arena, &divider->context, tops, count);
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
	for (size_t line = first; line; line = divider->next_line[line]) {
		VEC_ADD(&lines, line);
		splits |= divider->contains_steps[line] || divider->processes[line].claim;
	}
	if (!splits)
		after = add_step(divider, lines.items, lines.count, after);
	for (size_t i = 0; splits && i < lines.count; i++)
		after = add_process(divider, lines.items[i], after, depth);
	free(lines.items);
	return after;
}

struct running_job {
	int64_t end_us;
	node done;
};

/* A shell starts each command only after those that it has waited for. A build tool is free to
 * choose. */
static node add_children(struct divider *divider, size_t index, node after, int depth)
{
	const struct process *parent = &divider->processes[index];
	bool is_sequential = !parent->last.count || tool_is_shell(program_of(parent));
	VEC(struct running_job) running = {0};
	VEC_EACH(child, &parent->children) {
		const struct outcome *outcome = &divider->processes[*child].outcome;
		struct meeting ended = {0};
		size_t kept = 0;
		if (divider->processes[*child].previous_line)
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
		VEC_ADD(&running, (struct running_job){outcome->start_us + outcome->wall_us, done});
	}
	struct meeting all = {0};
	VEC_EACH(job, &running)
		meet(divider, &all, job->done);
	free(running.items);
	return all.point ? all.point : after;
}

/* Returns the point at which the process is done. */
static node add_process(struct divider *divider, size_t index, node after, int depth)
{
	node claim = divider->processes[index].claim;
	if (claim) {
		order(divider, after, claim);
		return claim;
	}
	if (divider->contains_steps[index] && depth < DEEPEST)
		return add_children(divider, index, after, depth);
	return add_step(divider, &index, 1, after);
}

void jobs_divide(struct process_tree *tree, const char *build_log, struct job_sink *sink)
{
	struct divider divider = {
	        .context = {.tree = tree,
	                    .build_log =
	                            build_log ? process_tree_path(tree, NULL, build_log) : NULL},
	        .processes = tree->processes.items,
	        .sink = sink,
	        .contains_steps = mem_alloc(tree->processes.count, sizeof(bool)),
	        .next_line = mem_alloc(tree->processes.count, sizeof(size_t))};
	sink->jobs = UNKNOWN;
	survey(&divider);
	add_process(&divider, 0, 0, 0);
	free(divider.contains_steps);
	free(divider.next_line);
	id_map_release(&divider.context.readers);
	arena_release(&divider.arena);
}
