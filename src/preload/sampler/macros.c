#include "preload/sampler/macros.h"

#include "preload/chunk.h"

enum {
	MOST_USES = 1 << 20
};

struct use {
	gcc_location location;
	const char *name;
};

static struct use *uses; /* in order of location */
static uint32_t use_count;
static volatile gcc_location last_use;
static void (*original)(void *reader, gcc_location at, void *macro);

static void on_use(void *reader, gcc_location at, void *macro)
{
	gcc_location location = gcc_narrow(at);
	if (!gcc.is_in_macro(*gcc.line_table, location)) {
		location = gcc_source_location(location);
		/* Arguments are expanded first, so a macro is announced after those in them. */
		while (use_count && uses[use_count - 1].location >= location)
			use_count--;
		if (use_count < MOST_USES)
			uses[use_count++] =
			        (struct use){location, gcc_pointer_at(macro, GCC_MACRO_NAME)};
		last_use = location;
	}
	if (original)
		original(reader, at, macro);
}

void macros_watch(void)
{
	if (!gcc.layout || !gcc.reader || !*gcc.reader ||
	    !(uses = map_memory(MOST_USES * sizeof(*uses))))
		return;
	struct gcc_cpp_callbacks *callbacks = gcc.reader_callbacks(*gcc.reader);
	original = callbacks->used;
	callbacks->used = on_use;
}

void macros_forget(void)
{
	last_use = use_count = 0;
}

gcc_location macros_last_use(void)
{
	return last_use;
}

const char *macros_find(gcc_location *location)
{
	uint32_t low = 0;
	for (uint32_t high = use_count; low < high;) {
		uint32_t middle = low + (high - low) / 2;
		if (uses[middle].location <= *location)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	*location = uses[low - 1].location;
	return uses[low - 1].name;
}
