#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/command.h"
#include "store/error_log.h"
#include "toolchain/compiler.h"
#include "toolchain/tools.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
	ERRORS_SHOWN = 10
};
enum verdict {
	FINE,
	WARNING,
	PROBLEM
};

struct checkup {
	struct context *context;
	struct arena *arena;
	struct table table;
	size_t verdicts[PROBLEM + 1];
	struct interner seen_compilers;
};

PRINTF_LIKE(4)
static void report(struct checkup *checkup, enum verdict verdict, const char *check,
                   const char *format, ...)
{
	static const char *const names[] = {"ok", "warning", "problem"};
	va_list args;
	va_start(args, format);
	const char *detail = arena_vformat(checkup->arena, format, args);
	va_end(args);
	table_put(&checkup->table, (struct column){"status", "status", COLUMN_PLAIN},
	          value_text(names[verdict]));
	table_put(&checkup->table, (struct column){"check", "check", COLUMN_PLAIN},
	          value_text(check));
	table_put(&checkup->table, (struct column){"basis", NULL, COLUMN_PLAIN},
	          value_text(basis_names[BASIS_MEASURED]));
	table_put(&checkup->table, (struct column){"detail", "detail", COLUMN_PROSE},
	          value_text(detail));
	table_end_row(&checkup->table);
	checkup->verdicts[verdict]++;
}

static void check_database(struct checkup *checkup)
{
	struct context *context = checkup->context;
	const char *path = context->location.database;
	struct store_health health;
	struct err err;
	if (!file_exists(path)) {
		report(checkup, FINE, "database", "%s will be created by the first compile", path);
		return;
	}
	if (!context_open_store(context, &err)) {
		report(checkup, PROBLEM, "database",
		       "%s. Move it aside or set BTPROF_DB, and recording starts afresh.",
		       err.text);
	} else if (store_check(context->store, checkup->arena, &health), health.damage) {
		report(checkup, PROBLEM, "database",
		       "%s is damaged (%s). Move it aside, and recording starts afresh.", path,
		       health.damage);
	} else {
		report(checkup, access(path, W_OK) ? PROBLEM : FINE, "database",
		       "%s%s: %s in %s, journal mode %s", path,
		       access(path, W_OK) ? " is read-only" : "",
		       format_count(checkup->arena, health.builds, "build"),
		       format_memory(checkup->arena, health.bytes / 1024), health.journal_mode);
		return;
	}
	store_close(context->store);
	context->store = NULL;
}

static bool check_spool(struct checkup *checkup)
{
	const struct location *location = &checkup->context->location;
	struct spool_state *state = &checkup->context->spool;
	struct ticket ticket;
	struct err err;
	bool writable = location_create(location, &err) &&
	                spool_take_ticket(location, checkup->arena, "doctor", &ticket, &err);
	if (writable)
		spool_cancel(&ticket);
	else
		report(checkup, PROBLEM, "recording", "nothing can be recorded: %s", err.text);
	if (!spool_drain_all(location, state, &err))
		report(checkup, PROBLEM, "recording", "%s not stored yet, and kept in %s: %s",
		       format_count(checkup->arena, (int64_t)state->waiting, "record"),
		       location->spool, err.text);
	else if (writable)
		report(checkup, FINE, "recording", "every record is stored%s",
		       state->running ? arena_format(checkup->arena, "; %s running now",
		                                     format_count(checkup->arena,
		                                                  (int64_t)state->running, "step"))
		                      : "");
	return writable;
}

