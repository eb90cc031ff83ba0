#include "prove/file_edits.h"

#include "base/file.h"
#include "base/text.h"
#include "profile/source_tokens.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
	CONTEXT_LINES = 3
};

struct patch_line {
	char sign;
	const char *text; /* with its end, if it has one */
	size_t length;
};
typedef VEC(struct patch_line) patch_line_list;

void edits_of_includes(edit_list *edits, const struct include_map *map, struct arena *arena)
{
	VEC_EACH(line, &map->lines)
		if (map_line_is_edit(line))
			VEC_ADD(edits, (struct line_edit){
			                       &map->files.items[line->from], line->number,
			                       line->is_added ? arena_format(arena, "#include %s",
			                                                     line->spelling)
			                                      : NULL});
}

void edits_of_extern(edit_list *edits, const struct map_file *header, const struct map_file *source,
                     const char *instantiation, struct arena *arena)
{
	VEC_ADD(edits,
	        (struct line_edit){header, header->layout.last_line,
	                           arena_format(arena, "extern template %s;", instantiation)});
	VEC_ADD(edits, (struct line_edit){source, source->layout.last_line,
	                                  arena_format(arena, "template %s;", instantiation)});
}

static int compare_edits(const void *left, const void *right)
{
	const struct line_edit *a = left;
	const struct line_edit *b = right;
	return a->file != b->file   ? strcmp(a->file->path, b->file->path)
	       : a->line != b->line ? compare_i64(a->line, b->line)
	                            : strcmp(a->added ? a->added : "", b->added ? b->added : "");
}

void edits_sort(edit_list *edits)
{
	VEC_SORT(edits, compare_edits);
}

size_t edits_file_end(const edit_list *edits, size_t first)
{
	size_t end = first;
	while (end < edits->count && edits->items[end].file == edits->items[first].file)
		end++;
	return end;
}

static void add_new(patch_line_list *lines, const char *text)
{
	VEC_ADD(lines, (struct patch_line){'+', text, strlen(text)});
}

static void list_lines(patch_line_list *lines, struct arena *arena, const edit_list *edits,
                       size_t first, bool keeps_numbers)
{
	const struct line_edit *edit = &edits->items[first];
	const struct line_edit *end = edits->items + edits_file_end(edits, first);
	const char *at = edit->file->text;
	const char *ending = at[strcspn(at, "\r\n")] == '\r' ? "\r\n" : "\n";
	int mark_length = (int)(source_tokens_of(at).at - at);
	for (uint32_t number = 0; *at || !number; number++) {
		size_t length = number ? strcspn(at, "\n") + (strchr(at, '\n') != NULL) : 0;
		bool is_dropped = edit < end && edit->line == number && !edit->added;
		edit += is_dropped;
		bool has_additions = edit < end && edit->line == number;
		bool lacks_ending = number && has_additions && at[length - 1] != '\n';
		if (number)
			VEC_ADD(lines, (struct patch_line){is_dropped || lacks_ending ? '-' : ' ',
			                                   at, length});
		if (is_dropped && (keeps_numbers || (number == 1 && mark_length)))
			add_new(lines, arena_format(arena, "%.*s%s", number == 1 ? mark_length : 0,
			                            at, ending));
		else if (lacks_ending && !is_dropped)
			add_new(lines, arena_format(arena, "%s%s", at, ending));
		for (; edit < end && edit->line == number; edit++)
			add_new(lines, arena_format(arena, "%s%s", edit->added, ending));
		if (has_additions && keeps_numbers)
			add_new(lines, arena_format(arena, "#line %u%s", number + 1, ending));
		/* A byte order mark is no good after the first line. */
		at += number || !has_additions ? length : (size_t)mark_length;
	}
}

void edits_add_text(struct buf *out, const edit_list *edits, size_t first, bool keeps_numbers)
{
	patch_line_list lines = {0};
	struct arena arena = {0};
	list_lines(&lines, &arena, edits, first, keeps_numbers);
	VEC_EACH(line, &lines)
		if (line->sign != '-')
			buf_add(out, line->text, line->length);
	VEC_RELEASE(&lines);
	arena_release(&arena);
}

/* Git reads an odd name in the manner of a C string. */
static void add_name(struct buf *out, const char *before, const char *path)
{
	struct buf name = {0};
	for (const char *c = path; *c; c++)
		buf_format(&name, *c > ' ' && *c < 0x7f && !strchr("\"\\", *c) ? "%c" : "\\%03o",
		           (unsigned char)*c);
	buf_format(out, name.length == strlen(path) ? "%s%s" : "\"%s%s\"", before, buf_text(&name));
	buf_release(&name);
}

