#include "store/cpu_times.h"

#include "store/db.h"

void store_give_cpu_times(struct store *store)
{
	store->gives_cpu_times = true;
}

bool store_gives_cpu_times(const struct store *store)
{
	return store->gives_cpu_times;
}

double db_time_scale(struct store *store, int64_t unit_id)
{
	sqlite3_stmt *query = !store->gives_cpu_times
	                              ? NULL
	                              : db_query(store,
	                                         "SELECT user_us + system_us, i.wall_us FROM unit "
	                                         "u JOIN invocation i"
	                                         " ON i.id = invocation_id WHERE u.id = ? AND "
	                                         "user_us + system_us < i.wall_us",
	                                         "i", unit_id);
	return db_step(store, query) ? (double)db_int(query, 0) / (double)db_int(query, 1) : 1;
}
