#include "query/nesting.h"

static void nest(struct nesting *nesting, struct frame whole, int64_t shortest_us)
{
	const struct profile *profile = &nesting->profile;
	VEC(size_t) open = {0};
	VEC_ADD(&nesting->frames, whole);
	VEC_ADD(&open, 0);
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
			start_us += name && ended->name == name && ended->end_us == start_us;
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
		struct frame frame = {.name = name,
		                      .category = kind_names[subject->kind],
		                      .kind = (enum kind)subject->kind,
		                      .declared_in =
		                              intern_key(&profile->names, subject->declared_in),
		                      .site_file = intern_key(&profile->names, subject->site_file),
		                      .site_line = subject->site_line,
		                      .instance = subject->instance,
		                      .start_us = start_us,
		                      .end_us = end_us,
		                      .depth = open.count,
		                      .parent = open.items[open.count - 1],
		                      .self_us = end_us - start_us};
		VEC_ADD(&open, nesting->frames.count);
		VEC_ADD(&nesting->frames, frame);
	}
	free(open.items);
}

bool nesting_load(struct nesting *nesting, struct store *store, const struct stored_step *step,
                  int64_t shortest_us, struct err *err)
{
	*nesting = (struct nesting){0};
	bool ok = store_load_spans(store, step->id, 0, shortest_us, &nesting->profile, err);
	nest(nesting,
	     (struct frame){.name = step->name,
	                    .category = step_kind_names[step->kind],
	                    .end_us = step->wall_us,
	                    .self_us = step->wall_us},
	     shortest_us);
	return ok;
}

/* Puts each thread's spans after those of the one before, since frames can only nest. */
static void line_up_threads(struct profile *profile)
{
	int64_t offset_us = 0;
	int64_t end_us = 0;
	uint16_t thread = 0;
	VEC_EACH(span, &profile->spans) {
		if (profile_subject_of(profile, *span)->thread != thread)
			offset_us = end_us;
		thread = profile_subject_of(profile, *span)->thread;
		span->start_and_subject += (uint64_t)offset_us << SPAN_TAG_BITS;
		end_us = max_i64(end_us, span_start(*span) + span_duration(*span));
	}
	VEC_EACH(subject, &profile->subjects)
		subject->thread = 0;
}

bool nesting_load_unit(struct nesting *nesting, struct store *store, const struct unit_facts *unit,
                       struct err *err)
{
	*nesting = (struct nesting){0};
	bool ok = store_load_spans(store, unit->step_id, unit->id, 0, &nesting->profile, err);
	line_up_threads(&nesting->profile);
	/* Its spans count from the start of the invocation, which may have compiled others first.
	 */
	nest(nesting,
	     (struct frame){.name = unit->source,
	                    .category = kind_names[KIND_TU],
	                    .end_us = SPAN_LATEST_US},
	     0);
	nesting->frames.items[0].end_us = unit->wall_us;
	return ok;
}

void nesting_release(struct nesting *nesting)
{
	profile_release(&nesting->profile);
	free(nesting->frames.items);
}
