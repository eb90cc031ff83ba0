#include "preload/sampler/naming.h"

#include "preload/sampler/samples.h"
#include "preload/sampler/sandbox.h"

#include <string.h>
#include <time.h>

/* Past either limit, instantiations are named by their template alone. */
enum {
	MOST_TIMEOUTS = 5,
	NAMING_BUDGET_US = 2 * 1000 * 1000
};
/* Include depth is limited by GCC; this bounds a walk over damaged maps. */
enum {
	DEEPEST_FILE = 1024,
	FIRST_REAL_LOCATION = 2
};

/* What was already written for a pointer. Pointers are aligned, so `role` fits in the low bits. */
enum role {
	ROLE_TEMPLATE,
	ROLE_FUNCTION,
	ROLE_MAP
};

struct known {
	uintptr_t key;
	uint32_t number;
};

struct namer {
	struct chunk *chunk;
	struct known *known;
	size_t slot_count, used_slots;
	uint32_t name_count, file_count;
};

struct question {
	void *tree;
	const char *answer;
};

/* NULL once the table is full. A new slot has key 0. */
static struct known *slot_for(struct namer *namer, uintptr_t key)
{
	size_t at = (size_t)((key * UINT64_C(0x9e3779b97f4a7c15)) >> 32) % namer->slot_count;
	while (namer->known[at].key && namer->known[at].key != key)
		at = (at + 1) % namer->slot_count;
	if (!namer->known[at].key && ++namer->used_slots > namer->slot_count / 2)
		return NULL;
	return &namer->known[at];
}

static const char *code_of(const void *tree)
{
	return gcc.code_name(*(const uint16_t *)tree);
}

static bool code_ends(const void *tree, const char *suffix)
{
	const char *code = code_of(tree);
	size_t length = strlen(code);
	return length >= strlen(suffix) && !strcmp(code + length - strlen(suffix), suffix);
}

static void *unwrap(void *tree)
{
	return strcmp(code_of(tree), "tree_list") ? tree : gcc_pointer_at(tree, GCC_LIST_PURPOSE);
}

static const char *print_tree(void *tree)
{
	if (code_ends(tree, "_type"))
		return gcc.type_name(tree, 0);
	return code_ends(tree, "_decl") ? gcc.decl_name(tree, 1, false) : NULL;
}

/* Reads the whole text while a fault is still harmless. */
static const char *checked(const char *text)
{
	return text && strlen(text) ? text : NULL;
}

static void ask_name(void *argument)
{
	struct question *question = argument;
	question->answer = checked(print_tree(unwrap(question->tree)));
}

static void ask_template_name(void *argument)
{
	struct question *question = argument;
	void *tree = unwrap(question->tree);
	if (strcmp(code_of(tree), "template_decl") != 0) {
		void *info = code_ends(tree, "_type") || code_ends(tree, "_decl")
		                     ? gcc.template_info(tree)
		                     : NULL;
		if (!info)
			return;
		tree = gcc_pointer_at(info, GCC_INFO_TEMPLATE);
	}
	void *general = strcmp(code_of(tree), "template_decl") ? NULL : gcc.general_template(tree);
	question->answer = checked(print_tree(general ? general : tree));
}

static void ask_symbol(void *argument)
{
	struct question *question = argument;
	question->answer =
	        checked(gcc_pointer_at(gcc.assembler_name(question->tree), GCC_IDENTIFIER_TEXT));
}

static void ask_defining_file(void *argument)
{
	struct question *question = argument;
	void *tree = unwrap(question->tree);
	if (code_ends(tree, "_decl"))
		question->answer =
		        checked(gcc.expand(gcc_location_at(tree, GCC_DECL_LOCATION)).file);
	else if (gcc.location_of && code_ends(tree, "_type"))
		question->answer = checked(gcc.expand(gcc_narrow(gcc.location_of(tree))).file);
}

static const char *ask(void (*step)(void *), void *tree)
{
	struct question question = {.tree = tree};
	return sandbox_attempt(step, &question) ? question.answer : NULL;
}

static uint32_t write_name(struct namer *namer, enum name_form form, const char *text, void *tree)
{
	if (!text)
		return 0;
	chunk_number(namer->chunk, TAG_NAME);
	chunk_number(namer->chunk, form);
	chunk_text(namer->chunk, text);
	chunk_text(namer->chunk, tree ? ask(ask_defining_file, tree) : NULL);
	return ++namer->name_count;
}

static uint32_t write_template_name(struct namer *namer, void *tree)
{
	bool affordable = sandbox_timeouts() < MOST_TIMEOUTS &&
	                  clock_us(CLOCK_THREAD_CPUTIME_ID) < NAMING_BUDGET_US;
	const char *exact = affordable ? ask(ask_name, tree) : NULL;
	if (exact)
		return write_name(namer, NAME_EXACT, exact, tree);
	return write_name(namer, NAME_TEMPLATE_ONLY, ask(ask_template_name, tree), tree);
}

