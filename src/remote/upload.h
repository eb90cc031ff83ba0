/* Sends one build to an HTTP store or to ClickHouse, or says what that would send. */
#pragma once

#include "query/chosen_build.h"
#include "remote/http.h"

struct upload {
	struct chosen_build leaving; /* the build as it will leave: itself, or a redacted copy */
	bool is_for_clickhouse, is_redacted;
	FILE *file; /* of the copy, which has no name any more; NULL if none was needed */

	bool was_there;
	int64_t sent_rows, sent_bytes;
};

/* Samples of what an upload holds. */
struct upload_preview {
	const char *first_source, *first_command; /* each may be NULL */
	int64_t costs, bytes;
};

/* Release it even after a failure. */
bool upload_prepare(struct upload *upload, const struct chosen_build *chosen,
                    bool is_for_clickhouse, bool redacts, struct progress *progress,
                    struct err *err);
struct upload_preview upload_preview(const struct upload *upload);
bool upload_send(struct upload *upload, struct http *http, struct err *err);
void upload_release(struct upload *upload);
