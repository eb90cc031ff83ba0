#include "fuzz.h"

#include "capture/run_steps.h"

static void on_step(void *context, struct record *record)
{
	(void)context;
	if (record->figures.wall_us < 0)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *words[] = {"make"};
	struct buf log = fuzz_text(data, size);
	struct process_tree tree;
	struct record run;
	record_init(&run, ORIGIN_RECORDED);
	process_tree_read(&tree, &log, &(struct command_seen){"/", words, 1},
	                  &(struct outcome){.pid = 1});
	run_steps_divide(&tree, NULL, &(struct step_sink){.on_step = on_step, .run = &run});
	record_release(&run);
	process_tree_release(&tree);
	buf_release(&log);
	return 0;
}
