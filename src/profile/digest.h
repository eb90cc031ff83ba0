/* What is kept of a profile: a cost per entry, the include graph, and the packed spans. */
#pragma once

#include "base/pack.h"
#include "profile/profile.h"

struct cost {
	uint32_t name, declared_in; /* ids in the digest's `names` */
	enum kind kind;
	int64_t count, total_us, self_us, max_us;
	int64_t cpu_us, memory_kb; /* -1 if not measured for this entry */
};

/* A zeroed digest is empty. */
struct digest {
	struct interner names;
	VEC(struct cost) costs;
	include_list includes; /* by includer, then line */
	struct buf events;     /* see events.h; empty if there were no spans */
};

/* Releases `profile`. The part of `wall_us` that no span accounts for is the phase `other`. */
void digest_profile(struct digest *digest, struct profile *profile, int64_t wall_us);
/* A file whose edit caused the compile. Several such files share its time as their self time. */
void digest_add_trigger(struct digest *digest, const char *path, int64_t wall_us, int64_t self_us);
/* Charges more time to `other`, if there are phases. */
void digest_add_other(struct digest *digest, int64_t wall_us);

/* Does a span about `subject` count for some entry of `kind`? Not for phases. */
bool digest_counts_for(enum kind kind, const struct subject *subject);
/* Adds the name of that entry. */
void digest_entry_name(struct buf *out, enum kind kind, const char *subject_name);

void digest_pack(const struct digest *digest, struct buf *out);
/* On bad input, marks `in` as failed. */
void digest_unpack(struct digest *digest, struct unpacker *in);
void digest_release(struct digest *digest);
