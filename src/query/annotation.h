/* One file with the cost of each of its lines. */
#pragma once

#include "query/ranking.h"

struct annotation {
	const char *path, *short_path;
	struct source_file source;
	struct ranking ranking; /* its rows are in order of line */
	int64_t self_us;
	text_list notes;
};

/* `name` is a path from the current folder, or the end of one. */
bool annotation_find_file(const struct chosen_build *chosen, const char *name, int64_t *file_id,
                          struct err *err);
/* `query` has `file_id`, and may have `in`. Release it even after a failure. */
bool annotation_make(struct annotation *annotation, const struct chosen_build *chosen,
                     struct rank_query query, struct err *err);
void annotation_release(struct annotation *annotation);
