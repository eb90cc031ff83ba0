#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *buf_reserve(struct buf *buf, size_t length)
{
	if (length > SIZE_MAX / 4)
		mem_exhausted();
	size_t needed = buf->length + length + 1;
	if (!buf->data || needed > buf->capacity) {
		buf->capacity = needed > 2 * buf->capacity ? needed + 63 : 2 * buf->capacity;
		buf->data = mem_resize(buf->data, buf->capacity, 1);
		buf->data[buf->length] = '\0';
	}
	return buf->data + buf->length;
}

void buf_grew(struct buf *buf, size_t length)
{
	buf->length += length;
	buf->data[buf->length] = '\0';
}

void buf_add(struct buf *buf, const void *bytes, size_t length)
{
	char *space = buf_reserve(buf, length);
	if (length)
		memcpy(space, bytes, length);
	buf_grew(buf, length);
}

void buf_add_text(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

void buf_add_char(struct buf *buf, char c)
{
	*buf_reserve(buf, 1) = c;
	buf_grew(buf, 1);
}

void buf_repeat(struct buf *buf, const char *text, size_t times)
{
	while (times--)
		buf_add_text(buf, text);
}

void buf_format(struct buf *buf, const char *format, ...)
{
	va_list args;
	char short_text[256];
	va_start(args, format);
	int length = vsnprintf(short_text, sizeof(short_text), format, args);
	va_end(args);
	if (length < 0)
		mem_exhausted();
	if ((size_t)length < sizeof(short_text)) {
		buf_add(buf, short_text, (size_t)length);
		return;
	}
	char *space = buf_reserve(buf, (size_t)length);
	va_start(args, format);
	vsnprintf(space, (size_t)length + 1, format, args);
	va_end(args);
	buf_grew(buf, (size_t)length);
}

void buf_truncate(struct buf *buf, size_t length)
{
	if (length < buf->length) {
		buf->length = length;
		buf->data[length] = '\0';
	}
}

void buf_drop_front(struct buf *buf, size_t length)
{
	if (!length)
		return;
	memmove(buf->data, buf->data + length, buf->length - length);
	buf_truncate(buf, buf->length - length);
}

const char *buf_text(const struct buf *buf)
{
	return buf->data ? buf->data : "";
}

void buf_release(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){0};
}

void buf_add_number(struct buf *buf, int64_t number)
{
	char digits[24];
	char *start = digits + sizeof(digits);
	uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
	do
		*--start = (char)('0' + rest % 10);
	while (rest /= 10);
	if (number < 0)
		*--start = '-';
	buf_add(buf, start, (size_t)(digits + sizeof(digits) - start));
}
