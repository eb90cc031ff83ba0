#include "store/record.h"

#include "base/clock.h"
#include "base/hash.h"

#include <stddef.h>
#include <string.h>

const char *const step_kind_names[STEP_KIND_COUNT] = {"compile", "link", "archive", "other"};

enum {
	FIGURE_COUNT = sizeof(struct step_figures) / sizeof(int64_t)
};

void record_init(struct record *record, const char *origin)
{
	*record = (struct record){
	        .uid = random_u64(),
	        .recorded_us = clock_date_us(),
	        .build = {.key = "",
	                  .directory = "",
	                  .command = "",
	                  .host = "",
	                  .idle_limit_us = UNKNOWN,
	                  .jobs = UNKNOWN,
	                  .cores = UNKNOWN,
	                  .memory_kb = UNKNOWN},
	        .origin = origin,
	        .tool = "",
	        .cwd = "",
	        .argv_json = "[]",
	};
	memset(&record->figures, UNKNOWN, sizeof(record->figures));
	record->figures.wall_us = 0;
}

void record_release(struct record *record)
{
	VEC_EACH(unit, &record->units)
		digest_release(&unit->digest);
	VEC_RELEASE(&record->units);
	VEC_RELEASE(&record->files);
	VEC_RELEASE(&record->orderings);
	VEC_RELEASE(&record->samples);
	*record = (struct record){0};
}

/* One list of the fields serves both directions: exactly one of the two is set. */
struct codec {
	struct buf *out;
	struct unpacker *in;
};

static void code_number(struct codec *codec, int64_t *value)
{
	if (codec->out)
		pack_uint(codec->out, (uint64_t)(max_i64(*value, UNKNOWN) + 1));
	else
		*value = unpack_amount(codec->in) - 1;
}

static uint32_t code_choice(struct codec *codec, uint32_t value, uint32_t count)
{
	if (!codec->out)
		return unpack_at_most(codec->in, count - 1);
	pack_uint(codec->out, value);
	return value;
}

static void code_text(struct codec *codec, const char **text)
{
	if (codec->out)
		pack_text(codec->out, *text);
	else
		*text = unpack_required_text(codec->in);
}

static void code_optional_text(struct codec *codec, const char **text)
{
	if (codec->out)
		pack_text(codec->out, *text);
	else
		*text = unpack_text(codec->in);
}

static void code_head(struct codec *codec, struct record *record)
{
	struct build_facts *build = &record->build;
	const char **required[] = {&build->key,  &build->directory, &build->command,
	                           &build->host, &record->origin,   &record->tool,
	                           &record->cwd, &record->argv_json};
	const char **optional[] = {&build->label, &record->level, &record->compiler,
	                           &record->output};
	int64_t *numbers[] = {&record->recorded_us, &build->idle_limit_us, &build->jobs,
	                      &build->cores, &build->memory_kb};
	int64_t figures[FIGURE_COUNT];
	for (size_t i = 0; i < COUNT_OF(required); i++)
		code_text(codec, required[i]);
	for (size_t i = 0; i < COUNT_OF(optional); i++)
		code_optional_text(codec, optional[i]);
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		code_number(codec, numbers[i]);
	memcpy(figures, &record->figures, sizeof(figures));
	for (size_t i = 0; i < FIGURE_COUNT; i++)
		code_number(codec, &figures[i]);
	memcpy(&record->figures, figures, sizeof(figures));
	record->kind = (enum step_kind)code_choice(codec, record->kind, STEP_KIND_COUNT);
	record->opacity = code_choice(codec, record->opacity, OPACITY_COUNT);
	record->is_whole_run = code_choice(codec, record->is_whole_run, 2);
}

static void code_sample(struct codec *codec, struct machine_sample *sample)
{
	code_number(codec, &sample->time_us);
	code_number(codec, &sample->busy);
	code_number(codec, &sample->io_wait);
	code_number(codec, &sample->used_kb);
}

static void code_file(struct codec *codec, struct file_record *file)
{
	code_text(codec, &file->path);
	file->is_output = code_choice(codec, file->is_output, 2);
	code_number(codec, &file->size);
	code_number(codec, &file->mtime_us);
}

static void code_unit(struct codec *codec, struct unit_record *unit)
{
	const char **optional[] = {&unit->path,     &unit->output,     &unit->language,
	                           &unit->git_root, &unit->git_commit, &unit->gap};
	code_text(codec, &unit->source);
	for (size_t i = 0; i < COUNT_OF(optional); i++)
		code_optional_text(codec, optional[i]);
	code_number(codec, &unit->wall_us);
	code_number(codec, &unit->cpu_us);
	unit->is_share = code_choice(codec, unit->is_share, 2);
	unit->is_link = code_choice(codec, unit->is_link, 2);
	unit->detail = (enum detail)code_choice(codec, unit->detail, DETAIL_COUNT);
	if (codec->out)
		digest_pack(&unit->digest, codec->out);
	else
		digest_unpack(&unit->digest, codec->in);
}

void record_pack(const struct record *record, struct buf *out)
{
	struct codec codec = {.out = out};
	struct record head = *record;
	size_t start = out->length;
	pack_uint(out, record->uid);
	code_head(&codec, &head);
	pack_uint(out, record->files.count);
	VEC_EACH(file, &record->files)
		code_file(&codec, file);
	pack_uint(out, record->units.count);
	VEC_EACH(unit, &record->units)
		code_unit(&codec, unit);
	pack_uint(out, record->orderings.count);
	VEC_EACH(ordering, &record->orderings) {
		pack_uint(out, ordering->before);
		pack_uint(out, ordering->after);
	}
	pack_uint(out, record->samples.count);
	VEC_EACH(sample, &record->samples)
		code_sample(&codec, sample);
	/* Records are not synced, so a power cut can leave any part of one. */
	uint64_t checksum = hash_bytes(out->data + start, out->length - start);
	buf_add(out, &checksum, sizeof(checksum));
}

bool record_unpack(struct record *record, const void *bytes, size_t length, struct err *err)
{
	uint64_t checksum = 0;
	*record = (struct record){0};
	if (length < sizeof(checksum))
		return err_set(err, "the record is cut short");
	length -= sizeof(checksum);
	memcpy(&checksum, (const char *)bytes + length, sizeof(checksum));
	if (checksum != hash_bytes(bytes, length))
		return err_set(err, "the record is cut short or damaged");

	struct unpacker in = unpacker_of(bytes, length);
	struct codec codec = {.in = &in};
	record->uid = unpack_uint(&in);
	code_head(&codec, record);
	for (size_t count = unpack_count(&in); count && !in.failed; count--) {
		struct file_record file = {0};
		code_file(&codec, &file);
		VEC_ADD(&record->files, file);
	}
	for (size_t count = unpack_count(&in); count && !in.failed; count--) {
		struct unit_record unit = {0};
		code_unit(&codec, &unit);
		VEC_ADD(&record->units, unit);
	}
	for (size_t count = unpack_count(&in); count && !in.failed; count--) {
		struct ordering ordering = {.before = unpack_uint(&in)};
		ordering.after = unpack_uint(&in);
		VEC_ADD(&record->orderings, ordering);
	}
	for (size_t count = unpack_count(&in); count && !in.failed; count--) {
		struct machine_sample sample = {0};
		code_sample(&codec, &sample);
		VEC_ADD(&record->samples, sample);
	}
	return (!in.failed && !unpack_has_more(&in)) || err_set(err, "the record is malformed");
}
