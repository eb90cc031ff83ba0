#include "diff/diff.h"

#include "base/format.h"
#include "base/text.h"
#include "diff/causes.h"
#include "diff/verdict.h"

#include <inttypes.h>
#include <math.h>

enum {
	ALL_EXAMINED_UP_TO = 500,
	SAMPLE = 100
};
#define GOLDEN_RATIO 1.618033988749895

static bool is_usable(const struct side_unit *unit)
{
	return unit->cpu_by_build[0] >= 0;
}

static void add_lone_unit(struct diff *diff, const struct side_unit *unit, enum side side)
{
	struct diff_row row = {.kind = KIND_TU,
	                       .name = unit->facts.source,
	                       .change = side == NEW ? "added" : "removed"};
	row.us[side] = (int64_t)unit->cpu_us;
	row.delta_us = row.us[NEW] - row.us[OLD];
	VEC_ADD(&diff->rows, row);
}

static void pair_units(struct diff *diff)
{
	for (int side = OLD; side <= NEW; side++) {
		const struct diff_side *other = &diff->sides[!side];
		VEC_EACH(unit, &diff->sides[side].units) {
			const struct side_unit *twin = MAP_FIND_TEXT(&other->units, unit->key);
			if (!twin)
				add_lone_unit(diff, unit, (enum side)side);
			else if (side == NEW && is_usable(unit) && is_usable(twin))
				VEC_ADD(&diff->pairs, (struct unit_pair){.units = {twin, unit}});
		}
	}
}

PRINTF_LIKE(2) static void warn(struct diff *diff, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	VEC_ADD(&diff->warnings, arena_vformat(diff->arena, format, args));
	va_end(args);
}

static const char *or_unknown(const char *text)
{
	return text && *text ? text : "unknown";
}

static void warn_of_unfairness(struct diff *diff)
{
	const struct build *old = diff->sides[OLD].builds.items[0].build;
	const struct build *new = diff->sides[NEW].builds.items[0].build;
	const struct unit_pair *other_compiler = NULL;
	const struct unit_pair *other_level = NULL;
	size_t other_flags = 0;
	VEC_EACH(pair, &diff->pairs) {
		other_compiler = pair->signs & SIGN_COMPILER ? pair : other_compiler;
		other_level =
		        text_equal(pair->units[OLD]->facts.level, pair->units[NEW]->facts.level)
		                ? other_level
		                : pair;
		other_flags += !!(pair->signs & SIGN_FLAGS);
	}
	for (int side = OLD; side <= NEW; side++)
		VEC_EACH(chosen, &diff->sides[side].builds)
			if (chosen->failure)
				warn(diff, "Build %" PRId64 " %s.", chosen->build->id,
				     chosen->failure);
	if (other_compiler)
		warn(diff, "The compilers differ: %s, then %s.",
		     or_unknown(other_compiler->units[OLD]->facts.compiler),
		     or_unknown(other_compiler->units[NEW]->facts.compiler));
	if (other_flags)
		warn(diff, "The flags differ for %zu TU%s.", other_flags,
		     text_plural((int64_t)other_flags));
	if (other_level)
		warn(diff,
		     "The levels differ (%s, then %s), and recording costs time and memory of its "
		     "own.",
		     or_unknown(other_level->units[OLD]->facts.level),
		     or_unknown(other_level->units[NEW]->facts.level));
	if (old->jobs != new->jobs && old->jobs >= 0 && new->jobs >= 0)
		warn(diff,
		     "The jobs differ (-j%" PRId64 ", then -j%" PRId64
		     "), which moves wall time and, less so, CPU time.",
		     old->jobs, new->jobs);
	if (strcmp(old->host, new->host) != 0)
		warn(diff, "The hosts differ: %s, then %s.", or_unknown(old->host),
		     or_unknown(new->host));
	if (diff->sides[OLD].unusable || diff->sides[NEW].unusable)
		warn(diff, "Cache hits and failed compiles are left out: %zu old, %zu new.",
		     diff->sides[OLD].unusable, diff->sides[NEW].unusable);
	if (!old->has_cpu_times || !new->has_cpu_times)
		warn(diff, "An import has no CPU time, memory or include graph, so wall time "
		           "stands in, and less can be detected.");
}

