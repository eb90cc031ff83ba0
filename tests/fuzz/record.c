#include "fuzz.h"

#include "base/hash.h"
#include "profile/events.h"
#include "store/record.h"

static void read_events(const struct digest *digest)
{
	struct profile profile = {0};
	struct err err;
	VEC_EACH(name, &digest->names.keys)
		intern_text(&profile.names, name->bytes);
	events_unpack(&profile, intern_count(&profile.names), digest->events.data,
	              digest->events.length, &err);
	fuzz_check_profile(&profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buf bytes = fuzz_text(data, size);
	struct record record;
	struct err err;
	uint64_t checksum = hash_bytes(data, size); /* or nothing would get past the first check */
	buf_add(&bytes, &checksum, sizeof(checksum));
	if (record_unpack(&record, RECORD_VERSION, bytes.data, bytes.length, &err))
		VEC_EACH(unit, &record.units)
			read_events(&unit->digest);
	record_release(&record);
	buf_release(&bytes);
	return 0;
}
