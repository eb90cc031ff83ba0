/* Turns the pointers in a batch of samples into names. Runs only inside the sandbox. */
#pragma once

#include "preload/chunk.h"

/* The last one also gets the graph of symbols. */
void naming_write_batch(struct chunk *chunk, bool is_last);
