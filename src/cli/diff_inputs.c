#include "cli/diff_inputs.h"

#include <sys/stat.h>

static bool choose_side(struct context *context, const char *ref, struct diff_side *side,
                        struct err *err)
{
	struct arena *arena = &context->arena;
	struct build_choice choice;
	struct stat status;
	if (context->store &&
	    build_choose(&choice, context->store, arena, ref, context->directory, err)) {
		if (choice.notice)
			cli_warn("%s", choice.notice);
		diff_side_init(side, context->store, arena, &choice, choice.among.label);
		return true;
	}
	if (!http_is_url(ref) && (stat(ref, &status) || !S_ISREG(status.st_mode)))
		return !context->store && err_set(err, "'%s' is not a file", ref);
	if (!(side->store = context_open_database(context, ref, err)))
		return false;
	if (!build_choose(&choice, side->store, arena, NULL, NULL, err))
		return store_ok(side->store, err) &&
		       err_set(err, "'%s' holds no build",
		               http_is_url(ref) ? http_shown_url(arena, ref) : ref);
	diff_side_init(side, side->store, arena, &choice, true);
	return true;
}

bool diff_inputs_compare(struct context *context, const char *old_ref, const char *new_ref,
                         struct diff *diff, struct err *err)
{
	*diff = (struct diff){0};
	return choose_side(context, old_ref, &diff->sides[OLD], err) &&
	       choose_side(context, new_ref, &diff->sides[NEW], err) && diff_make(diff, err);
}

void diff_inputs_release(struct context *context, struct diff *diff)
{
	for (int side = OLD; side <= NEW; side++)
		if (diff->sides[side].store != context->store)
			store_close(diff->sides[side].store);
	diff_release(diff);
}
