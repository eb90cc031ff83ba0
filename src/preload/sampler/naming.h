/* Turns the pointers in a batch of samples into names. Runs only inside the sandbox. */
#pragma once

#include "preload/chunk.h"

void naming_write_batch(struct chunk *chunk);
