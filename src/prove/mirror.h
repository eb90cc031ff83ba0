/*
 * A view of the file system in which some files read differently. Chosen folders are made anew
 * under `top`, and all that they hold is a link to the original.
 */
#pragma once

#include "base/err.h"
#include "base/intern.h"

/* Set the first two, and zero the rest. */
struct mirror {
	struct arena *arena;
	const char *top; /* must not exist yet */
	struct interner folders;
};

/* Chooses an absolute folder, and those above it. */
void mirror_choose(struct mirror *mirror, const char *folder);
bool mirror_create(struct mirror *mirror, struct err *err);
/* Where `path` is in the mirror; itself, if neither it nor its folder was chosen. */
const char *mirror_path(struct mirror *mirror, const char *path);
/* Gives a file of a chosen folder other content, in the mirror only. */
bool mirror_replace(struct mirror *mirror, const char *path, const char *content, struct err *err);
void mirror_release(struct mirror *mirror);
