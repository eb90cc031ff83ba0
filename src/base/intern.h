/* Gives each distinct key a small id, counting from 1. Id 0 means none. Zeroed, it is empty. */
#pragma once

#include "base/arena.h"

struct interned {
	const char *bytes; /* NUL-terminated, and stable until release */
	uint32_t length;
	uint32_t hash;
};

struct interner {
	struct arena arena;
	VEC(struct interned) keys; /* id - 1 is the index */
	uint32_t *slots;
	size_t slot_count;
	size_t key_bytes;
};

uint32_t intern_bytes(struct interner *table, const void *bytes, size_t length);
/* NULL gives 0. */
uint32_t intern_text(struct interner *table, const char *text);
/* For use as a set: adds the key, and says whether it is new. */
bool intern_add(struct interner *table, const void *bytes, size_t length);
/* 0 if the key was never interned. */
uint32_t intern_find(const struct interner *table, const void *bytes, size_t length);
uint32_t intern_find_text(const struct interner *table, const char *text);

/* Id 0 gives NULL. */
const char *intern_key(const struct interner *table, uint32_t id);
/* The highest id so far. */
uint32_t intern_count(const struct interner *table);
void intern_release(struct interner *table);
