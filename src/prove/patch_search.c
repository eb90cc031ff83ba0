#include "prove/patch_search.h"

#include "base/clock.h"
#include "os/helper.h"
#include "os/procfs.h"
#include "prove/extern_trial.h"
#include "prove/repair.h"

#include <math.h>
#include <signal.h>
#include <sys/resource.h>

#define POLL_US (10 * MILLISECOND_US)
/* A header that the names in a file speak for is tried all the same, if it is this much. */
#define LEAST_DOUBTED_SHARE 0.02
/* An early patch is worth its compiles if it has this much of all that is hoped for. */
#define LEAST_EARLY_PART 0.1

enum {
	MOST_DOUBTED_LINES = 4,
	MOST_ATTEMPTS = 8,
	/* The first units teach the most, and all that run beside them would learn the same. */
	FIRST_JOBS = 2
};

struct job {
	struct helper helper;
	struct search *search;
	size_t unit;
	struct extern_edit *edit; /* that it tries in place of a unit, or NULL */
	const char *path;
};

union job_result {
	struct repair_result repair;
	struct extern_result trial;
};

struct search {
	struct patch_plan *plan;
	struct include_map *map;
	struct progress *progress;
	int64_t deadline_us;
	VEC(struct job) jobs; /* by slot */
	size_t running, allowed;
	cut_group_list groups;
	edit_list edits;
	bool is_whole;    /* nothing is deferred */
	double *hoped_us; /* by line */
	size_t hoped_count;
};

static bool must_stop(const struct search *search)
{
	return scratch_is_interrupted() ||
	       (search->deadline_us && clock_steady_us() >= search->deadline_us);
}

static void replan(struct search *search)
{
	if (search->is_whole)
		cuts_prune(search->plan->includes, &search->groups);
	else
		cuts_measure(search->plan->includes);
	patch_plan_edits(search->plan, &search->edits);
}

static void run_job(void *context, void *result)
{
	const struct job *job = context;
	size_t slot = (size_t)(job - job->search->jobs.items);
	scratch_take_core(slot);
	if (job->edit)
		extern_trial_run(job->search->plan, job->edit, slot, job->path, result);
	else
		repair_unit(job->search->plan, job->unit, slot, result);
}

static void start_job(struct search *search, size_t unit, struct extern_edit *edit)
{
	struct job *job = search->jobs.items;
	while (job->search)
		job++;
	*job = (struct job){.search = search,
	                    .unit = unit,
	                    .edit = edit,
	                    .path = edit ? scratch_path(&search->plan->compiler, "symbols") : NULL};
	search->plan->units.items[unit].is_running = !edit;
	search->running++;
	helper_start(&job->helper, sizeof(union job_result), true, run_job, job);
}

static void take_repair(struct search *search, size_t number, const struct repair_result *result)
{
	struct proof_unit *unit = &search->plan->units.items[number];
	bool has_failed = !result->proof.signature && !result->lesson_count;
	unit->proof = result->proof.signature ? result->proof : unit->proof;
	unit->attempts += !result->proof.signature || result->lesson_count;
	repair_take_lessons(search->plan, result);
	if (result->is_hopeless || has_failed || unit->attempts > MOST_ATTEMPTS)
		repair_give_up(search->plan, number,
		               *result->why ? arena_text(search->plan->includes->arena, result->why)
		                            : "no proof was found for a TU that reads it");
	if (result->lesson_count || !result->proof.signature)
		replan(search);
	search->allowed = result->lesson_count
	                          ? (size_t)max_i64((int64_t)search->allowed / 2, FIRST_JOBS)
	                          : search->allowed + 1;
	search->allowed = (size_t)min_i64((int64_t)search->allowed, (int64_t)search->jobs.count);
}

static void end_job(struct search *search, struct job *job)
{
	helper_release(&job->helper);
	search->plan->units.items[job->unit].is_running = false;
	search->running--;
	job->search = NULL;
}

