/* The charges that make up a line, a macro or a whole unit. For drill.c. */
#pragma once

#include "query/breakdown.h"
#include "query/lookup.h"
#include "store/entries.h"

/* Those that pay for a line or macro, the costliest first. */
void charged_entry_find_units(unit_facts_list *units, const struct chosen_build *chosen,
                              const struct entry *entry);
/* Sorts the breakdown too. */
void charged_entry_break_down(struct breakdown *breakdown, const struct chosen_build *chosen,
                              const struct entry *entry, const struct unit_facts *units,
                              size_t count);
