/* The part of a digest that comes from causes. For digest.c. */
#pragma once

#include "profile/digest.h"

/*
 * Adds the costs of lines and macros, and to those that are there already, the later work that
 * they cause. It adds names to the profile.
 */
void digest_causes(struct digest *digest, struct profile *profile, int64_t wall_us);
