#include "advice/verify.h"

#include "advice/trial.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "os/procfs.h"
#include "prove/scratch_compiler.h"

#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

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

static bool check_origin(const struct build *build, struct arena *arena, struct err *err)
{
	const char *why = build->origin == ORIGIN_IMPORTED ? "was imported"
	                  : !text_equal(build->host, machine_name(arena))
	                          ? arena_format(arena, "was recorded on %s", build->host)
	                          : "was merged, or is in a database that was copied or that "
	                            "another user can write to";
	return build->is_own || err_set(err,
	                                "--verify runs only commands that you recorded on this "
	                                "machine, and build %" PRId64 " %s. Record it again here.",
	                                build->id, why);
}

static bool check_file(const struct file_record *file, int64_t start_us, struct err *err)
{
	struct stat status;
	if (stat(file->path, &status))
		return err_errno(
		        err, "--verify needs the sources as they were built, and cannot read '%s'",
		        file->path);
	bool is_same = file->size < 0 ? file_mtime_us(&status) <= start_us
	                              : file->size == status.st_size &&
	                                        file->mtime_us == file_mtime_us(&status);
	return is_same || err_set(err,
	                          "'%s' has changed since the build, so a measurement would not "
	                          "match it. Build again, then verify.",
	                          file->path);
}

static bool check_unit(const struct compile_groups *compiles, const struct unit_facts *unit,
                       struct id_map *checked, struct err *err)
{
	struct arena scratch = {0};
	file_record_list files = {0};
	stored_include_list includes = {0};
	bool ok = true;
	store_list_inputs(compiles->store, &scratch, unit->step_id, &files);
	store_list_includes(compiles->store, unit->id, &includes);
	VEC_EACH(include, &includes) {
		int64_t *since_us = id_map_at(checked, include->included_id);
		if (*since_us && *since_us <= unit->start_us)
			continue;
		*since_us = unit->start_us;
		struct file_record file = {
		        store_name(compiles->store, &scratch, include->included_id), false, UNKNOWN,
		        UNKNOWN};
		VEC_ADD(&files, file);
	}
	VEC_EACH(file, &files)
		ok = ok && check_file(file, unit->start_us, err);
	VEC_RELEASE(&files);
	VEC_RELEASE(&includes);
	arena_release(&scratch);
	return ok;
}

static bool check_sources(const struct compile_groups *compiles, struct err *err)
{
	struct id_map checked = {0};
	bool ok = true;
	VEC_EACH(unit, &compiles->units)
		ok = ok && check_unit(compiles, &unit->facts, &checked, err);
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
	if (!check_origin(compiles->build, compiles->arena, err) || !check_sources(compiles, err))
		return false;
	bool ok = scratch_open(&verifier.compiler, compiles->arena, err);
	VEC_EACH(row, rows)
		ok = ok && verify_one(&verifier, *row, err);
	progress_end(progress);
	scratch_close(&verifier.compiler);
	return ok;
}
