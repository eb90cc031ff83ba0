#include "view/progress.h"

#include "base/clock.h"
#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

enum {
	BAR_WIDTH = 24
};
#define REDRAW_US (100 * MILLISECOND_US)
#define ERASE_LINE "\r\033[K"

struct progress progress_start(const char *activity)
{
	return (struct progress){.terminal = terminal_of(STDERR_FILENO), .activity = activity};
}

void progress_show(struct progress *progress, double fraction, const char *detail)
{
	if (!progress->terminal.width ||
	    (progress->drawn_us && clock_steady_us() - progress->drawn_us < REDRAW_US))
		return;
	struct arena arena = {0};
	const char *bar = terminal_bar(&progress->terminal, &arena, fraction, BAR_WIDTH);
	const char *line = arena_format(&arena, "%s [%s] %3.0f%% %s", progress->activity, bar,
	                                fraction * 100, text_printable(&arena, detail));
	if (terminal_width_of(line) >= progress->terminal.width)
		line = arena_format(&arena, "%3.0f%%", fraction * 100);
	fprintf(stderr, ERASE_LINE "%s", line);
	progress->drawn_us = clock_steady_us();
	arena_release(&arena);
}

void progress_show_or_log(struct progress *progress, double fraction, const char *detail)
{
	progress_show(progress, fraction, detail);
	if (progress->terminal.width || (int)(fraction * 10) < progress->logged_tenths)
		return;
	progress->logged_tenths = (int)(fraction * 10) + 1;
	fprintf(stderr, "btprof: %s: %.0f%%\n", progress->activity, fraction * 100);
}

void progress_clear(struct progress *progress)
{
	if (progress->drawn_us)
		fputs(ERASE_LINE, stderr);
	progress->drawn_us = 0;
}
