/* Calls every function of the first btprof.h, and prints each field of each row on a line. */
#include <btprof.h>

#include <inttypes.h>
#include <stdio.h>

static void print_rows(const char *title, btprof_rows *rows)
{
	for (int row = 0; btprof_next(rows); row++) {
		const char *field;
		for (size_t i = 0; (field = btprof_field(rows, i)); i++) {
			const char *text = btprof_text(rows, field);
			printf("%s %d %s: %d %" PRId64 " %.9g %s\n", title, row, field,
			       btprof_has(rows, field), btprof_integer(rows, field),
			       btprof_real(rows, field), text ? text : "-");
		}
	}
	btprof_rows_free(rows);
}

int main(void)
{
	btprof_db *db;
	bool ok = *btprof_version() && btprof_open(NULL, &db);
	if (!ok)
		return 1;
	print_rows("builds", btprof_builds(db));
	print_rows("top", btprof_top(db, "gcc", "header", "self", 2));
	print_rows("invocations", btprof_invocations(db, "spooled"));
	ok = !btprof_top(db, "absent", NULL, NULL, 0) && *btprof_error(db);
	btprof_close(db);
	return !ok;
}
