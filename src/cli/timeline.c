#include "schedule/timeline.h"
#include "cli/command.h"
#include "query/short_paths.h"
#include "view/gantt.h"
#include "view/rows.h"

#include <inttypes.h>

enum {
	DEFAULT_ROWS = 15,
	FEW_ROWS = 5
};

struct view {
	struct page *page;
	struct arena *arena;
	const struct build *build;
	const struct timeline *timeline;
	size_t limit;
	bool is_for_people;
};

static size_t rows_shown(const struct view *view, size_t count, size_t most)
{
	return view->is_for_people && view->limit && count > most ? most : count;
}

static void finish_table(const struct view *view, const char *key, struct table *table)
{
	page_table(view->page, key, table);
	page_gap(view->page);
	table_release(table);
}

static void put_start(const struct view *view, struct table *table, const char *name,
                      int64_t offset_us)
{
	table_put(table, (struct column){"name", NULL, COLUMN_PLAIN}, value_text(name));
	table_put(table, (struct column){"start_us", NULL, COLUMN_DATE},
	          value_integer(view->timeline->occupancy.origin_us + offset_us));
	table_put(table, (struct column){"offset_us", "start", COLUMN_TIME},
	          value_integer(offset_us));
}

static void put_end(const struct view *view, struct table *table, const struct stored_step *step,
                    enum basis basis)
{
	table_put(table, (struct column){"invocation_id", NULL, COLUMN_COUNT},
	          value_if_known(step ? step->id : UNKNOWN));
	table_put(table, (struct column){"basis", NULL, COLUMN_PLAIN},
	          value_text(basis_names[basis]));
	table_put(table, (struct column){"kind", "kind", COLUMN_PLAIN},
	          value_text(step ? step_kind_names[step->kind] : NULL));
	table_put(table, (struct column){NULL, "step", COLUMN_PATH},
	          value_text(step ? short_path(&view->timeline->names, step->name)
	                          : UNOBSERVED_NAME));
	table_end_row(table);
}

static void describe_parallelism(const struct view *view)
{
	const struct timeline *timeline = view->timeline;
	const struct build *build = view->build;
	struct page *page = view->page;
	page_field(page, "wall_us", value_integer(timeline->occupancy.wall_us));
	page_field(page, "parallelism", value_real(timeline->parallelism));
	page_field(page, "most_running", value_integer(timeline->occupancy.most_running));
	page_field(page, "jobs", value_if_known(build->jobs));
	page_field(page, "cores", value_if_known(build->cores));
	page_field(page, "unobserved_us", value_integer(timeline->graph.unobserved_us));
	const char *jobs = build->jobs > 0
	                           ? arena_format(view->arena, ", of -j%" PRId64, build->jobs)
	                   : build->jobs ? ""
	                                 : ", with no limit";
	page_line(page, STYLE_PLAIN,
	          "%s wall. %.1f jobs at once on average and %" PRId64 " at most%s%s.",
	          format_time(view->arena, timeline->occupancy.wall_us), timeline->parallelism,
	          timeline->occupancy.most_running, jobs,
	          build->cores > 0 ? arena_format(view->arena, ", on %s",
	                                          format_count(view->arena, build->cores, "core"))
	                           : "");
	page_gap(page);
}

/* People get these with -n 0. */
static void list_steps(const struct view *view)
{
	const struct timeline *timeline = view->timeline;
	struct table table = {0};
	for (size_t i = 0;
	     i < timeline->occupancy.steps.count && !(view->is_for_people && view->limit); i++) {
		const struct node *node = &timeline->graph.nodes.items[i];
		put_start(view, &table, node->step->name, node->start_us);
		table_put(&table, (struct column){"wall_us", "wall", COLUMN_TIME},
		          value_integer(node->wall_us));
		table_put(&table, (struct column){"cpu_us", "CPU", COLUMN_TIME},
		          value_if_known(node->step->cpu_us));
		table_put(&table, (struct column){"slack_us", "slack", COLUMN_TIME},
		          value_integer(graph_slack(&timeline->graph, node)));
		table_put(&table, (struct column){"critical", NULL, COLUMN_PLAIN},
		          value_boolean(node->is_critical));
		table_put(&table, (struct column){"lane", NULL, COLUMN_COUNT},
		          value_integer((int64_t)timeline->occupancy.lanes[i]));
		table_put(&table, (struct column){"output", NULL, COLUMN_PATH},
		          value_text(node->step->output));
		put_end(view, &table, node->step, BASIS_MEASURED);
	}
	finish_table(view, "steps", &table);
}

