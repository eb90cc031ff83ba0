#include "fuzz.h"

#include "profile/source_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buf text = fuzz_text(data, size);
	struct interner names = {0};
	struct arena arena = {0};
	source_declared_names(buf_text(&text), &names);
	source_has_guard(buf_text(&text));
	source_defines_out_of_line(buf_text(&text), "get", size % 2);
	source_included_name(&arena, source_line(buf_text(&text), (int64_t)size % 4));
	intern_release(&names);
	arena_release(&arena);
	buf_release(&text);
	return 0;
}