/* False if it must stop. What ran then is ended. */
static bool await_job(struct search *search)
{
	for (; !must_stop(search); clock_sleep_us(POLL_US)) {
		VEC_EACH(job, &search->jobs) {
			if (!job->search || !helper_has_ended(&job->helper))
				continue;
			if (job->edit)
				extern_trial_take(search->plan, job->edit, job->path,
				                  job->helper.result);
			else
				take_repair(search, job->unit, job->helper.result);
			end_job(search, job);
			return true;
		}
	}
	VEC_EACH(job, &search->jobs)
		if (job->helper.pid)
			kill(-job->helper.pid, SIGTERM);
	VEC_EACH(job, &search->jobs) {
		helper_wait(&job->helper);
		if (job->search)
			end_job(search, job);
	}
	return false;
}

static bool try_externs(struct search *search)
{
	bool ok = true;
	VEC_EACH(edit, &search->plan->externs) {
		extern_trial_choose_keeper(search->plan, edit);
		progress_report_on(search->progress, "Proving", 0, "extern templates");
		ok = ok && (search->running < search->jobs.count || await_job(search));
		if (ok && edit->is_planned)
			start_job(search, 0, edit);
	}
	while (ok && search->running)
		ok = await_job(search);
	return ok;
}

/* The cheapest that needs a proof, since its faults are the quickest to learn from. */
static bool find_next(const struct search *search, size_t *next)
{
	const struct map_unit *best = NULL;
	double proven_us = 0;
	double all_us = 0;
	for (size_t i = 0; i < search->map->units.count; i++) {
		const struct proof_unit *unit = &search->plan->units.items[i];
		const struct map_unit *reader = &search->map->units.items[i];
		uint64_t signature = patch_plan_signature(search->plan, &search->edits, i);
		all_us += signature || !search->is_whole ? reader->cpu_us : 0;
		proven_us += signature && signature == unit->proof.signature ? reader->cpu_us : 0;
		if (signature && signature != unit->proof.signature && !unit->is_running &&
		    (!best || reader->cpu_us < best->cpu_us)) {
			best = reader;
			*next = i;
		}
	}
	if (best)
		progress_report_on(search->progress, "Proving", proven_us / fmax(all_us, 1),
		                   path_base(search->map->files.items[best->source].path));
	return best;
}

static bool prove_all(struct search *search, struct patch_outcome *outcome)
{
	struct proven_patch patch;
	replan(search);
	for (size_t unit = 0;;) {
		if (search->running < search->allowed && !must_stop(search) &&
		    find_next(search, &unit))
			start_job(search, unit, NULL);
		else if (!search->running && !find_next(search, &unit))
			break;
		else if (!await_job(search))
			return false;
	}
	proven_patch_make(&patch, search->plan);
	bool is_better = patch.measured_us > outcome->patch.measured_us &&
	                 (double)patch.measured_us >=
	                         cuts_least_saving_us(search->map) * (double)patch.edits.count / 2;
	proven_patch_release(is_better ? &outcome->patch : &patch);
	if (is_better)
		outcome->patch = patch;
	return true;
}

static void defer_all(struct search *search, bool is_deferred)
{
	VEC_EACH(line, &search->map->lines)
		line->is_deferred = is_deferred;
	VEC_EACH(edit, &search->plan->externs)
		edit->is_deferred = is_deferred;
	search->is_whole = !is_deferred;
}

static double cpu_of_readers(const struct include_map *map, const index_list *lines)
{
	double us = 0;
	VEC_EACH(unit, &map->units) {
		bool reads = false;
		VEC_EACH(line, lines)
			reads |= map_unit_has(unit, unit->has, map->lines.items[*line].from);
		us += reads ? unit->cpu_us : 0;
	}
	return us;
}

/* Defers all but the best groups whose readers are `part` of the build. False if that is no use. */
static bool choose_early_patch(struct search *search, double part, double *chosen_before_us)
{
	index_list chosen = {0};
	double chosen_us = 0;
	double all_us = 0;
	defer_all(search, false);
	replan(search);
	VEC_EACH(group, &search->groups) {
		size_t count = chosen.count;
		VEC_EACH(line, &group->lines)
			VEC_ADD(&chosen, *line);
		bool fits = cpu_of_readers(search->map, &chosen) <= part * search->map->cpu_us;
		chosen.count = fits ? chosen.count : count;
		chosen_us += fits ? group->saving_us : 0;
		all_us += group->saving_us;
	}
	bool is_useful = chosen_us > *chosen_before_us + LEAST_EARLY_PART * all_us;
	defer_all(search, is_useful);
	VEC_EACH(line, &chosen)
		search->map->lines.items[*line].is_deferred = false;
	*chosen_before_us = is_useful ? chosen_us : *chosen_before_us;
	VEC_RELEASE(&chosen);
	return is_useful;
}

