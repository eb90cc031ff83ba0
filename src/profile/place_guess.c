#include "profile/place_guess.h"

#include "base/hash.h"
#include "base/text.h"
#include "profile/cxx_name.h"

enum {
	MOST_CANDIDATES = 64
};

struct word {
	const char *at;
	size_t length;
};

struct last_words {
	struct word own, scope; /* `push_back` and `vector`; either may be empty */
};

/* They point into `guesser->name`. */
static struct last_words last_words_of(struct guesser *guesser, const char *name)
{
	struct last_words words = {{"", 0}, {"", 0}};
	buf_truncate(&guesser->name, 0);
	cxx_name_template(&guesser->name, name);
	const char *at = buf_text(&guesser->name);
	at += text_starts(at, ANONYMOUS_SCOPE) ? strlen(ANONYMOUS_SCOPE) : 0;
	while (*at && !strchr("([", *at)) {
		size_t length = 0;
		while (text_is_identifier_char(at[length]))
			length++;
		if (length)
			words = (struct last_words){{at, length}, words.own};
		if (length == strlen("operator") && text_starts(at, "operator")) {
			words.own =
			        (struct word){at + length, text_starts(at + length, OUTPUT_OPERATOR)
			                                           ? strlen(OUTPUT_OPERATOR)
			                                           : 0};
			break;
		}
		at += length                                 ? length
		      : text_starts(at, ":" ANONYMOUS_SCOPE) ? strlen(":" ANONYMOUS_SCOPE)
		                                             : 1;
	}
	/* `std::basic_regex` is written `std::regex`. */
	if (text_starts(words.own.at, "basic_") && words.own.length > strlen("basic_"))
		words.own = (struct word){words.own.at + strlen("basic_"),
		                          words.own.length - strlen("basic_")};
	return words;
}

/* `Suite_Name_Test` gives `Suite_Name`, which is how a declaring macro is known. */
static struct word without_suffix(struct word word)
{
	const char *end = memrchr(word.at, '_', word.length);
	return (struct word){word.at, end ? (size_t)(end - word.at) : 0};
}

/* The next identifier in `name` after `*word` that a macro could have made. */
static bool next_joined_word(struct word *word)
{
	do {
		word->at += word->length;
		while (*word->at && !text_is_identifier_char(*word->at))
			word->at++;
		for (word->length = 0; text_is_identifier_char(word->at[word->length]);)
			word->length++;
	} while (word->length &&
	         (*word->at == '_' || !memchr(word->at, '_', without_suffix(*word).length)));
	return word->length;
}

void guesser_expect(struct guesser *guesser, const char *name)
{
	struct word own = last_words_of(guesser, name).own;
	if (own.length)
		own_words_want(&guesser->words, own.at, own.length);
	for (struct word word = {name, 0}; next_joined_word(&word);)
		own_words_want(&guesser->words, word.at, without_suffix(word).length);
}

static const char *derived(struct guesser *guesser, void (*derive)(struct buf *, const char *),
                           const char *name)
{
	buf_truncate(&guesser->name, 0);
	derive(&guesser->name, name);
	return buf_text(&guesser->name);
}

/* The same for the trace's spelling of a name and for the demangler's. */
static void add_template_key(struct buf *out, const char *name)
{
	struct buf general = {0};
	cxx_name_template(&general, name);
	for (const char *at = buf_text(&general);
	     *at && !text_starts(at, "()") && !text_starts(at, "[abi:"); at++) {
		/* An inline namespace is left out of one of the two, so only the last two parts
		 * count. */
		const char *last = text_starts(at, "::") ? strstr(buf_text(out), "::") : NULL;
		if (last)
			buf_drop_front(out, (size_t)(last - out->data) + 2);
		buf_add_char(out, *at);
	}
	buf_release(&general);
}

static void add_class_key(struct buf *out, const char *name)
{
	struct buf instance = {0};
	cxx_name_instance(&instance, name);
	add_template_key(out, buf_text(&instance));
	buf_release(&instance);
}

