#include "fuzz.h"

#include "capture/build_log.h"

static void on_unit(void *context, struct logged_unit *unit)
{
	(void)context;
	profile_name(&unit->profile, unit->source);
	fuzz_check_profile(&unit->profile);
}

static void on_bad_table(void *context, int64_t line, const char *fault)
{
	(void)context, (void)line, (void)fault;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct build_log log;
	build_log_init(&log, on_unit, on_bad_table, NULL);
	struct buf text = fuzz_text(data, size);
	struct profile profile = {0};
	build_log_feed(&log, text.data, text.length);
	build_log_finish(&log);
	time_report_read(text.data, &(struct profile *){&profile}, 1, size % 2 ? &profile : NULL);
	fuzz_check_profile(&profile);
	buf_release(&text);
	return 0;
}
