#include "store/copy.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/pack.h"
#include "base/text.h"
#include "profile/events.h"
#include "store/db.h"
#include "store/record.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Forgetting costs only look-ups, and bounds memory. */
enum {
	MOST_REMEMBERED = 1 << 19
};
/* Larger figures could overflow when they are added up. */
#define LARGEST_AMOUNT (INT64_C(1) << 44)
#define LATEST_US (INT64_C(1) << 53)

struct copier {
	struct copy *copy;
	struct store *from, *into;
	struct id_map names, lists; /* ids there to ids here */
	int64_t owner_id;           /* of the invocation or unit whose rows are being copied */
	int64_t step_id;
	struct buf text;
	const char *damage;
};

/*
 * One table's rows. Each letter of `columns` says what a selected column is:
 *   a an amount      d a date        i any integer     k a kind      n a name
 *   t text           p text that may hold a path       s a step's kind
 *   b the build      v the invocation                  u the unit    o the origin
 *   h the host       c the build's command
 */
struct transfer {
	const char *select, *insert, *columns;
};

static const char *redacted(struct copier *copier, const char *text)
{
	if (!copier->copy->redaction || !text)
		return text;
	buf_truncate(&copier->text, 0);
	redact_text(copier->copy->redaction, &copier->text, text);
	return buf_text(&copier->text);
}

static int64_t name_here(struct copier *copier, int64_t id)
{
	if (copier->names.count > MOST_REMEMBERED)
		id_map_release(&copier->names);
	int64_t *known = id > 0 ? id_map_at(&copier->names, id) : &(int64_t){0};
	if (*known)
		return *known;
	sqlite3_stmt *query = db_query(copier->from, "SELECT text FROM name WHERE id = ?", "i", id);
	if (db_step(copier->from, query) && db_text(query, 0))
		*known = copier->into
		                 ? db_name_id(copier->into, redacted(copier, db_text(query, 0)))
		                 : id;
	else
		copier->damage = "a name is missing";
	return *known;
}

static int64_t checked_number(struct copier *copier, sqlite3_stmt *row, int column, char meaning)
{
	int64_t number = db_int(row, column);
	int64_t limit = meaning == 'k' ? KIND_COUNT : meaning == 'a' ? LARGEST_AMOUNT : LATEST_US;
	if (sqlite3_column_type(row, column) != SQLITE_INTEGER ||
	    (meaning != 'i' && (number < 0 || number >= limit)))
		copier->damage = "a figure is out of range";
	return meaning == 'n' ? name_here(copier, number) : number;
}

/* Of a command, only the program is left. */
static const char *redacted_command(struct copier *copier, const char *command)
{
	struct buf tool = {0};
	struct buf scratch = {0};
	buf_add(&tool, command, strcspn(command, " ="));
	const char *text = redacted(copier, redact_word(&scratch, buf_text(&tool), true));
	buf_release(&tool);
	buf_release(&scratch);
	return text ? text : "";
}

/* What is redacted must never be written: SQLite leaves overwritten text in the file. */
static const char *text_here(struct copier *copier, const char *text, char meaning)
{
	if (!utf8_valid(text) ||
	    (meaning == 's' && text_index(text, step_kind_names, STEP_KIND_COUNT, -1) < 0))
		copier->damage = "some text is not valid";
	if (meaning == 'o' && copier->copy->is_merge && strcmp(text, "imported") != 0)
		return "merged";
	if (!copier->copy->redaction || !strchr("phc", meaning))
		return text;
	return meaning == 'h'   ? ""
	       : meaning == 'c' ? redacted_command(copier, text)
	                        : redacted(copier, text);
}

