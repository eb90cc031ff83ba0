/*
 * Prints the costliest entries of the last build, and its failed steps.
 *
 *   cc slowest.c $(pkg-config --cflags --libs btprof) -o slowest
 *   ./slowest header
 */
#include <btprof.h>

#include <inttypes.h>
#include <stdio.h>

static bool print_answers(btprof_db *db, const char *kind)
{
	btprof_rows *rows = btprof_builds(db);
	while (btprof_next(rows))
		printf("build %" PRId64 ": %s\n", btprof_integer(rows, "id"),
		       btprof_text(rows, "command"));
	btprof_rows_free(rows);

	if (!(rows = btprof_top(db, "last", kind, "total", 10)))
		return false;
	while (btprof_next(rows))
		printf("%10" PRId64 " us %5.1f%% %s\n", btprof_integer(rows, "total_us"),
		       100 * btprof_real(rows, "share"), btprof_text(rows, "name"));
	btprof_rows_free(rows);

	if (!(rows = btprof_invocations(db, "last")))
		return false;
	while (btprof_next(rows))
		if (btprof_integer(rows, "exit_code") || btprof_has(rows, "signal"))
			printf("failed: %s\n", btprof_text(rows, "argv"));
	btprof_rows_free(rows);
	return true;
}

int main(int argc, char **argv)
{
	btprof_db *db;
	bool ok = btprof_open(NULL, &db) && print_answers(db, argc > 1 ? argv[1] : "tu");
	if (!ok)
		fprintf(stderr, "slowest: %s\n", btprof_error(db));
	btprof_close(db);
	return !ok;
}
