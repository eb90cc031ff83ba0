#include "advice/early_macros.h"

#include "base/file.h"
#include "base/hash.h"
#include "profile/source_code.h"
#include "profile/source_layout.h"
#include "store/builds.h"

static void read_headers(struct tested_macros *tested, struct store *store, int64_t unit_id)
{
	stored_include_list includes = {0};
	struct arena arena = {0};
	store_list_includes(store, unit_id, &includes);
	VEC_EACH(include, &includes) {
		struct source_code code;
		if ((*id_map_at(&tested->files, include->included_id))++)
			continue;
		const char *text =
		        file_text(&arena, store_name(store, &arena, include->included_id));
		source_code_read(&code, text ? text : "");
		VEC_EACH(name, &code.names)
			if (name->role == NAME_TESTED)
				intern_bytes(&tested->names, name->at, name->length);
		source_code_release(&code);
		arena_reset(&arena);
	}
	VEC_RELEASE(&includes);
	arena_release(&arena);
}

uint64_t early_macros_of(struct tested_macros *tested, struct store *store, struct arena *scratch,
                         const struct unit_facts *unit)
{
	const char *text = file_text(scratch, unit->source);
	struct source_layout layout = source_layout_of(scratch, text ? text : "");
	struct source_code code;
	uint64_t hash = layout.early_macros;
	uint32_t last_line = 0;
	if (!layout.defines_early)
		return hash;
	VEC_EACH(include, &layout.includes)
		last_line = include->follows_code ? last_line : include->line;
	read_headers(tested, store, unit->id);
	source_code_read(&code, text);
	VEC_EACH(name, &code.names)
		if (name->role == NAME_MACRO && name->line < last_line &&
		    intern_find(&tested->names, name->at, name->length))
			hash += hash_bytes(name->at, strcspn(name->at, "\r\n"));
	source_code_release(&code);
	return hash;
}

void tested_macros_release(struct tested_macros *tested)
{
	intern_release(&tested->names);
	id_map_release(&tested->files);
}
