/* Reads just enough of C and C++ to tell a declaration at namespace scope from a use. */
#pragma once

#include "base/map.h"

struct source_word {
	const char *at;
	bool reads_macros; /* has the words of each #define too */
	bool is_namespace; /* rather than `extern`, when it opens a scope */
	size_t length;
	int depth; /* braces of classes and functions; those of namespaces do not count */
	int parentheses;
	bool opens_scope;    /* the next brace follows `namespace` or `extern` */
	bool after_keyword;  /* the word before was `class` or the like */
	bool in_initialiser; /* after `=`, or the colon of a constructor */
};

/* The place before the first word of `text`. */
static inline struct source_word source_start(const char *text, bool reads_macros)
{
	return (struct source_word){.at = text, .reads_macros = reads_macros};
}

/* Moves to the next identifier outside comments, literals and directives. False at the end. */
bool source_next_word(struct source_word *word);
/* Is it the name of a namespace, a class or a function that starts here? */
bool source_word_opens_entity(const struct source_word *word);

/* Adds the unqualified names and the macros that the text introduces, apart from reserved ones. */
void source_declared_names(const char *text, struct interner *names);
/* Is `function` defined outside its class and not inline, so that callers do not need its body? */
bool source_defines_out_of_line(const char *text, const char *function, bool is_member);
/* Does it start with an include guard, or have `#pragma once`? */
bool source_has_guard(const char *text);
/* Has it an #error, as a header does that must not be included by itself? */
bool source_has_error(const char *text);
/*
 * A hash of the macros, such as _GNU_SOURCE, that it sets before its first #include to change how
 * headers read; 0 if there are none. Then no header may be put in front of it.
 */
uint64_t source_early_macros(const char *text);
/* The start of a line, counting from 1; NULL if the text is shorter. */
const char *source_line(const char *text, int64_t line);
/* What the #include on this line names, with its quotes or brackets; else NULL. */
const char *source_included_name(struct arena *arena, const char *line);
