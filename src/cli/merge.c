#include "cli/remote.h"

#include "store/copy.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
	WRITER_TIMEOUT_MS = 30000
};

struct merger {
	struct context *context;
	struct table table;
	int64_t added, present;
};

static void add_row(struct merger *merger, const char *name, const struct build *build,
                    const struct copy *copy)
{
	struct table *table = &merger->table;
	table_put(table, (struct column){"id", "id", COLUMN_COUNT}, value_integer(copy->build_id));
	table_put(table, (struct column){"uuid", NULL, COLUMN_PLAIN}, value_text(build->uuid));
	table_put(table, (struct column){"label", "label", COLUMN_PLAIN}, value_text(build->label));
	table_put(table, (struct column){"host", "host", COLUMN_PLAIN}, value_text(build->host));
	table_put(table, (struct column){"added_invocations", "new steps", COLUMN_COUNT},
	          value_integer(copy->added));
	table_put(table, (struct column){"basis", NULL, COLUMN_PLAIN},
	          value_text(basis_names[BASIS_MEASURED]));
	table_put(table, (struct column){"source", "from", COLUMN_PATH}, value_text(name));
	table_end_row(table);
}

/* In one transaction, so that a file is merged whole or not at all. */
static bool merge_builds(struct merger *merger, struct store *from, const char *name,
                         struct err *err)
{
	struct context *context = merger->context;
	struct progress progress = progress_start("Merging");
	struct store_failure failure;
	struct copy copy = {.from = from,
	                    .is_merge = true,
	                    .on_progress = remote_show_progress,
	                    .watcher = &progress};
	build_list builds = {0};
	struct merger before = *merger;
	store_list_builds(from, &context->arena, &builds);
	bool ok = store_ok(from, err) && location_create(&context->location, err) &&
	          ((copy.into = store_open(context->location.database, STORE_BULK,
	                                   WRITER_TIMEOUT_MS, &failure)) ||
	           err_set(err, "%s", failure.err.text));
	if (ok)
		store_begin(copy.into);
	for (size_t i = builds.count; ok && i--;) {
		ok = copy_build(&copy, &builds.items[i], err);
		add_row(merger, name, &builds.items[i], &copy);
		if (copy.differs_in_redaction)
			cli_warn("warning: build %" PRId64
			         " stays as it is: it is %sredacted, and its copy in %s is%s.",
			         copy.build_id, builds.items[i].is_redacted ? "not " : "", name,
			         builds.items[i].is_redacted ? "" : " not");
		++*(copy.added ? &merger->added : &merger->present);
	}
	if (!(ok = ok && store_commit(copy.into, err))) {
		merger->table.cells.count = before.table.cells.count;
		merger->added = before.added;
		merger->present = before.present;
	}
	progress_clear(&progress);
	store_close(copy.into);
	VEC_RELEASE(&builds);
	return ok;
}

static bool run(struct context *context, struct err *err)
{
	struct merger merger = {.context = context};
	int64_t refused = 0;
	VEC_EACH(name, &context->options.operands) {
		const char *shown =
		        http_is_url(*name) ? http_shown_url(&context->arena, *name) : *name;
		struct store *from = remote_open_database(context, *name, err);
		if (!from || !merge_builds(&merger, from, shown, err)) {
			cli_warn("did not merge %s: %s", shown, err->text);
			refused++;
		}
		store_close(from);
	}
	page_table(&context->page, "rows", &merger.table);
	page_gap(&context->page);
	page_field(&context->page, "merged", value_integer(merger.added));
	page_field(&context->page, "refused", value_integer(refused));
	page_line(&context->page, STYLE_PLAIN, "Merged %s%s.",
	          format_count(&context->arena, merger.added, "build"),
	          merger.present
	                  ? arena_format(&context->arena, "; %" PRId64 " %s here already",
	                                 merger.present, merger.present == 1 ? "was" : "were")
	                  : "");
	context->exit_status = refused ? EXIT_ERROR : EXIT_DONE;
	table_release(&merger.table);
	return true;
}

const struct command merge_command = {
        .name = "merge",
        .usage = "DB... [OPTIONS]",
        .summary = "copy in the builds of other databases",
        .help = "Copies every build of each DB, which is a file or an http(s) URL. A build that\n"
                "is here already is left alone. A DB that is damaged, newer or not btprof's is\n"
                "named and adds nothing; the rest still load, and the exit status is 2.\n",
        .options = TAKES(DB) | TAKES(FORMAT) | TAKES(TIMEOUT) | TAKES(RETRIES),
        .fewest_operands = 1,
        .most_operands = SIZE_MAX,
        .needs = NEEDS_LOCATION,
        .run = run,
};
