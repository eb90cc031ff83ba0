/* Reading about single units and entries. Strings live in the arena; numbers may be UNKNOWN. */
#pragma once

#include "store/store.h"

struct unit_facts {
	int64_t id, step_id, build_id, source_id;
	const char *source, *tool;
	const char *output, *compiler, *level, *language; /* each may be NULL */
	int64_t start_us, wall_us, cpu_us, max_rss_kb, instructions;
	int64_t include_shape; /* equal if the same files are included; 0 if that is not known */
	int64_t replaced_us;   /* these two are as in a unit_record */
	uint64_t output_hash;
	bool is_cached, has_failed;
	bool is_share; /* its command compiled others too */
	enum detail detail;
	int64_t entry_us; /* the total of the entry that was asked about, if one was */
};
typedef VEC(struct unit_facts) unit_facts_list;

/* The longest first. */
int unit_facts_compare_times(const void *left, const void *right);
int unit_facts_compare_entry_times(const void *left, const void *right);

void store_units_of_build(struct store *store, struct arena *arena, int64_t build_id,
                          unit_facts_list *units);
/* The costliest first. */
void store_units_with_entry(struct store *store, struct arena *arena, int64_t build_id,
                            enum kind kind, int64_t name_id, unit_facts_list *units);
/* What was seen inside the links that wrote `output`. */
void store_units_of_link(struct store *store, struct arena *arena, int64_t build_id,
                         const char *output, unit_facts_list *units);
/* Those whose include graph has the file. */
void store_units_including(struct store *store, struct arena *arena, int64_t build_id,
                           int64_t name_id, unit_facts_list *units);
/* In every build, newest first. */
void store_units_of_source(struct store *store, struct arena *arena, int64_t name_id, int64_t limit,
                           unit_facts_list *units);

/*
 * The last real and successful compile of the same source and output: the last before this one if
 * `sequence` is 0, and else the last in a build up to that. False if there is none.
 */
bool store_find_other_compile(struct store *store, struct arena *arena, int64_t unit_id,
                              int64_t sequence, struct unit_facts *found);

/* Adds the name id of every file that the build included. */
void store_list_included(struct store *store, int64_t build_id, id_list *name_ids);

struct stored_include {
	int64_t includer_id, included_id, line; /* line 0: unknown */
};
typedef VEC(struct stored_include) stored_include_list;

void store_list_includes(struct store *store, int64_t unit_id, stored_include_list *includes);
