#include "cli/remote.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "store/copy.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	USUAL_RETRIES = 4
};

void remote_show_progress(void *progress, double fraction)
{
	progress_show(progress, fraction, "");
}

static void announce_retry(void *progress, const char *why, int64_t pause_us)
{
	struct arena arena = {0};
	progress_clear(progress);
	cli_warn("trying again in %s: %s", format_time(&arena, pause_us), why);
	arena_release(&arena);
}

bool remote_open(struct context *context, struct http *http, const char *url,
                 struct progress *progress, struct err *err)
{
	*http = (struct http){
	        &context->arena, url,      MINUTE_US, USUAL_RETRIES, remote_show_progress,
	        announce_retry,  progress, NULL};
	return options_duration(&context->options, OPTION_TIMEOUT, &http->timeout_us, err) &&
	       options_count(&context->options, OPTION_RETRIES, &http->retries, err) &&
	       http_open(http, err);
}

const char *remote_make_scratch(struct context *context, struct err *err)
{
	const char *folder = text_from_env("TMPDIR") ? text_from_env("TMPDIR") : "/tmp";
	char *path = path_join(&context->arena, folder, "btprof-build.XXXXXX");
	int fd = mkstemp(path);
	if (fd < 0)
		err_write_errno(err, "cannot make a file in '%s'", folder);
	return fd >= 0 && !close(fd) ? path : NULL;
}

static bool download(struct context *context, const char *url, const char *path, struct err *err)
{
	struct progress progress = progress_start("Downloading");
	struct http http;
	struct http_request request = {.sink = fopen(path, "we")};
	bool ok = remote_open(context, &http, url, &progress, err) &&
	          (request.sink || err_errno(err, "cannot write '%s'", path)) &&
	          http_send(&http, &request, err);
	if (request.sink && fclose(request.sink) && ok)
		ok = err_errno(err, "cannot write '%s'", path);
	progress_clear(&progress);
	http_close(&http);
	buf_release(&request.reply);
	return ok;
}

struct store *remote_open_database(struct context *context, const char *name, struct err *err)
{
	if (!http_is_url(name))
		return store_open_foreign(name, name, err);
	const char *path = remote_make_scratch(context, err);
	struct store *store =
	        path && download(context, name, path, err)
	                ? store_open_foreign(path, http_shown_url(&context->arena, name), err)
	                : NULL;
	if (path)
		unlink(path);
	return store;
}

bool remote_pack_build(struct context *context, const char *path, struct err *err)
{
	struct progress progress = progress_start("Packing");
	const char *home = text_from_env("HOME");
	const struct passwd *account = home ? NULL : getpwuid(getuid());
	home = account ? account->pw_dir : home;
	const char *real_home = home ? path_real(&context->arena, home) : NULL;
	struct redaction redaction = {real_home ? real_home : home, context->build->host,
	                              context->build->directory};
	struct copy copy = {.from = context->store,
	                    .redaction = context->options.values[OPTION_REDACT] ? &redaction : NULL,
	                    .on_progress = remote_show_progress,
	                    .watcher = &progress};
	bool ok = copy_to_file(&copy, context->build, path, err);
	progress_clear(&progress);
	return ok;
}
