/* What a container or a service manager allows this process, by cgroup v2 or v1. */
#pragma once

#include <stdint.h>

/* INT64_MAX where there is no limit. */
struct cgroup_limits {
	int64_t cores; /* a part of one counts as a whole */
	int64_t memory_kb;
};

/* They are read once. */
struct cgroup_limits cgroup_limits(void);
