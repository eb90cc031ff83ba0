/* What `--redact` takes out of a build. */
#pragma once

#include "base/buf.h"
#include "base/mem.h"

struct redaction {
	const char *home, *host; /* each may be NULL */
	const char *directory;   /* of the build */
};

/* Adds `text` with `~` for the home folder, and any under /home, and `HOST` for the host's name. */
void redact_text(const struct redaction *redaction, struct buf *out, const char *text);
/* What is left of one word of a command: an option without its value, or NULL. */
const char *redact_word(struct buf *scratch, const char *word, bool is_first);
/* Is the next word this option's value, even if it looks like an option itself? */
bool redact_takes_value(const char *word);
