/* Adds up, by line and by unit, the charges that a kind of advice picks out. */
#pragma once

#include "advice/advisers.h"

struct tallied_line {
	int64_t file_id;
	uint32_t line;
	saving_list units;
	double us;
	/* These two are the kind's own. */
	const char *subject;
	int64_t count;
};
typedef MAP(struct tallied_line) line_tally;

/* Valid until the next is added. */
struct tallied_line *line_tally_add(line_tally *tally, const struct unit_work *work,
                                    struct place place, int64_t time_us);
/* Adds a line of another tally, whose units come later. */
void line_tally_join(line_tally *tally, const struct tallied_line *other);
/* By file, and then by line. Nothing can be added afterwards. */
void line_tally_sort(line_tally *tally);
void line_tally_release(line_tally *tally);
/* Sets the advice's name and place, and returns that for a sentence. */
const char *line_tally_name(struct adviser *adviser, const struct tallied_line *line,
                            struct advice *advice);
