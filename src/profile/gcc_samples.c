#include "profile/gcc_samples.h"

#include "base/pack.h"
#include "base/text.h"
#include "preload/sample_format.h"
#include "profile/cxx_name.h"
#include "profile/gcc_causes.h"
#include "profile/gcc_includes.h"
#include "profile/time_report.h"

#include <string.h>

enum {
	DEEPEST_STACK = 4096
};

static const struct {
	const char *label;
	enum phase phase;
	enum phase work_phase; /* inside a function or pass */
} stages[STAGE_COUNT] = {
        [STAGE_STARTUP] = {"start-up", PHASE_OTHER, PHASE_INHERITED},
        [STAGE_PCH] = {LOADING_PCH, PHASE_PARSE, PHASE_INHERITED},
        [STAGE_PREPROCESS] = {"preprocess", PHASE_PARSE, PHASE_INHERITED},
        [STAGE_LEX] = {"lex", PHASE_PARSE, PHASE_INHERITED},
        [STAGE_PARSE] = {"parse", PHASE_PARSE, PHASE_INHERITED},
        [STAGE_DEFERRED] = {"deferred instantiation", PHASE_INSTANTIATE, PHASE_INHERITED},
        [STAGE_LOWER] = {"lower", PHASE_CODEGEN, PHASE_INHERITED},
        [STAGE_IPA] = {"interprocedural passes", PHASE_OPTIMIZE, PHASE_INHERITED},
        [STAGE_GIMPLE] = {"compile functions", PHASE_CODEGEN, PHASE_OPTIMIZE},
        [STAGE_RTL] = {"compile functions", PHASE_CODEGEN, PHASE_CODEGEN},
        [STAGE_OUTPUT] = {"compile functions", PHASE_CODEGEN, PHASE_INHERITED},
};

struct name {
	const char *text, *declared_in;
};

/* A file or a frame: a link in a chain of subjects. */
struct link {
	uint32_t outer;
	uint32_t subject; /* 0 if it has no place in a stack */
	uint32_t file;    /* of a frame: where its outermost frame was asked for */
	uint32_t path;    /* of a file */
	uint32_t instance;
	uint32_t depth;
	/* In the profile's causes. Of a file, its #include; of a frame, that of the outermost. */
	uint32_t place;
	uint32_t request, symbol; /* of a frame: the innermost at or above it */
	uint32_t outermost_symbol;
};

struct position {
	uint32_t file; /* in the chunk */
	uint32_t line, place;
};

struct function {
	uint32_t name; /* in the chunk */
	uint32_t symbol, place, frame;
};
typedef VEC(struct link) link_list;
typedef VEC(uint32_t) subject_stack;

struct reader {
	const struct sampled_process *process;
	struct sample_target *target;
	struct profile *profile;
	struct arena arena;
	struct interner inclusions;
	struct gcc_includes includes;
	struct gcc_causes causes;
	/* Numbered anew in each chunk. */
	VEC(struct name) names;
	link_list files, frames;
	VEC(struct position) positions;
	VEC(struct function) functions;

	int64_t cpu_us; /* how far the samples have got */
	subject_stack open, next;
	id_list open_since_us;
};

/* GCC calls constructor templates `__ct `, and differs from Clang on unnamed namespaces. */
static void add_readable(struct buf *out, const char *name)
{
	for (const char *c = name; *c;) {
		if (text_starts(c, "{anonymous}")) {
			buf_add_text(out, ANONYMOUS_SCOPE);
			c += strlen("{anonymous}");
		} else if (text_starts(c, "::__ct ") || text_starts(c, "::__dt ")) {
			struct buf owner = {0};
			cxx_name_template(&owner, buf_text(out));
			const char *last = strrchr(buf_text(&owner), ':');
			buf_format(out, "::%s%s", c[4] == 'd' ? "~" : "",
			           last ? last + 1 : buf_text(&owner));
			buf_release(&owner);
			c += strlen("::__ct ");
		} else {
			size_t plain = 1 + strcspn(c + 1, "{:");
			buf_add(out, c, plain);
			c += plain;
		}
	}
}