static void describe_critical_path(const struct view *view)
{
	static const char *const causes[] = {
	        [EDGE_FILE] = "file", [EDGE_ORDER] = "order", [EDGE_INFERRED] = "inferred"};
	const struct graph *graph = &view->timeline->graph;
	struct table table = {0};
	size_t left_out = 0;
	VEC_EACH(link, &graph->critical_path) {
		const struct node *node = link->node;
		if (view->is_for_people && view->limit && graph->critical_path.count > FEW_ROWS &&
		    node->wall_us * 50 < graph->critical_us) {
			left_out++;
			continue;
		}
		put_start(view, &table, node->step ? node->step->name : UNOBSERVED_NAME,
		          node->start_us);
		table_put(&table, (struct column){"wall_us", "wall", COLUMN_TIME},
		          value_integer(node->wall_us));
		table_put(&table, (struct column){"edge", "edge", COLUMN_PLAIN},
		          value_text(link == graph->critical_path.items ? NULL
		                                                        : causes[link->cause]));
		put_end(view, &table, node->step,
		        link->cause == EDGE_INFERRED || !node->step ? BASIS_INFERRED
		                                                    : BASIS_MEASURED);
	}
	page_field(view->page, "critical_path_us", value_integer(graph->critical_us));
	page_field(view->page, "known_edges", value_integer((int64_t)graph->known_edges));
	page_field(view->page, "inferred_edges", value_integer((int64_t)graph->inferred_edges));
	page_line(view->page, STYLE_BOLD, "Critical path: %s, %s of the wall time%s",
	          format_time(view->arena, graph->critical_us),
	          format_share(view->arena, (double)graph->critical_us /
	                                            (double)view->timeline->occupancy.wall_us),
	          left_out
	                  ? arena_format(view->arena, " (%s not listed)",
	                                 format_count(view->arena, (int64_t)left_out, "short step"))
	                  : "");
	finish_table(view, "critical_path", &table);
}

static void describe_serial_stretches(const struct view *view)
{
	const struct timeline *timeline = view->timeline;
	struct table table = {0};
	bool was_parallel = timeline->usual_jobs > 1;
	page_field(view->page, "serial_us", value_integer(timeline->serial_us));
	for (size_t i = 0; (was_parallel || !view->is_for_people) &&
	                   i < rows_shown(view, timeline->serial.count, FEW_ROWS);
	     i++) {
		const struct serial_stretch *stretch = &timeline->serial.items[i];
		put_start(view, &table, stretch->step->name, stretch->start_us);
		table_put(&table, (struct column){"wall_us", "alone", COLUMN_TIME},
		          value_integer(stretch->wall_us));
		put_end(view, &table, stretch->step, BASIS_MEASURED);
	}
	if (table_rows(&table))
		page_line(view->page, STYLE_BOLD, "One step ran alone for %s, %s of the wall time",
		          format_time(view->arena, timeline->serial_us),
		          format_share(view->arena, (double)timeline->serial_us /
		                                            (double)timeline->occupancy.wall_us));
	finish_table(view, "serial", &table);
}

static void describe_waiters(const struct view *view)
{
	static const char *const causes[][2] = {
	        [WAIT_FOR_CORES] = {"cores", "too few cores"},
	        [WAIT_FOR_DISK] = {"io", "disk I/O"},
	        [WAIT_FOR_OTHER] = {"other", "sleep, I/O or other load"}};
	const struct timeline *timeline = view->timeline;
	struct table table = {0};
	for (size_t i = 0; i < rows_shown(view, timeline->waiters.count, FEW_ROWS); i++) {
		const struct waiter *waiter = &timeline->waiters.items[i];
		put_start(view, &table, waiter->step->name,
		          occupancy_start_of(&timeline->occupancy, waiter->step));
		table_put(&table, (struct column){"wall_us", "wall", COLUMN_TIME},
		          value_integer(waiter->step->wall_us));
		table_put(&table, (struct column){"waited_us", "waited", COLUMN_TIME},
		          value_integer(waiter->waited_us));
		table_put(&table, (struct column){"cause", "likely cause", COLUMN_PLAIN},
		          value_text(causes[waiter->cause][0]));
		table_show_as(&table, causes[waiter->cause][1]);
		put_end(view, &table, waiter->step, BASIS_INFERRED);
	}
	if (table_rows(&table))
		page_line(view->page, STYLE_BOLD, "%s waited rather than computed",
		          format_count(view->arena, (int64_t)timeline->waiters.count, "step"));
	finish_table(view, "waiting", &table);
}

