#include "profile/plain_event.h"

#include <string.h>

enum {
	TYPE,
	NAME,
	DETAIL,
	FILE_NAME,
	PLACE,
	TEXT_COUNT
};
enum {
	MOST_DIGITS = 15
};

struct piece {
	const char *start;
	size_t length;
};

struct event_reader {
	struct piece texts[TEXT_COUNT];
	int64_t numbers[3];
	bool has_arguments;
};

#define IS_KEY(key, word)                                                                          \
	((key).length == sizeof(word) - 1 && !memcmp((key).start, word, sizeof(word) - 1))

/* Each of these returns what follows, or NULL if the text is not plain. */

static const char *read_text(const char *at, struct piece *piece)
{
	const char *end = *at == '"' ? strchr(at + 1, '"') : NULL;
	if (!end || end[-1] == '\\')
		return NULL;
	*piece = (struct piece){at + 1, (size_t)(end - at - 1)};
	return memchr(piece->start, '\\', piece->length) ? NULL : end + 1;
}

/* Keys are short, so a loop beats a call. */
static const char *read_key(const char *at, struct piece *key)
{
	const char *end = at + 1;
	if (*at != '"')
		return NULL;
	while (*end && *end != '"' && *end != '\\')
		end++;
	*key = (struct piece){at + 1, (size_t)(end - at - 1)};
	return end[0] == '"' && end[1] == ':' ? end + 2 + (end[2] == ' ') : NULL;
}

static const char *read_number(const char *at, int64_t *number)
{
	const char *start = at;
	for (*number = 0; *at >= '0' && *at <= '9' && at - start < MOST_DIGITS; at++)
		*number = *number * 10 + (*at - '0');
	return at > start ? at : NULL;
}

static int text_field(struct piece key, bool is_argument)
{
	if (is_argument)
		return IS_KEY(key, "detail") ? DETAIL : IS_KEY(key, "file") ? FILE_NAME : -1;
	return IS_KEY(key, "ph")     ? TYPE
	       : IS_KEY(key, "name") ? NAME
	       : IS_KEY(key, "loc")  ? PLACE
	                             : -1;
}

static const char *read_members(struct event_reader *reader, const char *at, bool is_argument)
{
	do {
		struct piece key;
		struct piece text;
		int64_t number;
		if (!(at = read_key(at + 1, &key)))
			return NULL;
		if (*at == '"') {
			int field = text_field(key, is_argument);
			at = read_text(at, &text);
			if (at && field >= 0 && !reader->texts[field].start)
				reader->texts[field] = text;
		} else if (*at == '{' && !reader->has_arguments && IS_KEY(key, "args")) {
			reader->has_arguments = true;
			at = read_members(reader, at, true);
		} else if ((at = read_number(at, &number)) && !is_argument) {
			int field = IS_KEY(key, "ts")    ? 0
			            : IS_KEY(key, "dur") ? 1
			            : IS_KEY(key, "tid") ? 2
			                                 : -1;
			if (field >= 0 && reader->numbers[field] < 0)
				reader->numbers[field] = number;
		}
	} while (at && *at == ',');
	return at && *at == '}' ? at + 1 : NULL;
}

size_t plain_event_read(const char *text, struct event_fields *fields, struct buf *scratch)
{
	struct event_reader reader = {.numbers = {-1, -1, -1}};
	const char *copies[TEXT_COUNT] = {0};
	const char *end = *text == '{' ? read_members(&reader, text, false) : NULL;
	if (!end)
		return 0;
	char *out = buf_reserve(scratch, (size_t)(end - text));
	for (int field = 0; field < TEXT_COUNT; field++) {
		if (!reader.texts[field].start)
			continue;
		copies[field] = memcpy(out, reader.texts[field].start, reader.texts[field].length);
		out += reader.texts[field].length;
		*out++ = '\0';
	}
	*fields = (struct event_fields){copies[TYPE],      copies[NAME],     copies[DETAIL],
	                                copies[FILE_NAME], copies[PLACE],    reader.numbers[0],
	                                reader.numbers[1], reader.numbers[2]};
	return (size_t)(end - text);
}
