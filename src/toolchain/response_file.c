#include "toolchain/response_file.h"

#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>

/* Ends files that name each other. GCC's own limit is 2000. */
enum {
	MOST_FILES = 2000,
	DEEPEST = 32
};

void response_file_split(struct arena *arena, const char *text, text_list *words)
{
	struct buf word = {0};
	for (;;) {
		while (isspace((unsigned char)*text))
			text++;
		if (!*text)
			break;
		for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
			if (*text == '\\' && text[1])
				buf_add_char(&word, *++text);
			else if (*text == quote)
				quote = 0;
			else if (!quote && (*text == '"' || *text == '\''))
				quote = *text;
			else
				buf_add_char(&word, *text);
		}
		VEC_ADD(words, arena_text(arena, buf_text(&word)));
		buf_truncate(&word, 0);
	}
	buf_release(&word);
}

static bool expand(struct arena *arena, const char *word, text_list *words, int depth, int *files)
{
	errno = 0;
	const char *text = *word == '@' && depth < DEEPEST && ++*files <= MOST_FILES
	                           ? file_text(arena, word + 1)
	                           : NULL;
	if (!text) {
		bool is_stream = errno == EINVAL;
		VEC_ADD(words, word);
		return !is_stream;
	}
	text_list inner = {0};
	bool complete = true;
	const char *unmarked = text_after(text, "\xef\xbb\xbf");
	response_file_split(arena, unmarked ? unmarked : text, &inner);
	VEC_EACH(inner_word, &inner)
		complete &= expand(arena, *inner_word, words, depth + 1, files);
	free(inner.items);
	return complete;
}

bool response_file_expand(struct arena *arena, const char *word, text_list *words)
{
	int files = 0;
	return expand(arena, word, words, 0, &files);
}
