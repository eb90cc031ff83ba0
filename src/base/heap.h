/* A priority queue: the smallest key, then the smallest value, is items[0]. Zeroed, it is empty. */
#pragma once

#include "base/mem.h"

struct heap_item {
	int64_t key;
	size_t value;
};

struct heap {
	struct heap_item *items; /* VEC_RELEASE() releases it */
	size_t count, capacity;
};

void heap_push(struct heap *heap, int64_t key, size_t value);
struct heap_item heap_pop(struct heap *heap);