/* With no `insert`, it only checks. */
static void copy_column(struct copier *copier, sqlite3_stmt *insert, sqlite3_stmt *row, int column,
                        char meaning)
{
	bool is_null = sqlite3_column_type(row, column) == SQLITE_NULL;
	const char *text = strchr("tpsohc", meaning) ? db_text(row, column) : NULL;
	int64_t number = meaning == 'b'   ? copier->copy->build_id
	                 : meaning == 'v' ? copier->step_id
	                                  : copier->owner_id;
	if (text)
		text = text_here(copier, text, meaning);
	else if (!is_null && !strchr("bvu", meaning))
		number = checked_number(copier, row, column, meaning);
	if (insert && (text || is_null))
		sqlite3_bind_text(insert, column + 1, text, -1, SQLITE_TRANSIENT);
	else if (insert)
		sqlite3_bind_int64(insert, column + 1, number);
}

static bool is_going(const struct copier *copier)
{
	return !copier->damage && !copier->from->failed && !(copier->into && copier->into->failed);
}

/* Returns the id of the last row. */
static int64_t transfer(struct copier *copier, const struct transfer *table, int64_t key)
{
	for (sqlite3_stmt *row = db_query(copier->from, table->select, "i", key);
	     is_going(copier) && db_step(copier->from, row);) {
		sqlite3_stmt *insert = db_query(copier->into, table->insert, "");
		for (int column = 0; table->columns[column]; column++)
			copy_column(copier, insert, row, column, table->columns[column]);
		if (!copier->damage)
			db_finish(copier->into, insert);
	}
	return copier->into ? db_inserted_id(copier->into) : 0;
}

static int64_t list_here(struct copier *copier, int64_t id)
{
	int64_t *known = id > 0 ? id_map_at(&copier->lists, id) : &(int64_t){0};
	stored_include_list edges = {0};
	if (*known)
		return *known;
	sqlite3_stmt *q = db_query(copier->from,
	                           "SELECT includer_name, included_name, line FROM include_list "
	                           "JOIN include_edge ON list_id = id WHERE id = ?",
	                           "i", id);
	while (db_step(copier->from, q))
		VEC_ADD(&edges, (struct stored_include){checked_number(copier, q, 0, 'n'),
		                                        checked_number(copier, q, 1, 'n'),
		                                        checked_number(copier, q, 2, 'a')});
	if (edges.count)
		*known = copier->into ? db_include_list_id(copier->into, &edges) : id;
	else
		copier->damage = "an include list is missing";
	VEC_RELEASE(&edges);
	return *known;
}

static void copy_unit_data(struct copier *copier, int64_t unit_id)
{
	struct profile profile = {0};
	struct buf lists = {0};
	struct buf names = {0};
	id_list ids = {0};
	struct err err;
	sqlite3_stmt *row =
	        db_query(copier->from, "SELECT names, events FROM unit_data WHERE unit_id = ?", "i",
	                 unit_id);
	if (!db_step(copier->from, row))
		return;
	struct blob events = db_blob(row, 1);
	db_name_ids(db_blob(row, 0), &ids);
	if (events.length &&
	    !events_unpack(&profile, (uint32_t)ids.count, events.bytes, events.length, &err))
		copier->damage = "its events cannot be read";
	for (size_t i = 0; i < ids.count; i++) {
		ids.items[i] = name_here(copier, ids.items[i]);
		pack_int(&names, ids.items[i] - (i ? ids.items[i - 1] : 0));
	}
	ids.count = 0;
	db_include_list_ids(copier->from, unit_id, &ids);
	buf_add_char(&lists, '[');
	VEC_EACH(id, &ids)
		buf_format(&lists, "%s%" PRId64, id == ids.items ? "" : ",",
		           list_here(copier, *id));
	buf_add_char(&lists, ']');
	db_run(copier->into, "INSERT INTO unit_data VALUES (?, ?, ?, ?)", "itbb", copier->owner_id,
	       lists.data, (struct blob){names.data, names.length}, events);
	profile_release(&profile);
	buf_release(&lists);
	buf_release(&names);
	VEC_RELEASE(&ids);
}

