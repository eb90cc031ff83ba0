/* Turns a record into rows. It only appends, apart from the build's own row. */
#include "base/file.h"
#include "base/hash.h"
#include "base/heap.h"
#include "base/path.h"
#include "base/text.h"
#include "store/db.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static int64_t end_of(const struct record *record)
{
	return record->figures.start_us < 0 ? UNKNOWN
	                                    : record->figures.start_us + record->figures.wall_us;
}

static int64_t create_build(struct store *store, const struct record *record)
{
	const struct build_facts *facts = &record->build;
	uint64_t high = random_u64();
	uint64_t low = random_u64();
	struct arena arena = {0};
	char uuid[40];
	snprintf(uuid, sizeof(uuid), "%08x-%04x-4%03x-%04x-%012" PRIx64, (unsigned)(high >> 32),
	         (unsigned)(high >> 16) & 0xffff, (unsigned)high & 0xfff,
	         ((unsigned)(low >> 48) & 0x3fff) | 0x8000, low & UINT64_C(0xffffffffffff));
	db_run(store,
	       "INSERT INTO build (uuid, key, label, directory, command, jobs, host, cores, "
	       "memory_kb, recorded_us, custody)"
	       " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
	       "tttttutuuit", uuid, facts->key, facts->label, facts->directory, facts->command,
	       facts->jobs, facts->host, facts->cores, facts->memory_kb, record->recorded_us,
	       file_owner(&arena, store->path));
	arena_release(&arena);
	return db_inserted_id(store);
}

static int64_t join_build(struct store *store, const struct record *record)
{
	int64_t id = db_run(store,
	                    "SELECT id FROM build WHERE key = ?1 AND (?2 IS NULL OR (?3 <= end_us "
	                    "+ ?2 AND ?4 >= start_us - ?2))"
	                    " ORDER BY id DESC LIMIT 1",
	                    "tuuu", record->build.key, record->build.idle_limit_us,
	                    record->figures.start_us, end_of(record));
	if (!id)
		id = create_build(store, record);
	db_run(store,
	       "UPDATE build SET start_us = coalesce(min(start_us, ?2), start_us, ?2), end_us = "
	       "coalesce(max(end_us, ?3), end_us, ?3),"
	       " recorded_us = max(recorded_us, ?4) WHERE id = ?1",
	       "iuui", id, record->figures.start_us, end_of(record), record->recorded_us);
	return id;
}

static void widen_root(struct store *store, int64_t build_id, const struct unit_record *unit)
{
	struct arena arena = {0};
	if (*unit->source == '<') /* <stdin> */
		return;
	if (unit->git_root)
		db_run(store,
		       "INSERT INTO tree VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET units = "
		       "units + 1",
		       "itt", build_id, unit->git_root, unit->git_commit);
	const char *folder = path_parent(&arena, unit->path ? unit->path : unit->source);
	sqlite3_stmt *query =
	        db_query(store, "SELECT ancestor FROM build WHERE id = ?", "i", build_id);
	const char *ancestor = db_step(store, query) ? db_copy_text(query, 0, &arena) : NULL;
	const char *wider = ancestor ? path_common_ancestor(&arena, ancestor, folder) : folder;
	if (!text_equal(ancestor, wider))
		db_run(store, "UPDATE build SET ancestor = ? WHERE id = ?", "ti",
		       *wider ? wider : ".", build_id);
	arena_release(&arena);
}

static int64_t add_step(struct store *store, const struct record *record, int64_t build_id)
{
	const struct step_figures *f = &record->figures;
	db_run(store,
	       "INSERT INTO invocation VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
	       "?, "
	       "?, "
	       "?, "
	       "?, ?, ?, ?, ?, ?)",
	       "iitttizizuiuuuuuuuuuuiuu", (int64_t)record->uid, build_id,
	       step_kind_names[record->kind], record->origin, record->level,
	       db_name_id(store, record->tool), db_name_id(store, record->compiler),
	       db_name_id(store, record->cwd), db_name_id(store, record->output), f->start_us,
	       f->wall_us, f->user_us, f->system_us, f->max_rss_kb, f->read_bytes, f->written_bytes,
	       f->disk_read_bytes, f->disk_written_bytes, f->exit_code, f->signal, f->cached,
	       (int64_t)record->opacity, f->lead_us, f->instructions);
	int64_t id = db_inserted_id(store);
	db_run(store, "INSERT INTO command VALUES (?, ?)", "it", id, record->argv_json);
	VEC_EACH(file, &record->files)
		db_run(store, "INSERT OR IGNORE INTO file VALUES (?, ?, ?, ?, ?, ?)", "iiiuui", id,
		       (int64_t)file->is_output, db_name_id(store, file->path), file->size,
		       file->mtime_us, build_id);
	return id;
}