static void (*const class_keys[])(struct buf *, const char *) = {cxx_name_instance, add_class_key,
                                                                 cxx_name_scope};

void guesser_note_instance(struct guesser *guesser, const char *name, struct guess guess)
{
	uint32_t *last =
	        MAP_AT_TEXT(&guesser->last_by_template, derived(guesser, add_template_key, name));
	VEC_ADD(&guesser->instances, (struct known_instance){name, guess, *last});
	*last = (uint32_t)guesser->instances.count;
	for (size_t i = 0; i < COUNT_OF(class_keys); i++) {
		uint32_t *first = MAP_AT_TEXT(&guesser->first_by_class,
		                              derived(guesser, class_keys[i], name));
		*first = *first ? *first : (uint32_t)guesser->instances.count;
	}
}

static struct guess guess_by_class(struct guesser *guesser, const char *name, size_t key)
{
	const uint32_t *first =
	        MAP_FIND_TEXT(&guesser->first_by_class, derived(guesser, class_keys[key], name));
	return first ? guesser->instances.items[*first - 1].guess : (struct guess){0};
}

static uint64_t order_of(const struct guesser *guesser, uint32_t place)
{
	const struct causes *causes = &guesser->words.profile->causes;
	return causes_place_of(causes, causes_place_of(causes, place).owner).order;
}

static uint32_t later_of(const struct guesser *guesser, uint32_t place, uint32_t other)
{
	return !place || order_of(guesser, other) > order_of(guesser, place) ? other : place;
}

/* The first use from `order` on, in `file` unless that is 0. */
static uint32_t find_use(struct guesser *guesser, const char *name, uint64_t order, uint32_t file)
{
	struct word own = last_words_of(guesser, name).own;
	const mention_list *mentions = own_words_find(&guesser->words, own.at, own.length);
	size_t low = 0;
	for (size_t high = mentions ? mentions->count : 0; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (mentions->items[middle].order < order)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t i = low; mentions && i < mentions->count && i < low + MOST_CANDIDATES; i++)
		if (!mentions->items[i].is_definition && (!file || mentions->items[i].file == file))
			return own_words_place(&guesser->words, mentions->items[i].file,
			                       mentions->items[i].line);
	return 0;
}

static uint32_t find_declaring_macro(struct guesser *guesser, const char *name)
{
	for (struct word word = {name, 0}; next_joined_word(&word);) {
		const mention_list *mentions =
		        own_words_find(&guesser->words, word.at, without_suffix(word).length);
		if (mentions && mentions->count && mentions->items[0].is_definition)
			return own_words_place(&guesser->words, mentions->items[0].file,
			                       mentions->items[0].line);
	}
	return 0;
}

uint32_t guesser_immediate(struct guesser *guesser, const char *name, uint32_t file)
{
	const struct causes *causes = &guesser->words.profile->causes;
	uint32_t place = find_declaring_macro(guesser, name);
	if (!place)
		place = find_use(guesser, name, 0, file);
	return place && causes_place_of(causes, place).file == file
	               ? place
	               : own_words_place(&guesser->words, file, 0);
}

uint32_t guesser_deferred(struct guesser *guesser, const char *name, uint32_t declared_in)
{
	const struct causes *causes = &guesser->words.profile->causes;
	uint32_t place = find_declaring_macro(guesser, name);
	guesser->earliest = later_of(guesser, guesser->earliest,
	                             own_words_place(&guesser->words, declared_in, 0));
	guesser->earliest =
	        later_of(guesser, guesser->earliest, guess_by_class(guesser, name, 0).origin);
	/* Libraries use the same few words of the standard library as the project does. */
	bool is_in_own_code = causes_is_own(causes, guesser->earliest);
	uint32_t from = is_in_own_code ? later_of(guesser, guesser->earliest, guesser->previous)
	                               : guesser->earliest;
	if (!place && (is_in_own_code || !cxx_name_is_reserved(name)))
		place = find_use(guesser, name, order_of(guesser, from), 0);
	if (!place && is_in_own_code)
		place = find_use(guesser, name, order_of(guesser, guesser->earliest), 0);
	return guesser->previous = place ? place : from;
}

