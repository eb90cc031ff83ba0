#include "capture/build_log.h"

#include "base/text.h"
#include "toolchain/command_line.h"

#include <string.h>

/* Only this much of a line is read. */
enum {
	LONGEST_LINE = 1 << 20
};

static void end_unit(struct build_log *log)
{
	if (log->in_table) {
		log->on_cut_table(log->context, log->table_line);
		profile_release(&log->unit.profile);
	} else if (log->has_unit) {
		log->on_unit(log->context, &log->unit);
	}
	log->has_unit = log->in_table = false;
}

static void start_table(struct build_log *log, const char *title)
{
	if (log->in_table || log->parser.style == REPORT_GCC)
		end_unit(log);
	if (!log->has_unit) {
		/* Under `make -j`, several compiles are announced before any reports. */
		log->unit = (struct logged_unit){.source = log->pending == 1 ? log->announced.data
		                                                             : NULL,
		                                 .line = log->line,
		                                 .cpu_us = -1};
		log->pending -= log->pending > 0;
	}
	log->has_unit = log->in_table = true;
	log->table_line = log->line;
	/* Clang prints several tables, and the one that covers the whole compile comes last. */
	log->ends_unit = log->parser.style == REPORT_GCC || strstr(title, "Clang");
}

static void end_table(struct build_log *log, const struct report_row *total)
{
	log->in_table = false;
	if (total->wall_us >= log->unit.wall_us) {
		log->unit.wall_us = total->wall_us;
		log->unit.cpu_us = total->cpu_us;
	}
	if (log->ends_unit)
		end_unit(log);
}

/* Ninja's "[3/20]". It prints each job's output in one piece, after such a line. */
static bool is_ninja_status(const char *line)
{
	for (const char *bracket = line; (bracket = strchr(bracket, '[')); bracket++) {
		size_t length = strspn(bracket + 1, "0123456789/");
		if (bracket[1 + length] == ']' && memchr(bracket, '/', length))
			return true;
	}
	return false;
}

/* Returns how many sources a command compiles, and sets `*last` to one. Cuts `line` into words. */
static int64_t find_sources(char *line, const char **last)
{
	const char *from_object = NULL;
	int64_t count = 0;
	for (char *word; (word = strsep(&line, " \t\"'"));) {
		bool is_object = text_ends(word, ".o") || text_ends(word, ".obj");
		if (is_object) /* CMake and Meson name only the object, a.cpp.o */
			*strrchr(word, '.') = '\0';
		if (*word == '-' || !language_is_c_source(word))
			continue;
		*(is_object ? &from_object : last) = word;
		count += !is_object;
	}
	if (count || !from_object)
		return count;
	*last = from_object;
	return 1;
}

static void note_announcement(struct build_log *log, char *line)
{
	bool starts_compile = strstr(line, "Building ") || strstr(line, "Compiling ") ||
	                      strstr(line, " -c ") || strstr(line, "-ftime-report");
	bool is_ninja = is_ninja_status(line);
	const char *source = NULL;
	int64_t count = starts_compile ? find_sources(line, &source) : 0;
	if (!source)
		return;
	if (!log->in_table)
		end_unit(log);
	log->unit.source = NULL; /* jobs are interleaved, so no name is certain */
	buf_truncate(&log->announced, 0);
	buf_add_text(&log->announced, source);
	log->pending = (is_ninja ? 0 : log->pending) + count;
}

static void read_line(struct build_log *log, const char *line, size_t length)
{
	struct report_row row;
	log->line++;
	switch (time_report_parse(&log->parser, line, length, &row)) {
	case REPORT_START:
		start_table(log, row.name);
		break;
	case REPORT_ROW:
		time_report_add_row(&log->unit.profile, &row);
		break;
	case REPORT_TOTAL:
		end_table(log, &row);
		break;
	case REPORT_OTHER:
		note_announcement(log, log->parser.line.data);
		break;
	case REPORT_IGNORED:
		break;
	}
}

void build_log_init(struct build_log *log, logged_unit_visitor on_unit,
                    cut_table_visitor on_cut_table, void *context)
{
	*log = (struct build_log){
	        .context = context, .on_unit = on_unit, .on_cut_table = on_cut_table};
}

void build_log_feed(struct build_log *log, const char *bytes, size_t length)
{
	while (length) {
		const char *newline = memchr(bytes, '\n', length);
		size_t piece = newline ? (size_t)(newline - bytes) + 1 : length;
		if (log->partial_line.length < LONGEST_LINE)
			buf_add(&log->partial_line, bytes, piece);
		if (newline) {
			read_line(log, log->partial_line.data, log->partial_line.length);
			buf_truncate(&log->partial_line, 0);
		}
		bytes += piece;
		length -= piece;
	}
}

void build_log_finish(struct build_log *log)
{
	build_log_feed(log, "\n", 1);
	end_unit(log);
	time_report_release(&log->parser);
	buf_release(&log->partial_line);
	buf_release(&log->announced);
}
