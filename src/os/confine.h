/* Keeps a child from writing outside one folder, where the kernel has Landlock. */
#pragma once

#include <stdbool.h>

bool confine_is_available(void);
/* For good, and for all that this process starts. /dev/null stays writable. Allocates nothing. */
bool confine_writes_to(const char *folder);
