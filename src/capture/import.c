#include "capture/import.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "capture/build_log.h"
#include "capture/git_tree.h"
#include "capture/input.h"
#include "os/worker_pool.h"
#include "toolchain/imported_trace.h"
#include "toolchain/tools.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Larger files are read one at a time, to bound memory. A gzipped one may be 50 times its size. */
enum {
	LARGEST_READ_AHEAD = 8 << 20,
	GZIP_FACTOR = 50
};
/* An earlier "beginningOfTime" is from a clock that does not count from 1970. */
#define EARLIEST_DATE_US (INT64_C(1000000000) * SECOND_US)

void import_init(struct import *import, struct arena *arena, struct progress *progress,
                 const char *label, const char *command, const char *directory)
{
	*import = (struct import){
	        .arena = arena,
	        .progress = progress,
	        .build = {.key = arena_format(arena, "import %016" PRIx64, random_u64()),
	                  .label = label,
	                  .work_tree = git_root_of(arena, directory),
	                  .start_folder = directory,
	                  .directory = directory,
	                  .command = command,
	                  .host = "",
	                  .idle_limit_us = UNKNOWN,
	                  .jobs = UNKNOWN,
	                  .cores = UNKNOWN,
	                  .memory_kb = UNKNOWN}};
}

static void report_problem(struct import *import, const char *path, const char *problem)
{
	progress_say(import->progress, "%s: %s", path, problem);
	import->problems++;
}

static void report_bytes(const struct import *import, int64_t of_this_file)
{
	progress_report(import->progress, "Importing",
	                (double)(import->done_bytes + of_this_file) /
	                        (double)max_i64(import->total_bytes, 1));
}

static const char *without_gz(struct arena *arena, const char *path)
{
	return text_ends(path, ".gz") ? path_with_extension(arena, path, "") : path;
}

/* False if it was met before, under any name. */
static bool is_new(struct import *import, const struct stat *status)
{
	const uint64_t identity[] = {status->st_dev, status->st_ino};
	return intern_add(&import->identities, identity, sizeof(identity));
}

static void add_file(struct import *import, const char *path, int64_t size, bool was_named)
{
	VEC_ADD(&import->files, (struct import_file){path, size, was_named});
	import->total_bytes += size;
}

static void add_folder(struct import *import, const char *folder)
{
	text_list names = {0};
	if (!file_list(import->arena, folder, &names))
		report_problem(import, folder, strerror(errno));
	VEC_EACH(name, &names) {
		struct stat status;
		const char *path = path_join(import->arena, folder, *name);
		bool is_candidate = text_among(path_extension(without_gz(import->arena, *name)),
		                               ".json .time-trace .log .txt");
		/* Links to files are followed. Links to folders, which can lead anywhere, are not.
		 */
		if (text_equal(*name, ".git") || lstat(path, &status))
			continue;
		if (S_ISDIR(status.st_mode) && is_new(import, &status))
			add_folder(import, path);
		else if (is_candidate && !stat(path, &status) && S_ISREG(status.st_mode) &&
		         !tool_is_probe_path(path) && is_new(import, &status))
			add_file(import, path, status.st_size, false);
	}
	VEC_RELEASE(&names);
}

bool import_add_path(struct import *import, const char *path, struct err *err)
{
	struct stat status = {0};
	if (strcmp(path, "-") != 0 && stat(path, &status))
		return err_errno(err, "cannot import '%s'", path);
	if (is_new(import, &status)) {
		if (S_ISDIR(status.st_mode))
			add_folder(import, path);
		else
			add_file(import, path, status.st_size, true);
	}
	return true;
}

void import_release(struct import *import)
{
	VEC_RELEASE(&import->files);
	intern_release(&import->identities);
	path_resolver_release(&import->spellings);
}

/* The reading of one file. */
struct reading {
	struct import *import;
	const struct import_file *file;
	struct arena arena;
	struct path_resolver paths;
	struct input input;
	struct json_stream stream;
	bool is_ahead; /* on another thread, so that what it finds has to wait here */
	VEC(struct record) records;
	text_list problems;
	int64_t unnamed;
	bool had_content; /* something was imported from it, or reported about it */
};

static ssize_t read_with_progress(void *source, void *bytes, size_t size, struct err *err)
{
	struct reading *reading = source;
	const struct import *import = reading->import;
	if (!reading->is_ahead)
		report_bytes(import, min_i64(input_offset(&reading->input), reading->file->size));
	return input_read(&reading->input, bytes, size, err);
}

