/* What a build's figures leave out, and what to type to fill it in. Each adds sentences to `notes`.
 */
#pragma once

#include "store/builds.h"

extern const char caveat_how_to_record[];

struct caveat_subject {
	struct store *store;
	struct arena *arena;
	const struct build *build;
	const struct build_sums *sums;
};

/* TUs with no detail, or only part of it. */
void caveats_about_detail(const struct caveat_subject *subject, text_list *notes);
/* Steps that `btprof run` could not see into. */
void caveats_about_opacity(const struct caveat_subject *subject, text_list *notes);
/* Signs that some compiles did not go through btprof, those steps among them. */
void caveats_about_coverage(const struct caveat_subject *subject, text_list *notes);
/* Why there is not a single entry of `kind`. */
const char *caveat_for_empty_kind(const struct caveat_subject *subject, enum kind kind);
