#include "toolchain/clang_causes.h"

#include "profile/place_guess.h"

#define LAMBDA_AT "(lambda at "

/* A span, as those inside it inherit it. */
struct level {
	int64_t end_us;
	enum phase phase;
	uint32_t file;  /* that is being read */
	bool is_placed; /* else the declaration at each moment decides, or nothing does */
	struct guess guess;
	enum work work;
	uint32_t subject;
};

struct declaration {
	int64_t start_us, end_us;
	uint32_t file, line;
};

struct sweep {
	struct profile *profile;
	struct path_resolver *paths;
	struct buf path;
	struct guesser guesser;
	struct id_map generated; /* the name of the function, by the start of its span + 1 */
	VEC(struct declaration) declarations; /* of own files, in order of start */
	size_t next_declaration;
	VEC(struct declaration) open;
	VEC(struct level) stack;
	int64_t now_us;
};

/* The innermost one now, in `file`; or 0. Lowers `*until_us` to when that may change. */
static uint32_t declaration_now(struct sweep *sweep, uint32_t file, int64_t *until_us)
{
	for (; sweep->next_declaration < sweep->declarations.count; sweep->next_declaration++) {
		struct declaration next = sweep->declarations.items[sweep->next_declaration];
		if (next.start_us > sweep->now_us) {
			*until_us = min_i64(*until_us, next.start_us);
			break;
		}
		VEC_ADD(&sweep->open, next);
	}
	while (sweep->open.count &&
	       sweep->open.items[sweep->open.count - 1].end_us <= sweep->now_us)
		sweep->open.count--;
	if (!sweep->open.count)
		return 0;
	struct declaration open = sweep->open.items[sweep->open.count - 1];
	*until_us = min_i64(*until_us, open.end_us);
	/* Looking one token ahead, a declaration may read the whole of the next #include. */
	return open.file == file ? own_words_place(&sweep->guesser.words, file, open.line) : 0;
}

static void charge_until(struct sweep *sweep, const struct level *level, int64_t end_us)
{
	struct causes *causes = &sweep->profile->causes;
	while (sweep->now_us < end_us) {
		int64_t until_us = end_us;
		uint32_t origin = level->guess.origin;
		if (!level->is_placed && level->phase == PHASE_PARSE &&
		    !(origin = declaration_now(sweep, level->file, &until_us)))
			origin = own_words_place(&sweep->guesser.words, level->file, 0);
		struct charge charge =
		        causes_charge_at(causes, origin, level->work, level->guess.request);
		charge.subject = level->subject ? level->subject : charge.subject;
		charge.shared_with = level->guess.shared_with;
		charge.time_us = until_us - sweep->now_us;
		if (level->is_placed || level->phase == PHASE_PARSE)
			causes_add(causes, charge);
		else if (level->phase != PHASE_OTHER)
			causes_spread(causes, level->phase != PHASE_INSTANTIATE, charge.time_us);
		sweep->now_us = until_us;
	}
}

static void advance(struct sweep *sweep, int64_t time_us)
{
	while (sweep->stack.count > 1 &&
	       sweep->stack.items[sweep->stack.count - 1].end_us <= time_us) {
		const struct level *ended = &sweep->stack.items[--sweep->stack.count];
		charge_until(sweep, ended, ended->end_us);
	}
	charge_until(sweep, &sweep->stack.items[sweep->stack.count - 1], time_us);
}

/* Clang names a lambda by where it is written, which is the one line in a chain that it gives. */
static uint32_t place_of_lambda(struct sweep *sweep, const char *name)
{
	const char *start = strstr(name, LAMBDA_AT);
	const char *end = start ? strchr(start += strlen(LAMBDA_AT), ')') : NULL;
	const char *column = end ? memrchr(start, ':', (size_t)(end - start)) : NULL;
	const char *line = column ? memrchr(start, ':', (size_t)(column - start)) : NULL;
	if (!line)
		return 0;
	buf_truncate(&sweep->path, 0);
	buf_add(&sweep->path, start, (size_t)(line - start));
	uint32_t file = intern_find_text(&sweep->profile->names,
	                                 path_resolve(sweep->paths, buf_text(&sweep->path)));
	uint32_t place =
	        own_words_place(&sweep->guesser.words, file, (uint32_t)strtoul(line + 1, NULL, 10));
	return causes_is_own(&sweep->profile->causes, place) ? place : 0;
}

static void enter_instantiation(struct sweep *sweep, struct level *level,
                                const struct subject *subject)
{
	const char *name = intern_key(&sweep->profile->names, subject->name);
	if (!level->is_placed && level->phase == PHASE_PARSE) {
		level->work = WORK_INSTANTIATE;
		if (!(level->guess.origin = declaration_now(sweep, level->file, &(int64_t){0})))
			level->guess.origin = guesser_immediate(&sweep->guesser, name, level->file);
	} else if (!level->is_placed) {
		level->work = WORK_INSTANTIATE_LATE;
		level->guess.origin = guesser_deferred(&sweep->guesser, name, subject->declared_in);
		level->guess.shared_with =
		        guesser_next_use(&sweep->guesser, name, level->guess.origin);
	}
	level->is_placed = true;
	level->guess.request =
	        causes_request(&sweep->profile->causes, level->guess.request, subject->name,
	                       level->guess.request ? place_of_lambda(sweep, name) : 0);
	guesser_note_instance(&sweep->guesser, name, level->guess);
}

