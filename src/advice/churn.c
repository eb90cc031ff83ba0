#include "advice/churn.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "os/launch.h"
#include "query/build_ref.h"
#include "store/steps.h"
#include "store/totals.h"

#include <stdlib.h>
#include <string.h>

/* About once a month, which is when a full rebuild starts to cost more than the header saves. */
enum {
	OFTEN_COMMITTED = 3,
	OFTEN_REBUILT = 2,
	BUILDS_READ = 50
};
#define GIT_PERIOD "--since=90.days"
#define REBUILD_PERIOD_US (30 * DAY_US)

static void add_committed(struct interner *paths, struct arena *arena, const char *root)
{
	static const char *const words[] = {"git",
	                                    "log",
	                                    GIT_PERIOD,
	                                    "--no-merges",
	                                    "--no-renames",
	                                    "--no-show-signature",
	                                    "--diff-filter=M",
	                                    "--name-only",
	                                    "--relative",
	                                    "--format=",
	                                    "-z"};
	struct launch launch;
	struct channel out = {0};
	struct outcome outcome;
	struct buf log = {0};
	struct interner names = {0};
	struct id_map commits = {0};
	struct err ignored;
	launch_init(&launch, words[0], words, COUNT_OF(words));
	launch.is_side_job = true;
	launch.directory = root;
	launch.out = &out;
	VEC_ADD(&launch.variables, "GIT_NO_LAZY_FETCH=1");
	if (channel_open_file(&out, arena, &ignored) && launch_run(&launch, &outcome, &ignored))
		channel_read(&out, &log);
	for (size_t at = 0; at < log.length; at += strlen(log.data + at) + 1)
		if (++*id_map_at(&commits, intern_text(&names, log.data + at)) == OFTEN_COMMITTED)
			intern_text(paths, path_join(arena, root, log.data + at));
	channel_close(&out);
	launch_release(&launch);
	buf_release(&log);
	intern_release(&names);
	id_map_release(&commits);
}

static void add_rebuilt(struct interner *paths, struct store *store, const build_list *builds,
                        const struct build *build)
{
	id_list ids = {0};
	struct id_map rebuilds = {0};
	build_ref_list_since(builds, build, build->recorded_us - REBUILD_PERIOD_US, &ids);
	for (size_t i = 0; i < ids.count && i < BUILDS_READ; i++) {
		total_list triggers = {0};
		store_totals(store, ids.items[i], KIND_TRIGGER, &triggers);
		VEC_EACH(trigger, &triggers)
			if (++*id_map_at(&rebuilds, trigger->name_id) == OFTEN_REBUILT)
				intern_text(paths, store_name(store, trigger->name_id));
		free(triggers.items);
	}
	free(ids.items);
	id_map_release(&rebuilds);
}

void churn_find(struct interner *paths, struct store *store, const build_list *builds,
                const struct build *build)
{
	struct arena arena = {0};
	text_list generated = {0};
	if (build->git_commit && build->is_own)
		add_committed(paths, &arena, build->root);
	add_rebuilt(paths, store, builds, build);
	store_list_generated(store, &arena, build->id, &generated);
	VEC_EACH(path, &generated)
		intern_text(paths, *path);
	free(generated.items);
	arena_release(&arena);
}