/* Also cuts a few lines that only names speak for: the compiler may know better, or can say why. */
static void note_hopes(struct search *search)
{
	struct include_map *map = search->map;
	thin_use_list uses = {0};
	size_t doubted = 0;
	defer_all(search, false);
	replan(search);
	cuts_find_thin_uses(search->plan->includes, true, &uses);
	VEC_EACH(use, &uses)
		if (use->saving_us >= LEAST_DOUBTED_SHARE * map->cpu_us &&
		    (doubted += use->lines.count) <= MOST_DOUBTED_LINES)
			VEC_EACH(line, &use->lines)
				include_map_plan(&map->lines.items[*line], true);
	thin_uses_release(&uses);
	replan(search);
	search->hoped_count = map->lines.count;
	search->hoped_us = mem_alloc(map->lines.count, sizeof(*search->hoped_us));
	for (uint32_t i = 0; i < map->lines.count; i++)
		if (!map->lines.items[i].is_added && !map->lines.items[i].is_on)
			search->hoped_us[i] = cuts_loss_us(map, &(index_list){&i, 1, 0}, NULL);
}

static bool search_all(struct search *search, struct patch_outcome *outcome)
{
	static const double early_parts[] = {0.1, 0.3};
	double chosen_us = 0;
	for (size_t i = 0; i < COUNT_OF(early_parts); i++)
		if (choose_early_patch(search, early_parts[i], &chosen_us) &&
		    !prove_all(search, outcome))
			return false;
	defer_all(search, false);
	return try_externs(search) && prove_all(search, outcome);
}

static bool make_trees(struct patch_plan *plan, size_t count, struct err *err)
{
	text_list folders = {0};
	bool ok = true;
	VEC_EACH(unit, &plan->units)
		VEC_ADD(&folders, unit->compile.folder);
	for (size_t i = 0; ok && i < count; i++)
		ok = edited_tree_create(VEC_ADD_ZERO(&plan->trees), &plan->compiler,
		                        &plan->includes->map, &folders, err);
	VEC_RELEASE(&folders);
	return ok;
}

static int64_t cpu_of_children(void)
{
	struct rusage usage = {0};
	getrusage(RUSAGE_CHILDREN, &usage);
	return clock_timeval_us(usage.ru_utime) + clock_timeval_us(usage.ru_stime);
}

bool patch_search(struct patch_plan *plan, int64_t deadline_us, struct progress *progress,
                  struct patch_outcome *outcome, struct err *err)
{
	struct search search = {plan, &plan->includes->map, progress, deadline_us, .allowed = 1};
	*outcome = (struct patch_outcome){.spent_us = -cpu_of_children()};
	for (int64_t i = min_i64(machine_cores(), (int64_t)plan->units.count); i > 0; i--)
		VEC_ADD(&search.jobs, (struct job){0});
	search.allowed = (size_t)min_i64((int64_t)search.jobs.count, FIRST_JOBS);
	note_hopes(&search);
	bool ok = scratch_open(&plan->compiler, plan->includes->arena, err) &&
	          make_trees(plan, search.jobs.count + 1, err);
	outcome->was_stopped = ok && !search_all(&search, outcome);
	proven_patch_list_refused(plan, search.hoped_us, search.hoped_count, &outcome->refused);
	outcome->spent_us += cpu_of_children();
	progress_end(progress);
	scratch_forget_interrupt();
	scratch_close(&plan->compiler);
	cut_groups_release(&search.groups);
	VEC_RELEASE(&search.jobs);
	VEC_RELEASE(&search.edits);
	free(search.hoped_us);
	return ok;
}

void patch_outcome_release(struct patch_outcome *outcome)
{
	proven_patch_release(&outcome->patch);
	VEC_RELEASE(&outcome->refused);
}