static void describe_predictions(const struct view *view, int64_t asked_jobs)
{
	const struct timeline *timeline = view->timeline;
	struct page *page = view->page;
	struct arena *arena = view->arena;
	struct table table = {0};
	const char *here =
	        timeline->cores > 0
	                ? arena_format(arena, "on %s", format_count(arena, timeline->cores, "core"))
	                : NULL;
	VEC_EACH(prediction, &timeline->predictions) {
		table_put(&table, (struct column){"jobs", "-j", COLUMN_COUNT},
		          value_integer(prediction->jobs));
		table_put(&table, (struct column){"predicted_wall_us", "a core each", COLUMN_TIME},
		          value_integer(prediction->wall_us));
		table_put(&table, (struct column){"predicted_wall_here_us", here, COLUMN_TIME},
		          value_if_known(prediction->wall_here_us));
		table_put(&table, (struct column){"basis", NULL, COLUMN_PLAIN},
		          value_text(basis_names[BASIS_PREDICTED]));
		table_put(&table, (struct column){NULL, "", COLUMN_BAR},
		          value_real((double)prediction->wall_us /
		                     (double)max_i64(timeline->predictions.items[0].wall_us, 1)));
		table_end_row(&table);
	}
	page_line(page, STYLE_BOLD, "Predicted wall time, up to where more cores stop helping");
	finish_table(view, "predictions", &table);
	if (asked_jobs != UNKNOWN) {
		struct prediction asked = timeline_predict(timeline, asked_jobs);
		page_field(page, "predicted_wall_us", value_integer(asked.wall_us));
		page_field(page, "predicted_wall_here_us", value_if_known(asked.wall_here_us));
		page_line(page, STYLE_BOLD, "Predicted at -j%s: %s with a core for each job%s.",
		          asked_jobs ? arena_format(arena, "%" PRId64, asked_jobs) : "",
		          format_time(arena, asked.wall_us),
		          asked.wall_here_us > asked.wall_us
		                  ? arena_format(arena, ", %s %s",
		                                 format_time(arena, asked.wall_here_us), here)
		                  : "");
	}
	page_field(page, "long_first_saving_us", value_integer(timeline->long_first_saving_us));
	if (timeline->long_first_saving_us * 100 >= timeline->occupancy.wall_us)
		page_line(page, STYLE_PLAIN,
		          "Starting the long jobs first would save %s at -j%" PRId64
		          " (predicted).",
		          format_time(arena, timeline->long_first_saving_us), timeline->usual_jobs);
	else if (timeline->usual_jobs > 1)
		page_line(page, STYLE_PLAIN,
		          "Starting the long jobs first would save under 1%% at -j%" PRId64 ".",
		          timeline->usual_jobs);
}

static void describe_memory(const struct view *view)
{
	const struct timeline *timeline = view->timeline;
	struct arena *arena = view->arena;
	int64_t fitting = timeline->most_jobs_that_fit;
	page_field(view->page, "peak_memory_kb",
	           value_if_known(timeline->peak_memory_kb ? timeline->peak_memory_kb : UNKNOWN));
	page_field(view->page, "machine_peak_memory_kb", value_if_known(timeline->machine_peak_kb));
	page_field(view->page, "most_jobs_that_fit", value_if_known(fitting));
	if (fitting == UNKNOWN)
		return;
	page_line(view->page, STYLE_PLAIN,
	          "Memory: the jobs needed at most %s at once%s. %s in this machine's %s.",
	          format_memory(arena, timeline->peak_memory_kb),
	          timeline->machine_peak_kb >= 0
	                  ? arena_format(arena, "; the whole machine used %s",
	                                 format_memory(arena, timeline->machine_peak_kb))
	                  : "",
	          fitting ? arena_format(arena, "Up to -j%" PRId64 " fits", fitting)
	                  : "Any -j fits",
	          format_memory(arena, view->build->memory_kb));
}