static uint32_t tree_number(struct namer *namer, void *tree, enum role role)
{
	uintptr_t key = (uintptr_t)tree + role;
	struct known *known = tree ? slot_for(namer, key) : NULL;
	if (known && !known->key) {
		known->key = key;
		known->number = role == ROLE_FUNCTION ? write_name(namer, NAME_MANGLED,
		                                                   ask(ask_symbol, tree), tree)
		                                      : write_template_name(namer, tree);
	}
	return known ? known->number : 0;
}

static uint32_t pass_number(struct namer *namer, const char *pass)
{
	struct known *known = pass ? slot_for(namer, (uintptr_t)pass) : NULL;
	if (known && !known->key)
		*known = (struct known){(uintptr_t)pass, write_name(namer, NAME_PASS, pass, NULL)};
	return known ? known->number : 0;
}

/* A place in the source, as GCC's line table gives it. */
struct place {
	gcc_location location;
	void *map, *including_map;
	struct gcc_position position;
};

static void find_map(void *argument)
{
	struct place *place = argument;
	gcc.resolve(*gcc.line_table, place->location, 0, &place->map);
	place->position = gcc.expand(place->location);
}

static void describe_map(void *argument)
{
	struct place *place = argument;
	place->including_map = gcc.including_map(*gcc.line_table, place->map);
	place->position = gcc.expand(gcc_location_at(place->map, GCC_MAP_START));
	place->position.file = checked(place->position.file);
}

static uint32_t map_number(struct namer *namer, void *map, int depth)
{
	uintptr_t key = (uintptr_t)map + ROLE_MAP;
	struct known *known = map && depth < DEEPEST_FILE ? slot_for(namer, key) : NULL;
	if (!known || known->key)
		return known ? known->number : 0;
	known->key = key;
	struct place place = {.map = map};
	if (!sandbox_attempt(describe_map, &place) || !place.position.file)
		return 0;
	/* The includer's map starts anew after each #include, so it tells inclusions apart. */
	gcc_location inclusion =
	        place.including_map ? gcc_location_at(place.including_map, GCC_MAP_START) : 0;
	uint32_t includer = map_number(namer, place.including_map, depth + 1);
	chunk_number(namer->chunk, TAG_FILE);
	chunk_number(namer->chunk, includer);
	chunk_number(namer->chunk, inclusion);
	chunk_text(namer->chunk, place.position.file);
	known->number = ++namer->file_count;
	return known->number;
}

static uint32_t file_number(struct namer *namer, gcc_location location, uint32_t *line)
{
	struct place place = {.location = location};
	bool found = location >= FIRST_REAL_LOCATION && sandbox_attempt(find_map, &place);
	*line = found ? (uint32_t)place.position.line : 0;
	return found ? map_number(namer, place.map, 0) : 0;
}

static void write_frame(struct namer *namer, const struct frame *frame)
{
	uint32_t line;
	uint32_t name = tree_number(namer, frame->tree, ROLE_TEMPLATE);
	uint32_t file = file_number(namer, frame->point, &line);
	const uint64_t fields[] = {TAG_FRAME, frame->outer, name, frame->is_substitution,
	                           file,      line};
	for (size_t i = 0; i < sizeof(fields) / sizeof(fields[0]); i++)
		chunk_number(namer->chunk, fields[i]);
}

static void write_sample(struct namer *namer, const struct sample *sample)
{
	uint32_t line;
	uint32_t file = sample->frame ? 0 : file_number(namer, sample->location, &line);
	uint32_t function = tree_number(namer, sample->function, ROLE_FUNCTION);
	uint32_t pass = pass_number(namer, sample->pass);
	const uint64_t fields[] = {TAG_SAMPLE, sample->cpu_us, sample->stage, sample->is_collecting,
	                           file,       sample->frame,  function,      pass};
	for (size_t i = 0; i < sizeof(fields) / sizeof(fields[0]); i++)
		chunk_number(namer->chunk, fields[i]);
}

void naming_write_batch(struct chunk *chunk)
{
	struct namer namer = {.chunk = chunk};
	namer.slot_count = 16 * ((size_t)batch.sample_count + batch.frame_count) + 1024;
	namer.known = map_memory(namer.slot_count * sizeof(*namer.known));
	if (!namer.known)
		return;
	chunk_number(chunk, TAG_BATCH);
	chunk_number(chunk, batch.cpu_before_us);
	for (uint32_t i = 0; i < batch.frame_count; i++)
		write_frame(&namer, &batch.frames[i]);
	for (uint32_t i = 0; i < batch.sample_count; i++)
		write_sample(&namer, &batch.samples[i]);
}