static void check_error_log(struct checkup *checkup)
{
	logged_error_list errors = {0};
	error_log_take_new(&checkup->context->location, checkup->arena, &errors);
	logged_error_list recalled = {0};
	error_log_recall(&checkup->context->location, checkup->arena, &recalled);
	/* What was just taken is recalled too, unless the spool cannot be written. */
	const logged_error_list *list =
	        recalled.count && (!errors.count ||
	                           recalled.items[0].latest_us >= errors.items[0].latest_us)
	                ? &recalled
	                : &errors;
	for (size_t i = 0; i < list->count && i < ERRORS_SHOWN; i++)
		report(checkup, WARNING, "log", "%s, %s: %s",
		       format_date(checkup->arena, list->items[i].latest_us),
		       format_count(checkup->arena, list->items[i].count, "time"),
		       list->items[i].message);
	if (list->count > ERRORS_SHOWN)
		report(checkup, WARNING, "log", "%zu more are in %s/trouble.seen",
		       list->count - ERRORS_SHOWN, checkup->context->location.spool);
	VEC_RELEASE(&errors);
	VEC_RELEASE(&recalled);
}

static void check_level(struct checkup *checkup)
{
	const char *name = text_from_env("BTPROF_LEVEL");
	enum level level = LEVEL_DETAILED;
	if (name && !level_named(name, &level))
		report(checkup, WARNING, "level",
		       "BTPROF_LEVEL=%s is not off, basic, detailed or verbose; detailed is used",
		       name);
	else if (level < LEVEL_DETAILED)
		report(checkup, WARNING, "level", "BTPROF_LEVEL=%s records %s", name,
		       level == LEVEL_OFF ? "nothing" : "no headers, templates or functions");
}

static void report_support(struct checkup *checkup, const char *name, const char *title,
                           const struct compiler *compiler)
{
	static const char *const languages[LANGUAGE_OTHER] = {"C", "C++", "D", "Fortran", "LTO"};
	text_list passed = {0};
	text_list failed = {0};
	const char *problem = NULL;
	for (int language = LANGUAGE_OTHER; language--;)
		problem = compiler->support[language].problem ? compiler->support[language].problem
		                                              : problem;
	for (int language = 0; language < LANGUAGE_OTHER; language++)
		if (compiler->support[language].tested_us)
			VEC_ADD(compiler->support[language].problem ? &failed : &passed,
			        languages[language]);
	if (problem)
		report(checkup, WARNING, name,
		       "%s: no detail for %s: %s. Pass -ftime-report for the compiler's own table.",
		       title, format_list(checkup->arena, &failed, LANGUAGE_OTHER), problem);
	else if (passed.count)
		report(checkup, FINE, name, "%s: full detail for %s (%s)", title,
		       format_list(checkup->arena, &passed, LANGUAGE_OTHER),
		       detail_names[compiler->family->detail]);
	else
		report(checkup, FINE, name, "%s: times and memory", title);
	VEC_RELEASE(&passed);
	VEC_RELEASE(&failed);
}

static void report_compiler(struct checkup *checkup, const char *name,
                            const struct compiler *compiler)
{
	const char *title = compiler_title(compiler, checkup->arena);
	bool has_ccache =
	        compiler->launcher && tool_launcher(compiler->launcher) == LAUNCHER_CCACHE;
	if (!title)
		report(checkup, WARNING, name,
		       "no compiler that btprof knows: it gets times and memory, but no detail");
	else if (compiler->launcher)
		report(checkup, has_ccache ? FINE : WARNING, name, "%s behind %s: %s", title,
		       compiler->launcher,
		       has_ccache ? "the real compiler is tested at the first miss"
		                  : "no local detail");
	else
		report_support(checkup, name, title, compiler);
}

static void check_compiler(struct checkup *checkup, const char *name, const char *folder,
                           bool was_named)
{
	const char *program = path_search(checkup->arena, name);
	const char *real = program ? path_real(checkup->arena, program) : NULL;
	struct compiler compiler;
	struct err err;
	if (!real) {
		if (was_named)
			report(checkup, PROBLEM, name, "not found");
		return;
	}
	if (!intern_add(&checkup->seen_compilers, real, strlen(real)) && !was_named)
		return;
	/* One GCC driver can compile several languages, and only its name says which it is for. */
	bool is_fortran = strstr(path_base(name), "fortran");
	bool is_d = strstr(path_base(name), "gdc");
	struct compiler_query query = {
	        .program = path_join(checkup->arena, checkup->context->directory, program),
	        .cache_folder = folder,
	        .languages = {!is_fortran && !is_d, !is_fortran && !is_d, is_d, is_fortran},
	        .may_be_foreign = true,
	        .ignores_cache = true};
	if (compiler_look_up(&compiler, checkup->arena, &query, &err))
		report_compiler(checkup, name, &compiler);
	else
		report(checkup, PROBLEM, name, "%s", err.text);
}

