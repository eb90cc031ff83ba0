#include "store/trouble.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/intern.h"
#include "base/path.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	LOG_PLACES = 3,
	LARGEST_LOG = 1 << 20
};
#define RECALLED_US (7 * DAY_US)

static void log_path(char path[PATH_MAX], const struct location *location, int place)
{
	if (!place)
		snprintf(path, PATH_MAX, "%s/trouble.log", location->spool);
	else
		snprintf(path, PATH_MAX, "%s/btprof-%u-%016" PRIx64 ".log",
		         place == 1 ? "/tmp" : "/dev/shm", geteuid(),
		         hash_text(location->database));
}

/* In a shared folder, someone else may have put a link or a file of their own there first. */
static int open_log(const char *path, int flags, int place, struct stat *status)
{
	int fd = open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
	if (fd >= 0 && (fstat(fd, status) || !S_ISREG(status->st_mode) ||
	                (place && (status->st_uid != geteuid() || status->st_nlink != 1))))
		file_close(&fd);
	return fd;
}

void trouble_log(const struct location *location, const char *format, ...)
{
	char message[2048];
	char line[sizeof(message) + 32];
	va_list args;
	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	for (char *c = message; (c = strchr(c, '\n'));)
		*c = ' ';
	/* The newline comes first, so that a line cut short by a full disk spoils no other. */
	int length = snprintf(line, sizeof(line), "\n%" PRId64 " %s", clock_date_us(), message);

	bool logged = false;
	for (int place = 0; place < LOG_PLACES && !logged; place++) {
		char path[PATH_MAX];
		struct stat status;
		log_path(path, location, place);
		int fd = open_log(path, O_WRONLY | O_APPEND | O_CREAT, place, &status);
		logged = fd >= 0 && (status.st_size > LARGEST_LOG ||
		                     write(fd, line, (size_t)length) == length);
		file_close(&fd);
	}
}

static int compare_newest_first(const void *a, const void *b)
{
	return compare_i64(((const struct trouble *)b)->latest_us,
	                   ((const struct trouble *)a)->latest_us);
}

static void parse_log(struct arena *arena, const char *text, int64_t since_us,
                      trouble_list *troubles)
{
	struct interner messages = {0};
	size_t first = troubles->count;
	while ((text = strchr(text, '\n'))) {
		char *message;
		int64_t time_us = strtoll(++text, &message, 10);
		if (*message++ != ' ' || time_us < since_us)
			continue;
		uint32_t id = intern_bytes(&messages, message, strcspn(message, "\n"));
		if (first + id > troubles->count)
			VEC_ADD(troubles,
			        (struct trouble){
			                .message = arena_text(arena, intern_key(&messages, id))});
		troubles->items[first + id - 1].count++;
		troubles->items[first + id - 1].latest_us = time_us;
	}
	intern_release(&messages);
	VEC_SORT(troubles, compare_newest_first);
}

static void remember(const struct location *location, struct arena *arena, const struct buf *lines)
{
	struct buf history = {0};
	const char *path = path_join(arena, location->spool, "trouble.seen");
	file_read(path, &history);
	buf_add(&history, lines->data, lines->length);
	size_t excess = history.length > LARGEST_LOG ? history.length - LARGEST_LOG : 0;
	file_replace(path, history.data + excess, history.length - excess);
	buf_release(&history);
}

void trouble_take_new(const struct location *location, struct arena *arena, trouble_list *troubles)
{
	struct buf lines = {0};
	for (int place = 0; place < LOG_PLACES; place++) {
		char path[PATH_MAX];
		struct stat status;
		log_path(path, location, place);
		int fd = open_log(path, O_RDONLY, place, &status);
		if (fd < 0)
			continue;
		unlink(path);
		file_read_fd(fd, &lines);
		file_close(&fd);
	}
	if (lines.length)
		remember(location, arena, &lines);
	parse_log(arena, buf_text(&lines), 0, troubles);
	buf_release(&lines);
}

void trouble_recall(const struct location *location, struct arena *arena, trouble_list *troubles)
{
	const char *text = file_text(arena, path_join(arena, location->spool, "trouble.seen"));
	parse_log(arena, text ? text : "", clock_date_us() - RECALLED_US, troubles);
}