static void read_name(struct reader *reader, struct unpacker *in)
{
	struct buf text = {0};
	struct buf readable = {0};
	enum name_form form = (enum name_form)unpack_at_most(in, NAME_FORM_COUNT - 1);
	const char *raw = unpack_required_text(in);
	const char *declared_in = unpack_text(in);
	if (form == NAME_MANGLED) {
		cxx_name_demangle(&text, raw);
	} else if (form == NAME_PASS) {
		buf_add_text(&text, raw + (*raw == '*')); /* marks a pass that has no dump file */
	} else if (form == NAME_EXACT) {
		add_readable(&text, raw);
	} else {
		add_readable(&readable, raw);
		cxx_name_template(&text, buf_text(&readable));
		buf_add_text(&text, "<" ELLIPSIS ">");
	}
	struct name name = {arena_text(&reader->arena, buf_text(&text)),
	                    declared_in && *declared_in != '<'
	                            ? path_resolve(reader->target->paths, declared_in)
	                            : NULL};
	VEC_ADD(&reader->names, name);
	buf_release(&text);
	buf_release(&readable);
}

static const struct name *unpack_name(const struct reader *reader, struct unpacker *in)
{
	uint32_t number = unpack_at_most(in, (uint32_t)reader->names.count);
	return number ? &reader->names.items[number - 1] : NULL;
}

static uint32_t unpack_link(const link_list *links, struct unpacker *in)
{
	return unpack_at_most(in, (uint32_t)links->count);
}

static struct link link_at(const link_list *links, uint32_t number)
{
	return number ? links->items[number - 1] : (struct link){0};
}

static void add_link(link_list *links, struct link link, struct unpacker *in)
{
	link.depth = link_at(links, link.outer).depth + 1;
	if (link.depth > DEEPEST_STACK)
		unpack_fail(in);
	VEC_ADD(links, link);
}

static void read_file(struct reader *reader, struct unpacker *in)
{
	struct link file = {.outer = unpack_link(&reader->files, in)};
	struct link includer = link_at(&reader->files, file.outer);
	struct place include = {.file = includer.path,
	                        .line = unpack_at_most(in, UINT32_MAX),
	                        .includer = includer.place};
	uint64_t inclusion = include.order = unpack_uint(in);
	if (file.outer)
		file.place =
		        causes_place(&reader->profile->causes, &reader->profile->names, include);
	const char *path = unpack_required_text(in);
	if (*path != '<') /* not <built-in> or <command-line> */
		file.path =
		        profile_name(reader->profile, path_resolve(reader->target->paths, path));
	uint64_t key[] = {includer.instance, inclusion};
	file.instance = intern_bytes(&reader->inclusions, key, sizeof(key));
	if (file.outer && file.path)
		file.subject = profile_subject(reader->profile,
		                               (struct subject){.kind = KIND_HEADER,
		                                                .name = file.path,
		                                                .instance = file.instance});
	add_link(&reader->files, file, in);
}

static void read_position(struct reader *reader, struct unpacker *in)
{
	struct position position = {.file = unpack_link(&reader->files, in)};
	struct link file = link_at(&reader->files, position.file);
	struct place place = {.file = file.path, .includer = file.place};
	place.line = position.line = unpack_at_most(in, UINT32_MAX);
	place.order = unpack_uint(in);
	const char *macro = unpack_text(in);
	/* A library's lines are all charged alike. */
	if (causes_file_is_own(&reader->profile->causes, &reader->profile->names, file.path))
		place.macro = profile_name(reader->profile, macro);
	else
		place.line = 0;
	position.place = causes_place(&reader->profile->causes, &reader->profile->names, place);
	VEC_ADD(&reader->positions, position);
}

static struct position unpack_position(const struct reader *reader, struct unpacker *in)
{
	uint32_t number = unpack_at_most(in, (uint32_t)reader->positions.count);
	return number ? reader->positions.items[number - 1] : (struct position){0};
}

static void read_function(struct reader *reader, struct unpacker *in)
{
	struct function function = {.name = unpack_at_most(in, (uint32_t)reader->names.count)};
	function.symbol = unpack_at_most(in, UINT32_MAX);
	function.place = unpack_position(reader, in).place;
	function.frame = unpack_link(&reader->frames, in);
	VEC_ADD(&reader->functions, function);
}

static uint32_t unpack_symbol(struct unpacker *in)
{
	uint32_t id = unpack_at_most(in, UINT32_MAX);
	if (!id)
		unpack_fail(in);
	return id ? id : 1;
}

