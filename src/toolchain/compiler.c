#include "toolchain/compiler.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/pack.h"
#include "base/text.h"
#include "toolchain/self_test.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* A failed self-test may be a full disk's doing, and a script may come to run another compiler. */
#define FAILURE_LIFETIME_US (10 * MINUTE_US)
#define SCRIPT_LIFETIME_US HOUR_US
#define LOCK_PATIENCE_US (5 * SECOND_US)

bool program_is_script(const char *path)
{
	char magic[4] = {0};
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool readable = fd >= 0 && read(fd, magic, sizeof(magic)) >= 0;
	file_close(&fd);
	return readable && memcmp(magic, "\177ELF", sizeof(magic)) != 0;
}

void compiler_add_file_identity(struct buf *key, const char *path)
{
	struct stat status = {0};
	stat(path, &status);
	buf_format(key, "%" PRIu64 " %" PRId64 " %" PRId64 "\n", (uint64_t)status.st_ino,
	           (int64_t)status.st_size, file_mtime_us(&status));
}

static const char *cache_path(struct arena *arena, const struct compiler_query *query,
                              bool is_script)
{
	/* These choose the compiler proper, or its flags. The last three matter behind a script. */
	static const char *const variables[] = {
	        "GCC_EXEC_PREFIX", "COMPILER_PATH", "CCC_OVERRIDE_OPTIONS", "PATH",
	        "OMPI_CC",         "MPICH_CC"};
	struct buf key = {0};
	buf_format(&key, "%s\n%d\n", query->program, query->may_be_foreign);
	compiler_add_file_identity(&key, query->program);
	compiler_add_file_identity(&key, "/proc/self/exe");
	for (size_t i = 0; i < (is_script ? COUNT_OF(variables) : 3); i++)
		buf_format(&key, "%s\n",
		           text_from_env(variables[i]) ? text_from_env(variables[i]) : "");
	uint64_t hash = hash_text(key.data);
	buf_release(&key);
	return arena_format(arena, "%s/%016" PRIx64, query->cache_folder, hash);
}

static void save(const struct compiler *compiler, const char *path)
{
	struct buf out = {0};
	pack_text(&out, compiler->family ? compiler->family->name : NULL);
	pack_text(&out, compiler->version);
	pack_uint(&out, (uint64_t)max_i64(compiler->major, 0));
	pack_text(&out, compiler->sysroot);
	pack_text(&out, compiler->target);
	pack_text(&out, compiler->launcher);
	for (size_t i = 0; i < COUNT_OF(compiler->support); i++) {
		pack_uint(&out, (uint64_t)compiler->support[i].tested_us);
		pack_uint(&out, (uint64_t)compiler->support[i].route);
		pack_text(&out, compiler->support[i].problem);
	}
	file_replace(path, out.data, out.length); /* if it fails, the next compile probes again */
	buf_release(&out);
}

static bool load(struct compiler *compiler, struct arena *arena, const char *path, bool is_script)
{
	struct buf bytes = {0};
	struct stat status;
	struct compiler cached = {.program = compiler->program, .cache_file = path};
	int64_t now_us = clock_date_us();
	bool found = !stat(path, &status) && file_read(path, &bytes);
	struct unpacker in = unpacker_of(arena_copy(arena, bytes.data, bytes.length), bytes.length);
	buf_release(&bytes);
	cached.family = family_named(unpack_text(&in));
	cached.version = unpack_text(&in);
	cached.major = (int)unpack_at_most(&in, INT32_MAX);
	cached.sysroot = unpack_text(&in);
	cached.target = unpack_text(&in);
	cached.launcher = unpack_text(&in);
	for (struct support *support = cached.support;
	     support < cached.support + COUNT_OF(cached.support); support++) {
		support->tested_us = unpack_amount(&in);
		support->route = (int)unpack_at_most(
		        &in, cached.family ? (uint32_t)max_i64(cached.family->routes - 1, 0) : 0);
		support->problem = unpack_text(&in);
		if (support->problem && now_us - support->tested_us > FAILURE_LIFETIME_US)
			*support = (struct support){0};
	}
	if (!found || in.failed ||
	    (is_script && cached.family && now_us - file_mtime_us(&status) > SCRIPT_LIFETIME_US))
		return false;
	*compiler = cached;
	return true;
}

static bool needs_test(const struct compiler *compiler, const struct compiler_query *query,
                       size_t language)
{
	/* `doctor` asks about C, and a compiler of one other language is tested in that. */
	bool is_asked =
	        query->languages[language] || (query->ignores_cache && compiler->family &&
	                                       compiler->family->languages == 1U << language);
	return compiler->family && !compiler->launcher && is_asked &&
	       compiler->family->languages >> language & 1 &&
	       !compiler->support[language].tested_us;
}

static bool answers(const struct compiler *compiler, const struct compiler_query *query)
{
	for (size_t language = 0; language < LANGUAGE_OTHER; language++)
		if (needs_test(compiler, query, language))
			return false;
	return true;
}

/* The first jobs of a parallel build all arrive at once. One probes, and the rest use its answer.
 */
static int wait_for_turn(const char *folder)
{
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int64_t deadline_us = clock_steady_us() + LOCK_PATIENCE_US;
	while (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK &&
	       clock_steady_us() < deadline_us)
		clock_sleep_us(10 * MILLISECOND_US);
	return fd;
}

static bool probe(struct compiler *compiler, struct arena *arena,
                  const struct compiler_query *query, bool identified, struct err *err)
{
	char *scratch = path_join(arena, query->cache_folder, "scratch.XXXXXX");
	if (!mkdtemp(scratch))
		return err_errno(err, "cannot make a folder in '%s' to probe the compiler",
		                 query->cache_folder);
	identified =
	        identified || self_test_identify(compiler, arena, scratch, query->may_be_foreign);
	for (size_t language = 0; language < LANGUAGE_OTHER; language++)
		if (needs_test(compiler, query, language))
			self_test_language(compiler, arena, scratch, (enum language)language);
	file_remove_tree(scratch);
	return identified || err_set(err, "the compiler could not be probed");
}

bool compiler_look_up(struct compiler *compiler, struct arena *arena,
                      const struct compiler_query *query, struct err *err)
{
	bool is_script = program_is_script(query->program);
	const char *path = cache_path(arena, query, is_script);
	*compiler = (struct compiler){.program = query->program, .cache_file = path};
	if (!query->ignores_cache && load(compiler, arena, path, is_script) &&
	    answers(compiler, query))
		return true;
	int lock = wait_for_turn(query->cache_folder);
	bool identified = !query->ignores_cache && load(compiler, arena, path, is_script);
	bool ok = identified && answers(compiler, query);
	if (!ok && (ok = probe(compiler, arena, query, identified, err)))
		save(compiler, path);
	file_close(&lock);
	return ok;
}

void compiler_forget(const struct compiler *compiler)
{
	if (compiler->cache_file)
		unlink(compiler->cache_file);
}

const char *compiler_title(const struct compiler *compiler, struct arena *arena)
{
	return compiler->family
	               ? arena_format(arena, "%s %s", compiler->family->name, compiler->version)
	               : NULL;
}
