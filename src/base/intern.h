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
/* 0 if the key was never interned. */
uint32_t intern_find(const struct interner *table, const void *bytes, size_t length);
uint32_t intern_find_text(const struct interner *table, const char *text);

/* Id 0 gives NULL. */
const char *intern_key(const struct interner *table, uint32_t id);
/* The highest id so far. */
uint32_t intern_count(const struct interner *table);
void intern_release(struct interner *table);

/* Maps positive 64-bit keys to positive values, such as an index plus one. Zeroed, it is empty. */
struct id_map {
	struct id_slot *slots;
	size_t count, slot_count;
};

/* The value's place, holding 0 for a new key. Valid until the next call. */
int64_t *id_map_at(struct id_map *map, int64_t key);
int64_t id_map_get(const struct id_map *map, int64_t key);
void id_map_release(struct id_map *map);