uint32_t guesser_next_use(struct guesser *guesser, const char *name, uint32_t place)
{
	uint64_t order = order_of(guesser, place);
	return place && find_use(guesser, name, order, 0) == place
	               ? find_use(guesser, name, order + 1, 0)
	               : 0;
}

static uint32_t find_definition(struct guesser *guesser, const char *name)
{
	struct last_words words = last_words_of(guesser, name);
	const mention_list *mentions =
	        own_words_find(&guesser->words, words.own.at, words.own.length);
	uint64_t scope = hash_bytes(words.scope.at, words.scope.length);
	const struct mention *best = NULL;
	for (size_t i = 0; mentions && i < mentions->count; i++) {
		const struct mention *mention = &mentions->items[i];
		if (mention->is_definition &&
		    (mention->scope == scope ? !best || best->scope != scope
		                             : !best && !mention->scope))
			best = mention;
	}
	return best ? own_words_place(&guesser->words, best->file, best->line) : 0;
}

/* How many words of `name` the other has too, in any order. */
static size_t likeness(const char *name, const char *other)
{
	size_t count = 0;
	size_t other_length = strlen(other);
	for (size_t length, words = 0; *name && words < MOST_CANDIDATES;
	     name += length ? length : 1) {
		for (length = 0; text_is_identifier_char(name[length]);)
			length++;
		words += length > 0;
		count += length && memmem(other, other_length, name, length);
	}
	return count;
}

static struct guess guess_by_template(struct guesser *guesser, const char *name)
{
	const uint32_t *last =
	        MAP_FIND_TEXT(&guesser->last_by_template, derived(guesser, add_template_key, name));
	struct guess best = {0};
	size_t best_likeness = 0;
	for (uint32_t at = last ? *last : 0, tried = 0; at && tried < MOST_CANDIDATES;
	     at = guesser->instances.items[at - 1].previous, tried++) {
		const struct known_instance *instance = &guesser->instances.items[at - 1];
		const char *arguments = strchr(name, '<');
		size_t like = arguments && (tried || instance->previous)
		                      ? likeness(arguments, instance->name)
		                      : 0;
		if (like >= best_likeness) {
			best = instance->guess;
			best_likeness = like;
		}
	}
	return best;
}

static struct guess guess_function(struct guesser *guesser, const char *name)
{
	bool is_instance =
	        *derived(guesser, cxx_name_instance, name) && guesser->name.length < strlen(name);
	struct guess guess = is_instance ? guess_by_template(guesser, name) : (struct guess){0};
	uint32_t declared = find_declaring_macro(guesser, name);
	if (declared && guess.origin != declared)
		return (struct guess){.origin = declared};
	if (!is_instance && !cxx_name_is_reserved(name))
		guess.origin = find_definition(guesser, name);
	if (!guess.origin && is_instance)
		guess = guess_by_class(guesser, name, 1);
	if (!guess.origin)
		guess.origin = find_use(guesser, name, 0, 0);
	return guess.origin || !is_instance || cxx_name_is_reserved(name)
	               ? guess
	               : guess_by_class(guesser, name, 2);
}

struct guess guesser_function(struct guesser *guesser, uint32_t name)
{
	struct guess *guess = MAP_AT_ID(&guesser->functions, name);
	if (guesser->functions.is_new)
		*guess = guess_function(guesser, intern_key(&guesser->words.profile->names, name));
	return *guess;
}

void guesser_release(struct guesser *guesser)
{
	own_words_release(&guesser->words);
	VEC_RELEASE(&guesser->instances);
	MAP_RELEASE(&guesser->last_by_template);
	MAP_RELEASE(&guesser->first_by_class);
	MAP_RELEASE(&guesser->functions);
	buf_release(&guesser->name);
}
