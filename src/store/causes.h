/* Reading what explains the costs of lines. */
#pragma once

#include "store/store.h"

struct unit_causes {
	struct causes causes; /* with no precision if the unit has none */
	id_list name_ids;     /* name N of the causes has the id `name_ids[N - 1]` */
};

void store_load_causes(struct store *store, int64_t unit_id, struct unit_causes *unit);
void unit_causes_release(struct unit_causes *unit);

/* Adds the name id of each file that has a charged line. */
void store_list_charged_files(struct store *store, int64_t build_id, id_list *name_ids);
/* The hash of what the file held; 0 if it is not known, or was not the same throughout. */
uint64_t store_file_version(struct store *store, int64_t build_id, int64_t name_id);
bool store_has_file_version(struct store *store, int64_t build_id, int64_t name_id);
