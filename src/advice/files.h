/* The files and build rules that carry out advice for a precompiled header or a unity build. */
#pragma once

#include "advice/advice.h"

/* Of the file for the `index`th precompiled header, from the folder that holds them all. */
const char *advice_pch_name(struct arena *arena, const struct advice *advice, size_t index);
void advice_add_pch(struct buf *out, const struct precompiled *precompiled);
/* The source that stands for the savings from `first` to `end`. */
void advice_add_batch(struct buf *out, const struct compile_groups *compiles,
                      const struct advice *advice, size_t first, size_t end);
/* Adds the lines for CMake, or else for make. They suppose that the files are in `folder`. */
void advice_add_rules(struct buf *out, const struct compile_groups *compiles,
                      const struct advice *advice, const char *folder, bool for_cmake);
/* Adds the line that brings those rules into the user's own. */
void advice_add_inclusion(struct buf *out, const struct advice *advice, const char *folder,
                          bool for_cmake);
/*
 * Writes the files and both kinds of rules, and adds their paths to `written`. `only` may be
 * ADVICE_KIND_COUNT, for all.
 */
bool advice_write_files(const struct adviser *adviser, enum advice_kind only, const char *folder,
                        text_list *written, struct err *err);
