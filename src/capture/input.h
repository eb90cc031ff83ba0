/* A file to import, read as UTF-8 whether it is plain, gzipped or UTF-16. */
#pragma once

#include "base/buf.h"
#include "base/err.h"

#include <iconv.h>
#include <sys/types.h>
#include <zlib.h>

struct input {
	gzFile file;
	bool is_wide;
	iconv_t converter;
	struct buf wide; /* UTF-16 that has yet to be converted */
};

/* "-" is stdin. */
bool input_open(struct input *input, const char *path, struct err *err);
/* As read(), but it fills `err` when it returns -1. */
ssize_t input_read(struct input *input, void *bytes, size_t size, struct err *err);
/* How far into the file on disk it has got. */
int64_t input_offset(const struct input *input);
void input_close(struct input *input);
