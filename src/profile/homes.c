#include "profile/homes.h"

#include "base/file.h"
#include "base/text.h"
#include "profile/cxx_name.h"

#include <string.h>

struct search {
	struct interner wanted;
	const char **found; /* by id in `wanted` */
	size_t missing;
};

/* Just enough of C++ to tell a declaration at namespace scope from a use. */
struct scanner {
	const char *at;
	int depth;          /* braces of classes and functions; those of namespaces do not count */
	bool opens_scope;   /* the next brace follows `namespace` or `extern` */
	bool after_keyword; /* the last word was `class` or the like */
};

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

/* Moves to the next identifier and returns its length; 0 at the end. */
static size_t next_word(struct scanner *scanner)
{
	const char *at = scanner->at;
	while (*at && !text_is_identifier_char(*at)) {
		if (*at == '#' || (at[0] == '/' && at[1] == '/')) {
			at = skip_line(at);
		} else if (at[0] == '/' && at[1] == '*') {
			const char *end = strstr(at + 2, "*/");
			at = end ? end + 2 : at + strlen(at);
		} else if (*at == '"' || *at == '\'') {
			at = skip_quoted(at);
		} else {
			scanner->depth += *at == '{' && !scanner->opens_scope;
			scanner->depth -= *at == '}' && scanner->depth;
			if (*at == '{' || *at == ';' || *at == '(')
				scanner->opens_scope = scanner->after_keyword = false;
			at++;
		}
	}
	scanner->at = at;
	while (text_is_identifier_char(*at))
		at++;
	return (size_t)(at - scanner->at);
}

static bool word_is(const char *word, size_t length, const char *text)
{
	return length == strlen(text) && !memcmp(word, text, length);
}

static bool declares(const struct scanner *scanner, const char *after)
{
	after += strspn(after, " \t\r\n");
	if (scanner->opens_scope && (*after == '{' || *after == ':'))
		return true;
	if (scanner->after_keyword)
		return *after == '{' || (after[0] == ':' && after[1] != ':') ||
		       text_starts(after, "final");
	return *after == '(';
}

static void scan(struct search *search, const char *path, const char *text)
{
	struct scanner scanner = {.at = text};
	for (size_t length; search->missing && (length = next_word(&scanner));
	     scanner.at += length) {
		const char *word = scanner.at;
		if (scanner.depth)
			continue;
		uint32_t id = intern_find(&search->wanted, word, length);
		if (id && !search->found[id] && declares(&scanner, word + length)) {
			search->found[id] = path;
			search->missing--;
		}
		scanner.opens_scope |=
		        word_is(word, length, "namespace") || word_is(word, length, "extern");
		scanner.after_keyword = word_is(word, length, "class") ||
		                        word_is(word, length, "struct") ||
		                        word_is(word, length, "union");
	}
}

static uint32_t want(struct search *search, const struct profile *profile,
                     const struct subject *subject)
{
	const char *name = intern_key(&profile->names, subject->name);
	if (subject->home ||
	    (subject->kind != KIND_INSTANTIATION && subject->kind != KIND_FUNCTION) ||
	    cxx_name_is_reserved(name))
		return 0;
	struct buf identifier = {0};
	cxx_name_first_identifier(&identifier, name);
	uint32_t id = identifier.length ? intern_text(&search->wanted, identifier.data) : 0;
	buf_release(&identifier);
	return id;
}

void homes_infer(struct profile *profile, const text_list *files)
{
	struct search search = {0};
	struct buf content = {0};
	uint32_t *wanted_by = mem_alloc(profile->subjects.count, sizeof(*wanted_by));
	for (size_t i = 0; i < profile->subjects.count; i++)
		wanted_by[i] = want(&search, profile, &profile->subjects.items[i]);
	search.missing = intern_count(&search.wanted);
	search.found = mem_alloc(search.missing + 1, sizeof(*search.found));
	/* Last first: a project may reopen a library's namespace before it includes the library. */
	for (size_t i = files->count; i-- && search.missing;) {
		buf_truncate(&content, 0);
		/* The standard library declares only reserved names, and is most of the text. */
		if (!strstr(files->items[i], "/c++/") && file_read(files->items[i], &content))
			scan(&search, files->items[i], content.data);
	}
	for (size_t i = 0; i < profile->subjects.count; i++)
		if (search.found[wanted_by[i]])
			profile->subjects.items[i].home =
			        profile_name(profile, search.found[wanted_by[i]]);
	free(wanted_by);
	free(search.found);
	intern_release(&search.wanted);
	buf_release(&content);
}
