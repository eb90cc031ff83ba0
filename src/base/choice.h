#pragma once

#include "base/err.h"

/* The index of `word` among `names`, in any letter case and in the plural too. NULL names are
 * skipped. A NULL `word` leaves `choice` alone. */
bool choice_read(const char *word, const char *what, const char *const *names, size_t count,
                 int *choice, struct err *err);
