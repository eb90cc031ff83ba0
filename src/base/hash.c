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

static uint64_t load(const char *bytes)
{
	uint64_t word;
	memcpy(&word, bytes, sizeof(word));
	return le64toh(word);
}

uint64_t hash_bytes(const void *bytes, size_t length)
{
	const char *next = bytes;
	/* Two chains, which the processor works on at once. */
	uint64_t first = length;
	uint64_t second = 0x2545f4914f6cdd1dU;
	uint64_t rest = 0;
	for (; length >= 2 * sizeof(rest); length -= 2 * sizeof(rest), next += 2 * sizeof(rest)) {
		first = mix(first, load(next));
		second = mix(second, load(next + sizeof(rest)));
	}
	if (length >= sizeof(rest))
		first = mix(first, load(next));
	for (size_t at = length & sizeof(rest); at < length; at++)
		rest = rest << 8 | (unsigned char)next[at];
	return mix(mix(second, rest), first + 1);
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