/* `passed` counts the old and the new lines before the hunk. */
static void add_hunk(struct buf *out, const struct patch_line *lines, size_t count,
                     const size_t passed[2])
{
	size_t old_count = 0;
	size_t new_count = 0;
	for (size_t i = 0; i < count; i++) {
		old_count += lines[i].sign != '+';
		new_count += lines[i].sign != '-';
	}
	buf_format(out, "@@ -%zu,%zu +%zu,%zu @@\n", passed[0] + !!old_count, old_count,
	           passed[1] + !!new_count, new_count);
	for (size_t i = 0; i < count; i++) {
		buf_add_char(out, lines[i].sign);
		buf_add(out, lines[i].text, lines[i].length);
		if (lines[i].text[lines[i].length - 1] != '\n')
			buf_add_text(out, "\n\\ No newline at end of file\n");
	}
}

static bool is_near_change(const patch_line_list *lines, size_t at)
{
	for (size_t i = at > CONTEXT_LINES ? at - CONTEXT_LINES : 0;
	     i < lines->count && i <= at + CONTEXT_LINES; i++)
		if (lines->items[i].sign != ' ')
			return true;
	return false;
}

static void add_hunks(struct buf *out, const patch_line_list *lines)
{
	size_t passed[2] = {0};
	for (size_t i = 0, end = 0; i < lines->count; i++) {
		if (i >= end && is_near_change(lines, i)) {
			for (end = i; end < lines->count && is_near_change(lines, end);)
				end++;
			add_hunk(out, lines->items + i, end - i, passed);
		}
		passed[0] += lines->items[i].sign != '+';
		passed[1] += lines->items[i].sign != '-';
	}
}

void edits_add_patch(struct buf *out, const edit_list *edits, const char *root)
{
	static const char *const heading[][2] = {
	        {"diff --git ", "a/"}, {" ", "b/"}, {"\n--- ", "a/"}, {"\n+++ ", "b/"}};
	struct arena arena = {0};
	for (size_t first = 0; first < edits->count; first = edits_file_end(edits, first)) {
		patch_line_list lines = {0};
		for (size_t i = 0; i < COUNT_OF(heading); i++) {
			buf_add_text(out, heading[i][0]);
			add_name(out, heading[i][1],
			         edits->items[first].file->path + strlen(root) + 1);
		}
		buf_add_char(out, '\n');
		list_lines(&lines, &arena, edits, first, false);
		add_hunks(out, &lines);
		VEC_RELEASE(&lines);
	}
	arena_release(&arena);
}

/* Writes the new text beside the file, under the name that `copy` ends up with. */
static bool write_copy(const edit_list *edits, size_t first, char *copy, struct err *err)
{
	const struct map_file *file = edits->items[first].file;
	struct buf text = {0};
	struct stat status;
	bool ok = (file_read(file->path, &text) && !stat(file->path, &status) &&
	           !access(file->path, W_OK)) ||
	          err_errno(err, "nothing was changed: cannot write '%s'", file->path);
	ok = ok && (text_equal(buf_text(&text), file->text) ||
	            err_set(err, "nothing was changed: '%s' was edited meanwhile", file->path));
	int fd = ok ? mkstemp(copy) : -1;
	buf_truncate(&text, 0);
	edits_add_text(&text, edits, first, false);
	ok = ok && ((fd >= 0 && (!fchown(fd, status.st_uid, status.st_gid) || geteuid()) &&
	             !fchmod(fd, status.st_mode) && file_write_fd(fd, text.data, text.length) &&
	             !fsync(fd)) ||
	            err_errno(err, "nothing was changed: cannot write beside '%s'", file->path));
	if (fd >= 0 && !ok)
		unlink(copy);
	file_close(&fd);
	buf_release(&text);
	return ok;
}

/* All that is likely to fail comes before the first rename. */
bool edits_apply(const edit_list *edits, struct err *err)
{
	struct arena arena = {0};
	text_list copies = {0};
	text_list paths = {0};
	sigset_t all;
	sigset_t before;
	size_t moved = 0;
	bool ok = true;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	for (size_t first = 0; ok && first < edits->count; first = edits_file_end(edits, first)) {
		char *copy = arena_format(&arena, "%s.XXXXXX", edits->items[first].file->path);
		if ((ok = write_copy(edits, first, copy, err))) {
			VEC_ADD(&copies, copy);
			VEC_ADD(&paths, edits->items[first].file->path);
		}
	}
	while (ok && moved < copies.count)
		moved += ok = !rename(copies.items[moved], paths.items[moved]) ||
		              err_errno(err, "nothing was changed: cannot replace '%s'",
		                        paths.items[moved]);
	for (size_t i = 0, first = 0; !ok && i < copies.count;
	     i++, first = edits_file_end(edits, first))
		if (i < moved)
			file_write(paths.items[i], edits->items[first].file->text,
			           strlen(edits->items[first].file->text));
		else
			unlink(copies.items[i]);
	sigprocmask(SIG_SETMASK, &before, NULL);
	VEC_RELEASE(&copies);
	VEC_RELEASE(&paths);
	arena_release(&arena);
	return ok;
}