#define COST_ROW "(?1, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
#define FOUR(rows) rows ", " rows ", " rows ", " rows
enum {
	COST_COLUMNS = 9,
	ROWS_AT_ONCE = 16
};

/* A parameter that is left unbound is NULL. */
static void bind_cost(sqlite3_stmt *insert, int row, const struct cost *cost, int64_t name_id,
                      int64_t declared_in_id)
{
	const int64_t values[COST_COLUMNS] = {
	        cost->kind,
	        name_id,
	        cost->count,
	        cost->total_us,
	        cost->self_us == cost->total_us ? UNKNOWN : cost->self_us,
	        cost->max_us == cost->total_us ? UNKNOWN : cost->max_us,
	        declared_in_id ? declared_in_id : UNKNOWN,
	        cost->cpu_us,
	        cost->memory_kb};
	for (int column = 0; insert && column < COST_COLUMNS; column++)
		if (values[column] >= 0)
			sqlite3_bind_int64(insert, 2 + row * COST_COLUMNS + column, values[column]);
}

/* Several rows to a statement, since starting one costs more than a row does. */
static sqlite3_stmt *start_costs(struct store *store, int64_t unit_id, size_t rows)
{
	sqlite3_stmt *insert =
	        rows == 1 ? db_query(store, "INSERT OR IGNORE INTO cost VALUES " COST_ROW, "")
	                  : db_query(store,
	                             "INSERT OR IGNORE INTO cost VALUES " FOUR(FOUR(COST_ROW)), "");
	if (insert) {
		sqlite3_clear_bindings(insert);
		sqlite3_bind_int64(insert, 1, unit_id);
	}
	return insert;
}

/* In key order, so that pages fill up instead of splitting. */
static void add_costs(struct store *store, int64_t unit_id, const struct digest *digest,
                      const int64_t *name_ids)
{
	struct heap order = {0};
	for (size_t i = 0; i < digest->costs.count; i++)
		heap_push(&order,
		          (int64_t)digest->costs.items[i].kind << 48 |
		                  name_ids[digest->costs.items[i].name],
		          i);
	while (order.count) {
		size_t rows = order.count >= ROWS_AT_ONCE ? ROWS_AT_ONCE : 1;
		sqlite3_stmt *insert = start_costs(store, unit_id, rows);
		for (size_t row = 0; row < rows; row++) {
			const struct cost *cost = &digest->costs.items[heap_pop(&order).value];
			bind_cost(insert, (int)row, cost, name_ids[cost->name],
			          name_ids[cost->declared_in]);
		}
		db_finish(store, insert);
	}
	VEC_RELEASE(&order);
}

static void add_unit_data(struct store *store, int64_t unit_id, const struct digest *digest,
                          const int64_t *name_ids)
{
	struct buf lists = {0};
	stored_include_list list = {0};
	struct buf names = {0};
	const struct include_edge *edges = digest->includes.items;
	buf_add_char(&lists, '[');
	for (size_t i = 0; i < digest->includes.count; i++) {
		VEC_ADD(&list, (struct stored_include){name_ids[edges[i].includer],
		                                       name_ids[edges[i].included], edges[i].line});
		if (i + 1 < digest->includes.count && edges[i + 1].includer == edges[i].includer)
			continue;
		buf_add_text(&lists, lists.length > 1 ? "," : "");
		buf_add_number(&lists, db_include_list_id(store, &list));
		list.count = 0;
	}
	VEC_RELEASE(&list);
	buf_add_char(&lists, ']');
	for (uint32_t id = 1; digest->events.length && id <= intern_count(&digest->names); id++)
		pack_int(&names, name_ids[id] - name_ids[id - 1]);
	db_run(store, "INSERT INTO unit_data VALUES (?, ?, ?, ?)", "itbb", unit_id, lists.data,
	       (struct blob){names.data, names.length},
	       (struct blob){digest->events.data, digest->events.length});
	buf_release(&lists);
	buf_release(&names);
}

