#include "query/flag_change.h"

#include "base/buf.h"
#include "base/intern.h"
#include "base/text.h"

enum {
	FLAGS_NAMED = 6
};

const char *flag_change_only_in(struct arena *arena, const text_list *flags,
                                const text_list *others)
{
	struct interner shared = {0};
	struct buf text = {0};
	size_t count = 0;
	VEC_EACH(other, others)
		intern_text(&shared, *other);
	VEC_EACH(flag, flags)
		if (!intern_find_text(&shared, *flag) && count++ < FLAGS_NAMED)
			buf_format(&text, "%s%s", count > 1 ? " " : "", *flag);
	const char *words = count ? arena_format(arena, "%s%s", buf_text(&text),
	                                         count > FLAGS_NAMED ? " and more" : "")
	                          : NULL;
	intern_release(&shared);
	buf_release(&text);
	return words;
}

const char *flag_change_in_words(struct arena *arena, const text_list *old, const text_list *new)
{
	const char *lost = flag_change_only_in(arena, old, new);
	const char *gained = flag_change_only_in(arena, new, old);
	bool is_same = old->count == new->count;
	if (lost && gained)
		return arena_format(arena, "`%s` became `%s`", lost, gained);
	if (lost || gained)
		return arena_format(arena, "`%s` was %s", lost ? lost : gained,
		                    lost ? "removed" : "added");
	for (size_t i = 0; is_same && i < old->count; i++)
		is_same = text_equal(old->items[i], new->items[i]);
	return is_same ? NULL : "the flags were reordered or repeated";
}
