#include "profile/own_words.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "profile/source_text.h"

enum {
	LONGEST_PARAMETERS = 2000,
	DEEPEST_CLASS = 16,
	DEEPEST_INCLUDE = 1024,
	OUTSIDE = -1
};

#define BLANKS " \t\r\n"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

struct scan {
	struct own_words *words;
	uint32_t file, line;
	int depth;
	const struct include_edge *edge, *edges_end; /* those not yet followed */
	struct source_word word, previous;
	int template_depth;              /* of braces, where the template around the word began */
	uint64_t classes[DEEPEST_CLASS]; /* by depth of braces */
};

static void read_file(struct own_words *words, uint32_t file, uint32_t includer, int depth);

void own_words_want(struct own_words *words, const char *word, size_t length)
{
	MAP_AT(&words->words, word, length);
}

static mention_list *find(const struct own_words *words, const char *word, size_t length)
{
	return MAP_FOUND(&words->words, intern_find(&words->words.keys, word, length));
}

const mention_list *own_words_find(const struct own_words *words, const char *word, size_t length)
{
	return find(words, word, length);
}

uint32_t own_words_place(struct own_words *words, uint32_t file, uint32_t line)
{
	const struct read_file *read = file ? MAP_FIND_ID(&words->files, file) : NULL;
	struct place place = {.file = file};
	if (!read)
		return 0;
	place.includer = read->includer;
	if (line && line <= read->line_count) {
		place.line = line;
		place.macro = read->lines[line].macro;
		place.order = read->lines[line].order;
	}
	return causes_place(&words->profile->causes, &words->profile->names, place);
}

static struct own_line *current_line(const struct scan *scan)
{
	return &MAP_FIND_ID(&scan->words->files, scan->file)->lines[scan->line];
}

static void follow_includes(struct scan *scan, uint32_t up_to_line)
{
	for (; scan->edge < scan->edges_end && scan->edge->line <= up_to_line; scan->edge++)
		if (!MAP_FIND_ID(&scan->words->files, scan->edge->included))
			read_file(scan->words, scan->edge->included,
			          own_words_place(scan->words, scan->file, scan->edge->line),
			          scan->depth + 1);
}

static void start_line(struct scan *scan)
{
	scan->line++;
	current_line(scan)->order = ++scan->words->last_order;
	follow_includes(scan, scan->line);
}

/* Just past the parentheses that follow `text`; NULL if none do. */
static const char *after_parentheses(const char *text)
{
	int depth = 0;
	text += strspn(text, BLANKS);
	for (size_t at = 0; *text == '(' && text[at] && at < LONGEST_PARAMETERS; at++) {
		depth += (text[at] == '(') - (text[at] == ')');
		if (!depth)
			return text + at + 1;
	}
	return NULL;
}

static bool starts_definition(const struct source_word *word)
{
	const char *after = word->parentheses || word->in_initialiser
	                            ? NULL
	                            : after_parentheses(word->at + word->length);
	return after && after[strcspn(after, ";{}=.,)")] == '{';
}

static void add_mention(struct scan *scan, const char *text, size_t length, bool is_definition)
{
	const struct source_word *word = &scan->word;
	mention_list *mentions = find(scan->words, text, length);
	const char *gap = scan->previous.at + scan->previous.length;
	if (!mentions)
		return;
	struct mention mention = {scan->file, scan->line, current_line(scan)->order,
	                          .is_definition = is_definition ||
	                                           (text == word->at && starts_definition(word))};
	if (text_starts(gap, "::"))
		mention.scope = hash_bytes(scan->previous.at, scan->previous.length);
	else if (word->depth && word->depth <= DEEPEST_CLASS)
		mention.scope = scan->classes[word->depth - 1];
	VEC_ADD(mentions, mention);
}

