/* What is inside one entry, and what caused it, from the events of the units where it cost most. */
#pragma once

#include "query/opened_unit.h"
#include "store/entries.h"

/* Occurrences that are alike, added up. */
struct tally {
	enum kind kind;
	const char *name;
	const char *file; /* with `line`: where it asks for the entry. May be NULL */
	int64_t line;
	int64_t total_us, self_us, count, units;
	int64_t last_unit_id;
	size_t parent; /* in the tree: index + 1, with 0 for the entry itself */
	size_t depth;  /* in the tree: from 1 */
};
typedef VEC(struct tally) tally_list;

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

	tally_list tree;     /* each row after its parent */
	tally_list callers;  /* directly; the costliest first, as are the next two */
	tally_list chains;   /* of a header: the whole way from the TU, as one name */
	tally_list triggers; /* of a template or instantiation: the nearest code of the project's
	                        own */
	VEC(struct occurrence) occurrences; /* in order of time */
	text_list paths;                    /* for short_path() */
};

/* Strings live in `arena`. Release it even after a failure. */
bool drill_make(struct drill *drill, struct store *store, struct arena *arena,
                const struct build *build, const struct entry *entry, struct err *err);
/* The same from units that are open already, for those who ask about many entries. */
void drill_make_from(struct drill *drill, struct opened_unit *units, size_t count,
                     struct arena *arena, const struct build *build, const struct entry *entry);
void drill_release(struct drill *drill);
