#include "cli/command.h"

#include "store/prune.h"
#include "view/builds.h"

static bool read_rule(struct context *context, struct prune_rule *rule, struct err *err)
{
	const struct options *options = &context->options;
	*rule = (struct prune_rule){.label = options->values[OPTION_LABEL],
	                            .folder = options->values[OPTION_ALL] ? NULL
	                                                                  : context->directory};
	if (!options->values[OPTION_OLDER_THAN] && !options->values[OPTION_KEEP] && !rule->label &&
	    !options->values[OPTION_BUILD])
		return err_set(err, "say which builds to remove: --older-than AGE, --keep N, "
		                    "--label LABEL or --build REF");
	return options_duration(options, OPTION_OLDER_THAN, &rule->age_us, err) &&
	       options_count(options, OPTION_KEEP, &rule->keep, err);
}

static bool check(struct context *context, struct err *err)
{
	struct prune_rule rule;
	return read_rule(context, &rule, err);
}

static bool run(struct context *context, struct err *err)
{
	struct prune_rule rule;
	struct prune_plan plan;
	id_list ids = {0};
	int64_t freed_bytes = 0;
	bool is_dry = context->options.values[OPTION_DRY_RUN];
	if (!read_rule(context, &rule, err) ||
	    (context->options.values[OPTION_BUILD] && !context_choose_build(context, err)) ||
	    !context_has_one_build(context, "pruned", err))
		return false;
	rule.build_id = context->chosen.build ? context->chosen.build->id : 0;
	prune_plan_make(&plan, context->store, &context->arena, &rule);
	VEC_EACH(each, &plan.builds)
		VEC_ADD(&ids, each->build->id);
	bool ok = store_ok(context->store, err);
	context_close_store(context); /* or the file could not shrink */
	ok = ok &&
	     (is_dry || !ids.count ||
	      store_prune(&context->location, &ids, &context->bar.progress, &freed_bytes, err));
	builds_view_prune(&context->page, &plan, is_dry, freed_bytes);
	VEC_RELEASE(&ids);
	prune_plan_release(&plan);
	return ok;
}

const struct command prune_command = {
        .name = "prune",
        .usage = "[--older-than AGE] [--keep N] [--label LABEL] [OPTIONS]",
        .summary = "remove old builds and free their space",
        .help = "Removes the builds that meet every condition given, and shrinks the database.\n"
                "It takes only those of this folder's project, unless the folder is in none or\n"
                "--all is given. Nothing else ever deletes a build.\n\n"
                "Examples:\n"
                "  btprof prune --older-than 30d --keep 10\n"
                "  btprof prune --label nightly --keep 5 --dry-run\n",
        .options = QUERY_OPTIONS | TAKES(OLDER_THAN) | TAKES(KEEP) | TAKES(LABEL) | TAKES(ALL) |
                   TAKES(DRY_RUN),
        .needs = NEEDS_STORE,
        .check = check,
        .run = run,
};