/* Such a macro is likely to join its arguments into a name. */
static void note_declaring_macro(struct scan *scan, const char *end)
{
	const struct source_word *word = &scan->word;
	struct buf joined = {0};
	current_line(scan)->macro =
	        intern_bytes(&scan->words->profile->names, word->at, word->length);
	for (const char *c = word->at + word->length; c < end; c++)
		if (*c == ',' || text_is_identifier_char(*c))
			buf_add_char(&joined, (char)(*c == ',' ? '_' : *c));
	add_mention(scan, buf_text(&joined), joined.length, true);
	buf_release(&joined);
}

/* An explicit instantiation or specialisation is none. */
static bool starts_template(const struct source_word *word)
{
	const char *after = text_after(word->at, "template");
	after = after ? text_after(after + strspn(after, BLANKS), "<") : NULL;
	return after && after[strspn(after, BLANKS)] != '>';
}

static void read_word(struct scan *scan)
{
	const struct source_word *word = &scan->word;
	bool has_ended = false;
	for (const char *c = scan->previous.at + scan->previous.length; c < word->at + word->length;
	     c++) {
		has_ended |= *c == ';' || *c == '}';
		if (*c == '\n')
			start_line(scan);
		else if (text_starts(c, OUTPUT_OPERATOR) && scan->template_depth == OUTSIDE)
			add_mention(scan, c, strlen(OUTPUT_OPERATOR), false);
	}
	if (has_ended && word->depth <= scan->template_depth)
		scan->template_depth = OUTSIDE;
	if (scan->template_depth == OUTSIDE && starts_template(word))
		scan->template_depth = word->depth;
	if (scan->template_depth != OUTSIDE || !word->length)
		return;
	if (word->after_keyword && word->depth < DEEPEST_CLASS)
		scan->classes[word->depth] = hash_bytes(word->at, word->length);
	const char *end =
	        !word->depth && !word->parentheses && strspn(word->at, CAPITALS) == word->length
	                ? after_parentheses(word->at + word->length)
	                : NULL;
	if (end && strchr("{;", end[strspn(end, BLANKS)]))
		note_declaring_macro(scan, end);
	add_mention(scan, word->at, word->length, false);
}

static const struct include_edge *first_edge_of(const include_list *edges, uint32_t includer)
{
	size_t low = 0;
	for (size_t high = edges->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (edges->items[middle].includer < includer)
			low = middle + 1;
		else
			high = middle;
	}
	return edges->items ? edges->items + low : NULL;
}

static void read_file(struct own_words *words, uint32_t file, uint32_t includer, int depth)
{
	struct profile *profile = words->profile;
	struct buf content = {0};
	struct scan scan = {words, file, .depth = depth, .template_depth = OUTSIDE,
	                    .edge = first_edge_of(&profile->includes, file)};
	struct read_file *read = MAP_AT_ID(&words->files, file);
	read->includer = includer;
	scan.edges_end =
	        depth < DEEPEST_INCLUDE ? first_edge_of(&profile->includes, file + 1) : scan.edge;
	if (causes_file_is_own(&profile->causes, &profile->names, file) &&
	    file_read(intern_key(&profile->names, file), &content) && encoding_decode(&content)) {
		for (const char *at = buf_text(&content); at;
		     at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL)
			read->line_count++;
		read->lines = mem_alloc(read->line_count + 1, sizeof(*read->lines));
		scan.word = source_start(buf_text(&content));
		start_line(&scan);
		do {
			scan.previous = scan.word;
			source_next_word(&scan.word);
			read_word(&scan);
		} while (scan.word.length);
	}
	follow_includes(&scan, UINT32_MAX);
	buf_release(&content);
}

void own_words_read(struct own_words *words, uint32_t source)
{
	read_file(words, source, 0, 0);
}

void own_words_release(struct own_words *words)
{
	VEC_EACH(mentions, &words->words)
		VEC_RELEASE(mentions);
	VEC_EACH(file, &words->files)
		free(file->lines);
	MAP_RELEASE(&words->words);
	MAP_RELEASE(&words->files);
}
