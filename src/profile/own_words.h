/*
 * Where the project's own files mention certain words, in the order in which the compiler read
 * them. It stands in for the lines that a trace does not give. Templates are passed over, since
 * what they ask for is charged to whatever asked for them.
 */
#pragma once

#include "profile/profile.h"

/* The one operator that counts as a word. The others are too common to say anything. */
#define OUTPUT_OPERATOR "<<"

struct mention {
	uint32_t file, line, order;
	uint64_t scope; /* a hash of the name before `::`, or else of the class around it */
	/* Of a function. `TEST(a, b)` outside any function counts as one of `a_b`. */
	bool is_definition;
};
typedef VEC(struct mention) mention_list;

struct own_line {
	uint32_t order;
	uint32_t macro; /* that starts a declaration there; or 0 */
};

struct read_file {
	uint32_t includer;      /* a place */
	struct own_line *lines; /* from 1; NULL for a library's file */
	uint32_t line_count;
};

/* Set `profile`, and zero the rest. */
struct own_words {
	struct profile *profile;
	MAP(mention_list) words;
	MAP(struct read_file) files;
	uint32_t last_order;
};

void own_words_want(struct own_words *words, const char *word, size_t length);
/* Follows the includes of the profile, which must be sorted, from `source`. */
void own_words_read(struct own_words *words, uint32_t source);
/* In order. NULL if the word was not wanted. */
const mention_list *own_words_find(const struct own_words *words, const char *word, size_t length);
/* In the profile's causes. Line 0 is the file as a whole. */
uint32_t own_words_place(struct own_words *words, uint32_t file, uint32_t line);
void own_words_release(struct own_words *words);
