#include "preload/sampler/frames.h"

#include "preload/chunk.h"

bool frames_init(struct frames *frames)
{
	frames->items = map_memory(MOST_FRAMES * sizeof(*frames->items));
	return frames->items;
}

static struct frame frame_of(const void *level, uint32_t outer)
{
	return (struct frame){.tree = gcc_pointer_at(level, GCC_LEVEL_TREE),
	                      .point = gcc_location_at(level, gcc.level_location),
	                      .outer = outer,
	                      .is_substitution = gcc_pointer_at(level, GCC_LEVEL_ARGUMENTS)};
}

static bool same_frame(struct frame a, struct frame b)
{
	return a.tree == b.tree && a.outer == b.outer && a.point == b.point &&
	       a.is_substitution == b.is_substitution;
}

uint32_t frames_copy_stack(struct frames *frames)
{
	uint32_t count = 0;
	for (void *level = gcc.current_instantiation(); level && count < MOST_FRAMES;
	     level = gcc_pointer_at(level, GCC_LEVEL_NEXT))
		frames->levels[count++ % DEEPEST_STACK] = level;

	uint32_t innermost = 0;
	uint32_t depth = 0;
	for (; depth < count && depth < DEEPEST_STACK && frames->count < MOST_FRAMES; depth++) {
		struct frame frame =
		        frame_of(frames->levels[(count - 1 - depth) % DEEPEST_STACK], innermost);
		if (depth >= frames->previous_depth ||
		    !same_frame(frames->items[frames->previous_stack[depth] - 1], frame)) {
			frames->items[frames->count++] = frame;
			frames->previous_stack[depth] = frames->count;
		}
		innermost = frames->previous_stack[depth];
	}
	frames->previous_depth = depth;
	return innermost;
}

void frames_clear(struct frames *frames)
{
	frames->count = frames->previous_depth = 0;
}
