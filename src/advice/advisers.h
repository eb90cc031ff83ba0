/* The models behind each kind of advice, and what they share. */
#pragma once

#include "advice/advice.h"

/* A model sees each examined unit in order, and adds its advice at the end. */
struct model {
	size_t state_size; /* it starts zeroed */
	void (*observe)(void *state, struct adviser *adviser, const struct unit_work *work);
	void (*conclude)(void *state, struct adviser *adviser);
};

extern const struct model pch_advice, include_advice, extern_template_advice, unity_advice;
/* These need only the steps. */
void advise_on_duplicates(struct adviser *adviser);
void advise_on_schedule(struct adviser *adviser);

/* Takes over the advice, spreads its savings to the units that were not examined, and keeps it if
 * it is worth having. */
void adviser_add(struct adviser *adviser, struct advice *advice);
void advice_release(struct advice *advice);
/* The least that an examined units' saving must be for the advice to be kept. */
double adviser_least_saving(const struct adviser *adviser);
const char *adviser_name(struct adviser *adviser, int64_t name_id);
void adviser_say(struct adviser *adviser, text_list *lines, const char *format, ...) PRINTF_LIKE(3);
/* How line `line` of `includer` names `included`: <vector>, or "util.h". */
const char *adviser_spelling(struct adviser *adviser, const char *includer, int64_t line,
                             const char *included);
