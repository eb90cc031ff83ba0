/* Copies of GCC's instantiation stack. Safe in a signal handler. */
#pragma once

#include "preload/sampler/gcc.h"

enum {
	MOST_FRAMES = 1 << 19,
	DEEPEST_STACK = 2048
};

/* One level of the stack. Consecutive copies share their outer levels. */
struct frame {
	void *tree;
	gcc_location point;
	uint32_t outer; /* frame number, from 1; 0 at the outermost */
	bool is_substitution;
};

struct frames {
	struct frame *items;
	uint32_t count, previous_depth;
	uint32_t previous_stack[DEEPEST_STACK];
	void *levels[DEEPEST_STACK];
};

bool frames_init(struct frames *frames);
/* Returns the innermost frame. Of a stack that is too deep, the outermost levels are kept. */
uint32_t frames_copy_stack(struct frames *frames);
void frames_clear(struct frames *frames);
