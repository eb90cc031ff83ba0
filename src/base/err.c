#include "base/err.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void err_write(struct err *err, const char *format, ...)
{
	struct err fresh = {.has_lines = false};
	va_list args;
	va_start(args, format);
	vsnprintf(fresh.text, sizeof(fresh.text), format, args);
	va_end(args);
	*err = fresh;
}

void err_write_errno(struct err *err, const char *format, ...)
{
	int cause = errno;
	struct err action;
	va_list args;
	va_start(args, format);
	vsnprintf(action.text, sizeof(action.text), format, args);
	va_end(args);
	err_write(err, "%s: %s", action.text, strerror(cause));
	err->code = errno = cause;
}
