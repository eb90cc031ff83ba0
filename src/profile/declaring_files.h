/*
 * Clang's traces do not say where a function, or before Clang 19 a template, is defined, and
 * `--project` needs to know. This finds a file that declares each name's outermost part.
 */
#pragma once

#include "profile/profile.h"

/* Sets the `declared_in` of subjects that lack one. `files` are in the order that they were
 * included. */
void declaring_files_infer(struct profile *profile, const text_list *files);
