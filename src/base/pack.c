#include "base/pack.h"

#include <string.h>

#define LARGEST_AMOUNT (UINT64_C(1) << 52)

void pack_uint(struct buf *out, uint64_t value)
{
	unsigned char *space = (unsigned char *)buf_reserve(out, 10);
	size_t length = 0;
	for (; value >= 0x80; value >>= 7)
		space[length++] = (unsigned char)(value | 0x80);
	space[length++] = (unsigned char)value;
	buf_grew(out, length);
}

void pack_int(struct buf *out, int64_t value)
{
	uint64_t doubled = (uint64_t)value << 1;
	pack_uint(out, value < 0 ? ~doubled : doubled);
}

void pack_bytes(struct buf *out, const void *bytes, size_t length)
{
	pack_uint(out, length);
	buf_add(out, bytes, length);
}

void pack_text(struct buf *out, const char *text)
{
	pack_bytes(out, text, text ? strlen(text) + 1 : 0);
}

struct unpacker unpacker_of(const void *bytes, size_t length)
{
	const unsigned char *start = length ? bytes : (const void *)"";
	return (struct unpacker){.next = start, .end = start + length};
}

bool unpack_has_more(const struct unpacker *in)
{
	return in->next < in->end;
}

void unpack_fail(struct unpacker *in)
{
	in->failed = true;
	in->next = in->end;
}

uint64_t unpack_uint(struct unpacker *in)
{
	uint64_t value = 0;
	for (unsigned shift = 0; shift < 64 && in->next < in->end; shift += 7) {
		unsigned char byte = *in->next++;
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	unpack_fail(in);
	return 0;
}

int64_t unpack_int(struct unpacker *in)
{
	uint64_t value = unpack_uint(in);
	return (int64_t)(value & 1 ? ~(value >> 1) : value >> 1);
}

static uint64_t unpack_bounded(struct unpacker *in, uint64_t most)
{
	uint64_t value = unpack_uint(in);
	if (value <= most)
		return value;
	unpack_fail(in);
	return 0;
}

uint32_t unpack_at_most(struct unpacker *in, uint32_t most)
{
	return (uint32_t)unpack_bounded(in, most);
}

int64_t unpack_amount(struct unpacker *in)
{
	return (int64_t)unpack_bounded(in, LARGEST_AMOUNT);
}

size_t unpack_count(struct unpacker *in)
{
	uint64_t count = unpack_uint(in);
	if (count <= (uint64_t)(in->end - in->next))
		return (size_t)count;
	unpack_fail(in);
	return 0;
}

const void *unpack_bytes(struct unpacker *in, size_t *length)
{
	*length = unpack_count(in);
	const unsigned char *bytes = in->next;
	in->next += *length;
	return bytes;
}

const char *unpack_text(struct unpacker *in)
{
	size_t length;
	const char *text = unpack_bytes(in, &length);
	if (!length)
		return NULL;
	if (text[length - 1] == '\0')
		return text;
	unpack_fail(in);
	return NULL;
}

const char *unpack_required_text(struct unpacker *in)
{
	const char *text = unpack_text(in);
	if (text)
		return text;
	unpack_fail(in);
	return "";
}
