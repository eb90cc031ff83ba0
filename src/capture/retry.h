/* When a timed compile fails for a reason that may be btprof's, the bare command decides. */
#pragma once

#include "capture/runaway.h"
#include "capture/step.h"

#include <sys/types.h>

struct run;

/* What is noted before a timed attempt. */
struct retry {
	off_t stdin_offset; /* negative if the compiler does not read stdin */
	int64_t memory_kills;
	struct runaway_watch watch;
};

/* Makes sure that the inputs can be read twice, or says why they cannot. */
bool retry_prepare(struct retry *retry, const struct step *step, struct err *why_not);
/* Why the attempt that has just ended does not count; NULL if it does. Rewinds the inputs. */
const char *retry_reason(const struct retry *retry, const struct step *step, const struct run *run);
