/* All the edits that a patch may get, the units that must be proven for them, and what is known. */
#pragma once

#include "prove/build_symbols.h"
#include "prove/edited_tree.h"
#include "prove/include_cuts.h"

/* That the unit compiles to the same, under one set of edits. */
struct proof {
	uint64_t signature; /* of the edits */
	uint64_t text_hash; /* of what the preprocessor made of them */
	int64_t saved_us;   /* on the scale of the recorded build */
};

/* One for each of the map's. */
struct proof_unit {
	struct compile compile;
	const struct family *family;
	struct proof proof;
	int attempts;
	bool is_running;
};

/* An `extern template` at the end of a header, and its one definition at the end of a source. */
struct extern_edit {
	const char *instantiation; /* as it follows `template` */
	uint32_t header;
	size_t keeper;      /* the unit with the definition */
	double *savings_us; /* by unit; in an arena */
	bool is_planned, is_deferred;
	const char *why;          /* it was refused */
	struct interner provided; /* the symbols that the keeper then defines */
	bool has_hidden;          /* which no other shared library could use */
};

struct patch_plan {
	struct include_plan *includes;
	const char *root;
	VEC(struct proof_unit) units;
	VEC(struct extern_edit) externs;
	struct build_symbols symbols; /* an object for each unit */

	struct scratch_compiler compiler;
	VEC(struct edited_tree) trees; /* one that is never edited, and one for each job slot */
};

/* Sorted. */
void patch_plan_edits(const struct patch_plan *plan, edit_list *edits);
void extern_edit_add(const struct extern_edit *edit, const struct include_map *map,
                     struct arena *arena, edit_list *edits);
bool extern_edit_affects(const struct extern_edit *edit, const struct include_map *map,
                         size_t unit);
/* The same for the same edits to the files that it reads; 0 if there are none. */
uint64_t patch_plan_signature(const struct patch_plan *plan, const edit_list *edits, size_t unit);
void patch_plan_release(struct patch_plan *plan);

/* One unit, compiled in the tree of a job slot. */
struct unit_check {
	struct patch_plan *plan;
	size_t unit;
	struct edited_tree *tree;
	struct compile original;
	struct equivalence equivalence;
	struct interner provided;
	uint64_t signature;
};

void unit_check_open(struct unit_check *check, struct patch_plan *plan, size_t unit, size_t slot);
/* Brings the tree and the rules up to date with the plan. */
struct fault unit_check_update(struct unit_check *check);
/* From its last race. */
int64_t unit_check_saving_us(const struct unit_check *check);
void unit_check_close(struct unit_check *check);
