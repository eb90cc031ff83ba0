/* What one line of a build tool's log says of its jobs. */
#pragma once

#include "base/arena.h"

enum log_event {
	LOG_NOTHING,
	LOG_COMPILE,
	LOG_OTHER_JOB, /* that could print a table too, such as a link */
	LOG_ENTER,
	LOG_LEAVE,
	LOG_FINISHED, /* so are all compiles whose output's name holds `name` */
};

struct log_line {
	enum log_event event;
	const char
	        *name; /* the folder; or the source, else the object; NULL if there are several */
	const char *output; /* may be NULL */
	const char *folder; /* that the command changes to, or NULL */
	int64_t sources;
	int64_t level;        /* of a recursive make */
	bool is_whole_job;    /* the tool prints each job's output in one piece, after this line */
	bool is_command;      /* rather than a few words about one */
	bool asks_for_report; /* it is a command, and has the flag or may have */
};

/* Strings live in `arena`. */
struct log_line log_line_read(struct arena *arena, const char *text);