static int compare_rows(const void *left, const void *right)
{
	const struct diff_row *a = left;
	const struct diff_row *b = right;
	if (a->is_significant != b->is_significant)
		return b->is_significant - a->is_significant;
	return llabs(a->delta_us) != llabs(b->delta_us)
	               ? compare_i64(llabs(b->delta_us), llabs(a->delta_us))
	               : strcmp(a->name, b->name);
}

static int compare_causes(const void *a, const void *b)
{
	return compare_i64(llabs(((const struct diff_cause *)b)->delta_us),
	                   llabs(((const struct diff_cause *)a)->delta_us));
}

/* In a large build, an evenly spaced part of the changed pairs, and of the others, stands for the
 * rest. */
static void examine_pairs(struct diff *diff, struct diff_findings *findings)
{
	size_t counts[2] = {0};
	size_t seen[2] = {0};
	size_t examined = 0;
	VEC_EACH(pair, &diff->pairs) {
		diff_glance_at_pair(pair);
		counts[pair->signs != 0]++;
	}
	VEC_EACH(pair, &diff->pairs) {
		bool has_changed = pair->signs;
		size_t count = counts[has_changed];
		size_t wanted =
		        diff->pairs.count <= ALL_EXAMINED_UP_TO || count < SAMPLE ? count : SAMPLE;
		/* Multiples of the golden ratio spread the sample evenly, and cannot fall in step
		 * with a pattern in the units. */
		if (wanted == count ||
		    fmod((double)seen[has_changed]++ * GOLDEN_RATIO, 1) * (double)count <
		            (double)wanted) {
			diff_examine_pair(diff, pair, (double)count / (double)wanted, findings);
			examined++;
		}
		diff->changed += pair->signs != 0;
	}
	if (examined < diff->pairs.count)
		warn(diff,
		     "The verdict is from all %zu TUs. The figures of headers, templates, "
		     "functions and causes are scaled up from %zu of them.",
		     diff->pairs.count, examined);
}

static const char *describe_side(const struct diff_side *side)
{
	double cpu_us = 0;
	VEC_EACH(unit, &side->units)
		cpu_us += unit->cpu_us;
	return arena_format(side->arena, "%s for %s", format_time(side->arena, (int64_t)cpu_us),
	                    format_count(side->arena, (int64_t)side->units.count, "TU"));
}

bool diff_make(struct diff *diff, struct err *err)
{
	struct diff_findings findings = {0};
	diff->arena = diff->sides[NEW].arena;
	diff_side_load(&diff->sides[OLD]);
	diff_side_load(&diff->sides[NEW]);
	pair_units(diff);
	if (!store_ok(diff->sides[OLD].store, err) || !store_ok(diff->sides[NEW].store, err))
		return false;
	if (!diff->pairs.count)
		return err_set(err,
		               "the builds have no TU in common that both really compiled, so "
		               "there is no verdict. The old one took %s, and the new one %s.",
		               describe_side(&diff->sides[OLD]), describe_side(&diff->sides[NEW]));
	examine_pairs(diff, &findings);
	diff_find_drift(diff, &findings);
	diff_judge(diff);
	diff_explain(diff, &findings);
	diff_findings_release(&findings);
	warn_of_unfairness(diff);
	VEC_SORT(&diff->rows, compare_rows);
	VEC_SORT(&diff->causes, compare_causes);
	return store_ok(diff->sides[OLD].store, err) && store_ok(diff->sides[NEW].store, err);
}

void diff_release(struct diff *diff)
{
	diff_side_release(&diff->sides[OLD]);
	diff_side_release(&diff->sides[NEW]);
	intern_release(&diff->names);
	VEC_RELEASE(&diff->pairs);
	VEC_RELEASE(&diff->rows);
	VEC_RELEASE(&diff->causes);
	VEC_RELEASE(&diff->warnings);
}
