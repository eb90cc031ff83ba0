/* Finds the build that a REF names: an id, a label, `last` or `last~N`. */
#pragma once

#include "store/builds.h"

struct build_choice {
	const struct build *build; /* one of the list */
	bool is_elsewhere; /* `last` found nothing for this folder, and took the newest of all */
};

/* `builds` are newest first. A NULL `ref` means `last`. */
bool build_ref_resolve(const build_list *builds, const char *ref, const char *current_directory,
                       struct build_choice *choice, struct err *err);
/* Adds the builds of the same project as `latest`, by folder or root, from `since_us` up to it. */
void build_ref_list_since(const build_list *builds, const struct build *latest, int64_t since_us,
                          id_list *ids);
