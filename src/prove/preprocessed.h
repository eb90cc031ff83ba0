/*
 * What the preprocessor made of a source, from `-E -dD`. It shows changes that leave no trace in
 * this object and still would in another: a layout that is not used here, or a branch not taken.
 */
#pragma once

#include "base/err.h"
#include "base/path.h"

struct preprocessed_file {
	const char *path;  /* the user's own name for it */
	uint64_t hash;     /* of the text that came from it, and of how that is packed */
	bool was_original; /* it was read, at least once, from outside the scratch tree */
};

struct preprocessed {
	struct path_resolver paths;
	MAP(struct preprocessed_file) files; /* by path */
	MAP(const char *) macros;            /* the file that defined each */
	uint64_t hash;                       /* of all the text */
	const char *streams_file;            /* that initialises std::cout; or NULL */
};

/* It ran in `folder`, and saw that through the tree at `top`, which may be "". */
void preprocessed_read(struct preprocessed *result, const char *text, const char *folder,
                       const char *top);
void preprocessed_release(struct preprocessed *result);

struct text_difference {
	const char *file; /* that reads differently */
	const char *lost; /* a file that it needs; or NULL */
	struct err why;
};

/* The project's files are those under `root`. Those in `rewritten` are meant to read differently.
 */
bool preprocessed_compare(const struct preprocessed *before, const struct preprocessed *after,
                          const char *root, const struct interner *rewritten,
                          struct text_difference *difference);
