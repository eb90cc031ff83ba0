#include "base/file.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
	READ_BYTES = 16 * 1024
};

bool file_read_fd(int fd, struct buf *out)
{
	for (;;) {
		char *space = buf_reserve(out, READ_BYTES);
		ssize_t got = read(fd, space, out->capacity - out->length - 1);
		if (got > 0)
			buf_grew(out, (size_t)got);
		else if (!got || errno != EINTR)
			return !got;
	}
}

bool file_read(const char *path, struct buf *out)
{
	struct stat status;
	if (stat(path, &status))
		return false;
	if (!S_ISREG(status.st_mode)) {
		errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
		return false;
	}
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	buf_reserve(out, (size_t)status.st_size + READ_BYTES);
	bool ok = file_read_fd(fd, out);
	file_close(&fd);
	return ok;
}

char *file_text(struct arena *arena, const char *path)
{
	struct buf content = {0};
	char *text =
	        file_read(path, &content) ? arena_copy(arena, content.data, content.length) : NULL;
	buf_release(&content);
	return text;
}

bool file_write_fd(int fd, const void *bytes, size_t length)
{
	const char *next = bytes;
	while (length) {
		ssize_t written = write(fd, next, length);
		if (written < 0 && errno == EINTR)
			continue;
		if (written <= 0)
			return false;
		next += written;
		length -= (size_t)written;
	}
	return true;
}

static bool write_with_mode(const char *path, const void *bytes, size_t length, mode_t mode)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
	if (fd < 0)
		return false;
	if (file_write_fd(fd, bytes, length))
		return !close(fd);
	file_close(&fd);
	return false;
}

bool file_write(const char *path, const void *bytes, size_t length)
{
	return write_with_mode(path, bytes, length, 0600);
}

bool file_write_shared(const char *path, const void *bytes, size_t length)
{
	return write_with_mode(path, bytes, length, 0666);
}

bool file_replace(const char *path, const void *bytes, size_t length)
{
	struct buf draft = {0};
	buf_format(&draft, "%s.%016" PRIx64 ".tmp", path, random_u64());
	bool ok = file_write(draft.data, bytes, length) && !rename(draft.data, path);
	int cause = errno;
	if (!ok)
		unlink(draft.data);
	buf_release(&draft);
	errno = cause;
	return ok;
}

static bool make_folders(const char *path, mode_t mode)
{
	if (!mkdir(path, mode) || errno == EEXIST)
		return true;
	const char *slash = strrchr(path, '/');
	if (errno != ENOENT || !slash || slash == path)
		return false;
	struct buf parent = {0};
	buf_add(&parent, path, (size_t)(slash - path));
	bool ok = make_folders(parent.data, mode) && (!mkdir(path, mode) || errno == EEXIST);
	buf_release(&parent);
	return ok;
}

bool file_make_folders(const char *path)
{
	return make_folders(path, 0700);
}

bool file_make_shared_folders(const char *path)
{
	return make_folders(path, 0777);
}

const char *file_custody(struct arena *arena, const char *path)
{
	struct statx status = {0};
	if (statx(AT_FDCWD, path, 0, STATX_BASIC_STATS | STATX_BTIME, &status) ||
	    status.stx_uid != geteuid() || status.stx_mode & (S_IWGRP | S_IWOTH))
		return NULL;
	return arena_format(arena, "%u %llu %lld.%u", status.stx_uid,
	                    (unsigned long long)status.stx_ino, (long long)status.stx_btime.tv_sec,
	                    status.stx_btime.tv_nsec);
}

bool file_list(struct arena *arena, const char *folder, text_list *names)
{
	DIR *entries = opendir(folder);
	if (!entries)
		return false;
	for (const struct dirent *entry; (entry = readdir(entries));)
		if (!text_among(entry->d_name, ". .."))
			VEC_ADD(names, arena_text(arena, entry->d_name));
	closedir(entries);
	VEC_SORT(names, text_compare);
	return true;
}

bool file_exists(const char *path)
{
	struct stat status;
	return !lstat(path, &status);
}

int64_t file_mtime_us(const struct stat *status)
{
	return status->st_mtim.tv_sec * SECOND_US + status->st_mtim.tv_nsec / 1000;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	remove(path);
	return 0;
}

void file_remove_tree(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void file_close(int *fd)
{
	int cause = errno;
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = cause;
}

bool file_is_on_network(const char *path)
{
	static const uint32_t network_types[] = {
	        0x6969,     /* NFS */
	        0x517b,     /* SMB */
	        0xfe534d42, /* SMB2 */
	        0xff534d42, /* CIFS */
	        0x01021997, /* 9P */
	        0x00c36400, /* Ceph */
	        0x5346414f, /* OpenAFS */
	        0x6b414653, /* kAFS */
	        0x73757245, /* Coda */
	        0x0bd00bd0, /* Lustre */
	        0x47504653, /* GPFS */
	        0x19830326, /* BeeGFS */
	        0x01161970, /* GFS2 */
	        0x7461636f, /* OCFS2 */
	        0x786f4256, /* VirtualBox shared folders */
	        0x65735546, /* FUSE: sshfs, GlusterFS and virtiofs all look like this */
	};
	struct statfs system;
	if (statfs(path, &system))
		return false;
	for (size_t i = 0; i < COUNT_OF(network_types); i++)
		if ((uint32_t)system.f_type == network_types[i])
			return true;
	return false;
}
