/* The files that keep what probing found out about each compiler. */
#pragma once

#include "toolchain/compiler.h"

const char *compiler_cache_path(struct arena *arena, const struct compiler_query *query);
/* Leaves out a failure that may have had a passing cause. False if nothing is known. */
bool compiler_cache_load(struct compiler *compiler, struct arena *arena);
/* After a probe. One that `was_slow` is not worth trying again soon. */
void compiler_cache_save(struct compiler *compiler, bool was_slow);

void compiler_pack(const struct compiler *compiler, struct buf *out);
/* Keeps `program` and `cache_file`. Strings are copied to `arena`. */
bool compiler_unpack(struct compiler *compiler, struct arena *arena, const struct buf *bytes);
