#include "advice/verify.h"

#include "advice/kind.h"
#include "advice/replaying.h"
#include "advice/trial.h"
#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"

#include <math.h>

/* A short compile is tried again, up to this often. */
enum {
	MOST_ROUNDS = 3
};
#define ENOUGH_US (0.5 * SECOND_US)

struct verifier {
	struct scratch_compiler compiler;
	const struct adviser *adviser;
	struct build_symbols symbols;
	struct interner provided; /* by the provider of the advice at hand */
	size_t sample;
	bool will_write;
	struct progress *progress;
	double done, all; /* in trials */
};

/* Sums over the trials that still compile to the same, in µs. */
struct sums {
	double without, with, recorded, predicted;
	double predicted_of_broken;
};

static void note_broken(struct measurement *result, const struct trial *trial,
                        const char *complaint)
{
	/* Of a batch, the source that the error is in, if it is in one. */
	const char *source = trial->without.items[0].source;
	VEC_EACH(compile, &trial->without)
		source = text_starts(complaint, compile->source) ? compile->source : source;
	VEC_ADD(&result->broken, source);
	VEC_ADD(&result->errors, complaint);
}

/* Adds up the times with and without the change. Objects that cannot be read leave those valid. */
static struct fault race(struct equivalence *check, double spent_us[2])
{
	struct fault fault = equivalence_check_text(check);
	int rounds = 0;
	for (; !fault.kind && rounds < MOST_ROUNDS && spent_us[1] < ENOUGH_US; rounds++) {
		fault = equivalence_check_code(check);
		spent_us[0] += (double)check->changed_us;
		spent_us[1] += (double)check->original_us;
	}
	spent_us[0] /= fmax(rounds, 1);
	spent_us[1] /= fmax(rounds, 1);
	return fault;
}

/* False if it broke. */
static bool run_trial(struct verifier *verifier, struct trials *trials, const struct trial *trial,
                      struct sums *sums)
{
	struct measurement *result = &trials->advice->measurement;
	double spent_us[2] = {0}; /* with, and without */
	struct equivalence check = {
	        .compiler = &verifier->compiler,
	        .family = trials->compiles->groups.items[trial->unit->group].family,
	        .root = verifier->adviser->includes.root,
	        .changed = trial->with,
	        .unoptimised = trial->unoptimised.flags ? &trial->unoptimised : NULL,
	        .originals = trial->without.items,
	        .original_count = trial->without.count,
	        .rules = trial->rules,
	        .compares_text = trial->with.tree};
	check.rules.undefined = build_symbols_undefined(&verifier->symbols);
	check.rules.provided = &verifier->provided;
	edited_tree_announce(&trials->advice->line_edits, &check);
	struct fault fault = race(&check, spent_us);
	if (trial->is_provider)
		object_add_definitions(&check.object, &verifier->provided);
	equivalence_release(&check);
	result->why_not = fault.kind == FAULT_SETUP ? fault.why : result->why_not;
	if (fault.kind == FAULT_SETUP && spent_us[1] == 0)
		return true;
	*(trial->is_provider ? &result->others_tried : &result->tried) += trial->without.count;
	if (fault.kind > FAULT_SETUP) {
		note_broken(result, trial, fault.why);
		sums->predicted_of_broken += trial->predicted_us;
	} else if (trial->is_provider) {
		trials->one_off_us += fmax(spent_us[0] - spent_us[1], 0);
	} else {
		sums->with += spent_us[0];
		sums->without += spent_us[1];
		sums->recorded += trial->recorded_us;
		sums->predicted += trial->predicted_us;
		result->measured += trial->without.count;
	}
	return fault.kind <= FAULT_SETUP;
}

/* Times are put on the scale of the recorded build, since the machine's speed differs from run to
 * run. */
