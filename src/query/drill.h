/* What is inside one entry, and what caused it, from the events of the units where it cost most. */
#pragma once

#include "query/breakdown.h"
#include "query/call_tree.h"
#include "query/opened_unit.h"
#include "store/entries.h"

struct occurrence {
	const char *source;
	int64_t start_us; /* since 1970, or from the start of its compile if that is not known */
	int64_t offset_us, wall_us;
};

struct drill {
	unit_facts_list units; /* all that have the entry, the costliest first */
	size_t units_read;
	int64_t read_us; /* the entry's time in those */
	enum basis basis;

	call_tree tree;     /* each row after its parent */
	call_tree callers;  /* directly; the costliest first, as are the next two */
	call_tree chains;   /* of a header: the whole way from the TU, as one name */
	call_tree triggers; /* of a template or instantiation: the nearest code of the project's
	                        own */
	VEC(struct occurrence) occurrences; /* in order of time */
	struct breakdown breakdown;         /* of a TU or a line, from the same units; sorted */
	text_list paths;                    /* for short_path() */
};

/*
 * Reads the costliest units, or all. Strings live in `arena`. Release it even after a failure.
 */
bool drill_make(struct drill *drill, const struct chosen_build *chosen, const struct entry *entry,
                bool reads_all, struct err *err);
/* The same from units that are open already, for those who ask about many entries. */
void drill_make_from(struct drill *drill, struct opened_unit *units, size_t count,
                     struct arena *arena, const struct build *build, const struct entry *entry);
void drill_release(struct drill *drill);
