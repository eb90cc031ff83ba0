#include "cli/diff_inputs.h"

#include "base/text.h"
#include "cli/remote.h"
#include "query/build_ref.h"

#include <inttypes.h>
#include <sys/stat.h>

static void add_repeats(struct diff_side *side, const build_list *builds,
                        const struct build *newest, bool with_its_label)
{
	VEC_ADD(&side->builds, newest);
	VEC_EACH(build, builds)
		if (with_its_label && build != newest && build->has_units && newest->label &&
		    text_equal(build->label, newest->label))
			VEC_ADD(&side->builds, build);
}

bool diff_input_choose(struct context *context, const char *ref, struct diff_side *side,
                       struct other_database *other, struct err *err)
{
	struct build_choice choice;
	struct stat status;
	*side = (struct diff_side){.store = context->store, .arena = &context->arena};
	if (build_ref_resolve(&context->builds, ref, context->directory, &choice, err)) {
		if (choice.is_elsewhere)
			cli_warn("warning: no build was recorded in or around this folder; %s is "
			         "build %" PRId64 ", from %s",
			         ref, choice.build->id, choice.build->directory);
		add_repeats(side, &context->builds, choice.build,
		            text_equal(choice.build->label, ref));
		return true;
	}
	if (!http_is_url(ref) && (stat(ref, &status) || !S_ISREG(status.st_mode)))
		return false;
	if (!(side->store = other->store = remote_open_database(context, ref, err)))
		return false;
	store_list_builds(other->store, &context->arena, &other->builds);
	if (!other->builds.count)
		return store_ok(other->store, err) &&
		       err_set(err, "'%s' holds no build",
		               http_is_url(ref) ? http_shown_url(&context->arena, ref) : ref);
	if (!build_ref_resolve(&other->builds, NULL, "/", &choice, err))
		return false;
	add_repeats(side, &other->builds, choice.build, true);
	return true;
}

void other_database_close(struct other_database *other)
{
	store_close(other->store);
	VEC_RELEASE(&other->builds);
}
