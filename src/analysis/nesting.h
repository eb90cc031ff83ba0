/* A step's spans of every kind as one strictly nested tree, for flame charts and call graphs. */
#pragma once

#include "store/steps.h"

struct frame {
	const char *name;
	const char *category;     /* a kind, or for the step itself, the step's kind */
	const char *home;         /* may be NULL */
	int64_t start_us, end_us; /* from the step's start */
	size_t depth;             /* 0 is the step */
	int64_t self_us;
};

struct nesting {
	struct profile profile;   /* owns the names */
	VEC(struct frame) frames; /* in order of start, outer before inner */
	int64_t dropped;
};

/* Frames shorter than `shortest_us` are dropped, and their time stays with their parents. */
bool nesting_load(struct nesting *nesting, struct store *store, const struct stored_step *step,
                  int64_t shortest_us, struct err *err);
void nesting_release(struct nesting *nesting);
