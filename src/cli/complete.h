#pragma once

#include "cli/command.h"

/* Adds a line for each candidate. With none, the shell offers files. `words` end in NULL. */
void complete_words(struct buf *out, const struct command *const *commands, size_t command_count,
                    char *const *words);