static void add_digest(struct store *store, int64_t unit_id, const struct digest *digest)
{
	uint32_t name_count = intern_count(&digest->names);
	int64_t *name_ids = mem_alloc(name_count + 1, sizeof(*name_ids));
	for (uint32_t id = 1; id <= name_count; id++)
		name_ids[id] = db_name_id(store, intern_key(&digest->names, id));
	add_costs(store, unit_id, digest, name_ids);
	if (digest->events.length || digest->includes.count)
		add_unit_data(store, unit_id, digest, name_ids);
	free(name_ids);
}

/* Equal for units that include the same files, wherever they were checked out. */
static int64_t include_shape(const struct digest *digest)
{
	bool *is_counted = mem_alloc(intern_count(&digest->names) + 1, sizeof(*is_counted));
	uint64_t sum = 0;
	VEC_EACH(edge, &digest->includes) {
		sum += is_counted[edge->included]
		               ? 0
		               : (uint32_t)hash_text(
		                         path_base(intern_key(&digest->names, edge->included)));
		is_counted[edge->included] = true;
	}
	free(is_counted);
	return (int64_t)sum;
}

static void add_unit(struct store *store, const struct record *record,
                     const struct unit_record *unit, int64_t build_id, int64_t step_id)
{
	int64_t source_id = db_name_id(store, unit->source);
	db_run(store, "INSERT INTO unit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
	       "iiiztiuitziz", build_id, step_id, source_id, db_name_id(store, unit->output),
	       unit->language, unit->wall_us, unit->cpu_us, (int64_t)unit->is_share,
	       detail_names[unit->detail], db_name_id(store, unit->gap), (int64_t)unit->is_link,
	       include_shape(&unit->digest));
	int64_t unit_id = db_inserted_id(store);
	struct cost whole = {.kind = KIND_TU,
	                     .count = 1,
	                     .total_us = unit->wall_us,
	                     .self_us = unit->wall_us,
	                     .max_us = unit->wall_us,
	                     .cpu_us = unit->cpu_us,
	                     .memory_kb = record->figures.max_rss_kb};
	if (!unit->is_link) {
		sqlite3_stmt *insert = start_costs(store, unit_id, 1);
		bind_cost(insert, 0, &whole, source_id, 0);
		db_finish(store, insert);
		widen_root(store, build_id, unit);
	}
	add_digest(store, unit_id, &unit->digest);
}

static void add_whole_run(struct store *store, const struct record *record, int64_t build_id)
{
	const struct build_facts *facts = &record->build;
	db_run(store,
	       "UPDATE build SET is_run = 1, directory = ?, command = ?, jobs = coalesce(?, jobs) "
	       "WHERE id = ?",
	       "ttui", facts->directory, facts->command, facts->jobs, build_id);
	VEC_EACH(ordering, &record->orderings)
		db_run(store, "INSERT OR IGNORE INTO ordering VALUES (?, ?, ?)", "iii", build_id,
		       (int64_t)ordering->before, (int64_t)ordering->after);
	VEC_EACH(sample, &record->samples)
		db_run(store, "INSERT OR IGNORE INTO machine_sample VALUES (?, ?, ?, ?, ?)",
		       "iiiiu", build_id, sample->time_us, sample->busy, sample->io_wait,
		       sample->used_kb);
}

int64_t store_add(struct store *store, const struct record *record)
{
	int64_t build_id = db_run(store, "SELECT build_id FROM invocation WHERE uid = ?", "i",
	                          (int64_t)record->uid);
	if (build_id)
		return build_id;
	build_id = join_build(store, record);
	if (record->is_whole_run) {
		add_whole_run(store, record, build_id);
		return build_id;
	}
	int64_t step_id = add_step(store, record, build_id);
	VEC_EACH(unit, &record->units)
		add_unit(store, record, unit, build_id, step_id);
	return build_id;
}