static void complain(struct reading *reading, const char *problem)
{
	VEC_ADD(&reading->problems, arena_text(&reading->arena, problem));
	reading->had_content = true;
}

/* Each file is read by itself, and may spell a Windows path in another letter case than the last.
 */
static void respell_paths(struct reading *reading, struct unit_record *unit)
{
	struct path_resolver *spellings = &reading->import->spellings;
	struct interner names = {0};
	VEC_EACH(name, &unit->digest.names.keys)
		intern_text(&names, path_respell(spellings, &reading->paths, name->bytes));
	bool has_same_ids = intern_count(&names) == intern_count(&unit->digest.names);
	intern_release(has_same_ids ? &unit->digest.names : &names);
	if (has_same_ids)
		unit->digest.names = names;
	unit->source = path_respell(spellings, &reading->paths, unit->source);
}

static void store_records(struct reading *reading)
{
	struct import *import = reading->import;
	VEC_EACH(record, &reading->records) {
		if (reading->paths.windows.count)
			respell_paths(reading, record->units.items);
		import->build_id = store_add(import->store, record);
		import->timed += record->figures.start_us >= 0;
		++*(record->units.items[0].detail == DETAIL_TRACE ? &import->traces
		                                                  : &import->reports);
		record_release(record);
	}
	reading->records.count = 0;
}

/* Takes over `profile`. */
static void store_unit(struct reading *reading, struct unit_record unit, struct profile *profile,
                       const char *tool, int64_t start_us)
{
	struct import *import = reading->import;
	struct record record;
	record_init(&record, ORIGIN_IMPORTED);
	record.build = import->build;
	record.cwd = import->build.directory;
	record.tool = tool;
	record.figures.start_us = start_us;
	record.figures.wall_us = unit.wall_us;
	if (unit.cpu_us >=
	    0) { /* a table's own split into user and system time is too coarse to keep */
		record.figures.user_us = unit.cpu_us;
		record.figures.system_us = 0;
	}
	unit.detail = profile->detail;
	if (profile->shortest_us)
		unit.gap = PROFILE_THINNED;
	digest_profile(&unit.digest, profile, unit.wall_us);
	VEC_ADD(&record.units, unit);
	VEC_ADD(&reading->records, record);
	reading->had_content = true;
	if (!reading->is_ahead)
		store_records(reading);
}

/* Where a trace does not name its source, its own name is the nearest thing: CMake's is a.cpp.json.
 */
static const char *source_of(struct reading *reading, const struct imported_unit *unit)
{
	const char *path = without_gz(&reading->arena, reading->file->path);
	if (unit->source)
		return unit->source;
	return path_resolve(
	        &reading->paths,
	        text_ends(path, ".json") ? path_with_extension(&reading->arena, path, "") : path);
}

static void read_traces(struct reading *reading)
{
	struct json_stream *stream = &reading->stream;
	bool is_trace = false;
	do {
		struct imported_trace trace = imported_trace_read(stream, &reading->paths);
		is_trace |= trace.is_trace;
		if (trace.refusal)
			complain(reading, trace.refusal);
		VEC_EACH(each, &trace.units) {
			struct unit_record unit = {.source = source_of(reading, each),
			                           .gap = each->gap,
			                           .wall_us = each->wall_us,
			                           .cpu_us = UNKNOWN};
			store_unit(reading, unit, &each->profile, each->tool,
			           each->beginning_us >= EARLIEST_DATE_US ? each->beginning_us
			                                                  : UNKNOWN);
		}
		VEC_RELEASE(&trace.units);
	} while (is_trace && json_peek(stream) != EOF);
	if (stream->failed && (is_trace || reading->file->was_named))
		complain(reading, stream->err.text);
}

static void on_logged_unit(void *context, struct logged_unit *logged)
{
	struct reading *reading = context;
	const char *source = logged->source ? logged->source
	                                    : arena_format(&reading->arena, "%s:%" PRId64,
	                                                   reading->file->path, logged->line);
	struct unit_record unit = {
	        .source = path_resolve(&reading->paths, source),
	        .gap = "only an -ftime-report table was imported; see `btprof top --by timevar`",
	        .wall_us = logged->wall_us,
	        .cpu_us = logged->cpu_us};
	logged->profile.detail = DETAIL_REPORT;
	reading->unnamed += !logged->source;
	store_unit(reading, unit, &logged->profile, "", UNKNOWN);
}

