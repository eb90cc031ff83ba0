/* Counts the instructions of the programs that this process starts, where the kernel offers that.
 */
#pragma once

#include <stdint.h>

enum counted {
	COUNT_INSTRUCTIONS,
	COUNT_PAGE_FAULTS /* which needs no hardware, and so serves tests */
};

/* Returns a descriptor, or -1. Only children count, and only from their exec on. */
int counter_open(enum counted what);
/* Closes it. -1 if there is no count, or if the hardware was shared and it would be an estimate. */
int64_t counter_finish(int counter);
