#include "base/path.h"
#include "base/text.h"
#include "cli/command.h"
#include "view/rows.h"

#include <inttypes.h>
#include <string.h>

enum {
	USUAL_ROWS = 3,
	MOST_ROWS = 5,
	FAILURES_SHOWN = 3
};
/* Around the rankings: the heading, the phases, blank lines, the footer and the shell's prompt. */
enum {
	FIXED_LINES = 12
};
#define LARGE_DATABASE_BYTES (INT64_C(1) << 30)

static const struct section sections[] = {
        {KIND_PHASE, "phases"},
        {KIND_TU, "slowest_tus"},
        {KIND_HEADER, "headers"},
        {KIND_TEMPLATE, "templates"},
        {KIND_INSTANTIATION, "instantiations"},
        {KIND_FUNCTION, "functions"},
};

static void describe_times(struct context *context)
{
	const struct build *build = context->build;
	const struct build_sums *sums = &context->sums;
	struct arena *arena = &context->arena;
	struct page *page = &context->page;
	struct buf line = {0};
	page_field(page, "wall_us", value_if_known(build->wall_us));
	page_field(page, "cpu_us", value_if_known(sums->cpu_us));
	page_field(page, "work_us", value_integer(sums->work_us));
	page_field(page, "link_us", value_integer(sums->link_us));
	page_field(page, "max_rss_kb", value_if_known(sums->max_rss_kb));
	if (build->wall_us >= 0)
		buf_format(&line, "%s wall, ", format_time(arena, build->wall_us));
	if (sums->cpu_us >= 0)
		buf_format(&line, "%s CPU", format_time(arena, sums->cpu_us));
	else
		buf_format(&line, "%s of compiling", format_time(arena, sums->work_us));
	if (build->wall_us > 0)
		buf_format(&line, ", %.1f jobs at once",
		           (double)sums->busy_us / (double)build->wall_us);
	if (build->cores > 0)
		buf_format(&line, " on %s", format_count(arena, build->cores, "core"));
	if (sums->max_rss_kb >= 0)
		buf_format(&line, ", largest job %s", format_memory(arena, sums->max_rss_kb));
	page_line(page, STYLE_PLAIN, "%s", line.data);
	buf_release(&line);
}

static void describe_steps(struct context *context)
{
	const struct build_sums *sums = &context->sums;
	struct arena *arena = &context->arena;
	struct page *page = &context->page;
	struct buf line = {0};
	int64_t cache_calls = sums->cache_hits + sums->cache_misses;
	double hit_rate = (double)sums->cache_hits / (double)max_i64(cache_calls, 1);
	page_field(page, "invocations", value_integer(sums->steps));
	page_field(page, "tus", value_integer(sums->units));
	page_field(page, "links", value_integer(sums->links));
	page_field(page, "cache_hits", value_integer(sums->cache_hits));
	page_field(page, "cache_misses", value_integer(sums->cache_misses));
	page_field(page, "cache_hit_rate", cache_calls ? value_real(hit_rate) : value_text(NULL));
	buf_add_text(&line, format_count(arena, sums->units, "TU"));
	if (sums->links)
		buf_format(&line, ", %s (%s)", format_count(arena, sums->links, "link"),
		           format_time(arena, sums->link_us));
	if (sums->compilers)
		buf_format(&line, ", %s%s", sums->compilers,
		           sums->sampled_units ? " (sampled)" : "");
	if (cache_calls)
		buf_format(&line, ", ccache hit rate %.0f%%", 100 * hit_rate);
	page_line(page, STYLE_PLAIN, "%s", line.data);
	buf_release(&line);
}

static void describe_failures(struct context *context)
{
	struct arena *arena = &context->arena;
	failure_list failures = {0};
	struct table table = {0};
	struct buf names = {0};
	store_list_failures(context->store, arena, context->build->id, &failures);
	for (size_t i = 0; i < failures.count; i++) {
		const struct failure *failure = &failures.items[i];
		table_put(&table, (struct column){"name", NULL, COLUMN_PATH},
		          value_text(failure->name));
		table_put(&table, (struct column){"exit_code", NULL, COLUMN_COUNT},
		          value_if_known(failure->exit_code));
		table_put(&table, (struct column){"signal", NULL, COLUMN_COUNT},
		          value_if_known(failure->signal));
		table_put(&table, (struct column){"basis", NULL, COLUMN_PLAIN},
		          value_text(basis_names[BASIS_MEASURED]));
		table_end_row(&table);
		if (i < FAILURES_SHOWN)
			buf_format(&names, "%s%s (%s)", i ? ", " : "", path_base(failure->name),
			           failure->signal >= 0 ? strsignal((int)failure->signal)
			                                : arena_format(arena, "exit %" PRId64,
			                                               failure->exit_code));
	}
	if (context->page.format == FORMAT_JSON)
		page_table(&context->page, "failures", &table);
	if (failures.count)
		page_line(&context->page, STYLE_ALERT, "%s failed: %s%s",
		          format_count(arena, (int64_t)failures.count, "step"), names.data,
		          failures.count > FAILURES_SHOWN ? " and more" : "");
	VEC_RELEASE(&failures);
	table_release(&table);
	buf_release(&names);
}