static void enter_evaluation(struct sweep *sweep, struct level *level,
                             const struct subject *subject)
{
	uint32_t place =
	        own_words_place(&sweep->guesser.words, subject->declared_in, subject->site_line);
	level->guess.origin = causes_is_own(&sweep->profile->causes, place)
	                              ? place
	                              : declaration_now(sweep, level->file, &(int64_t){0});
	if (!level->guess.origin)
		return;
	level->is_placed = true;
	level->work = WORK_EVALUATE;
	level->subject = subject->site_line ? 0 : subject->name;
}

static void enter(struct sweep *sweep, struct span span)
{
	const struct subject *subject = profile_subject_of(sweep->profile, span);
	struct level level = sweep->stack.items[sweep->stack.count - 1];
	uint32_t function = subject->kind == KIND_FUNCTION ? subject->name
	                    : subject->kind == KIND_PHASE
	                            ? (uint32_t)id_map_get(&sweep->generated, span_start(span) + 1)
	                            : 0;
	level.end_us = min_i64(level.end_us, span_start(span) + span_duration(span));
	if (subject->kind == KIND_INSTANTIATION) {
		enter_instantiation(sweep, &level, subject);
	} else if (function) {
		level.guess = guesser_function(&sweep->guesser, function);
		level.is_placed = true;
		level.work = WORK_COMPILE;
		level.subject = function;
	} else if (subject->kind == KIND_CONSTEVAL && !level.is_placed &&
	           level.phase == PHASE_PARSE) {
		enter_evaluation(sweep, &level, subject);
	} else if (subject->kind == KIND_HEADER &&
	           own_words_place(&sweep->guesser.words, subject->name, 0)) {
		level.file = subject->name;
	} else if (subject->phase) {
		level.phase = (enum phase)subject->phase;
	}
	VEC_ADD(&sweep->stack, level);
}

static int compare_declarations(const void *left, const void *right)
{
	const struct declaration *a = left;
	const struct declaration *b = right;
	return a->start_us != b->start_us ? compare_i64(a->start_us, b->start_us)
	                                  : compare_i64(b->end_us, a->end_us);
}

static void read_marks(struct sweep *sweep, const struct clang_marks *marks)
{
	struct profile *profile = sweep->profile;
	VEC_EACH(mark, &marks->list) {
		uint32_t name = profile_name(profile, mark->text);
		if (!mark->line) {
			*id_map_at(&sweep->generated, max_i64(mark->start_us, 0) + 1) = name;
			guesser_expect(&sweep->guesser, mark->text);
		} else if (causes_file_is_own(&profile->causes, &profile->names, name)) {
			VEC_ADD(&sweep->declarations,
			        (struct declaration){mark->start_us, mark->end_us, name,
			                             mark->line});
		}
	}
	VEC_SORT(&sweep->declarations, compare_declarations);
}

void clang_causes_add(struct profile *profile, struct clang_marks *marks, const char *source,
                      struct path_resolver *paths, struct ownership ownership)
{
	struct sweep sweep = {.profile = profile, .paths = paths, .guesser.words.profile = profile};
	struct level whole = {.end_us = SPAN_LATEST_US,
	                      .phase = PHASE_OTHER,
	                      .file = profile_name(profile, source)};
	profile->causes.ownership = ownership;
	profile->causes.precision = PRECISION_DECLARATION;
	profile_sort(profile);
	read_marks(&sweep, marks);
	VEC_EACH(subject, &profile->subjects)
		if (subject->kind == KIND_INSTANTIATION || subject->kind == KIND_FUNCTION)
			guesser_expect(&sweep.guesser, intern_key(&profile->names, subject->name));
	own_words_read(&sweep.guesser.words, whole.file);
	VEC_ADD(&sweep.stack, whole);
	VEC_EACH(span, &profile->spans) {
		if (profile_subject_of(profile, *span)->thread)
			break;
		advance(&sweep, span_start(*span));
		enter(&sweep, *span);
	}
	advance(&sweep, SPAN_LATEST_US);
	guesser_release(&sweep.guesser);
	id_map_release(&sweep.generated);
	VEC_RELEASE(&sweep.declarations);
	VEC_RELEASE(&sweep.open);
	buf_release(&sweep.path);
	VEC_RELEASE(&sweep.stack);
	clang_marks_release(marks);
}

void clang_marks_release(struct clang_marks *marks)
{
	VEC_RELEASE(&marks->list);
	arena_release(&marks->arena);
}
