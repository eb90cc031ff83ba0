#include "preload/sampler/timers.h"

#include "preload/sample_format.h"
#include "preload/sampler/gcc.h"

#include <sys/syscall.h>
#include <sys/times.h>
#include <unistd.h>

enum {
	TIMEVAR_TOTAL = 1,
	TABLE_BYTES = 256 * 1024
};

static bool running;
static struct tms cached_times;
static volatile clock_t cached_clock;

/*
 * Up to GCC 14 each timer switch calls times(), which doubles the compile time. Its result moves
 * only every 10 ms, so the value from the latest sample is as good.
 */
__attribute__((visibility("default"))) clock_t times(struct tms *buffer)
{
	if (!running)
		return syscall(SYS_times, buffer);
	if (buffer)
		*buffer = cached_times;
	return cached_clock;
}

void timers_refresh(void)
{
	if (running)
		cached_clock = syscall(SYS_times, &cached_times);
}

void timers_start(void)
{
	if (!gcc.timer)
		return;
	running = true;
	timers_refresh();
	gcc.timers_start();
}

void timers_write_table(struct chunk *chunk)
{
	char *table = running && *gcc.timer ? map_memory(TABLE_BYTES) : NULL;
	FILE *out = table ? fmemopen(table, TABLE_BYTES - 1, "w") : NULL;
	if (!out)
		return;
	gcc.timer_stop(TIMEVAR_TOTAL);
	gcc.timer_print(*gcc.timer, out);
	fclose(out);
	chunk_number(chunk, TAG_REPORT);
	chunk_text(chunk, table);
}

void timers_discard(void)
{
	if (running)
		*gcc.timer = NULL;
}
