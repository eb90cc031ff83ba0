/* The shortest form of each path that tells it from all the others in a set. */
#pragma once

#include "base/mem.h"

/* Sorts `paths` for short_path(). */
void short_paths_prepare(text_list *paths);
/* A suffix of `path`, which must be one of `paths`. */
const char *short_path(const text_list *paths, const char *path);
