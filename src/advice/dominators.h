/* In a unit's include graph, what only one #include brings in. */
#pragma once

#include "advice/unit_work.h"

#define UNREACHED UINT32_MAX

/* Arrays are by file. */
struct dominators {
	uint32_t *parent;  /* the nearest file that every chain of includes to it passes; or
	                      UNREACHED */
	uint32_t *entries; /* edges to it, apart from those of files that it brings in itself */
	double *below_us;  /* the self time of it and of all files that need it to be reached */
};

void dominators_find(struct dominators *dominators, const struct unit_work *work);
/* Does every chain from the source to `inner` pass `outer`? */
bool dominators_has(const struct dominators *dominators, uint32_t outer, uint32_t inner);
void dominators_release(struct dominators *dominators);
