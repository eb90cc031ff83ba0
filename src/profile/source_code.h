/*
 * The names that a C or C++ file declares and mentions, and its function bodies. It is read without
 * its headers and with its macros unexpanded, so all of this is a guess: good for choosing what to
 * ask a compiler, and no more.
 */
#pragma once

#include "base/mem.h"

enum name_role {
	NAME_USED,
	NAME_POINTED_AT, /* so a forward declaration may do */
	NAME_IN_MACRO,   /* used by whatever expands that */
	NAME_TESTED,     /* by an #if */
	NAME_LOCAL,      /* a variable or a parameter */
	/* These provide it, each more fully than the one before. */
	NAME_SPECIALISED,
	NAME_FORWARD, /* also a namespace */
	NAME_DECLARED,
	NAME_DEFINED, /* a class */
	NAME_MACRO,   /* as NAME_DECLARED */
};

enum name_scope {
	SCOPE_PLAIN, /* any namespace but std */
	SCOPE_STD,
	SCOPE_MEMBER,
};

struct code_name {
	const char *at;
	size_t length;
	enum name_role role;
	enum name_scope scope;
	uint32_t line;
	bool has_value; /* of a macro */
};

struct function_body {
	const char *name; /* unqualified */
	size_t name_length;
	uint32_t first_line, last_line;
	bool is_template; /* or a member of one */
	bool is_inline;
	bool is_member;
	bool must_be_seen; /* by its callers: it is constexpr, or its type is deduced */
};

/* It points into the text. */
struct source_code {
	VEC(struct code_name) names;
	VEC(struct function_body) bodies; /* in order */
	bool uses_std;                    /* as a namespace */
};

void source_code_read(struct source_code *code, const char *text);
/* NULL if the line is in none. */
const struct function_body *source_code_body_at(const struct source_code *code, uint32_t line);
void source_code_release(struct source_code *code);
