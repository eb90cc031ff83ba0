/* What `--verify` and `fix` need before they run a build's commands again. */
#pragma once

#include "advice/advice.h"
#include "prove/build_symbols.h"

/* Refuses a build that is not this user's own, or whose sources have changed. `what` would run it.
 */
bool replaying_is_allowed(const struct compile_groups *compiles, const char *what, struct err *err);
/* The objects of the include map's units come first, in its order. */
void replaying_read_symbols(const struct adviser *adviser, struct build_symbols *symbols);
