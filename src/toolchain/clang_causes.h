/* Charges the spans of Clang's trace to lines. */
#pragma once

#include "base/path.h"
#include "profile/profile.h"

/* An event that says where time went, but is no span of the profile. */
struct clang_mark {
	int64_t start_us, end_us;
	const char *text; /* the file of a declaration, or the function whose IR is generated */
	uint32_t line;    /* 0 for a function */
};

struct clang_marks {
	VEC(struct clang_mark) list;
	struct arena arena;
};

/* The profile has its include graph. Releases `marks`. */
void clang_causes_add(struct profile *profile, struct clang_marks *marks, const char *source,
                      struct path_resolver *paths, struct ownership ownership);
void clang_marks_release(struct clang_marks *marks);
