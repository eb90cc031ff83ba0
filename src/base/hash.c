#include "base/hash.h"

#include "base/clock.h"

#include <endian.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

static uint64_t mix(uint64_t state, uint64_t word)
{
	state = (state ^ word) * 0x9e3779b97f4a7c15U;
	state ^= state >> 32;
	state *= 0xd6e8feb86659fd93U;
	return state ^ (state >> 29);
}

uint64_t hash_bytes(const void *bytes, size_t length)
{
	const char *next = bytes;
	uint64_t state = mix(1, length);
	uint64_t word;
	for (; length >= sizeof(word); length -= sizeof(word), next += sizeof(word)) {
		memcpy(&word, next, sizeof(word));
		state = mix(state, le64toh(word));
	}
	word = 0;
	if (length)
		memcpy(&word, next, length);
	return mix(state, le64toh(word));
}

uint64_t hash_text(const char *text)
{
	return hash_bytes(text, strlen(text));
}

uint64_t random_u64(void)
{
	uint64_t value;
	if (getrandom(&value, sizeof(value), GRND_NONBLOCK) == (ssize_t)sizeof(value))
		return value;
	return mix(mix((uint64_t)getpid(), (uint64_t)clock_date_us()), (uint64_t)clock_steady_us());
}
