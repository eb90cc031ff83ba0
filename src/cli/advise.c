#include "cli/command.h"

#include "advice/files.h"
#include "advice/verify.h"
#include "base/path.h"
#include "view/advice.h"
#include "view/progress.h"
#include "view/rows.h"

#include <stdlib.h>
#include <string.h>

enum {
	ROWS_FOR_PEOPLE = 5,
	DEFAULT_SAMPLE = 8
};

struct request {
	int kind;
	int64_t limit, sample;
	bool verifies;
};

static bool read_request(struct context *context, struct request *request, struct err *err)
{
	const struct options *options = &context->options;
	bool verifies = options->values[OPTION_VERIFY];
	bool is_data = context->page.format == FORMAT_JSON || context->page.format == FORMAT_CSV;
	*request = (struct request){ADVICE_KIND_COUNT, is_data && !verifies ? 0 : ROWS_FOR_PEOPLE,
	                            DEFAULT_SAMPLE, verifies};
	return choice_read(options->values[OPTION_ADVICE_KIND], "kind of advice", advice_kind_names,
	                   ADVICE_KIND_COUNT, &request->kind, err) &&
	       options_count(options, OPTION_LIMIT, &request->limit, err) &&
	       options_count(options, OPTION_SAMPLE, &request->sample, err) &&
	       (verifies || !options->values[OPTION_SAMPLE] ||
	        err_set(err, "--sample goes with --verify"));
}

static bool check(struct context *context, struct err *err)
{
	struct request request;
	return read_request(context, &request, err);
}

static void show_progress(void *progress, double fraction, const char *source)
{
	progress_show_or_log(progress, fraction, path_base(source));
}

static bool verify(struct adviser *adviser, const advice_refs *rows, size_t sample, struct err *err)
{
	struct progress progress = progress_start("Verifying");
	bool ok = verify_advice(adviser, rows,
	                        &(struct verify_request){sample, show_progress, &progress}, err);
	progress_clear(&progress);
	return ok;
}

static void describe_written(struct context *context, const char *folder, const text_list *written)
{
	struct table table = {0};
	text_list names = {0};
	VEC_EACH(path, written) {
		table_put(&table, (struct column){"path", NULL, COLUMN_PATH}, value_text(*path));
		table_end_row(&table);
		VEC_ADD(&names, *path + strlen(folder) + 1);
	}
	if (context->page.format == FORMAT_JSON)
		page_table(&context->page, "written", &table);
	page_note(&context->page,
	          written->count ? arena_format(&context->arena, "Wrote into %s: %s.", folder,
	                                        format_list(&context->arena, &names, 8))
	                         : "Nothing was written: none of this advice is for a precompiled "
	                           "header or a unity build.");
	table_release(&table);
	VEC_RELEASE(&names);
}

static void describe_rest(struct context *context, struct adviser *adviser,
                          const struct request *request, size_t shown, size_t matches)
{
	struct caveat_subject subject = context_subject(context);
	text_list notes = {0};
	if (!matches)
		page_note(&context->page, !context->sums.units
		                                  ? caveat_for_empty_kind(&subject, KIND_TU)
		                          : request->kind == ADVICE_KIND_COUNT
		                                  ? "Nothing is worth changing: no advice would "
		                                    "save 0.5% of this build, and at least 50ms."
		                                  : "There is no advice of that kind.");
	if (shown < matches)
		page_line(&context->page, STYLE_FAINT, "%zu of %zu; -n 0 shows all.", shown,
		          matches);
	caveats_about_detail(&subject, &notes);
	caveats_about_coverage(&subject, &notes);
	context_add_notes(context, &notes);
	context_add_notes(context, &adviser->notes);
	if (matches && !request->verifies && context->build->is_own)
		page_line(&context->page, STYLE_BOLD,
		          "Next: %s measures these, and changes none of your files.",
		          context_suggest(context, "advise --verify"));
}

static bool run(struct context *context, struct err *err)
{
	struct request request;
	struct adviser adviser = {0};
	advice_refs rows = {0};
	text_list written = {0};
	size_t matches = 0;
	const char *given = context->options.values[OPTION_WRITE];
	const char *folder =
	        given ? path_tidy(path_join(&context->arena, context->directory, given)) : NULL;
	bool ok = read_request(context, &request, err) &&
	          advice_make(&adviser, context->store, &context->arena, &context->builds,
	                      context->build, err);
	VEC_EACH(advice, &adviser.rows)
		if (ok &&
		    (request.kind == ADVICE_KIND_COUNT || request.kind == (int)advice->kind) &&
		    (matches++ < (size_t)request.limit || !request.limit))
			VEC_ADD(&rows, advice);
	ok = ok && (!request.verifies || verify(&adviser, &rows, (size_t)request.sample, err)) &&
	     (!folder ||
	      advice_write_files(&adviser, (enum advice_kind)request.kind, folder, &written, err));
	if (ok) {
		rows_introduce_build(&context->page, context->build, &context->sums);
		page_field(&context->page, "cpu_us", value_integer(adviser.cpu_us));
		advice_view_add(&(struct advice_view){&context->page, &adviser, &rows, folder,
		                                      request.verifies});
		if (folder)
			describe_written(context, folder, &written);
		describe_rest(context, &adviser, &request, rows.count, matches);
	}
	VEC_RELEASE(&rows);
	VEC_RELEASE(&written);
	adviser_release(&adviser);
	return ok;
}

const struct command advise_command = {
        .name = "advise",
        .usage = "[--verify] [--write DIR] [OPTIONS]",
        .summary = "what to change, what it will save, and the proof",
        .help = "Ranks changes by the time that they are predicted to save: precompiled headers,\n"
                "includes to drop, extern templates, unity builds, files to split, and the\n"
                "schedule. It shows the best 5 unless -n says otherwise.\n\n"
                "Examples:\n"
                "  btprof advise --verify\n"
                "  btprof advise --kind pch --write cmake/pch\n",
        .options = QUERY_OPTIONS | TAKES(LIMIT) | TAKES(ADVICE_KIND) | TAKES(VERIFY) |
                   TAKES(SAMPLE) | TAKES(WRITE),
        .needs = NEEDS_BUILD,
        .check = check,
        .run = run,
};