static void gather_notes(struct context *context, text_list *notes)
{
	struct caveat_subject subject = context_subject(context);
	struct arena *arena = &context->arena;
	int64_t bytes = store_size(context->store);
	if (!context->sums.units)
		VEC_ADD(notes, caveat_for_empty_kind(&subject, KIND_TU));
	caveats_about_detail(&subject, notes);
	caveats_about_coverage(&subject, notes);
	if (context->build->wall_us < 0)
		VEC_ADD(notes, "There is no timeline or wall time: what was imported carries no "
		               "start times.");
	if (context->spool.running)
		VEC_ADD(notes,
		        arena_format(arena, "Still running: %s.",
		                     format_count(arena, (int64_t)context->spool.running, "step")));
	if (bytes > LARGE_DATABASE_BYTES)
		VEC_ADD(notes, arena_format(arena,
		                            "The database has grown to %s. `btprof prune "
		                            "--older-than 30d` frees space.",
		                            format_memory(arena, bytes / 1024)));
}

static size_t rows_per_section(const struct context *context, const text_list *notes)
{
	const struct terminal *terminal = &context->page.terminal;
	if (!terminal->height || context->page.format != FORMAT_TEXT)
		return USUAL_ROWS;
	int64_t room = (int64_t)terminal->height - FIXED_LINES - (context->sums.failures ? 2 : 0);
	VEC_EACH(note, notes)
		room -= (int64_t)(strlen(*note) / terminal->width + 1);
	return (size_t)min_i64(max_i64(room / (int64_t)(COUNT_OF(sections) - 1), 1), MOST_ROWS);
}

/* What to look at, given the phase that takes longest. */
static const char *next_step(const struct ranking *phases)
{
	VEC_EACH(row, &phases->rows) {
		if (text_equal(row->name, phase_names[PHASE_PARSE]))
			return "top --by header";
		if (text_equal(row->name, phase_names[PHASE_INSTANTIATE]))
			return "top --by instantiation";
		if (!text_equal(row->name, phase_names[PHASE_OTHER]))
			return "top --by function";
	}
	return NULL;
}

static bool rank(struct context *context, enum kind kind, size_t limit, struct ranking *ranking,
                 struct err *err)
{
	return ranking_make(ranking, context->store, &context->arena, context->build,
	                    context->sums.work_us,
	                    &(struct rank_query){.kind = kind, .limit = limit}, err);
}

static bool choose_next(struct context *context, const char **next, struct err *err)
{
	struct ranking ranking;
	bool ok = rank(context, KIND_PHASE, 0, &ranking, err);
	*next = next_step(&ranking);
	ranking_release(&ranking);
	if (ok && !*next && (ok = rank(context, KIND_TIMEVAR, 1, &ranking, err)))
		*next = ranking.entries ? "top --by timevar" : "top";
	ranking_release(&ranking);
	return ok;
}

static bool run(struct context *context, struct err *err)
{
	struct page *page = &context->page;
	text_list notes = {0};
	const char *next = NULL;
	gather_notes(context, &notes);
	rows_introduce_build(page, context->build, &context->sums);
	describe_times(context);
	describe_steps(context);
	page_gap(page);
	bool ok = context_add_sections(
	                  context, sections, COUNT_OF(sections),
	                  (struct rank_query){.limit = rows_per_section(context, &notes)}, err) &&
	          choose_next(context, &next, err);
	page_gap(page);
	describe_failures(context);
	context_add_notes(context, &notes);
	if (ok)
		page_line(page, STYLE_BOLD, "Next: %s", context_suggest(context, next));
	return ok;
}

const struct command summary_command = {
        .name = "summary",
        .usage = "[OPTIONS]",
        .summary = "where the time went, on one screen",
        .help = "Shows a build's time by phase, the costliest few entries of each kind, the steps\n"
                "that failed, and the command to run next. Times are totals; shares are of the\n"
                "build's compile and link time.\n",
        .options = QUERY_OPTIONS,
        .needs = NEEDS_BUILD,
        .run = run,
};
