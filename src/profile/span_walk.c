#include "profile/span_walk.h"

void span_walk_init(struct span_walk *walk, const struct profile *profile, const uint32_t *wanted)
{
	*walk = (struct span_walk){.profile = profile, .wanted = wanted};
}

bool span_walk_next(struct span_walk *walk)
{
	const struct span *spans = walk->profile->spans.items;
	size_t count = walk->profile->spans.count;
	size_t at = walk->next;
	while (at < count && walk->wanted && !walk->wanted[span_subject(spans[at])])
		at++;
	if (at == count)
		return false;
	const struct subject *subject = profile_subject_of(walk->profile, spans[at]);
	size_t depth =
	        walk->subject && walk->subject->thread == subject->thread ? walk->stack.count : 0;
	walk->next = at + 1;
	walk->subject = subject;
	walk->subject_id = span_subject(spans[at]);
	walk->start_us = span_start(spans[at]);
	while (depth && walk->stack.items[depth - 1].end_us <= walk->start_us)
		depth--;
	struct entered_span parent =
	        depth ? walk->stack.items[depth - 1] : (struct entered_span){INT64_MAX, 0};
	walk->end_us = min_i64(walk->start_us + span_duration(spans[at]), parent.end_us);
	walk->depth = walk->stack.count = depth;
	walk->parent = parent.mark;
	return true;
}

void span_walk_enter(struct span_walk *walk, size_t mark)
{
	VEC_ADD(&walk->stack, (struct entered_span){walk->end_us, mark});
}

void span_walk_release(struct span_walk *walk)
{
	VEC_RELEASE(&walk->stack);
}