static void check_compilers(struct checkup *checkup, const char *folder)
{
	static const char *const usual[] = {"gcc", "g++", "clang", "cc", "c++"};
	const text_list *named = &checkup->context->options.operands;
	VEC_EACH(name, named)
		check_compiler(checkup, *name, folder, true);
	for (size_t i = 0; !named->count && i < COUNT_OF(usual); i++)
		check_compiler(checkup, usual[i], folder, false);
	if (!named->count && !intern_count(&checkup->seen_compilers))
		report(checkup, WARNING, "compilers",
		       "none of the usual ones is on PATH; name yours: btprof doctor COMPILER");
}

static bool check_build(struct checkup *checkup, struct err *err)
{
	struct context *context = checkup->context;
	text_list notes = {0};
	bool compiled = false;
	VEC_EACH(build, &context->builds)
		compiled |= build->has_units;
	if (!context->store || (!compiled && !context->options.values[OPTION_BUILD]))
		return true;
	if (!context_choose_build(context, err))
		return false;
	struct caveat_subject subject = context_subject(context);
	const char *check = arena_format(checkup->arena, "build %" PRId64, context->build->id);
	caveats_about_detail(&subject, &notes);
	caveats_about_coverage(&subject, &notes);
	VEC_EACH(note, &notes)
		report(checkup, WARNING, check, "%s", *note);
	if (!notes.count)
		report(checkup, FINE, check, "%s, none lacking detail",
		       format_count(checkup->arena, context->sums.units, "TU"));
	VEC_RELEASE(&notes);
	return true;
}

static bool run(struct context *context, struct err *err)
{
	struct checkup checkup = {
	        .context = context, .arena = &context->arena, .table.hides_headings = true};
	bool can_record =
	        location_find(&context->location, checkup.arena, context->options.values[OPTION_DB],
	                      context->directory, err);
	if (can_record) {
		/* A spool would make a file from elsewhere look like a live database. */
		bool is_foreign = context->options.values[OPTION_DB] &&
		                  file_exists(context->location.database) &&
		                  !file_exists(context->location.spool);
		can_record = !is_foreign && check_spool(&checkup);
		check_database(&checkup);
	} else {
		report(&checkup, PROBLEM, "database", "%s", err->text);
	}
	check_error_log(&checkup);
	check_level(&checkup);
	if (can_record)
		check_compilers(&checkup, context->location.compilers);
	bool ok = check_build(&checkup, err);
	page_table(&context->page, "rows", &checkup.table);
	page_gap(&context->page);
	if (checkup.verdicts[PROBLEM])
		page_line(
		        &context->page, STYLE_ALERT, "btprof found %s here.",
		        format_count(checkup.arena, (int64_t)checkup.verdicts[PROBLEM], "problem"));
	else
		page_line(&context->page, STYLE_BOLD, "btprof works here%s.",
		          checkup.verdicts[WARNING] ? ", but see the warnings" : "");
	context->exit_status = checkup.verdicts[PROBLEM] ? EXIT_ERROR : EXIT_DONE;
	table_release(&checkup.table);
	intern_release(&checkup.seen_compilers);
	return ok;
}

const struct command doctor_command = {
        .name = "doctor",
        .usage = "[COMPILER...] [OPTIONS]",
        .summary = "check that btprof works here",
        .help = "Checks the database, lists the last week's errors in recording, and says what\n"
                "the last build lacks. Runs the self-test afresh on each COMPILER, or on the\n"
                "usual ones on PATH. Exits with 2 if it finds a problem, but not for warnings.\n",
        .options = QUERY_OPTIONS,
        .most_operands = SIZE_MAX,
        .run = run,
};
