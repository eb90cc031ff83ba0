#include "base/choice.h"

#include "base/buf.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>

static bool is_form_of(const char *word, const char *name)
{
	size_t stem = strlen(name) - text_ends(name, "y");
	if (strncasecmp(word, name, stem) != 0)
		return false;
	const char *plural = text_ends(name, "y") ? "ies" : text_ends(name, "s") ? "es" : "s";
	return !strcasecmp(word + stem, name + stem) || !strcasecmp(word + stem, plural);
}

bool choice_read(const char *word, const char *what, const char *const *names, size_t count,
                 int *choice, struct err *err)
{
	text_list offered = {0};
	struct buf list = {0};
	for (size_t i = 0; word && i < count; i++) {
		if (names[i] && is_form_of(word, names[i])) {
			*choice = (int)i;
			word = NULL;
		} else if (names[i]) {
			buf_format(&list, "%s%s", offered.count ? ", " : "", names[i]);
			VEC_ADD(&offered, names[i]);
		}
	}
	const char *near = word ? text_nearest(word, offered.items, offered.count) : NULL;
	if (near)
		err_write(err, "there is no %s '%s'; did you mean '%s'?", what, word, near);
	else if (word)
		err_write(err, "there is no %s '%s'; choose from %s", what, word, buf_text(&list));
	VEC_RELEASE(&offered);
	buf_release(&list);
	return !word;
}
