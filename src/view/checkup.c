#include "view/checkup.h"

#include "base/format.h"

void checkup_view_add(struct page *page, const struct checkup *checkup)
{
	static const char *const names[SEVERITY_COUNT] = {"ok", "warning", "problem"};
	static const struct column columns[] = {{"status", "status", COLUMN_PLAIN},
	                                        {"check", "check", COLUMN_PLAIN},
	                                        BASIS_COLUMN,
	                                        {"detail", "detail", COLUMN_PROSE}};
	struct table table = TABLE_OF(columns);
	table.hides_headings = true;
	VEC_EACH(finding, &checkup->findings)
		TABLE_PUT(&table, columns, value_text(names[finding->severity]),
		          value_text(finding->check), value_basis(BASIS_MEASURED),
		          value_text(finding->detail));
	page_table(page, "rows", &table);
	page_gap(page);
	if (checkup->counts[SEVERITY_PROBLEM])
		page_line(page, STYLE_ALERT, "btprof found %s here.",
		          format_count(&page->arena, checkup->counts[SEVERITY_PROBLEM], "problem"));
	else
		page_line(page, STYLE_BOLD, "btprof works here%s.",
		          checkup->counts[SEVERITY_WARNING] ? ", but see the warnings" : "");
}
