#include "base/progress.h"

#include "base/arena.h"

void progress_report_on(struct progress *progress, const char *activity, double fraction,
                        const char *detail)
{
	if (progress)
		progress->show(progress, activity, fraction, detail);
}

void progress_report(struct progress *progress, const char *activity, double fraction)
{
	progress_report_on(progress, activity, fraction, "");
}

void progress_end(struct progress *progress)
{
	progress_report(progress, NULL, 1);
}

void progress_say(struct progress *progress, const char *format, ...)
{
	struct arena arena = {0};
	va_list args;
	va_start(args, format);
	if (progress)
		progress->say(progress, arena_vformat(&arena, format, args));
	va_end(args);
	arena_release(&arena);
}
