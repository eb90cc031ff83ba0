/* `file:line: note: …`, which editors read as they do a compiler's messages. */
#include "base/text.h"
#include "view/formats.h"

#include <inttypes.h>

void diagnostics_write(struct page *page)
{
	VEC_EACH(finding, &page->findings) {
		const char *file = finding->file;
		const char *below =
		        file && page->directory ? text_after(file, page->directory) : NULL;
		if (below && *below == '/')
			file = below + 1;
		if (file)
			buf_format(&page->out, "%s:%" PRId64 ": ",
			           text_printable(&page->arena, file), max_i64(finding->line, 1));
		else
			buf_add_text(&page->out, "btprof: ");
		buf_format(&page->out, "note: %s\n",
		           text_printable(&page->arena, finding->message));
	}
}
