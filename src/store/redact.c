#include "store/redact.h"

#include "base/path.h"
#include "base/text.h"

#include <string.h>

static bool ends_word(char next)
{
	return !text_is_identifier_char(next);
}

static size_t home_length(const struct redaction *redaction, const char *at)
{
	const char *own =
	        redaction->home && redaction->home[1] ? text_after(at, redaction->home) : NULL;
	if (own && ends_word(*own))
		return (size_t)(own - at);
	/* A merged build has someone else's. */
	const char *user =
	        text_starts(at, "/home/") ? text_after(at, "/home/") : text_after(at, "/Users/");
	if (user && *user)
		return (size_t)(user - at) + strcspn(user, "/:\"') ");
	return 0;
}

void redact_text(const struct redaction *redaction, struct buf *out, const char *text)
{
	for (const char *at = text; *at;) {
		size_t home = *at == '/' ? home_length(redaction, at) : 0;
		const char *after_host =
		        redaction->host && *redaction->host && (at == text || ends_word(at[-1]))
		                ? text_after(at, redaction->host)
		                : NULL;
		if (home) {
			buf_add_text(out, at == text || ends_word(at[-1]) ? "~" : "/~");
			at += home;
		} else if (after_host && ends_word(*after_host)) {
			buf_add_text(out, "HOST");
			at = after_host;
		} else {
			buf_add_char(out, *at++);
		}
	}
}

const char *redact_word(struct buf *scratch, const char *word, bool is_first)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+-";
	buf_truncate(scratch, 0);
	if (is_first)
		return path_base(word);
	if (*word != '-' || !word[1])
		return NULL;
	/* These say how it was compiled, and can hold nothing of the user's own. */
	if (text_among(word, "-O0 -O1 -O2 -O3 -Os -Oz -Og -Ofast -g1 -g2 -g3 -m32 -m64 -pthread "
	                     "-shared -static -MD -MMD") ||
	    (text_starts(word, "-std=") && strlen(word) <= strlen("-std=gnu++2b")))
		return word;
	buf_add(scratch, word, strchr("-fW", word[1]) ? strspn(word, plain) : 2);
	return scratch->data;
}