static void add_caveats(const struct view *view)
{
	const struct timeline *timeline = view->timeline;
	const struct graph *graph = &timeline->graph;
	struct arena *arena = view->arena;
	if (graph->unobserved_us)
		page_note(view->page, arena_format(arena, "For %s no recorded step was running: %s",
		                                   format_time(arena, graph->unobserved_us),
		                                   graph->saw_every_process
		                                           ? "that is the build tool's own time."
		                                           : "that time is unobserved."));
	if (view->build->is_import)
		page_note(view->page, "An import has no links or dependencies, so the path and the "
		                      "predictions rest on timing alone.");
	else if (!graph->saw_every_process)
		page_note(view->page, "Only wrapped steps were seen. `btprof run -- CMD` records "
		                      "generators, archives and links too.");
	if (graph->inferred_edges)
		page_note(view->page,
		          arena_format(arena, "%zu of %zu dependencies are inferred from timing.",
		                       graph->inferred_edges,
		                       graph->inferred_edges + graph->known_edges));
	int64_t first_end_us = INT64_MAX;
	int64_t unexplained = 0;
	VEC_EACH(node, &graph->nodes) {
		unexplained += node->step && node->step->kind == STEP_OTHER &&
		               !node->before.count && node->start_us >= first_end_us &&
		               node->wall_us * 50 >= timeline->occupancy.wall_us;
		first_end_us = node->step ? min_i64(first_end_us, node->start_us + node->wall_us)
		                          : first_end_us;
	}
	if (unexplained)
		page_note(view->page,
		          arena_format(arena,
		                       "%s started late and read nothing that was built. If that "
		                       "was for a prerequisite, such as a stamp file,"
		                       " the critical path and the predictions are too short; a "
		                       "run at a higher -j would show it.",
		                       format_count(arena, unexplained, "step")));
	if (timeline->occupancy.untimed)
		page_note(view->page,
		          arena_format(arena, "Left out for want of a start time: %s.",
		                       format_count(arena, (int64_t)timeline->occupancy.untimed,
		                                    "step")));
}

static bool run(struct context *context, struct err *err)
{
	struct timeline timeline = {0};
	struct page *page = &context->page;
	int64_t limit = DEFAULT_ROWS;
	int64_t jobs = UNKNOWN;
	bool ok = options_count(&context->options, OPTION_LIMIT, &limit, err) &&
	          options_count(&context->options, OPTION_JOBS, &jobs, err) &&
	          timeline_make(&timeline, context->store, &context->arena, context->build, err);
	if (ok) {
		struct view view = {page,
		                    &context->arena,
		                    context->build,
		                    &timeline,
		                    (size_t)limit,
		                    page->format == FORMAT_TEXT || page->format == FORMAT_MARKDOWN};
		rows_introduce_build(page, context->build, &context->sums);
		describe_parallelism(&view);
		if (view.is_for_people)
			gantt_draw(page, &timeline, view.limit);
		page_gap(page);
		list_steps(&view);
		describe_critical_path(&view);
		describe_serial_stretches(&view);
		describe_waiters(&view);
		describe_predictions(&view, jobs);
		describe_memory(&view);
		add_caveats(&view);
		struct caveat_subject subject = context_subject(context);
		text_list notes = {0};
		caveats_about_opacity(&subject, &notes);
		context_add_notes(context, &notes);
	}
	timeline_release(&timeline);
	return ok;
}

const struct command timeline_command = {
        .name = "timeline",
        .usage = "[-j N] [OPTIONS]",
        .summary = "did -j work, what held the build up, what would more cores buy",
        .help = "Draws the build's steps and load over time, and gives its critical path, the\n"
                "steps that ran alone or waited, its memory, and its predicted wall time at other\n"
                "values of -j. With -n 0 it also lists every step and its slack.\n\n"
                "It sees most in a build that was recorded with `btprof run`.\n",
        .options = QUERY_OPTIONS | TAKES(JOBS) | TAKES(LIMIT),
        .needs = NEEDS_BUILD,
        .run = run,
};
