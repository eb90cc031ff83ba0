#include "advice/line_tally.h"

static struct tallied_line *line_at(line_tally *tally, int64_t file_id, uint32_t number)
{
	const int64_t key[] = {file_id, number};
	struct tallied_line *line = MAP_AT(tally, key, sizeof(key));
	line->file_id = file_id;
	line->line = number;
	return line;
}

struct tallied_line *line_tally_add(line_tally *tally, const struct unit_work *work,
                                    struct place place, int64_t time_us)
{
	struct tallied_line *line =
	        line_at(tally, charged_unit_name_id(work->charged, place.file), place.line);
	line->us += (double)time_us * work->cpu_per_wall;
	savings_add(&line->units, work->unit, (double)time_us * work->cpu_per_wall);
	return line;
}

void line_tally_join(line_tally *tally, const struct tallied_line *other)
{
	struct tallied_line *line = line_at(tally, other->file_id, other->line);
	line->us += other->us;
	line->subject = other->subject;
	VEC_EACH(unit, &other->units)
		VEC_ADD(&line->units, *unit);
}

static int compare_lines(const void *left, const void *right)
{
	const struct tallied_line *a = left;
	const struct tallied_line *b = right;
	return a->file_id != b->file_id ? compare_i64(a->file_id, b->file_id)
	                                : compare_i64(a->line, b->line);
}

void line_tally_sort(line_tally *tally)
{
	VEC_SORT(tally, compare_lines);
}

void line_tally_release(line_tally *tally)
{
	VEC_EACH(line, tally)
		VEC_RELEASE(&line->units);
	MAP_RELEASE(tally);
}

const char *line_tally_name(struct adviser *adviser, const struct tallied_line *line,
                            struct advice *advice)
{
	advice->file = adviser_name(adviser, line->file_id);
	advice->line = line->line;
	advice->name = arena_format(adviser->compiles.arena, "%s:%u", advice->file, line->line);
	return advice_path(adviser, advice->name);
}
