#include "profile/source_text.h"

#include "base/hash.h"
#include "base/text.h"

#include <string.h>

#define BLANKS " \t\r\n"

static const char *skip_line(const char *text)
{
	while (*text && *text != '\n')
		text += text[0] == '\\' && text[1] ? 2 : 1;
	return text;
}

static const char *skip_quoted(const char *text)
{
	char quote = *text++;
	while (*text && *text != quote && *text != '\n')
		text += text[0] == '\\' && text[1] ? 2 : 1;
	return text + (*text == quote);
}

/* Stays put if no comment starts here. */
static const char *skip_comment(const char *text)
{
	if (text_starts(text, "//"))
		return skip_line(text);
	const char *end = text_starts(text, "/*") ? strstr(text + 2, "*/") : NULL;
	return end ? end + 2 : text_starts(text, "/*") ? text + strlen(text) : text;
}

static size_t identifier_length(const char *text)
{
	size_t length = 0;
	while (text_is_identifier_char(text[length]))
		length++;
	return length;
}

static bool word_is(const struct source_word *word, const char *text)
{
	return word->length == strlen(text) && !memcmp(word->at, text, word->length);
}

static const char *after_word(const struct source_word *word)
{
	return word->at + word->length + strspn(word->at + word->length, BLANKS);
}

static void pass_punctuation(struct source_word *word, const char *at)
{
	const char *next = *at == ')' ? at + 1 + strspn(at + 1, BLANKS) : "";
	word->depth += *at == '{' && !word->opens_scope;
	word->depth -= *at == '}' && word->depth;
	word->parentheses += *at == '(';
	word->parentheses -= *at == ')' && word->parentheses;
	word->in_initialiser |=
	        !word->parentheses && (*at == '=' || (next[0] == ':' && next[1] != ':'));
	/* A macro with arguments may follow a namespace's name. */
	if (*at == '{' || *at == ';' || (*at == '(' && !word->is_namespace))
		word->opens_scope = word->is_namespace = word->after_keyword = false;
	if (*at == '{' || *at == ';' || *at == '}') {
		word->in_initialiser = false;
		word->parentheses = 0;
	}
}

bool source_next_word(struct source_word *word)
{
	const char *at = word->at + word->length;
	word->is_namespace |= word_is(word, "namespace");
	word->opens_scope |= word->is_namespace || word_is(word, "extern");
	word->after_keyword = word_is(word, "class") || word_is(word, "struct") ||
	                      word_is(word, "union") || word_is(word, "enum");
	while (*at && !text_is_identifier_char(*at)) {
		if (*at == '#' && !(word->reads_macros &&
		                    !text_starts(at + 1 + strspn(at + 1, " \t"), "include")))
			at = skip_line(at);
		else if (*at == '/' && skip_comment(at) != at)
			at = skip_comment(at);
		else if (*at == '"' || *at == '\'')
			at = skip_quoted(at);
		else
			pass_punctuation(word, at++);
	}
	word->at = at;
	word->length = identifier_length(at);
	return word->length;
}

bool source_word_opens_entity(const struct source_word *word)
{
	const char *after = after_word(word);
	if (word->opens_scope && (*after == '{' || *after == ':'))
		return true;
	if (word->after_keyword)
		return *after == '{' || (after[0] == ':' && after[1] != ':') ||
		       text_starts(after, "final");
	return *after == '(';
}

static bool is_keyword(const struct source_word *word)
{
	static const char *const keywords[] = {
	        "alignas",   "bool",     "char",   "const",    "decltype", "default",
	        "delete",    "explicit", "final",  "int",      "noexcept", "operator",
	        "requires",  "sizeof",   "throw",  "void",     "override", "static_assert",
	        "class",     "struct",   "union",  "enum",     "try",      "typename",
	        "template",  "using",    "auto",   "inline",   "static",   "return",
	        "constexpr", "long",     "double", "namespace"};
	for (size_t i = 0; i < COUNT_OF(keywords); i++)
		if (word_is(word, keywords[i]))
			return true;
	return false;
}

static bool is_qualified(const char *text, const struct source_word *word)
{
	return word->at > text && strchr(":~", word->at[-1]);
}

