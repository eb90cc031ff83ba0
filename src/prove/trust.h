/* Whose commands may be run again, and whether their files are still what they read. */
#pragma once

#include "store/entries.h"

/* `what` is the option or command that would run them. */
bool trust_check_origin(const struct build *build, struct arena *arena, const char *what,
                        struct err *err);
/* The first of the unit's files that has changed or gone; or NULL. `checked` saves repeated looks.
 */
const char *trust_changed_file(struct store *store, struct arena *arena,
                               const struct unit_facts *unit, struct id_map *checked);
/* The same, as an error. */
bool trust_check_unit(struct store *store, const struct unit_facts *unit, struct id_map *checked,
                      const char *what, struct err *err);
