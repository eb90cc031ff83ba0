#include "cli/command.h"

#include "base/file.h"
#include "view/checkup.h"

static bool run(struct context *context, struct err *err)
{
	const char *const *values = context->options.values;
	const struct location *location = &context->location;
	struct checkup checkup;
	checkup_init(&checkup, &context->arena, location, &context->bar.progress);
	bool can_record = location_find(&context->location, &context->arena, values[OPTION_DB],
	                                context->directory, err);
	if (can_record) {
		/* A spool would make a file from elsewhere look like a live database. */
		bool is_foreign = values[OPTION_DB] && file_exists(location->database) &&
		                  !file_exists(location->spool);
		can_record = !is_foreign && checkup_spool(&checkup);
		context->store = checkup_database(&checkup);
	} else {
		checkup_add(&checkup, SEVERITY_PROBLEM, "database", "%s", err->text);
	}
	checkup_settings(&checkup);
	if (can_record)
		checkup_compilers(&checkup, &context->options.operands, context->directory);
	bool has_build = context->store &&
	                 (values[OPTION_BUILD] ||
	                  store_count_builds(context->store,
	                                     (struct build_filter){.has_units = true, .limit = 1}));
	bool ok = !has_build || context_choose_build(context, err);
	if (ok && has_build)
		checkup_build(&checkup, &context->chosen);
	checkup_view_add(&context->page, &checkup);
	context->exit_status = checkup.counts[SEVERITY_PROBLEM] ? EXIT_ERROR : EXIT_DONE;
	checkup_release(&checkup);
	return ok;
}

const struct command doctor_command = {
        .name = "doctor",
        .usage = "[COMPILER...] [OPTIONS]",
        .summary = "check that btprof works here",
        .help = "Checks the database, lists the last week's errors in recording, and says what\n"
                "the last build lacks. Runs the self-test afresh on each COMPILER, or on the\n"
                "usual ones on PATH. Exits with 2 if it finds a problem, but not for warnings.\n",
        .options = QUERY_OPTIONS,
        .most_operands = SIZE_MAX,
        .run = run,
};