static bool introduces_name(const char *text, const struct source_word *word)
{
	const char *after = after_word(word);
	if (word->depth || word->parentheses || *word->at == '_' || word->length < 2 ||
	    is_qualified(text, word) || is_keyword(word))
		return false;
	if (word->after_keyword)
		return source_word_opens_entity(word);
	bool is_macro_call =
	        strspn(word->at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") == word->length &&
	        *after == '(';
	return *after && strchr("(=[;{", *after) && !word->is_namespace && !word->in_initialiser &&
	       !is_macro_call;
}

/* What follows `#name` and its blanks, if this line is that directive. */
static const char *directive_value(const char *line, const char *name)
{
	line += strspn(line, " \t");
	const char *rest =
	        *line == '#' ? text_after(line + 1 + strspn(line + 1, " \t"), name) : NULL;
	return rest && !text_is_identifier_char(*rest) ? rest + strspn(rest, " \t") : NULL;
}

void source_declared_names(const char *text, struct interner *names)
{
	for (struct source_word word = source_start(text, false); source_next_word(&word);)
		if (introduces_name(text, &word))
			intern_bytes(names, word.at, word.length);
	for (const char *line = text; line; line = source_line(line, 2)) {
		const char *macro = directive_value(line, "define");
		size_t length = macro ? identifier_length(macro) : 0;
		/* One with no value is a guard or a switch, and may be defined twice. */
		if (length && *macro != '_' &&
		    !strchr("\r\n", macro[length + strspn(macro + length, " \t")]))
			intern_bytes(names, macro, length);
	}
}

bool source_defines_out_of_line(const char *text, const char *function, bool is_member)
{
	bool is_inline = false;
	for (struct source_word word = source_start(text, false); source_next_word(&word);) {
		if (word.depth || word.parentheses || word.in_initialiser)
			continue;
		is_inline &= !word_is(&word, "template");
		is_inline |= word_is(&word, "inline") || word_is(&word, "constexpr") ||
		             word_is(&word, "auto");
		if (word_is(&word, function) && *after_word(&word) == '(' && !is_inline &&
		    is_qualified(text, &word) == is_member)
			return true;
	}
	return false;
}

bool source_has_guard(const char *text)
{
	const char *line = text;
	do {
		const char *pragma = directive_value(line, "pragma");
		if (pragma && text_starts(pragma, "once"))
			return true;
	} while ((line = source_line(line, 2)));
	for (const char *before = NULL; text != before;) {
		before = text;
		text = skip_comment(text + strspn(text, BLANKS));
	}
	const char *condition = directive_value(text, "if");
	return directive_value(text, "ifndef") || (condition && *condition == '!');
}

bool source_has_error(const char *text)
{
	for (const char *line = text; line; line = source_line(line, 2))
		if (directive_value(line, "error"))
			return true;
	return false;
}

uint64_t source_early_macros(const char *text)
{
	uint64_t hash = 0;
	for (const char *line = text; line && !directive_value(line, "include");
	     line = source_line(line, 2)) {
		const char *macro = directive_value(line, "define");
		macro = macro ? macro : directive_value(line, "undef");
		size_t length = macro ? strcspn(macro, "\r\n") : 0;
		if (macro && (*macro == '_' || text_starts(macro, "NDEBUG") ||
		              memmem(macro, length, "_IMPLEMENTATION", strlen("_IMPLEMENTATION"))))
			hash += hash_bytes(line, (size_t)(macro - line) + length);
	}
	return hash;
}

const char *source_line(const char *text, int64_t line)
{
	for (; text && line > 1; line--)
		text = strchr(text, '\n') ? strchr(text, '\n') + 1 : NULL;
	return line == 1 ? text : NULL;
}

const char *source_included_name(struct arena *arena, const char *line)
{
	const char *name = line ? directive_value(line, "include") : NULL;
	if (!name || (*name != '<' && *name != '"'))
		return NULL;
	size_t length = 1 + strcspn(name + 1, ">\"\n");
	return name[length] == (*name == '<' ? '>' : '"') ? arena_copy(arena, name, length + 1)
	                                                  : NULL;
}
