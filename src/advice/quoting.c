#include "advice/quoting.h"

#include "base/text.h"

static char first_of(const char *text, const char *unfit)
{
	while ((unsigned char)*text >= ' ' && !strchr(unfit, *text))
		text++;
	return *text;
}

char quoting_unfit_for_include(const char *path)
{
	return first_of(path, "\"");
}

/* make has no escape for some of these, and compilers do not escape the rest in a depfile. */
char quoting_unfit_for_make(const char *path)
{
	if (text_ends(path, ")")) /* it would be a member of an archive */
		return ')';
	return first_of(path, ";=:%|\\*?[]");
}

char quoting_unfit_for_folder(const char *path)
{
	return first_of(path, ";=:%|\\*?[]$`\"<>");
}

static void add_escaped(struct buf *out, const char *text, const char *specials, char for_dollar)
{
	for (; *text; text++) {
		if (*text == '$')
			buf_add_char(out, for_dollar);
		else if (strchr(specials, *text))
			buf_add_char(out, '\\');
		buf_add_char(out, *text);
	}
}

void quoting_add_make_name(struct buf *out, const char *path)
{
	add_escaped(out, path, " #", '$');
}

void quoting_add_make_command(struct buf *out, const char *const *words, size_t count,
                              bool is_in_recipe)
{
	struct buf command = {0};
	text_add_shell(&command, words, count);
	add_escaped(out, buf_text(&command), is_in_recipe ? "" : "#", '$');
	buf_release(&command);
}

void quoting_add_cmake_text(struct buf *out, const char *text)
{
	add_escaped(out, text, "\"\\;", '\\');
}

void quoting_add_cmake_word(struct buf *out, const char *text)
{
	bool is_plain = *text;
	for (const char *c = text; *c; c++)
		is_plain &= (text_is_identifier_char(*c) && *c != '$') || strchr(".+-", *c);
	buf_add_text(out, is_plain ? "" : "\"");
	quoting_add_cmake_text(out, text);
	buf_add_text(out, is_plain ? "" : "\"");
}