static void read_symbol(struct reader *reader, struct unpacker *in)
{
	uint32_t id = unpack_symbol(in);
	enum symbol_form form = (enum symbol_form)unpack_at_most(in, SYMBOL_FORM_COUNT - 1);
	gcc_causes_add_symbol(&reader->causes, id, form, unpack_position(reader, in).place);
	for (size_t count = unpack_count(in); count && !in->failed; count--) {
		uint32_t used_id = unpack_symbol(in);
		gcc_causes_add_use(&reader->causes, id, form, used_id,
		                   unpack_position(reader, in).place);
	}
}

/* A unit instantiates or compiles a given thing once, however often a sample catches it. */
static struct subject subject_named(struct reader *reader, enum kind kind, const char *name,
                                    const char *declared_in)
{
	return (struct subject){.kind = (uint8_t)kind,
	                        .name = profile_name(reader->profile, name),
	                        .declared_in = profile_name(reader->profile, declared_in),
	                        .thread = reader->target->thread,
	                        .instance = 1};
}

static void read_frame(struct reader *reader, struct unpacker *in)
{
	struct link frame = {.outer = unpack_link(&reader->frames, in)};
	const struct name *name = unpack_name(reader, in);
	bool is_substitution = unpack_uint(in);
	struct position site = unpack_position(reader, in);
	struct link outer = link_at(&reader->frames, frame.outer);
	uint32_t symbol = unpack_at_most(in, UINT32_MAX);
	frame.file = frame.outer ? outer.file : site.file;
	frame.place = frame.outer ? outer.place : site.place;
	frame.symbol = symbol ? symbol : outer.symbol;
	frame.outermost_symbol = outer.symbol ? outer.outermost_symbol : symbol;
	frame.request = outer.request;
	if (name) {
		struct buf general = {0};
		if (is_substitution)
			cxx_name_template(&general, name->text);
		struct subject subject =
		        is_substitution ? subject_named(reader, KIND_TEMPLATE, buf_text(&general),
		                                        name->declared_in)
		                        : subject_named(reader, KIND_INSTANTIATION, name->text,
		                                        name->declared_in);
		subject.phase = PHASE_INSTANTIATE;
		subject.site_file = link_at(&reader->files, site.file).path;
		subject.site_line = subject.site_file ? site.line : 0;
		if (!is_substitution)
			frame.request = causes_request(&reader->profile->causes, outer.request,
			                               subject.name);
		frame.subject = profile_subject(reader->profile, subject);
		buf_release(&general);
	} else {
		struct subject unnamed = subject_named(reader, KIND_PHASE, "instantiate", NULL);
		unnamed.phase = PHASE_INSTANTIATE;
		frame.subject = profile_subject(reader->profile, unnamed);
	}
	add_link(&reader->frames, frame, in);
}

static void push_chain(subject_stack *stack, const link_list *links, uint32_t innermost)
{
	size_t first = stack->count;
	for (uint32_t number = innermost; number; number = link_at(links, number).outer)
		if (link_at(links, number).subject)
			VEC_ADD(stack, link_at(links, number).subject);
	for (size_t last = stack->count; first + 1 < last; first++) {
		uint32_t outer = stack->items[--last];
		stack->items[last] = stack->items[first];
		stack->items[first] = outer;
	}
}

/* Stretches CPU time over the process's wall time, so that waiting for a core is shared out. */
static int64_t wall_time(const struct reader *reader, int64_t cpu_us)
{
	const struct sampled_process *process = reader->process;
	double done = process->cpu_us > cpu_us ? (double)cpu_us / (double)process->cpu_us : 1;
	int64_t wall_us = process->end_us - process->start_us - process->naming_us;
	return process->start_us - reader->target->origin_us + (int64_t)(done * (double)wall_us);
}

/* Ends the open spans that are not in `next`, and starts those that are new. */
static void move_to_next(struct reader *reader)
{
	int64_t now_us = wall_time(reader, reader->cpu_us);
	size_t shared = 0;
	while (shared < reader->open.count && shared < reader->next.count &&
	       reader->open.items[shared] == reader->next.items[shared])
		shared++;
	while (reader->open.count > shared) {
		int64_t since_us = reader->open_since_us.items[--reader->open_since_us.count];
		uint32_t subject = reader->open.items[--reader->open.count];
		if (now_us > since_us)
			profile_add_span(reader->profile, subject, since_us, now_us - since_us);
	}
	for (size_t i = shared; i < reader->next.count; i++) {
		VEC_ADD(&reader->open, reader->next.items[i]);
		VEC_ADD(&reader->open_since_us, now_us);
	}
	reader->next.count = 0;
}

