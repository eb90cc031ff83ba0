/* How one list of flags became another. */
#pragma once

#include "base/arena.h"
#include "base/mem.h"

/* Those of `flags` that `others` lacks, with spaces between; NULL if there are none. */
const char *flag_change_only_in(struct arena *arena, const text_list *flags,
                                const text_list *others);
/* As "`-O2` became `-O3`"; NULL if they are the same. */
const char *flag_change_in_words(struct arena *arena, const text_list *old, const text_list *new);
