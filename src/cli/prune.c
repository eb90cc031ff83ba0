#include "store/prune.h"
#include "base/clock.h"
#include "base/text.h"
#include "cli/command.h"
#include "view/rows.h"

enum {
	WRITER_TIMEOUT_MS = 30000
};

struct rule {
	int64_t age_us, keep;
	const char *label;
};

static bool read_rule(struct context *context, struct rule *rule, struct err *err)
{
	const struct options *options = &context->options;
	*rule = (struct rule){.label = options->values[OPTION_LABEL]};
	if (!options->values[OPTION_OLDER_THAN] && !options->values[OPTION_KEEP] && !rule->label &&
	    !options->values[OPTION_BUILD])
		return err_set(err, "say which builds to remove: --older-than AGE, --keep N, "
		                    "--label LABEL or --build REF");
	return options_duration(options, OPTION_OLDER_THAN, &rule->age_us, err) &&
	       options_count(options, OPTION_KEEP, &rule->keep, err);
}

static bool check(struct context *context, struct err *err)
{
	struct rule rule;
	return read_rule(context, &rule, err);
}

static void select_builds(struct context *context, const struct rule *rule, id_list *ids,
                          struct table *table)
{
	int64_t now_us = clock_date_us();
	int64_t newer = 0;
	rows_add_build(table, &context->arena, &(struct build){0}, &context->sums);
	table_clear(table);
	VEC_EACH(build, &context->builds) {
		if ((rule->label && !text_equal(build->label, rule->label)) ||
		    newer++ < rule->keep ||
		    (rule->age_us && now_us - build->recorded_us < rule->age_us) ||
		    (context->build && build != context->build))
			continue;
		struct build_sums sums;
		store_sum_build(context->store, &context->arena, build->id, &sums);
		rows_add_build(table, &context->arena, build, &sums);
		VEC_ADD(ids, build->id);
	}
}

static bool remove_builds(struct context *context, const id_list *ids, int64_t *freed_bytes,
                          struct err *err)
{
	struct store_failure failure;
	struct err compact_err;
	store_close(context->store);
	context->store = NULL;
	struct store *store =
	        store_open(context->location.database, STORE_WRITE, WRITER_TIMEOUT_MS, &failure);
	if (!store)
		return err_set(err, "%s", failure.err.text);
	int64_t before = store_size(store);
	bool ok = store_remove_builds(store, ids, err);
	if (ok && store_compact(store, &compact_err))
		*freed_bytes = max_i64(before - store_size(store), 0);
	else if (ok)
		cli_warn("warning: the file was not shrunk, though later builds will reuse its "
		         "space: %s",
		         compact_err.text);
	store_close(store);
	return ok;
}

static bool run(struct context *context, struct err *err)
{
	struct arena *arena = &context->arena;
	struct page *page = &context->page;
	struct rule rule;
	struct table table = {0};
	id_list ids = {0};
	int64_t freed_bytes = 0;
	bool is_dry = context->options.values[OPTION_DRY_RUN];
	if (!read_rule(context, &rule, err) ||
	    (context->options.values[OPTION_BUILD] && !context_choose_build(context, err)))
		return false;
	select_builds(context, &rule, &ids, &table);
	bool ok = store_ok(context->store, err) &&
	          (is_dry || !ids.count || remove_builds(context, &ids, &freed_bytes, err));
	page_table(page, "rows", &table);
	page_field(page, "removed", value_integer(is_dry ? 0 : (int64_t)ids.count));
	page_field(page, "freed_bytes", value_integer(freed_bytes));
	page_gap(page);
	const char *builds = format_count(arena, (int64_t)context->builds.count, "build");
	if (!ids.count)
		page_line(page, STYLE_PLAIN, "Nothing to remove among %s.", builds);
	else if (is_dry)
		page_line(page, STYLE_PLAIN, "Would remove %zu of %s.", ids.count, builds);
	else
		page_line(page, STYLE_PLAIN, "Removed %zu of %s, and freed %s.", ids.count, builds,
		          format_memory(arena, freed_bytes / 1024));
	VEC_RELEASE(&ids);
	table_release(&table);
	return ok;
}

const struct command prune_command = {
        .name = "prune",
        .usage = "[--older-than AGE] [--keep N] [--label LABEL] [OPTIONS]",
        .summary = "remove old builds and free their space",
        .help = "Removes the builds that meet every condition given, and shrinks the database.\n"
                "Nothing else ever deletes a build.\n\n"
                "Examples:\n"
                "  btprof prune --older-than 30d --keep 10\n"
                "  btprof prune --label nightly --keep 5 --dry-run\n",
        .options = QUERY_OPTIONS | TAKES(OLDER_THAN) | TAKES(KEEP) | TAKES(LABEL) | TAKES(DRY_RUN),
        .needs = NEEDS_STORE,
        .check = check,
        .run = run,
};
