/* Text as users save it. A byte order mark picks the encoding; without one, bytes stay as they are.
 */
#pragma once

#include "base/buf.h"

#include <iconv.h>

enum {
	LONGEST_BYTE_ORDER_MARK = 4
};

struct decoder {
	bool converts; /* false for UTF-8, which needs only its mark dropped */
	iconv_t converter;
};

/* `raw` is the start of the text, and loses its mark. */
void decoder_init(struct decoder *decoder, struct buf *raw);
/* Moves the whole characters of `raw` to the end of `text`, as UTF-8. False if one is invalid. */
bool decoder_convert(struct decoder *decoder, struct buf *raw, struct buf *text);
void decoder_release(struct decoder *decoder);
/* The same for a whole text, in place. */
bool encoding_decode(struct buf *text);
