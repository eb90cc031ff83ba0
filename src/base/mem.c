#include "base/mem.h"

static void (*exhaustion_handler)(void) = abort;
static _Thread_local jmp_buf *thread_escape;

void mem_on_exhaustion(void (*handler)(void))
{
	exhaustion_handler = handler;
}

void mem_escape_to(jmp_buf *escape)
{
	thread_escape = escape;
}

void mem_exhausted(void)
{
	if (thread_escape)
		longjmp(*thread_escape, 1);
	exhaustion_handler();
	abort();
}

void *mem_alloc(size_t count, size_t size)
{
	void *memory = calloc(count ? count : 1, size ? size : 1);
	if (!memory)
		mem_exhausted();
	return memory;
}

void *mem_resize(void *memory, size_t count, size_t size)
{
	void *resized = reallocarray(memory, count ? count : 1, size ? size : 1);
	if (!resized)
		mem_exhausted();
	return resized;
}

void *mem_make_room(void *items, size_t count, size_t *capacity, size_t size)
{
	if (items && count < *capacity)
		return items;
	*capacity = count < 8 ? 16 : count * 2;
	return mem_resize(items, *capacity, size);
}

void mem_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count > 1) /* qsort must not see the NULL of an empty array */
		qsort(items, count, size, compare);
}

/* These replace libiberty's own, which print a message and exit when memory runs out. */
void *xmalloc(size_t size);
void *xrealloc(void *memory, size_t size);

void *xmalloc(size_t size)
{
	return mem_resize(NULL, 1, size);
}

void *xrealloc(void *memory, size_t size)
{
	return mem_resize(memory, 1, size);
}
