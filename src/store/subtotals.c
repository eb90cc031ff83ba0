#include "store/subtotals.h"

#include "base/heap.h"
#include "store/builds.h"
#include "store/db.h"

enum {
	UNITS_IN_A_SUBTOTAL = 256,
	/* A query adds up this many in a moment, so a smaller build has no subtotals. */
	UNITS_LEFT_OUT = 10 * UNITS_IN_A_SUBTOTAL
};
/* Units that waited this much for cores may be asked for in CPU time. */
#define NOTABLE_WAITING 0.05

static void pack_totals(struct store *store, const id_list *unit_ids, enum kind kind,
                        struct buf *out)
{
	total_list totals = {0};
	struct heap order = {0};
	store_totals_of_units(store, unit_ids, kind, &(struct id_map){0}, &totals);
	for (size_t i = 0; i < totals.count; i++)
		heap_push(&order, totals.items[i].name_id, i);
	while (order.count)
		total_pack(out, &totals.items[heap_pop(&order).value]);
	VEC_RELEASE(&totals);
	VEC_RELEASE(&order);
}

static void add_subtotals(struct store *store, int64_t build_id, const id_list *unit_ids,
                          bool in_cpu_time)
{
	struct buf bytes = {0};
	store->gives_cpu_times = in_cpu_time;
	for (int64_t kind = 0; kind < KIND_COUNT; kind++) {
		buf_truncate(&bytes, 0);
		pack_totals(store, unit_ids, (enum kind)kind, &bytes);
		db_run(store, "INSERT INTO subtotal VALUES (?, ?, ?, ?, ?, ?, ?)", "iiiiiib",
		       build_id, kind, (int64_t)in_cpu_time, unit_ids->items[0],
		       unit_ids->items[unit_ids->count - 1], (int64_t)unit_ids->count,
		       (struct blob){bytes.data, bytes.length});
	}
	store->gives_cpu_times = false;
	buf_release(&bytes);
}

static void add_next_subtotals(struct store *store, int64_t build_id)
{
	id_list unit_ids = {0};
	int64_t wall_us = 0;
	int64_t cpu_us = 0;
	sqlite3_stmt *q = db_query(store,
	                           "SELECT id, wall_us, coalesce(cpu_us, wall_us) FROM unit WHERE "
	                           "build_id = ?1 AND id >"
	                           " (SELECT coalesce(max(last_unit_id), 0) FROM subtotal WHERE "
	                           "build_id = ?1 AND kind = 0"
	                           " AND NOT is_cpu_time) ORDER BY id LIMIT ?2",
	                           "ii", build_id, (int64_t)UNITS_IN_A_SUBTOTAL);
	while (db_step(store, q)) {
		VEC_ADD(&unit_ids, db_int(q, 0));
		wall_us += db_int(q, 1);
		cpu_us += db_int(q, 2);
	}
	bool is_full = unit_ids.count == UNITS_IN_A_SUBTOTAL;
	if (is_full)
		add_subtotals(store, build_id, &unit_ids, false);
	if (is_full && share_of(wall_us - cpu_us, wall_us) >= NOTABLE_WAITING)
		add_subtotals(store, build_id, &unit_ids, true);
	VEC_RELEASE(&unit_ids);
}

/* More often than one fills, so that they catch up with the units that were left out at first. */
void db_keep_up_subtotals(struct store *store, int64_t build_id, int64_t units)
{
	if (units > UNITS_LEFT_OUT && !(units % (UNITS_IN_A_SUBTOTAL / 4)))
		add_next_subtotals(store, build_id);
}

struct source {
	struct buf bytes;
	struct unpacker in;
	struct total next;
};
typedef VEC(struct source) source_list;

/* Takes each subtotal whose units are all wanted, and lists the units that are then left. */
static void find_sources(struct store *store, int64_t build_id, enum kind kind,
                         source_list *sources, id_list *left)
{
	struct id_map covered = {0};
	id_list members = {0};
	sqlite3_stmt *q = store->mode == STORE_FOREIGN
	                          ? NULL
	                          : db_query_build(store,
	                                           "SELECT build_id, first_unit_id, last_unit_id, "
	                                           "units, totals FROM subtotal v"
	                                           " WHERE v.build_id = ?1 AND kind = ?2 AND "
	                                           "is_cpu_time = ?3 ORDER BY last_unit_id",
	                                           "iii", build_id, (int64_t)kind,
	                                           (int64_t)store->gives_cpu_times);
	for (; db_step(store, q); members.count = 0) {
		sqlite3_stmt *units =
		        db_query_build(store,
		                       "SELECT id FROM unit u WHERE u.build_id = ?1 AND build_id = "
		                       "?2 AND id BETWEEN ?3 AND ?4",
		                       "iiii", build_id, db_int(q, 0), db_int(q, 1), db_int(q, 2));
		while (db_step(store, units))
			VEC_ADD(&members, db_int(units, 0));
		if ((int64_t)members.count != db_int(q, 3))
			continue;
		struct blob totals = db_blob(q, 4);
		buf_add(&VEC_ADD_ZERO(sources)->bytes, totals.bytes, totals.length);
		VEC_EACH(id, &members)
			*id_map_at(&covered, *id) = 1;
	}
	store_list_unit_ids(store, build_id, &members);
	VEC_EACH(id, &members)
		if (!id_map_get(&covered, *id))
			VEC_ADD(left, *id);
	id_map_release(&covered);
	VEC_RELEASE(&members);
}

static void advance(struct store *store, struct heap *order, const source_list *sources,
                    size_t index)
{
	struct source *source = &sources->items[index];
	if (!unpack_has_more(&source->in))
		return;
	source->next = total_unpack(&source->in);
	if (source->in.failed)
		db_fail_as_damaged(store, "a build's totals cannot be read");
	else
		heap_push(order, source->next.name_id, index);
}

void store_visit_totals(struct store *store, int64_t build_id, enum kind kind,
                        void (*visit)(void *context, const struct total *total), void *context)
{
	source_list sources = {0};
	id_list left = {0};
	struct heap order = {0};
	find_sources(store, build_id, kind, &sources, &left);
	pack_totals(store, &left, kind, &VEC_ADD_ZERO(&sources)->bytes);
	for (size_t i = 0; i < sources.count; i++) {
		sources.items[i].in =
		        unpacker_of(sources.items[i].bytes.data, sources.items[i].bytes.length);
		advance(store, &order, &sources, i);
	}
	while (order.count) {
		struct total sum = {0};
		for (int64_t name_id = order.items[0].key;
		     order.count && order.items[0].key == name_id;) {
			size_t index = heap_pop(&order).value;
			total_add(&sum, &sources.items[index].next, kind);
			advance(store, &order, &sources, index);
		}
		visit(context, &sum);
	}
	VEC_EACH(source, &sources)
		buf_release(&source->bytes);
	VEC_RELEASE(&sources);
	VEC_RELEASE(&left);
	VEC_RELEASE(&order);
}

static void collect_total(void *totals, const struct total *total)
{
	VEC_ADD((total_list *)totals, *total);
}

void store_totals(struct store *store, int64_t build_id, enum kind kind, total_list *totals)
{
	store_visit_totals(store, build_id, kind, collect_total, totals);
}
