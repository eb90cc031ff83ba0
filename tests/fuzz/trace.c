#include "fuzz.h"

#include "toolchain/imported_trace.h"

#include <string.h>

/* Small reads put the window's edge in every kind of place. */
static ssize_t read_a_little(void *source, void *bytes, size_t size, struct err *err)
{
	struct unpacker *in = source;
	int64_t length = min_i64(min_i64((int64_t)size, 61), in->end - in->next);
	(void)err;
	memcpy(bytes, in->next, (size_t)length);
	in->next += length;
	return length;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct unpacker in = unpacker_of(data, size);
	struct json_stream stream;
	json_stream_init(&stream, read_a_little, &in);
	struct path_resolver paths = {0};
	struct imported_trace trace = imported_trace_read(&stream, &paths);
	VEC_EACH(unit, &trace.units)
		fuzz_check_profile(&unit->profile);
	VEC_RELEASE(&trace.units);
	json_stream_release(&stream);
	path_resolver_release(&paths);
	return 0;
}
