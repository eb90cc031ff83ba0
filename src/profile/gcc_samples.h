/* Reads what the GCC sampler reports (preload/sample_format.h), and turns samples into spans. */
#pragma once

#include "base/err.h"
#include "base/path.h"
#include "profile/profile.h"

struct sampled_process {
	uint64_t pid;
	bool is_assembler;
	int64_t start_us, end_us; /* on the monotonic clock */
	int64_t naming_us;        /* the part of that time that was btprof's own */
	int64_t cpu_us;
	bool includes_lost;
	text_list arguments; /* borrowed from the stream */
};

struct sample_stream {
	const void *bytes; /* borrowed */
	size_t length;
	VEC(struct sampled_process) processes; /* those that ended in order, by start */
};

/* Where one process's samples go. */
struct sample_target {
	struct profile *profile;
	struct path_resolver *paths;
	const char *source;
	uint16_t thread;    /* for processes that run side by side */
	int64_t origin_us;  /* the invocation's start, on the monotonic clock */
	int64_t unnamed_us; /* out: grows by the time whose samples were lost */
};

bool sample_stream_open(struct sample_stream *stream, const void *bytes, size_t length,
                        struct err *err);
bool sample_stream_read(const struct sample_stream *stream, const struct sampled_process *process,
                        struct sample_target *target, struct err *err);
void sample_stream_release(struct sample_stream *stream);
