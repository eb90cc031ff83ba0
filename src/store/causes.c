#include "store/causes.h"

#include "base/text.h"
#include "profile/stored_causes.h"
#include "store/db.h"

void store_load_causes(struct store *store, int64_t unit_id, struct unit_causes *unit)
{
	struct err err;
	sqlite3_stmt *query =
	        db_query(store,
	                 "SELECT names, causes, precision FROM unit_causes JOIN unit_data USING "
	                 "(unit_id) JOIN unit ON id = unit_id WHERE unit_id = ?",
	                 "i", unit_id);
	*unit = (struct unit_causes){0};
	if (!db_step(store, query))
		return;
	struct blob causes = db_blob(query, 1);
	db_name_ids(db_blob(query, 0), &unit->name_ids);
	if (!stored_causes_unpack(&unit->causes, (uint32_t)unit->name_ids.count, causes.bytes,
	                          causes.length, &err))
		db_fail_as_damaged(store, "its causes cannot be read");
	unit->causes.precision = (enum precision)text_index(db_text(query, 2), precision_names,
	                                                    PRECISION_COUNT, PRECISION_NONE);
	double scale = db_time_scale(store, unit_id);
	VEC_EACH(charge, &unit->causes.charges)
		charge->time_us = db_scaled(charge->time_us, scale);
	for (size_t i = 0; i < COUNT_OF(unit->causes.spread_us); i++)
		unit->causes.spread_us[i] = db_scaled(unit->causes.spread_us[i], scale);
}

void unit_causes_release(struct unit_causes *unit)
{
	causes_release(&unit->causes);
	VEC_RELEASE(&unit->name_ids);
}

void store_list_charged_files(struct store *store, int64_t build_id, id_list *name_ids)
{
	sqlite3_stmt *query =
	        db_query(store, "SELECT DISTINCT path_name FROM file_version WHERE build_id = ?",
	                 "i", build_id);
	while (db_step(store, query))
		VEC_ADD(name_ids, db_int(query, 0));
}

uint64_t store_file_version(struct store *store, int64_t build_id, int64_t name_id)
{
	return (uint64_t)db_run(store,
	                        "SELECT CASE count(*) WHEN 1 THEN max(hash) END FROM file_version "
	                        "WHERE build_id = ? AND path_name = ?",
	                        "ii", build_id, name_id);
}

bool store_has_file_version(struct store *store, int64_t build_id, int64_t name_id)
{
	return db_run(store, "SELECT 1 FROM file_version WHERE build_id = ? AND path_name = ?",
	              "ii", build_id, name_id);
}