/* Written anew from its words, which also shows it to be an array of text. */
static void copy_command(struct copier *copier, int64_t step_id)
{
	struct buf argv = {0};
	struct buf scratch = {0};
	sqlite3_stmt *word = db_query(
	        copier->from,
	        "SELECT value FROM command, json_each(argv) WHERE invocation_id = ? ORDER BY key",
	        "i", step_id);
	bool is_value = false;
	buf_add_char(&argv, '[');
	for (bool is_first = true; db_step(copier->from, word); is_first = false) {
		const char *text = db_text(word, 0);
		if (text && copier->copy->redaction) {
			const char *kept = is_value ? NULL : redact_word(&scratch, text, is_first);
			is_value = !is_value && redact_takes_value(text);
			text = redacted(copier, kept);
		}
		buf_add_text(&argv, text && argv.length > 1 ? "," : "");
		if (text)
			text_add_json(&argv, text);
	}
	buf_add_char(&argv, ']');
	db_run(copier->into, "INSERT INTO command VALUES (?, ?)", "it", copier->step_id, argv.data);
	buf_release(&argv);
	buf_release(&scratch);
}

static void copy_step(struct copier *copier, int64_t id)
{
	static const struct transfer invocation = {
	        "SELECT uid, 0, kind, origin, level, tool_name, compiler_name, cwd_name, "
	        "output_name, start_us, wall_us, user_us, system_us, max_rss_kb,"
	        " read_bytes, written_bytes, disk_read_bytes, disk_written_bytes, exit_code, "
	        "signal, cached, opaque, lead_us, instructions FROM invocation WHERE id = ?",
	        "INSERT INTO invocation VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
	        "?, ?, ?, ?, ?, ?, ?, ?, ?)",
	        "ibsotnnnndaaaaddddaaaaad"};
	static const struct transfer file = {"SELECT 0, is_output, path_name, size, mtime_us, 0 "
	                                     "FROM file WHERE invocation_id = ?",
	                                     "INSERT OR IGNORE INTO file VALUES (?, ?, ?, ?, ?, ?)",
	                                     "vanddb"};
	static const struct transfer unit = {
	        "SELECT 0, 0, source_name, output_name, language, wall_us, cpu_us, is_share, "
	        "detail, gap_name, is_link, include_shape FROM unit WHERE id = ?",
	        "INSERT INTO unit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
	        "bvnntaaatnai"};
	static const struct transfer cost = {
	        "SELECT 0, kind, entry_name, count, total_us, self_us, max_us, home_name, cpu_us, "
	        "memory_kb FROM cost WHERE unit_id = ?",
	        "INSERT OR IGNORE INTO cost VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "uknaaaanaa"};
	copier->step_id = transfer(copier, &invocation, id);
	if (!is_going(copier))
		return;
	copy_command(copier, id);
	transfer(copier, &file, id);
	sqlite3_stmt *units = db_query(
	        copier->from, "SELECT id FROM unit WHERE invocation_id = ? ORDER BY id", "i", id);
	while (is_going(copier) && db_step(copier->from, units)) {
		copier->owner_id = transfer(copier, &unit, db_int(units, 0));
		transfer(copier, &cost, db_int(units, 0));
		if (is_going(copier))
			copy_unit_data(copier, db_int(units, 0));
	}
}

/* Its key is made its own, so that no later compile joins it. */
static void copy_description(struct copier *copier, const struct build *build)
{
	static const struct transfer description = {
	        "SELECT uuid, label, directory, command, jobs, host, cores, memory_kb, ancestor, "
	        "start_us, end_us, recorded_us, is_run FROM build WHERE id = ?",
	        "INSERT INTO build (key, uuid, label, directory, command, jobs, host, cores, "
	        "memory_kb, ancestor, start_us, end_us, recorded_us, is_run)"
	        " VALUES ('copy ' || ?1, ?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT "
	        "(uuid) DO UPDATE SET start_us = min(start_us, excluded.start_us),"
	        " end_us = max(end_us, excluded.end_us), recorded_us = max(recorded_us, "
	        "excluded.recorded_us), is_run = max(is_run, excluded.is_run)",
	        "tppcahaapddda"};
	static const struct transfer parts[] = {
	        {"SELECT 0, root, git_commit, units FROM tree WHERE build_id = ?",
	         "INSERT OR REPLACE INTO tree VALUES (?, ?, ?, ?)", "bpta"},
	        {"SELECT 0, before_uid, after_uid FROM ordering WHERE build_id = ?",
	         "INSERT OR IGNORE INTO ordering VALUES (?, ?, ?)", "bii"},
	        {"SELECT 0, time_us, busy, io_wait, used_kb FROM machine_sample WHERE build_id = ?",
	         "INSERT OR IGNORE INTO machine_sample VALUES (?, ?, ?, ?, ?)", "bdaaa"}};
	transfer(copier, &description, build->id);
	copier->copy->build_id =
	        db_run(copier->into, "SELECT id FROM build WHERE uuid = ?", "t", build->uuid);
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		transfer(copier, &parts[i], build->id);
}

bool copy_build(struct copy *copy, const struct build *build, struct err *err)
{
	struct copier copier = {.copy = copy, .from = copy->from, .into = copy->into};
	id_list missing = {0};
	sqlite3_stmt *q = db_query(copy->from,
	                           "SELECT id, uid FROM invocation WHERE build_id = ? ORDER BY id",
	                           "i", build->id);
	copy->build_id =
	        db_run(copy->into, "SELECT id FROM build WHERE uuid = ?", "t", build->uuid);
	/* What was recorded here is the original, and no file may add commands to it. */
	bool is_original =
	        db_run(copy->into, "SELECT key NOT LIKE 'copy %' FROM build WHERE id = ?", "i",
	               copy->build_id);
	/* Redaction renames files, so the two would not add up. */
	copy->differs_in_redaction =
	        db_run(copy->into, "SELECT (host = '') != ? FROM build WHERE id = ?", "ii",
	               (int64_t)build->is_redacted, copy->build_id);
	while (!is_original && !copy->differs_in_redaction && db_step(copy->from, q))
		if (!db_run(copy->into, "SELECT id FROM invocation WHERE uid = ?", "i",
		            db_int(q, 1)))
			VEC_ADD(&missing, db_int(q, 0));
	if (!copy->build_id || missing.count)
		copy_description(&copier, build);
	for (size_t i = 0; i < missing.count && is_going(&copier); i++) {
		if (copy->on_progress)
			copy->on_progress(copy->watcher, (double)i / (double)missing.count);
		copy_step(&copier, missing.items[i]);
	}
	copy->added = (int64_t)missing.count;
	VEC_RELEASE(&missing);
	id_map_release(&copier.names);
	id_map_release(&copier.lists);
	buf_release(&copier.text);
	return store_ok(copy->from, err) &&
	       (!copier.damage ||
	        err_set(err, "'%s' is damaged: %s", copy->from->path, copier.damage)) &&
	       (!copy->into || store_ok(copy->into, err));
}

bool copy_to_file(struct copy *copy, const struct build *build, const char *path, struct err *err)
{
	struct store_failure failure;
	struct buf draft = {0};
	buf_format(&draft, "%s.%016" PRIx64 ".tmp", path, random_u64());
	copy->into = store_open(draft.data, STORE_DRAFT, 0, &failure);
	bool ok = copy->into || err_set(err, "%s", failure.err.text);
	if (ok)
		store_begin(copy->into);
	ok = ok && copy_build(copy, build, err) && store_commit(copy->into, err);
	store_close(copy->into);
	ok = ok && (!rename(draft.data, path) || err_errno(err, "cannot write '%s'", path));
	if (!ok)
		unlink(draft.data);
	buf_release(&draft);
	return ok;
}
