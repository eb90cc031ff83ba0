#include "capture/build_finder.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "capture/git_tree.h"
#include "os/procfs.h"
#include "toolchain/tools.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MOST_ANCESTORS = 128
};

/* These may start other build tools. */
#define BUILD_DRIVERS "cmake meson muon scons waf"

struct ancestry {
	struct process_status parent, nearest_tool, outermost_tool; /* pid 0 if there is none */
};

static bool is_build_tool(const struct process_status *process)
{
	return tool_is_scheduler(process->name) || text_among(process->name, BUILD_DRIVERS);
}

static struct ancestry walk_ancestors(void)
{
	struct ancestry ancestry = {.parent.pid = getppid()};
	struct process_status process = {.parent = ancestry.parent.pid};
	for (int depth = 0;
	     depth < MOST_ANCESTORS && process.parent && procfs_status(process.parent, &process);
	     depth++) {
		if (!depth)
			ancestry.parent = process;
		if (!is_build_tool(&process))
			continue;
		ancestry.outermost_tool = process;
		if (!ancestry.nearest_tool.pid)
			ancestry.nearest_tool = process;
	}
	return ancestry;
}

int64_t build_jobs_in_makeflags(const char *makeflags)
{
	int64_t jobs = 1;
	for (const char *word = makeflags; *word; word += strcspn(word, " ")) {
		word += strspn(word, " ");
		if (text_starts(word, "-- ")) /* variables follow */
			break;
		if (text_starts(word, "-j"))
			jobs = isdigit((unsigned char)word[2]) ? strtol(word + 2, NULL, 10) : 0;
	}
	return jobs;
}

/* The value of option number `*at`, if it is one of `names`: separate, joined, or after '='. */
static const char *option_value(const text_list *words, size_t *at, const char *const *names)
{
	for (; *names; names++) {
		const char *rest = text_after(words->items[*at], *names);
		if (rest && !*rest)
			return *at + 1 < words->count ? words->items[++*at] : NULL;
		if (rest && (strlen(*names) == 2 || *rest++ == '='))
			return rest;
	}
	return NULL;
}

int64_t build_jobs_in_arguments(const text_list *words)
{
	static const char *const names[] = {"-j", "--jobs", "--parallel", NULL};
	int64_t jobs = UNKNOWN;
	for (size_t at = 1; at < words->count; at++) {
		const char *word = words->items[at];
		const char *value = option_value(words, &at, names);
		if (!value && *word == '-' && word[1 + strspn(word + 1, "Bkrsw")] == 'j') /* -sj8 */
			value = strchr(word, 'j') + 1;
		if (value)
			text_to_count(value, &jobs);
	}
	return jobs;
}

static int64_t find_jobs(struct arena *arena, const struct ancestry *ancestry,
                         const text_list *outermost_words)
{
	const char *makeflags = getenv("MAKEFLAGS");
	if (text_among(ancestry->nearest_tool.name, TOOL_MAKES) && makeflags)
		return build_jobs_in_makeflags(makeflags);
	text_list words = {0};
	procfs_arguments(arena, ancestry->nearest_tool.pid, &words);
	int64_t jobs = build_jobs_in_arguments(&words);
	VEC_RELEASE(&words);
	return jobs != UNKNOWN ? jobs : build_jobs_in_arguments(outermost_words);
}

static bool leads_to(struct arena *arena, const char *start, const char *step, const char *end)
{
	return start && *start == '/' &&
	       text_equal(path_real(arena, path_join(arena, start, step)), end);
}

static const char *folder_in_arguments(struct arena *arena, const text_list *words)
{
	static const char *const names[] = {"-C", "--directory", "--build", NULL};
	const char *step = ".";
	for (size_t at = 1; at < words->count; at++) {
		const char *value = option_value(words, &at, names);
		if (value)
			step = path_tidy(path_join(arena, step, value));
	}
	return step;
}

const char *build_folder_of_command(struct arena *arena, const text_list *words,
                                    const char *directory)
{
	const char *tool = path_base(words->items[0]);
	const char *folder =
	        tool_is_scheduler(tool) || text_among(tool, BUILD_DRIVERS)
	                ? path_real(arena,
	                            path_join(arena, directory, folder_in_arguments(arena, words)))
	                : NULL;
	struct stat status;
	return folder && !stat(folder, &status) && S_ISDIR(status.st_mode) ? folder : directory;
}

