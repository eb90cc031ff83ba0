#include "query/build_ref.h"

#include "base/path.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

static bool overlaps(const char *a, const char *b)
{
	return path_within(a, b) || path_within(b, a);
}

static bool is_here(const struct build *build, const char *directory)
{
	return overlaps(build->directory, directory) ||
	       (!build->is_import && overlaps(build->root, directory));
}

/* Counts the builds that compiled something, around `directory` unless that is NULL. */
static int64_t find_recent(const build_list *builds, const char *directory, int64_t back,
                           const struct build **found)
{
	int64_t count = 0;
	VEC_EACH(build, builds)
		if (build->has_units && (!directory || is_here(build, directory)) &&
		    count++ == back)
			*found = build;
	return count;
}

static bool resolve_last(const build_list *builds, int64_t back, const char *directory,
                         struct build_choice *choice, struct err *err)
{
	int64_t count = find_recent(builds, directory, back, &choice->build);
	choice->is_elsewhere = !count;
	if (!count)
		count = find_recent(builds, NULL, back, &choice->build);
	if (!count && (size_t)back < builds->count) { /* then there is nothing better to prefer */
		*choice = (struct build_choice){&builds->items[back],
		                                !is_here(&builds->items[back], directory)};
		return true;
	}
	return choice->build ||
	       err_set(err,
	               "there is no last~%" PRId64 ": only %" PRId64
	               " build%s%s compiled something; see `btprof builds`",
	               back, count, text_plural(count), choice->is_elsewhere ? "" : " here");
}

static bool fail_to_find(const build_list *builds, const char *ref, struct err *err)
{
	text_list labels = {0};
	VEC_ADD(&labels, "last");
	VEC_EACH(build, builds)
		if (build->label)
			VEC_ADD(&labels, build->label);
	const char *near = text_nearest(ref, labels.items, labels.count);
	VEC_RELEASE(&labels);
	if (near)
		return err_set(err, "no build has the id or label '%s'; did you mean '%s'?", ref,
		               near);
	return err_set(err, "no build has the id or label '%s'; `btprof builds` lists them", ref);
}

bool build_ref_resolve(const build_list *builds, const char *ref, const char *current_directory,
                       struct build_choice *choice, struct err *err)
{
	int64_t number = 0;
	*choice = (struct build_choice){0};
	if (!ref || !strcmp(ref, "last") ||
	    (text_starts(ref, "last~") && text_to_count(ref + strlen("last~"), &number)))
		return resolve_last(builds, number, current_directory, choice, err);
	text_to_count(ref, &number);
	VEC_EACH(build, builds)
		if (build->id == number || !strcmp(build->uuid, ref))
			choice->build = build;
	VEC_EACH(build, builds)
		if (!choice->build && text_equal(build->label, ref))
			choice->build = build;
	return choice->build || fail_to_find(builds, ref, err);
}

void build_ref_list_since(const build_list *builds, const struct build *latest, int64_t since_us,
                          id_list *ids)
{
	VEC_EACH(build, builds)
		if (build->has_units && build->recorded_us >= since_us &&
		    build->recorded_us <= latest->recorded_us &&
		    (!strcmp(build->directory, latest->directory) ||
		     (!build->is_import && !strcmp(build->root, latest->root))))
			VEC_ADD(ids, build->id);
}