static void conclude(struct advice *advice, const struct trials *trials, const struct sums *sums)
{
	struct measurement *result = &advice->measurement;
	double predicted_us = 0;
	result->state = result->tried || result->broken.count ? VERIFIED : UNVERIFIABLE;
	if (!result->measured)
		return;
	VEC_EACH(saving, &advice->savings)
		predicted_us += saving->us;
	double scale = sums->recorded / (sums->without + 1);
	double saved_us = (sums->without - sums->with) * scale;
	double one_off_us = trials->predicted_one_off_us > 0
	                            ? trials->one_off_us * scale * advice->one_off_us /
	                                      trials->predicted_one_off_us
	                            : trials->one_off_us * scale;
	result->sample_predicted_us = (int64_t)sums->predicted;
	result->sample_measured_us = (int64_t)saved_us;
	/* The predictions are used only to scale the sample up to all the units. */
	double weight =
	        result->tried == advice->savings.count
	                ? 1
	                : predicted_us / fmax(sums->predicted + sums->predicted_of_broken, 1);
	result->measured_us = (int64_t)(saved_us * weight - one_off_us);
}

static void leave_out(struct advice *advice, const bool *is_broken)
{
	size_t kept = 0;
	for (size_t i = 0; i < advice->savings.count; i++) {
		if (is_broken[i])
			continue;
		if (advice->kind->merges_batches)
			advice->parts.items[kept] = advice->parts.items[i];
		advice->savings.items[kept++] = advice->savings.items[i];
	}
	advice->measurement.leaves_broken_out = kept;
	advice->savings.count = kept ? kept : advice->savings.count;
	advice->parts.count =
	        advice->kind->merges_batches ? advice->savings.count : advice->parts.count;
}

static bool verify_one(struct verifier *verifier, struct advice *advice, struct err *err)
{
	bool is_written = verifier->will_write && advice->kind->files;
	bool *is_broken = mem_alloc(advice->savings.count, sizeof(*is_broken));
	struct trials trials = {&verifier->compiler, &verifier->adviser->compiles,
	                        &verifier->adviser->includes.plan.map, advice,
	                        .sample = is_written ? 0 : verifier->sample};
	const struct measurement *result = &advice->measurement;
	struct sums sums = {0};
	double start = verifier->done;
	bool ok = trials_prepare(&trials, err);
	VEC_EACH(trial, &trials.list) {
		progress_report_on(verifier->progress, "Verifying", verifier->done / verifier->all,
		                   path_base(trial->unit->facts.source));
		if (ok && !scratch_is_interrupted() &&
		    !run_trial(verifier, &trials, trial, &sums) && is_written)
			memset(is_broken + trial->first_saving, true, trial->without.count);
		verifier->done += 1 / (double)trials.list.count;
	}
	verifier->done = start + 1;
	conclude(advice, &trials, &sums);
	if (is_written && result->broken.count)
		leave_out(advice, is_broken);
	free(is_broken);
	if (result->broken.count || result->measured)
		advice->ranked_share =
		        result->broken.count && !result->leaves_broken_out
		                ? 0
		                : share_of(result->measured_us, verifier->adviser->cpu_us);
	intern_release(&verifier->provided);
	trials_release(&trials);
	return ok;
}

bool verify_advice(struct adviser *adviser, advice_refs *rows, size_t sample, bool will_write,
                   struct progress *progress, struct err *err)
{
	struct verifier verifier = {.adviser = adviser,
	                            .sample = sample,
	                            .will_write = will_write,
	                            .progress = progress,
	                            .all = (double)rows->count};
	if (!replaying_is_allowed(&adviser->compiles, "--verify", err))
		return false;
	replaying_read_symbols(adviser, &verifier.symbols);
	bool ok = scratch_open(&verifier.compiler, adviser->compiles.arena, err);
	VEC_EACH(row, rows)
		ok = ok && verify_one(&verifier, *row, err);
	progress_end(progress);
	scratch_close(&verifier.compiler);
	build_symbols_release(&verifier.symbols);
	advice_rank(adviser);
	rows->count = 0;
	VEC_EACH(advice, &adviser->rows)
		if (advice->measurement.state != NOT_VERIFIED)
			VEC_ADD(rows, advice);
	return ok;
}
