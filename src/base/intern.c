#include "base/intern.h"

#include "base/hash.h"

#include <string.h>

static uint32_t *find_slot(const struct interner *table, const void *bytes, size_t length,
                           uint32_t hash)
{
	size_t mask = table->slot_count - 1;
	for (size_t at = hash & mask;; at = (at + 1) & mask) {
		if (!table->slots[at])
			return &table->slots[at];
		const struct interned *key = &table->keys.items[table->slots[at] - 1];
		if (key->hash == hash && key->length == length &&
		    !memcmp(key->bytes, bytes, length))
			return &table->slots[at];
	}
}

static void grow_slots(struct interner *table)
{
	free(table->slots);
	table->slot_count = table->slot_count ? table->slot_count * 2 : 64;
	table->slots = mem_alloc(table->slot_count, sizeof(*table->slots));
	for (size_t i = 0; i < table->keys.count; i++) {
		const struct interned *key = &table->keys.items[i];
		*find_slot(table, key->bytes, key->length, key->hash) = (uint32_t)i + 1;
	}
}

uint32_t intern_bytes(struct interner *table, const void *bytes, size_t length)
{
	if (length >= UINT32_MAX || table->keys.count >= UINT32_MAX / 2)
		mem_exhausted();
	if (table->keys.count * 2 >= table->slot_count)
		grow_slots(table);
	uint32_t hash = (uint32_t)hash_bytes(bytes, length);
	uint32_t *slot = find_slot(table, bytes, length, hash);
	if (!*slot) {
		struct interned key = {arena_copy(&table->arena, bytes, length), (uint32_t)length,
		                       hash};
		VEC_ADD(&table->keys, key);
		table->key_bytes += length;
		*slot = (uint32_t)table->keys.count;
	}
	return *slot;
}

uint32_t intern_text(struct interner *table, const char *text)
{
	return text ? intern_bytes(table, text, strlen(text)) : 0;
}

bool intern_add(struct interner *table, const void *bytes, size_t length)
{
	uint32_t known = intern_count(table);
	return intern_bytes(table, bytes, length) > known;
}

uint32_t intern_find(const struct interner *table, const void *bytes, size_t length)
{
	if (!table->slot_count)
		return 0;
	return *find_slot(table, bytes, length, (uint32_t)hash_bytes(bytes, length));
}

uint32_t intern_find_text(const struct interner *table, const char *text)
{
	return text ? intern_find(table, text, strlen(text)) : 0;
}

const char *intern_key(const struct interner *table, uint32_t id)
{
	return id ? table->keys.items[id - 1].bytes : NULL;
}

uint32_t intern_count(const struct interner *table)
{
	return (uint32_t)table->keys.count;
}

void intern_release(struct interner *table)
{
	arena_release(&table->arena);
	VEC_RELEASE(&table->keys);
	free(table->slots);
	*table = (struct interner){0};
}