/* Undoes `make -C DIR` and `cmake --build DIR`, which move the tool before it starts a compiler. */
static const char *find_start_directory(struct arena *arena, const struct process_status *tool,
                                        const text_list *words, const char *directory)
{
	const char *step = folder_in_arguments(arena, words);
	if (!strcmp(step, "."))
		return directory;
	const char *without_step =
	        *step != '/' && path_ends(directory, step)
	                ? path_tidy(arena_copy(arena, directory, strlen(directory) - strlen(step)))
	                : NULL;
	const char *const candidates[] = {without_step, procfs_variable(arena, tool->pid, "PWD"),
	                                  procfs_directory(arena, tool->parent)};
	for (size_t i = 0; i < COUNT_OF(candidates); i++)
		if (leads_to(arena, candidates[i], step, directory))
			return candidates[i];
	return directory;
}

static void describe_tool(struct build *build, struct arena *arena, const struct ancestry *ancestry)
{
	const struct process_status *tool = &ancestry->outermost_tool;
	const char *directory = procfs_directory(arena, tool->pid);
	text_list words = {0};
	struct buf command = {0};
	procfs_arguments(arena, tool->pid, &words);
	text_add_shell(&command, words.items, words.count);
	build->command = arena_text(arena, buf_text(&command));
	build->jobs = find_jobs(arena, ancestry, &words);
	if (directory) {
		build->directory = directory;
		build->start_folder = find_start_directory(arena, tool, &words, directory);
	}
	buf_release(&command);
	VEC_RELEASE(&words);
}

struct build build_described_here(struct arena *arena, const char *directory, const char *command)
{
	const char *name = text_from_env("BTPROF_BUILD");
	const char *label = text_from_env("BTPROF_LABEL");
	return (struct build){.key = name ? arena_format(arena, "name %s", name) : NULL,
	                      .idle_limit_us = UNKNOWN,
	                      .label = label ? label : name,
	                      .start_folder = directory,
	                      .directory = directory,
	                      .command = command,
	                      .host = machine_name(arena),
	                      .jobs = UNKNOWN,
	                      .cores = machine_cores(),
	                      .memory_kb = machine_memory_kb()};
}

void build_find(struct build *build, struct arena *arena, const char *directory,
                const char *command)
{
	struct ancestry ancestry = walk_ancestors();
	*build = build_described_here(arena, directory, command);
	if (ancestry.outermost_tool.pid)
		describe_tool(build, arena, &ancestry);
	build->work_tree = git_root_of(arena, build->directory);
	if (build->key)
		return;
	const struct process_status *owner =
	        ancestry.outermost_tool.pid ? &ancestry.outermost_tool : &ancestry.parent;
	const char *boot = procfs_boot_id(arena);
	if (owner == &ancestry.parent)
		build->idle_limit_us = MINUTE_US;
	build->key = arena_format(arena, "process %s %d %" PRIu64 " %s", boot ? boot : build->host,
	                          owner->pid, owner->start_ticks, build->label ? build->label : "");
}

const char *build_key_of_run(struct arena *arena)
{
	struct process_status self = {0};
	const char *boot = procfs_boot_id(arena);
	procfs_status(getpid(), &self);
	return arena_format(arena, "run %s %d %" PRIu64 " %016" PRIx64, boot ? boot : "-", self.pid,
	                    self.start_ticks, random_u64());
}

bool build_is_running(struct arena *arena, const struct build *build)
{
	struct process_status process;
	char *end = NULL;
	const char *boot = procfs_boot_id(arena);
	const char *owner = build->key && boot ? strstr(build->key, boot) : NULL;
	pid_t pid = owner ? (pid_t)strtol(owner + strlen(boot), &end, 10) : 0;
	/* Compiles with no build tool belong to a shell, which outlives them. */
	return pid > 0 && procfs_status(pid, &process) &&
	       process.start_ticks == strtoull(end, NULL, 10) &&
	       (text_starts(build->key, "run ") || is_build_tool(&process));
}
