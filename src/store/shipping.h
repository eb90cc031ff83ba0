/* A build's rows of the public views, with ids that are the same in every database that has it. */
#pragma once

#include "base/value.h"
#include "store/builds.h"

typedef void (*row_visitor)(void *context, const struct value *values, size_t count);

struct shipped_unit {
	int64_t id, portable_id, invocation_id; /* the last is portable too */
	int64_t costs;                          /* how many rows it has */
};
typedef VEC(struct shipped_unit) shipped_unit_list;

int64_t shipping_build_id(const struct build *build);
void shipping_list_units(struct store *store, int64_t build_id, shipped_unit_list *units);
/* Each row has the columns of its view. Text lasts only for the call. */
void shipping_visit_build(struct store *store, const struct build *build, row_visitor visit,
                          void *context);
void shipping_visit_invocations(struct store *store, const struct build *build, row_visitor visit,
                                void *context);
void shipping_visit_costs(struct store *store, const struct build *build,
                          const struct shipped_unit *unit, row_visitor visit, void *context);
