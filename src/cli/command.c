#include "cli/command.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "capture/guard.h"
#include "query/build_ref.h"
#include "store/error_log.h"
#include "view/rows.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	ERRORS_SHOWN = 3
};

void cli_warn(const char *format, ...)
{
	struct arena arena = {0};
	va_list args;
	va_start(args, format);
	char *text = arena_vformat(&arena, format, args);
	va_end(args);
	fprintf(stderr, "btprof: %s\n", text_printable(&arena, text));
	arena_release(&arena);
}

int cli_print(const struct buf *text, int status)
{
	if (file_write_fd(STDOUT_FILENO, text->data, text->length) || errno == EPIPE)
		return status;
	cli_warn("cannot write the output: %s", strerror(errno));
	return EXIT_ERROR;
}

static void report_logged_errors(struct context *context)
{
	logged_error_list errors = {0};
	error_log_take_new(&context->location, &context->arena, &errors);
	for (size_t i = 0; i < errors.count && i < ERRORS_SHOWN; i++) {
		const struct logged_error *logged_error = &errors.items[i];
		cli_warn("warning: while recording%s: %s",
		         logged_error->count > 1
		                 ? arena_format(&context->arena, " (%" PRId64 " times)",
		                                logged_error->count)
		                 : "",
		         logged_error->message);
	}
	if (errors.count > ERRORS_SHOWN)
		cli_warn("warning: there were %zu other problems; `btprof doctor` lists them",
		         errors.count - ERRORS_SHOWN);
	VEC_RELEASE(&errors);
}

bool context_locate(struct context *context, struct err *err)
{
	struct err drain_err;
	bool found = location_find(&context->location, &context->arena,
	                           context->options.values[OPTION_DB], context->directory, err);
	bool drained = !found || spool_drain_all(&context->location, &context->spool, &drain_err);
	report_logged_errors(context);
	if (!drained)
		cli_warn("warning: %s not stored yet, and kept in '%s': %s",
		         format_count(&context->arena, (int64_t)context->spool.waiting, "record"),
		         context->location.spool, drain_err.text);
	return found;
}

static void show_progress(void *progress, double fraction)
{
	if (fraction < 1)
		progress_show(progress, fraction, "");
	else
		progress_clear(progress);
}

bool context_open_store(struct context *context, struct err *err)
{
	const char *path = context->location.database;
	if (access(path, F_OK) && errno == ENOENT)
		return context->spool.running
		               ? err_set(err,
		                         "no database at '%s' yet: the first "
		                         "compile is still running",
		                         path)
		               : err_set_lines(err,
		                               "no database at '%s': nothing has been "
		                               "recorded there.\n%s",
		                               text_printable(&context->arena, path),
		                               caveat_how_to_record);
	if (!(context->store = store_open_to_read(path, err)))
		return false;
	context->progress = progress_start("Adding up the build");
	store_watch(context->store, show_progress, &context->progress);
	store_list_builds(context->store, &context->arena, &context->builds);
	return store_ok(context->store, err);
}

bool context_choose_build(struct context *context, struct err *err)
{
	struct build_choice choice;
	const char *ref = context->options.values[OPTION_BUILD];
	if (!context->builds.count)
		return err_set_lines(err, "no build is recorded in '%s'.\n%s",
		                     text_printable(&context->arena, context->location.database),
		                     caveat_how_to_record);
	if (!build_ref_resolve(&context->builds, ref, context->directory, &choice, err))
		return false;
	context->build = choice.build;
	if (choice.is_elsewhere && !choice.build->is_redacted)
		fprintf(stderr,
		        "btprof: warning: no build was recorded in or around this folder; showing "
		        "build "
		        "%" PRId64 ", from %s.\n"
		        "If you built here, the Makefile may assign CC itself; use: make "
		        "CC=\"btprof gcc\" CXX=\"btprof g++\"\n",
		        choice.build->id, text_printable(&context->arena, choice.build->directory));
	store_sum_build(context->store, &context->arena, context->build->id, &context->sums);
	return store_ok(context->store, err);
}

struct caveat_subject context_subject(struct context *context)
{
	return (struct caveat_subject){context->store, &context->arena, context->build,
	                               &context->sums};
}

void context_add_notes(struct context *context, text_list *notes)
{
	VEC_EACH(note, notes)
		page_note(&context->page, *note);
	VEC_RELEASE(notes);
}

/* People get one table, so that its columns line up; JSON gets a list for each kind. */
bool context_add_sections(struct context *context, const struct section *sections, size_t count,
                          struct rank_query query, struct err *err)
{
	struct table table = {.hides_headings = true};
	size_t limit = query.limit;
	bool ok = true;
	for (size_t i = 0; ok && i < count; i++) {
		struct ranking ranking;
		query.kind = sections[i].kind;
		query.limit = query.kind == KIND_PHASE ? 0 : limit;
		ok = ranking_make(&ranking, context->store, &context->arena, context->build,
		                  context->sums.work_us, &query, err);
		rows_add_ranking(&table, &context->arena, &ranking,
		                 &(struct rank_view){.kind = query.kind,
		                                     .is_brief = true,
		                                     .title = query.kind == KIND_TU
		                                                      ? "TU"
		                                                      : kind_names[query.kind]});
		if (context->page.format == FORMAT_JSON || i + 1 == count) {
			page_table(&context->page, sections[i].key, &table);
			table_clear(&table);
		}
		ranking_release(&ranking);
	}
	table_release(&table);
	return ok;
}