static void push_subject(struct reader *reader, struct subject subject, enum phase phase)
{
	subject.phase = (uint8_t)phase;
	VEC_ADD(&reader->next, profile_subject(reader->profile, subject));
}

struct sample {
	int64_t cpu_us;
	enum stage stage;
	bool is_collecting;
	struct position position;
	uint32_t frame;
	const struct function *function; /* this and the next two may be NULL */
	const struct name *function_name, *pass;
};

static struct sample unpack_sample(const struct reader *reader, struct unpacker *in)
{
	struct sample sample = {.cpu_us = unpack_at_most(in, UINT32_MAX)};
	sample.stage = (enum stage)unpack_at_most(in, STAGE_COUNT - 1);
	sample.is_collecting = unpack_uint(in);
	sample.position = unpack_position(reader, in);
	sample.frame = unpack_link(&reader->frames, in);
	uint32_t function = unpack_at_most(in, (uint32_t)reader->functions.count);
	sample.function = function ? &reader->functions.items[function - 1] : NULL;
	if (sample.function && sample.function->name)
		sample.function_name = &reader->names.items[sample.function->name - 1];
	sample.pass = unpack_name(reader, in);
	return sample;
}

static struct unplaced_charge charge_for_function(struct reader *reader,
                                                  const struct sample *sample)
{
	const struct function *function = sample->function;
	const char *name = sample->function_name ? sample->function_name->text : NULL;
	struct link frame = link_at(&reader->frames, function->frame);
	struct unplaced_charge unplaced = {
	        .charge = causes_charge_at(&reader->profile->causes,
	                                   function->frame ? frame.place : function->place,
	                                   WORK_COMPILE, frame.request),
	        .symbol = function->symbol,
	        .is_instance = function->frame,
	        .is_initialiser = name && (text_starts(name, "__static_initialization") ||
	                                   text_starts(name, "_GLOBAL__"))};
	unplaced.charge.subject = profile_name(reader->profile, name);
	return unplaced;
}

static void charge_sample(struct reader *reader, const struct sample *sample)
{
	struct causes *causes = &reader->profile->causes;
	struct link frame = link_at(&reader->frames, sample->frame);
	struct unplaced_charge unplaced = {.symbol = frame.symbol,
	                                   .outermost_symbol = frame.outermost_symbol};
	int64_t time_us = wall_time(reader, reader->cpu_us + sample->cpu_us) -
	                  wall_time(reader, reader->cpu_us);
	if (sample->function) {
		unplaced = charge_for_function(reader, sample);
	} else if (sample->frame) {
		unplaced.charge = causes_charge_at(
		        causes, frame.place,
		        sample->stage > STAGE_PARSE ? WORK_INSTANTIATE_LATE : WORK_INSTANTIATE,
		        frame.request);
	} else if (sample->position.place) {
		unplaced.charge = causes_charge_at(causes, sample->position.place, WORK_PARSE, 0);
	} else {
		if (sample->is_collecting || sample->stage >= STAGE_DEFERRED)
			causes_spread(causes, sample->stage >= STAGE_LOWER, time_us);
		return;
	}
	unplaced.charge.time_us = time_us;
	VEC_ADD(&reader->causes.charges, unplaced);
}

static void add_to_spans(struct reader *reader, const struct sample *sample)
{
	enum stage stage = sample->stage;
	uint32_t frame = sample->frame;
	const struct name *function = sample->function_name;
	const struct name *pass = sample->pass;
	enum phase work_phase = stages[stage].work_phase;

	push_subject(reader, subject_named(reader, KIND_PHASE, stages[stage].label, NULL),
	             stages[stage].phase);
	/* While instantiating, GCC's position is inside the template, not in the file being read.
	 */
	if (stage <= STAGE_PARSE)
		push_chain(&reader->next, &reader->files,
		           frame ? link_at(&reader->frames, frame).file : sample->position.file);
	struct subject compiled = {0};
	if (function) {
		compiled =
		        subject_named(reader, KIND_FUNCTION, function->text, function->declared_in);
		push_subject(reader, compiled, work_phase ? PHASE_OPTIMIZE : PHASE_INHERITED);
	}
	if (pass || sample->is_collecting) {
		/* GIMPLE and RTL both have a "pre", a "dse" and more. */
		const char *name = !pass ? "(garbage collection)"
		                   : stage == STAGE_RTL
		                           ? arena_format(&reader->arena, "rtl %s", pass->text)
		                           : pass->text;
		struct subject subject = subject_named(reader, KIND_PASS, name, NULL);
		subject.instance += compiled.name;
		push_subject(reader, subject, work_phase);
	}
	push_chain(&reader->next, &reader->frames, frame);
	move_to_next(reader);
}

