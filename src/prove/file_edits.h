/* Whole lines dropped from files and added to them: as new text, as a patch, or on the disk. */
#pragma once

#include "base/buf.h"
#include "base/err.h"
#include "prove/include_map.h"

struct line_edit {
	const struct map_file *file;
	uint32_t line;
	const char *added; /* after that line, which may be 0; NULL drops the line */
};
typedef VEC(struct line_edit) edit_list;

/* Adds the cuts and added lines that are in force. */
void edits_of_includes(edit_list *edits, const struct include_map *map, struct arena *arena);
/* Adds an `extern template` at the end of `header`, and its definition at that of `source`. */
void edits_of_extern(edit_list *edits, const struct map_file *header, const struct map_file *source,
                     const char *instantiation, struct arena *arena);
/* All that follows needs this order. */
void edits_sort(edit_list *edits);
/* One past the last edit of the same file. */
size_t edits_file_end(const edit_list *edits, size_t first);

/* The file of edit `first`, as edited. With `keeps_numbers`, each old line keeps its __LINE__. */
void edits_add_text(struct buf *out, const edit_list *edits, size_t first, bool keeps_numbers);
/* For `git apply` in `root`. */
void edits_add_patch(struct buf *out, const edit_list *edits, const char *root);
/* Changes every file, or none. */
bool edits_apply(const edit_list *edits, struct err *err);
