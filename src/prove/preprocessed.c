#include "prove/preprocessed.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "profile/source_code.h"
#include "toolchain/own_files.h"

struct reader {
	struct preprocessed *result;
	const char *folder, *top;
	MAP(size_t) files; /* by spelling */
	size_t file;
	id_list packing; /* a stack of hashes, as `#pragma pack` keeps it */
};

static size_t add_file(struct reader *reader, const char *quoted, size_t length)
{
	struct preprocessed *result = reader->result;
	struct arena *arena = &result->paths.arena;
	char *spelling = arena_take(arena, length + 1);
	char *end = spelling;
	for (const char *c = quoted; c < quoted + length; c++) {
		char *after;
		char digits[4] = {0};
		if (*c == '\\' && c[1] >= '0' && c[1] <= '3' && quoted + length - c > 3) {
			*end++ = (char)strtol(memcpy(digits, c + 1, 3), &after, 8);
			c += after - digits;
		} else {
			*end++ = *(c += *c == '\\');
		}
	}
	*end = '\0';
	const char *inside = text_after(spelling, reader->top);
	const char *path = path_resolve(&result->paths, inside ? inside : spelling);
	const char *real = path_real(
	        arena, path_join(arena, arena_format(arena, "%s%s", reader->top, reader->folder),
	                         spelling));
	struct preprocessed_file *file = MAP_AT_TEXT(&result->files, path);
	file->path = path;
	file->was_original |= !real || !text_starts(real, reader->top);
	return (size_t)(file - result->files.items);
}

/* As in `# 12 "a.h" 2`. */
static void read_marker(struct reader *reader, const char *line, size_t length)
{
	const char *open = memchr(line, '"', length);
	const char *close = memrchr(line, '"', length);
	if (!open || open == close)
		return;
	size_t *known = MAP_AT(&reader->files, open + 1, (size_t)(close - open - 1));
	if (reader->files.is_new)
		*known = add_file(reader, open + 1, (size_t)(close - open - 1));
	reader->file = *known;
}

static void read_packing(struct reader *reader, const char *line, size_t length)
{
	id_list *stack = &reader->packing;
	if (memmem(line, length, "pop", strlen("pop"))) {
		stack->count -= stack->count > 1;
		return;
	}
	int64_t outer = stack->items[stack->count - 1];
	if (memmem(line, length, "push", strlen("push")))
		VEC_ADD(stack, outer);
	stack->items[stack->count - 1] =
	        memmem(line, length, "()", 2) ? 0 : (int64_t)hash_bytes(line, length);
}

/* Where lines break differs with the line markers, so blanks do not count. */
static uint64_t mixed(uint64_t hash, const char *text, size_t length, uint64_t packing)
{
	for (const char *end = text + length; text < end; text++)
		if (*text != ' ' && *text != '\t')
			hash = (hash ^ ((unsigned char)*text + packing)) * UINT64_C(0x100000001b3);
	return hash;
}

static void read_line(struct reader *reader, const char *line, size_t length)
{
	struct preprocessed *result = reader->result;
	struct preprocessed_file *file = &result->files.items[reader->file];
	const char *macro = text_after(line, "#define ");
	uint64_t packing = (uint64_t)reader->packing.items[reader->packing.count - 1];
	if (macro)
		*MAP_AT(&result->macros, macro, strcspn(macro, "( \n")) = file->path;
	else if (text_starts(line, "#pragma pack"))
		read_packing(reader, line, length);
	else if (memmem(line, length, "Init __ioinit", strlen("Init __ioinit")))
		result->streams_file = file->path;
	file->hash = mixed(file->hash, line, length, packing);
	result->hash = mixed(result->hash, line, length, packing);
}

void preprocessed_read(struct preprocessed *result, const char *text, const char *folder,
                       const char *top)
{
	struct reader reader = {result, folder, top, .file = 0};
	*result = (struct preprocessed){.paths.directory = folder};
	MAP_AT_TEXT(&result->files, "")->path = "";
	VEC_ADD(&reader.packing, 0);
	for (size_t length; *text; text += length + (text[length] == '\n')) {
		length = strcspn(text, "\n");
		if (text_starts(text, "# "))
			read_marker(&reader, text, length);
		else
			read_line(&reader, text, length);
	}
	MAP_RELEASE(&reader.files);
	VEC_RELEASE(&reader.packing);
}

void preprocessed_release(struct preprocessed *result)
{
	path_resolver_release(&result->paths);
	MAP_RELEASE(&result->files);
	MAP_RELEASE(&result->macros);
}

/* A library's headers test each other's macros all the time, and cope with either answer. */
static bool keeps_tested_macros(const struct preprocessed *before, const struct preprocessed *after,
                                const char *root, struct text_difference *difference)
{
	struct buf text = {0};
	struct source_code code;
	bool is_own = own_files_has(root, difference->file);
	file_read(difference->file, &text);
	source_code_read(&code, buf_text(&text));
	VEC_EACH(name, &code.names) {
		uint32_t id = name->role == NAME_TESTED
		                      ? intern_find(&before->macros.keys, name->at, name->length)
		                      : 0;
		if (!id || difference->lost ||
		    intern_find(&after->macros.keys, name->at, name->length) ||
		    !(is_own || own_files_has(root, before->macros.items[id - 1])))
			continue;
		difference->lost = before->macros.items[id - 1];
		err_write(&difference->why, "%s:%u tests the macro %.*s, which is lost",
		          difference->file, name->line, (int)name->length, name->at);
	}
	source_code_release(&code);
	buf_release(&text);
	return !difference->lost;
}

bool preprocessed_compare(const struct preprocessed *before, const struct preprocessed *after,
                          const char *root, const struct interner *rewritten,
                          struct text_difference *difference)
{
	bool lost_own_file = false;
	*difference = (struct text_difference){0};
	VEC_EACH(file, &before->files)
		lost_own_file |= own_files_has(root, file->path) &&
		                 !MAP_FIND_TEXT(&after->files, file->path);
	VEC_EACH(file, &after->files) {
		difference->file = file->path;
		if ((lost_own_file || own_files_has(root, file->path)) &&
		    !keeps_tested_macros(before, after, root, difference))
			return false;
	}
	VEC_EACH(file, &after->files) {
		const struct preprocessed_file *old = MAP_FIND_TEXT(&before->files, file->path);
		difference->file = file->path;
		if (old && old->hash != file->hash && own_files_has(root, file->path) &&
		    !intern_find_text(rewritten, file->path))
			return err_set(&difference->why, "%s is preprocessed or packed differently",
			               file->path);
	}
	return true;
}