FILE *context_open_output(struct context *context, const char *usual, struct err *err)
{
	const char **path = &context->options.values[OPTION_OUTPUT];
	FILE *out = NULL;
	*path = *path ? *path : usual;
	if (!strcmp(*path, "-"))
		return stdout;
	if (text_equal(path_real(&context->arena, *path), context->location.database))
		err_write(err, "'%s' is the database itself", *path);
	else if (!(out = fopen(*path, "we")))
		err_write_errno(err, "cannot write '%s'", *path);
	return out;
}

bool context_close_output(struct context *context, FILE *out, struct err *err)
{
	bool to_stdout = out == stdout;
	bool written = !fflush(out) && !ferror(out);
	if (!to_stdout)
		written &= !fclose(out);
	return written || err_errno(err, "cannot write '%s'",
	                            to_stdout ? "stdout" : context->options.values[OPTION_OUTPUT]);
}

const char *context_suggest(struct context *context, const char *command)
{
	const char *const *values = context->options.values;
	const char *const db[] = {"--db", values[OPTION_DB]};
	struct buf text = {0};
	buf_format(&text, "`btprof %s", command);
	if (values[OPTION_BUILD] && context->build)
		buf_format(&text, " --build %" PRId64, context->build->id);
	if (values[OPTION_DB]) {
		buf_add_char(&text, ' ');
		text_add_shell(&text, db, COUNT_OF(db));
	}
	const char *suggestion = arena_format(&context->arena, "%s`", text.data);
	buf_release(&text);
	return suggestion;
}

static bool check_operands(const struct command *command, struct context *context, struct err *err)
{
	const text_list *operands = &context->options.operands;
	if (operands->count > command->most_operands)
		return err_set_lines(
		        err, "unexpected argument '%s'\nUsage: btprof %s %s",
		        text_printable(&context->arena, operands->items[command->most_operands]),
		        command->name, command->usage);
	return operands->count >= command->fewest_operands ||
	       err_set_lines(err, "an argument is missing\nUsage: btprof %s %s", command->name,
	                     command->usage);
}

static bool set_up_and_run(const struct command *command, struct context *context, struct err *err)
{
	const char *format_name = context->options.values[OPTION_FORMAT];
	int format = FORMAT_TEXT;
	if (!check_operands(command, context, err) ||
	    !choice_read(text_equal(format_name, "md") ? "markdown" : format_name, "format",
	                 format_names, FORMAT_COUNT, &format, err))
		return false;
	context->page = (struct page){.format = (enum format)format,
	                              .terminal = terminal_of(STDOUT_FILENO)};
	if (!(context->directory = path_current(&context->arena)) && !command->takes_command)
		return err_errno(err, "cannot find the current folder");
	return (!command->check || command->check(context, err)) &&
	       (command->needs < NEEDS_LOCATION || context_locate(context, err)) &&
	       (command->needs < NEEDS_STORE || context_open_store(context, err)) &&
	       (command->needs < NEEDS_BUILD || context_choose_build(context, err)) &&
	       command->run(context, err) && (!context->store || store_ok(context->store, err));
}

static void describe(const struct command *command, struct buf *out)
{
	buf_format(out, "Usage: btprof %s %s\n\n%s\nOptions:\n", command->name, command->usage,
	           command->help);
	options_describe(out, command->options);
}

int command_execute(const struct command *command, char *const *words)
{
	struct context context = {.options.stops_at_operand = command->takes_command};
	struct err err;
	bool ok = options_parse(&context.options, command->options, words, &err);
	/* Nothing has been allocated yet, so nothing can have failed. */
	if (ok && context.options.command && !context.options.values[OPTION_HELP])
		guard_start(NULL, context.options.command, &context.location);
	for (char *const *word = context.options.command; word && *word; word++)
		VEC_ADD(&context.options.operands, *word);
	setlocale(LC_CTYPE, ""); /* only for the widths of characters */
	if (ok && context.options.values[OPTION_HELP])
		describe(command, &context.page.out);
	else if (ok && (ok = set_up_and_run(command, &context, &err)))
		page_finish(&context.page);
	/* Before printing, so that a pager holds no lock. */
	store_close(context.store);
	int status = ok ? cli_print(&context.page.out, context.exit_status) : EXIT_ERROR;
	if (ok)
		fputs(buf_text(&context.page.asides), stderr);
	else if (err.has_lines)
		fprintf(stderr, "btprof: %s\n", err.text);
	else
		cli_warn("%s", err.text);
	page_release(&context.page);
	VEC_RELEASE(&context.options.operands);
	VEC_RELEASE(&context.builds);
	arena_release(&context.arena);
	return status;
}
