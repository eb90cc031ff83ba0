#include "analysis/nesting.h"

bool nesting_load(struct nesting *nesting, struct store *store, const struct stored_step *step,
                  int64_t shortest_us, struct err *err)
{
	const struct profile *profile = &nesting->profile;
	VEC(size_t) open = {0};
	*nesting = (struct nesting){0};
	VEC_ADD(&nesting->frames, (struct frame){.name = step->name,
	                                         .category = step_kind_names[step->kind],
	                                         .end_us = step->wall_us,
	                                         .self_us = step->wall_us});
	VEC_ADD(&open, 0);
	bool ok = store_load_spans(store, step->id, &nesting->profile, err);
	int64_t latest_start_us = 0;
	VEC_EACH(span, &profile->spans) {
		const struct subject *subject = profile_subject_of(profile, *span);
		int64_t start_us = max_i64(span_start(*span), latest_start_us);
		const char *name = intern_key(&profile->names, subject->name);
		while (open.count > 1 &&
		       nesting->frames.items[open.items[open.count - 1]].end_us <= start_us) {
			const struct frame *ended =
			        &nesting->frames.items[open.items[--open.count]];
			/* speedscope pairs an end with a start of the same name and time, wrongly.
			 */
			start_us += ended->name == name && ended->end_us == start_us;
		}
		/* A header may end inside a class that it opened, so a span can stick out of its
		 * parent. */
		struct frame *parent = &nesting->frames.items[open.items[open.count - 1]];
		int64_t end_us = min_i64(span_start(*span) + span_duration(*span), parent->end_us);
		if (subject->thread || end_us <= start_us)
			continue;
		if (end_us - start_us < shortest_us) {
			nesting->dropped++;
			continue;
		}
		parent->self_us -= end_us - start_us;
		latest_start_us = start_us;
		struct frame frame = {name,
		                      kind_names[subject->kind],
		                      intern_key(&profile->names, subject->home),
		                      start_us,
		                      end_us,
		                      open.count,
		                      end_us - start_us};
		VEC_ADD(&open, nesting->frames.count);
		VEC_ADD(&nesting->frames, frame);
	}
	free(open.items);
	return ok;
}

void nesting_release(struct nesting *nesting)
{
	profile_release(&nesting->profile);
	free(nesting->frames.items);
}
