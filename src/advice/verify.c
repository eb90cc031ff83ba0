#include "advice/verify.h"

#include "advice/trial.h"
#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "prove/scratch_compiler.h"
#include "prove/trust.h"

#include <math.h>

/* A short compile is tried again, up to this often. */
enum {
	MOST_ROUNDS = 3
};
#define ENOUGH_US (0.5 * SECOND_US)

struct verifier {
	struct scratch_compiler compiler;
	const struct compile_groups *compiles;
	size_t sample;
	struct progress *progress;
	double done, all; /* in trials */
};

static bool check_sources(const struct compile_groups *compiles, struct err *err)
{
	struct id_map checked = {0};
	bool ok = true;
	VEC_EACH(unit, &compiles->units)
		ok = ok &&
		     trust_check_unit(compiles->store, &unit->facts, &checked, "--verify", err);
	id_map_release(&checked);
	return ok;
}

/* Sums over the trials that still compile, in µs. */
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

static void run_trial(struct scratch_compiler *compiler, const struct trial *trial,
                      struct sums *sums, struct measurement *result)
{
	double spent_us[2] = {0}; /* with, and without */
	int rounds = 0;
	for (; rounds < MOST_ROUNDS && spent_us[1] < ENOUGH_US; rounds++) {
		struct cpu_result results[2];
		scratch_run_pair(compiler, &trial->with, trial->without.items, trial->without.count,
		                 results);
		if (results[1].cpu_us < 0) {
			result->why_not = arena_format(
			        compiler->arena, "a TU does not compile here even unchanged: %s",
			        results[1].complaint);
			return;
		}
		if (results[0].cpu_us < 0) {
			note_broken(result, trial, results[0].complaint);
			result->tried += trial->without.count;
			sums->predicted_of_broken += trial->predicted_us;
			return;
		}
		spent_us[0] += (double)results[0].cpu_us;
		spent_us[1] += (double)results[1].cpu_us;
	}
	sums->with += spent_us[0] / rounds;
	sums->without += spent_us[1] / rounds;
	sums->recorded += trial->recorded_us;
	sums->predicted += trial->predicted_us;
	result->tried += trial->without.count;
	result->measured += trial->without.count;
}

/* Times are put on the scale of the recorded build, since the machine's speed differs from run to
 * run. */
static void conclude(struct advice *advice, const struct trials *trials, const struct sums *sums)
{
	struct measurement *result = &advice->measurement;
	double predicted_us = 0;
	result->state = result->tried ? VERIFIED : UNVERIFIABLE;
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

static bool verify_one(struct verifier *verifier, struct advice *advice, struct err *err)
{
	struct trials trials;
	struct sums sums = {0};
	double start = verifier->done;
	bool ok = trials_prepare(&trials, &verifier->compiler, verifier->compiles, advice,
	                         verifier->sample, err);
	VEC_EACH(trial, &trials.list) {
		progress_report_on(verifier->progress, "Verifying", verifier->done / verifier->all,
		                   path_base(trial->unit->facts.source));
		if (ok && !scratch_is_interrupted())
			run_trial(&verifier->compiler, trial, &sums, &advice->measurement);
		verifier->done += 1 / (double)trials.list.count;
	}
	verifier->done = start + 1;
	conclude(advice, &trials, &sums);
	trials_release(&trials);
	return ok;
}

bool verify_advice(struct adviser *adviser, const advice_refs *rows, size_t sample,
                   struct progress *progress, struct err *err)
{
	const struct compile_groups *compiles = &adviser->compiles;
	struct verifier verifier = {.compiles = compiles,
	                            .sample = sample,
	                            .progress = progress,
	                            .all = (double)rows->count};
	if (!trust_check_origin(compiles->build, compiles->arena, "--verify", err) ||
	    !check_sources(compiles, err))
		return false;
	bool ok = scratch_open(&verifier.compiler, compiles->arena, err);
	VEC_EACH(row, rows)
		ok = ok && verify_one(&verifier, *row, err);
	progress_end(progress);
	scratch_close(&verifier.compiler);
	return ok;
}