static void on_bad_table(void *context, int64_t line, const char *fault)
{
	struct reading *reading = context;
	complain(reading,
	         arena_format(&reading->arena, "the table at line %" PRId64 " %s", line, fault));
}

static void read_log(struct reading *reading)
{
	struct build_log log;
	build_log_init(&log, on_logged_unit, on_bad_table, reading);
	struct json_stream *stream = &reading->stream;
	char bytes[64 * 1024];
	struct err err;
	ssize_t got;
	build_log_feed(&log, stream->window.data,
	               stream->window.length); /* what was read to tell its type */
	while ((got = read_with_progress(reading, bytes, sizeof(bytes), &err)) > 0)
		build_log_feed(&log, bytes, (size_t)got);
	build_log_finish(&log);
	if (got < 0)
		complain(reading, err.text);
}

static void read_file(struct reading *reading)
{
	struct err err;
	if (!input_open(&reading->input, reading->file->path, &err)) {
		complain(reading, err.text);
		return;
	}
	json_stream_init(&reading->stream, read_with_progress, reading);
	if (json_peek(&reading->stream) == '{')
		read_traces(reading);
	else if (reading->stream.failed)
		complain(reading, reading->stream.err.text);
	else if (!text_ends(without_gz(&reading->arena, reading->file->path), ".json"))
		read_log(reading);
	if (reading->file->was_named && !reading->had_content)
		complain(reading, "neither a trace from Clang, LDC or DMD, nor a log with an "
		                  "-ftime-report table");
	json_stream_release(&reading->stream);
	input_close(&reading->input);
}

struct readings {
	struct import *import;
	struct reading **ahead; /* by file; NULL for one that is too large to read ahead */
};

static struct reading *start_reading(const struct readings *readings, size_t index, bool is_ahead)
{
	struct reading *reading = mem_alloc(1, sizeof(*reading));
	*reading = (struct reading){.import = readings->import,
	                            .file = &readings->import->files.items[index],
	                            .is_ahead = is_ahead};
	read_file(reading);
	return reading;
}

static void read_ahead(void *context, size_t index)
{
	const struct readings *readings = context;
	const struct import_file *file = &readings->import->files.items[index];
	/* A pipe has no size. */
	if (file->size &&
	    file->size * (text_ends(file->path, ".json") ? 1 : GZIP_FACTOR) <= LARGEST_READ_AHEAD)
		readings->ahead[index] = start_reading(readings, index, true);
}

static void finish_reading(struct reading *reading)
{
	struct import *import = reading->import;
	store_records(reading);
	VEC_EACH(problem, &reading->problems)
		report_problem(import, reading->file->path, *problem);
	import->unnamed += reading->unnamed;
	import->done_bytes += reading->file->size;
	report_bytes(import, 0);
	VEC_RELEASE(&reading->records);
	VEC_RELEASE(&reading->problems);
	path_resolver_release(&reading->paths);
	arena_release(&reading->arena);
	free(reading);
}

static void read_files(struct import *import)
{
	struct readings readings = {import, mem_alloc(import->files.count, sizeof(void *))};
	struct worker_pool worker_pool;
	struct err err;
	size_t next = 0;
	worker_pool_start(&worker_pool, read_ahead, &readings, import->files.count);
	for (; next < import->files.count && store_ok(import->store, &err); next++) {
		worker_pool_await(&worker_pool, next);
		finish_reading(readings.ahead[next] ? readings.ahead[next]
		                                    : start_reading(&readings, next, false));
	}
	worker_pool_stop(&worker_pool);
	for (; next < import->files.count; next++)
		if (readings.ahead[next])
			finish_reading(readings.ahead[next]);
	free(readings.ahead);
}

bool import_store_files(struct import *import, const struct location *location, struct err *err)
{
	if (!location_create(location, err) ||
	    !(import->store = store_open(location->database, STORE_WRITE, STORE_COMMAND_TIMEOUT_MS,
	                                 import->progress, err)))
		return false;
	store_begin(import->store);
	read_files(import);
	bool ok = store_commit(import->store, err);
	store_close(import->store);
	progress_end(import->progress);
	return ok;
}
