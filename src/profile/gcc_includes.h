/*
 * Builds the include graph from the sampler's records. GCC names no file for an #include that a
 * guard skipped, so its search is repeated here.
 */
#pragma once

#include "base/pack.h"
#include "base/path.h"
#include "profile/profile.h"

struct search_folder {
	const char *path;
	bool is_for_angled;
};

struct gcc_includes {
	struct profile *profile;
	struct path_resolver *paths;
	const char *source;
	VEC(struct search_folder) folders;
	struct interner entered;
	MAP(const char *) results[2]; /* of searching the folders, by a spelling in "" and in <> */
	bool has_pch;
	struct arena scratch;
};

void gcc_includes_init(struct gcc_includes *includes, struct profile *profile,
                       struct path_resolver *paths, const char *source);
void gcc_includes_read_folder(struct gcc_includes *includes, struct unpacker *in);
void gcc_includes_read_directive(struct gcc_includes *includes, struct unpacker *in);
void gcc_includes_release(struct gcc_includes *includes);
