#include "capture/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
	BUFFER_BYTES = 128 * 1024
};

bool input_open(struct input *input, const char *path, struct err *err)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	*input = (struct input){0};
	if (fd < 0)
		return err_errno(err, "cannot open it");
	if (!(input->file = gzdopen(fd, "rb")))
		mem_exhausted();
	gzbuffer(input->file, BUFFER_BYTES);
	/* PowerShell redirects output as UTF-16, whose byte order mark is the only thing to start
	 * so. */
	int first = gzgetc(input->file);
	gzungetc(first, input->file);
	if (first == 0xff || first == 0xfe) {
		input->converter = iconv_open("UTF-8", "UTF-16");
		input->is_wide = (intptr_t)input->converter != -1;
	}
	return true;
}

static ssize_t read_bytes(struct input *input, void *bytes, size_t size, struct err *err)
{
	int got = gzread(input->file, bytes, (unsigned)size);
	int code = Z_OK;
	if (got > 0)
		return got;
	gzerror(input->file, &code);
	if (code == Z_ERRNO)
		err_write_errno(err, "cannot read it");
	else if (code != Z_OK)
		err_write(err, "the gzip data is %s",
		          code == Z_BUF_ERROR ? "cut short" : "damaged");
	return code == Z_OK ? 0 : -1;
}

static ssize_t read_converted(struct input *input, char *bytes, size_t size, struct err *err)
{
	size_t room = size;
	while (room == size) {
		ssize_t got = read_bytes(input, buf_reserve(&input->wide, size / 2), size / 2, err);
		if (got <= 0)
			return got;
		buf_grew(&input->wide, (size_t)got);
		char *next = input->wide.data;
		size_t left = input->wide.length;
		if (iconv(input->converter, &next, &left, &bytes, &room) == (size_t)-1 &&
		    errno == EILSEQ) {
			err_write(err, "it starts as UTF-16 but is not");
			return -1;
		}
		buf_drop_front(&input->wide, input->wide.length - left);
	}
	return (ssize_t)(size - room);
}

ssize_t input_read(struct input *input, void *bytes, size_t size, struct err *err)
{
	return input->is_wide ? read_converted(input, bytes, size, err)
	                      : read_bytes(input, bytes, size, err);
}

int64_t input_offset(const struct input *input)
{
	return max_i64(gzoffset(input->file), 0);
}

void input_close(struct input *input)
{
	if (input->is_wide)
		iconv_close(input->converter);
	gzclose(input->file);
	buf_release(&input->wide);
}
