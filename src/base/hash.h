#pragma once

#include <stddef.h>
#include <stdint.h>

/* Databases index names by this value, so it must never change. */
uint64_t hash_bytes(const void *bytes, size_t length);
uint64_t hash_text(const char *text);

/* For ids that must not repeat between processes or machines. */
uint64_t random_u64(void);
