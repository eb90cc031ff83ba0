/*
 * What the tracer of `btprof run` is told, and what it logs. Numbers, text and chunks are as in
 * sample_format.h. Each chunk is one event about the process whose pid it carries. Times are µs
 * since 1970.
 */
#pragma once

/* "INODE,PATH": the log to append to, and its inode as proof of identity. */
#define RUN_LOG_VARIABLE "BTPROF_RUN"
/* The btprof that compilers are handed to, as `btprof --found PROGRAM ARGV0 ARGS…`. */
#define RUN_WRAPPER_VARIABLE "BTPROF_RUN_WRAPPER"
#define RUN_FOUND_OPTION "--found"
/* The pid of a process that the wrapper has handed back, since it is no compile after all. */
#define RUN_DECLINED_VARIABLE "BTPROF_RUN_DECLINED"
/* Set for a compiler, so that no btprof inside it records the same work again. */
#define NESTED_VARIABLE "BTPROF_ACTIVE"

enum process_event {
	EVENT_FORK = 1, /* time, parent */
	EVENT_LAUNCH,   /* time, parent, recipe, folder, argument count, arguments: about to exec */
	EVENT_ARRIVE,   /* the same, from the tracer in the new program; a static one never sends it
	                 */
	EVENT_READ,     /* folder (no text if the path is absolute), path */
	EVENT_WRITE,    /* the same */
	EVENT_EXIT,     /* time, user µs, system µs, peak kB, blocks read, blocks written */
	EVENT_REAP,     /* the same, and the wait status; from the parent */
	EVENT_CLAIM,    /* the uid under which a wrapper records this process */
};
