/* Which units and entries a question is about. */
#pragma once

#include "query/chosen_build.h"

/* Is the file under `root`, and not part of a toolchain that happens to be there too? */
bool scope_is_project_file(const char *root, const char *path);
/*
 * Adds the units of the one source that `part` names: by its path, the end of its path, or any part
 * of it. If there are several such sources, the error lists them.
 */
bool scope_find_source(const unit_name_list *units, const char *part, id_list *found,
                       const char **source, struct err *err);
/* Adds the ids of the steps that compiled that source. */
bool scope_find_steps(const struct chosen_build *chosen, const char *part, struct id_map *steps,
                      struct err *err);
/* As an #include would be likely to name it: <regex>, or "util.h". */
const char *scope_spelling(struct arena *arena, const char *root, const char *path);