static void read_sample(struct reader *reader, struct unpacker *in)
{
	struct sample sample = unpack_sample(reader, in);
	add_to_spans(reader, &sample);
	charge_sample(reader, &sample);
	reader->cpu_us += sample.cpu_us;
}

/* CPU time is skipped where the child process that was naming its samples died. */
static void skip_to(struct reader *reader, int64_t cpu_us)
{
	if (cpu_us <= reader->cpu_us)
		return;
	move_to_next(reader);
	reader->target->unnamed_us += wall_time(reader, cpu_us) - wall_time(reader, reader->cpu_us);
	reader->cpu_us = cpu_us;
}

static void read_record(struct reader *reader, struct unpacker *in)
{
	switch (unpack_uint(in)) {
	case TAG_BATCH:
		skip_to(reader, unpack_amount(in));
		break;
	case TAG_NAME:
		read_name(reader, in);
		break;
	case TAG_FILE:
		read_file(reader, in);
		break;
	case TAG_FRAME:
		read_frame(reader, in);
		break;
	case TAG_PLACE:
		read_position(reader, in);
		break;
	case TAG_FUNCTION:
		read_function(reader, in);
		break;
	case TAG_SYMBOL:
		read_symbol(reader, in);
		break;
	case TAG_SAMPLE:
		read_sample(reader, in);
		break;
	case TAG_FOLDER:
		gcc_includes_read_folder(&reader->includes, in);
		break;
	case TAG_INCLUDE:
		gcc_includes_read_directive(&reader->includes, in);
		break;
	case TAG_REPORT:
		time_report_read(unpack_required_text(in), &reader->profile, 1, NULL);
		break;
	case TAG_COMPILER:
	case TAG_ASSEMBLER: /* already read, and alone in its chunk */
		in->next = in->end;
		break;
	default:
		unpack_fail(in);
	}
}

static void reader_release(struct reader *reader)
{
	arena_release(&reader->arena);
	intern_release(&reader->inclusions);
	gcc_includes_release(&reader->includes);
	VEC_RELEASE(&reader->names);
	VEC_RELEASE(&reader->files);
	VEC_RELEASE(&reader->frames);
	VEC_RELEASE(&reader->positions);
	VEC_RELEASE(&reader->functions);
	VEC_RELEASE(&reader->open);
	VEC_RELEASE(&reader->next);
	VEC_RELEASE(&reader->open_since_us);
}

bool sample_stream_read(const struct sample_stream *stream, const struct sampled_process *process,
                        struct sample_target *target, struct err *err)
{
	struct reader reader = {.process = process,
	                        .target = target,
	                        .profile = target->profile,
	                        .causes.causes = &target->profile->causes};
	target->profile->causes.ownership = target->ownership;
	target->profile->causes.precision =
	        target->ownership.test ? PRECISION_LINE : PRECISION_NONE;
	gcc_includes_init(&reader.includes, target->profile, target->paths, target->source);
	struct unpacker in = unpacker_of(stream->bytes, stream->length);
	struct unpacker chunk = {0};
	uint64_t pid;
	while (!chunk.failed && sample_stream_next_chunk(&in, &pid, &chunk)) {
		reader.names.count = reader.files.count = reader.frames.count = 0;
		reader.positions.count = reader.functions.count = 0;
		arena_reset(&reader.arena);
		while (pid == process->pid && unpack_has_more(&chunk))
			read_record(&reader, &chunk);
	}
	skip_to(&reader, process->cpu_us);
	move_to_next(&reader);
	gcc_causes_finish(&reader.causes);
	reader_release(&reader);
	return !chunk.failed || err_set(err, "the sampler's output is damaged");
}
