/* All that `show` says of one entry, apart from what touching it costs (schedule/touch.h). */
#pragma once

#include "query/drill.h"

struct details {
	struct entry entry;
	struct drill drill;
	text_list notes;

	/* Of a TU or link. */
	ranking_list parts;
	const char *command, *folder; /* NULL if they are not known */
	unit_facts_list history;      /* its latest compiles, in any build */
};

/* `kind` and `part` are as for lookup_entry(). Release it even after a failure. */
bool details_make(struct details *details, const struct chosen_build *chosen, enum kind kind,
                  const char *part, bool reads_all, struct err *err);
void details_release(struct details *details);
