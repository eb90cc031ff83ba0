#include "cli/remote.h"

#include "base/text.h"
#include "remote/clickhouse.h"
#include "store/steps.h"
#include "store/upload_rows.h"
#include "view/rows.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* The build as it will leave: the one that was recorded, or a copy in a file that has no name any
 * more. */
struct upload_source {
	FILE *file;
	struct store *copy;
	build_list builds;
	struct store *store;
	const struct build *build;
};

static bool pack(struct context *context, struct upload_source *upload_source, struct err *err)
{
	const char *path = remote_make_scratch(context, err);
	bool ok =
	        path && remote_pack_build(context, path, err) &&
	        ((upload_source->file = fopen(path, "re")) ||
	         err_errno(err, "cannot read '%s'", path)) &&
	        (upload_source->store = upload_source->copy = store_open_foreign(path, path, err));
	if (path)
		unlink(path);
	if (ok)
		store_list_builds(upload_source->copy, &context->arena, &upload_source->builds);
	upload_source->build = upload_source->builds.items;
	return ok && store_ok(upload_source->copy, err);
}

static void add_fact(struct table *table, const char *what, const char *text)
{
	table_put(table, (struct column){"what", "what", COLUMN_PLAIN}, value_text(what));
	table_put(table, (struct column){"value", "value", COLUMN_PROSE},
	          value_text(text && *text ? text : "(none)"));
	table_end_row(table);
}

static void describe_upload(struct context *context, const struct upload_source *upload_source,
                            bool is_for_clickhouse)
{
	struct arena *arena = &context->arena;
	const struct build *build = upload_source->build;
	struct table table = {.hides_headings = true};
	upload_unit_list units = {0};
	unit_name_list sources = {0};
	text_list words = {0};
	struct buf command = {0};
	int64_t costs = 0;
	upload_list_units(upload_source->store, build->id, &units);
	VEC_EACH(unit, &units)
		costs += unit->costs;
	store_list_units(upload_source->store, arena, build->id, &sources);
	if (sources.count)
		store_load_command(upload_source->store, arena, sources.items[0].step_id, &words);
	text_add_shell(&command, words.items, words.count);
	const char *const facts[][2] = {
	        {"label", build->label},
	        {"host", build->host},
	        {"command", build->command},
	        {"folder", build->directory},
	        {"root", build->root},
	        {"git commit", build->git_commit},
	        {"steps",
	         arena_format(arena,
	                      "%" PRId64 ", each with its times, folder, files and arguments",
	                      context->sums.steps)},
	        {"first source", sources.count ? sources.items[0].source : NULL},
	        {"its arguments", command.data},
	        {"costs", arena_format(arena,
	                               "%" PRId64
	                               " rows, with the names of headers, templates and functions",
	                               costs)},
	        {"also",
	         is_for_clickhouse
	                 ? NULL
	                 : arena_format(
	                           arena, "events and include graphs; the file is %s",
	                           format_memory(arena, store_size(upload_source->store) / 1024))}};
	for (size_t i = 0; i < COUNT_OF(facts); i++)
		add_fact(&table, facts[i][0], facts[i][1]);
	page_gap(&context->page);
	page_table(&context->page, "rows", &table);
	page_gap(&context->page);
	page_line(&context->page, STYLE_FAINT,
	          "No source text and no environment is included. To read all of it: `btprof "
	          "export db%s -o FILE`.",
	          context->options.values[OPTION_REDACT] ? " --redact" : "");
	table_release(&table);
	buf_release(&command);
	VEC_RELEASE(&units);
	VEC_RELEASE(&sources);
	VEC_RELEASE(&words);
}

static bool send(struct context *context, struct http *http,
                 const struct upload_source *upload_source, struct err *err)
{
	struct arena *arena = &context->arena;
	const char *url = http_shown_url(arena, http->url);
	struct clickhouse_upload upload = {http,
	                                   upload_source->store,
	                                   upload_source->build,
	                                   context->options.values[OPTION_REDACT],
	                                   http->on_progress,
	                                   http->watcher,
	                                   false,
	                                   0,
	                                   0};
	struct http_request request = {.source = upload_source->file};
	bool ok;
	if (context->options.values[OPTION_CLICKHOUSE]) {
		http->on_progress = NULL;
		ok = clickhouse_send(&upload, err);
	} else {
		upload.sent_bytes = store_size(upload_source->store);
		ok = http_send(http, &request, err);
	}
	page_field(&context->page, "was_there", value_boolean(upload.was_there));
	page_field(&context->page, "sent_rows", value_integer(upload.sent_rows));
	page_field(&context->page, "sent_bytes", value_integer(upload.sent_bytes));
	if (upload.was_there)
		page_line(&context->page, STYLE_PLAIN, "%s has this build already.", url);
	else
		page_line(&context->page, STYLE_PLAIN, "Sent %s to %s.",
		          format_memory(arena, (upload.sent_bytes + 1023) / 1024), url);
	buf_release(&request.reply);
	return ok;
}

static bool run(struct context *context, struct err *err)
{
	const char *const *values = context->options.values;
	const char *url = context->options.operands.items[0];
	struct progress progress = progress_start("Uploading");
	struct upload_source upload_source = {.store = context->store, .build = context->build};
	struct http http;
	bool needs_copy = !values[OPTION_CLICKHOUSE] || values[OPTION_REDACT];
	bool ok = remote_open(context, &http, url, &progress, err) &&
	          (!needs_copy || pack(context, &upload_source, err));
	if (ok) {
		struct build shown = *upload_source.build;
		shown.id = context->build->id;
		rows_introduce_build(&context->page, &shown, &context->sums);
		page_field(&context->page, "url", value_text(http_shown_url(&context->arena, url)));
	}
	if (ok && values[OPTION_DRY_RUN]) {
		page_line(&context->page, STYLE_PLAIN, "Nothing was sent. This would go to %s:",
		          http_shown_url(&context->arena, url));
		describe_upload(context, &upload_source, values[OPTION_CLICKHOUSE]);
	} else if (ok) {
		ok = send(context, &http, &upload_source, err);
	}
	progress_clear(&progress);
	http_close(&http);
	store_close(upload_source.copy);
	VEC_RELEASE(&upload_source.builds);
	if (upload_source.file)
		fclose(upload_source.file);
	return ok;
}

const struct command upload_command = {
        .name = "upload",
        .usage = "URL [--clickhouse] [--redact] [OPTIONS]",
        .summary = "send a build to an HTTP store, or to ClickHouse",
        .help = "PUTs one build to URL as a small database, which `merge` and `diff` can read\n"
                "back. With --clickhouse, URL is that server's HTTP interface.\n\n"
                "Credentials come from BTPROF_TOKEN, from BTPROF_USER and BTPROF_PASSWORD, or\n"
                "from .netrc.\n\n"
                "Examples:\n"
                "  btprof upload https://store.example/builds/main.db --redact\n"
                "  btprof upload http://localhost:8123 --clickhouse\n",
        .options = QUERY_OPTIONS | TAKES(CLICKHOUSE) | TAKES(REDACT) | TAKES(DRY_RUN) |
                   TAKES(TIMEOUT) | TAKES(RETRIES),
        .fewest_operands = 1,
        .most_operands = 1,
        .needs = NEEDS_BUILD,
        .run = run,
};
