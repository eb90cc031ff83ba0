#include "os/cgroup.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#include <stdlib.h>

#define MOUNT "/sys/fs/cgroup"

/* 0 for "max", which v1 spells -1, and for a file that is not there. `rest` may be NULL. */
static int64_t read_limit(struct arena *arena, const char *folder, const char *name, char **rest)
{
	const char *text = file_text(arena, path_join(arena, folder, name));
	return max_i64(strtoll(text ? text : "", rest, 10), 0);
}

static void limit_by(struct cgroup_limits *limits, struct arena *arena, const char *folder,
                     const char *controllers)
{
	char *rest = NULL;
	bool is_v1 = *controllers;
	bool is_memory = text_equal(controllers, "memory");
	int64_t bytes = is_v1 && !is_memory
	                        ? 0
	                        : read_limit(arena, folder,
	                                     is_v1 ? "memory.limit_in_bytes" : "memory.max", NULL);
	int64_t quota = is_memory ? 0
	                          : read_limit(arena, folder,
	                                       is_v1 ? "cpu.cfs_quota_us" : "cpu.max", &rest);
	int64_t period = !quota  ? 0
	                 : is_v1 ? read_limit(arena, folder, "cpu.cfs_period_us", NULL)
	                         : strtoll(rest, NULL, 10);
	if (bytes)
		limits->memory_kb = min_i64(limits->memory_kb, bytes / 1024);
	if (period > 0)
		limits->cores = min_i64(limits->cores, (quota - 1) / period + 1);
}

/* Each line is ID:CONTROLLERS:PATH. A container may see only the end of that path, as the mount's
 * root. */
static struct cgroup_limits read_limits(void)
{
	struct arena arena = {0};
	struct cgroup_limits limits = {INT64_MAX, INT64_MAX};
	char *lines = arena_text(&arena, file_text(&arena, "/proc/self/cgroup"));
	for (char *line; (line = strsep(&lines, "\n"));) {
		strsep(&line, ":");
		const char *controllers = strsep(&line, ":");
		if (!line || *line != '/' ||
		    (*controllers && !text_among(controllers, "memory cpu cpu,cpuacct")))
			continue;
		for (const char *path = line;; path = path_parent(&arena, path)) {
			limit_by(&limits, &arena,
			         arena_format(&arena, MOUNT "/%s%s", controllers, path),
			         controllers);
			if (!path[1])
				break;
		}
	}
	arena_release(&arena);
	return limits;
}

struct cgroup_limits cgroup_limits(void)
{
	static struct cgroup_limits limits;
	if (!limits.cores)
		limits = read_limits();
	return limits;
}
