#include "prove/equivalence.h"

#include "base/file.h"
#include "base/text.h"
#include "toolchain/messages.h"
#include "toolchain/own_files.h"

#include <unistd.h>

void equivalence_flags(const struct family *family, bool is_unoptimised, text_list *flags)
{
	/* The last turns the initialiser of <iostream> into a declaration. Losing it is judged
	 * apart. */
	static const char *const common[] = {"-fno-lto",
	                                     "-ffunction-sections",
	                                     "-fdata-sections",
	                                     "-Wno-builtin-macro-redefined",
	                                     "-D__DATE__=\"Jan  1 1970\"",
	                                     "-D__TIME__=\"00:00:00\"",
	                                     "-D__TIMESTAMP__=\"\"",
	                                     "-D__ioinit=__ioinit()",
	                                     "-Wno-error=unused-function"};
	for (size_t i = 0; i < COUNT_OF(common); i++)
		VEC_ADD(flags, common[i]);
	for (const char *const *flag = family->comparing_flags; *flag; flag++)
		VEC_ADD(flags, *flag);
	if (is_unoptimised) {
		VEC_ADD(flags, "-O0");
		VEC_ADD(flags, "-g0");
		VEC_ADD(flags, "-w");
	}
	VEC_ADD(flags, NULL);
}

/* `goal` is one more flag, or NULL. */
static struct compile prepared(struct equivalence *check, struct compile compile,
                               bool is_unoptimised, const char *goal)
{
	text_list flags = {0};
	equivalence_flags(check->family, is_unoptimised, &flags);
	flags.items[flags.count - 1] = goal;
	VEC_ADD(&flags, text_equal(goal, "-E") ? "-dD" : NULL);
	VEC_ADD(&flags, NULL);
	compile.last_flags = arena_copy_of(check->compiler->arena, flags.items,
	                                   flags.count * sizeof(*flags.items));
	compile.output = scratch_path(check->compiler, "output");
	compile.messages = scratch_path(check->compiler, "messages");
	VEC_RELEASE(&flags);
	return compile;
}

/* What it printed, with the user's own paths. Its files are removed. */
static const char *take_messages(struct equivalence *check, const struct compile *compile)
{
	char *text = file_text(check->compiler->arena, compile->messages);
	size_t length = compile->tree ? strlen(compile->tree->top) : 0;
	char *end = text;
	for (const char *at = text; at && *at;)
		if (length && text_starts(at, compile->tree->top))
			at += length;
		else
			*end++ = *at++;
	if (end)
		*end = '\0';
	unlink(compile->messages);
	unlink(compile->output);
	return text ? text : "";
}

static struct fault fault_of(struct equivalence *check, enum fault_kind kind, const char *why)
{
	return (struct fault){
	        scratch_is_interrupted() ? FAULT_SETUP : kind,
	        .why = arena_copy(check->compiler->arena, why, strnlen(why, LONGEST_COMPLAINT))};
}

static struct fault fault_in_original(struct equivalence *check, const char *why)
{
	return fault_of(check, FAULT_SETUP,
	                arena_format(check->compiler->arena,
	                             "a TU does not compile here even unchanged: %s", why));
}

static struct fault fault_from(struct equivalence *check, enum fault_kind kind,
                               const struct compiler_message *message)
{
	struct fault fault = fault_of(check, kind, message->text);
	struct path_resolver paths = {.directory = check->changed.folder};
	VEC_EACH(file, &message->files)
		if (!fault.file && own_files_has(check->root, path_resolve(&paths, *file)))
			fault.file =
			        arena_text(check->compiler->arena, path_resolve(&paths, *file));
	path_resolver_release(&paths);
	return fault;
}

/* The first error, or else the first warning that `known` does not have. That may be NULL. */
static struct fault find_message(struct equivalence *check, const char *printed, const char *known)
{
	compiler_message_list messages = {0};
	struct fault fault = {0};
	messages_read(check->compiler->arena, printed, &messages);
	VEC_EACH(message, &messages)
		if (!fault.kind && (known ? !strstr(known, message->text) : message->is_error))
			fault = fault_from(check, known ? FAULT_WARNING : FAULT_ERROR, message);
	messages_release(&messages);
	return fault;
}

static struct fault take_error(struct equivalence *check, const struct compile *compile,
                               const char *complaint)
{
	struct fault fault = find_message(check, take_messages(check, compile), NULL);
	return fault.kind ? fault : fault_of(check, FAULT_ERROR, complaint);
}

static struct fault preprocess(struct equivalence *check, const struct compile *side,
                               struct preprocessed *result)
{
	struct compile compile = prepared(check, *side, false, "-E");
	struct buf text = {0};
	const char *complaint;
	if (scratch_run(check->compiler, &compile, &complaint) < 0)
		return take_error(check, &compile, complaint);
	file_read(compile.output, &text);
	preprocessed_read(result, buf_text(&text), side->folder, side->tree->top);
	take_messages(check, &compile);
	buf_release(&text);
	return (struct fault){0};
}

static struct fault compare_text(struct equivalence *check, const struct preprocessed *text)
{
	struct arena *arena = check->compiler->arena;
	struct text_difference difference;
	check->changed_hash = text->hash;
	check->lost_streams = text->streams_file ? NULL : check->original_text.streams_file;
	VEC_EACH(path, &check->edited) {
		const struct preprocessed_file *file = MAP_FIND_TEXT(&text->files, *path);
		if (file && file->was_original)
			return fault_of(
			        check, FAULT_TEXT,
			        arena_format(arena,
			                     "%s is included by its absolute path, as in a unity "
			                     "build, so an edit to it cannot be tried",
			                     *path));
	}
	if (preprocessed_compare(&check->original_text, text, check->root, &check->rewritten,
	                         &difference))
		return (struct fault){0};
	struct fault fault = fault_of(check, FAULT_TEXT, difference.why.text);
	fault.file = arena_text(arena, difference.file);
	fault.lost = difference.lost;
	return fault;
}

struct fault equivalence_check_text(struct equivalence *check)
{
	struct preprocessed text = {0};
	struct fault fault = {0};
	if (!check->compares_text)
		return fault;
	if (!check->original_text.files.count)
		fault = preprocess(check, check->originals, &check->original_text);
	if (fault.kind)
		return fault_in_original(check, fault.why);
	check->original_hash = check->original_text.hash;
	fault = preprocess(check, &check->changed, &text);
	fault = fault.kind ? fault : compare_text(check, &text);
	preprocessed_release(&text);
	return fault;
}

static void release_kept(struct equivalence *check, bool is_unoptimised)
{
	for (size_t i = 0; check->kept[is_unoptimised] && i < check->original_count; i++)
		object_file_release(&check->kept[is_unoptimised][i].object);
	free(check->kept[is_unoptimised]);
	check->kept[is_unoptimised] = NULL;
}

static struct fault keep_originals(struct equivalence *check, const struct compile *compiles,
                                   bool is_unoptimised)
{
	struct compiled *kept = mem_alloc(check->original_count, sizeof(*kept));
	struct err err;
	bool ok = true;
	release_kept(check, is_unoptimised);
	check->kept[is_unoptimised] = kept;
	for (size_t i = 0; i < check->original_count; i++) {
		ok = ok && object_file_read(&kept[i].object, compiles[i].output, &err);
		kept[i].messages = take_messages(check, &compiles[i]);
	}
	return ok ? (struct fault){0} : fault_of(check, FAULT_SETUP, err.text);
}

/* Leaves the changed side's object in `check`. The originals are compiled only if they must be. */
static struct fault compile_sides(struct equivalence *check, bool is_unoptimised, bool races,
                                  const char **messages)
{
	struct compile changed = prepared(
	        check, is_unoptimised && check->unoptimised ? *check->unoptimised : check->changed,
	        is_unoptimised, NULL);
	struct compile *originals =
	        arena_array(check->compiler->arena, check->original_count, sizeof(*originals));
	struct cpu_result results[2] = {{0}};
	struct err err;
	for (size_t i = 0; i < check->original_count; i++)
		originals[i] = prepared(check, check->originals[i], is_unoptimised, NULL);
	races |= !check->kept[is_unoptimised];
	if (races)
		scratch_run_pair(check->compiler, &changed, originals, check->original_count,
		                 results);
	else
		results[0].cpu_us = scratch_run(check->compiler, &changed, &results[0].complaint);
	if (results[0].cpu_us < 0)
		return take_error(check, &changed, results[0].complaint);
	if (results[1].cpu_us < 0)
		return fault_in_original(check, results[1].complaint);
	if (races && !is_unoptimised) {
		check->changed_us = results[0].cpu_us;
		check->original_us = results[1].cpu_us;
	}
	object_file_release(&check->object);
	bool ok = object_file_read(&check->object, changed.output, &err);
	*messages = take_messages(check, &changed);
	return !ok     ? fault_of(check, FAULT_SETUP, err.text)
	       : races ? keep_originals(check, originals, is_unoptimised)
	               : (struct fault){0};
}

static struct fault compare_objects(struct equivalence *check, bool is_unoptimised)
{
	struct err difference;
	for (size_t i = 0; i < check->original_count; i++)
		if (!object_compare(&check->kept[is_unoptimised][i].object, &check->object,
		                    &check->rules, &difference))
			return fault_of(check, FAULT_CODE, difference.text);
	if (!check->lost_streams || !object_file_has_initialisers(&check->object))
		return (struct fault){0};
	struct fault fault = fault_of(check, FAULT_CODE,
	                              "its initialisers could run before those of <iostream>");
	fault.lost = check->lost_streams;
	return fault;
}

static struct fault check_compiled(struct equivalence *check, bool is_unoptimised, bool races)
{
	struct buf known = {0};
	const char *messages = "";
	struct fault fault = compile_sides(check, is_unoptimised, races, &messages);
	if (fault.kind)
		return fault;
	for (size_t i = 0; i < check->original_count; i++)
		buf_add_text(&known, check->kept[is_unoptimised][i].messages);
	/* A unity source names its parts by other paths. */
	if (!check->rules.is_unity)
		fault = find_message(check, messages, buf_text(&known));
	buf_release(&known);
	return fault.kind ? fault : compare_objects(check, is_unoptimised);
}

/* An optimiser may choose otherwise for the same program, so the code before it has the last word.
 */
struct fault equivalence_check_code(struct equivalence *check)
{
	struct fault fault = check_compiled(check, false, true);
	if (fault.kind != FAULT_CODE || fault.lost || !check->changed.flags->optimises)
		return fault;
	struct object_file optimised = check->object;
	check->object = (struct object_file){0};
	struct fault plain = check_compiled(check, true, false);
	object_file_release(&check->object);
	check->object = optimised;
	if (!plain.kind || plain.kind == FAULT_CODE)
		return plain;
	release_kept(check, true);
	return fault;
}

bool equivalence_has_fault(struct equivalence *check, const struct fault *fault)
{
	struct fault found = {0};
	if (fault->kind == FAULT_TEXT || fault->lost)
		found = equivalence_check_text(check);
	if (fault->kind == FAULT_CODE && fault->lost)
		return found.kind || check->lost_streams;
	if (fault->kind == FAULT_ERROR) {
		struct compile compile = prepared(check, check->changed, false, "-fsyntax-only");
		const char *complaint;
		if (scratch_run(check->compiler, &compile, &complaint) < 0)
			found = take_error(check, &compile, complaint);
	} else if (fault->kind != FAULT_TEXT) {
		check->lost_streams = NULL;
		found = check_compiled(check, fault->kind == FAULT_CODE && check->kept[true],
		                       false);
	}
	return found.kind == FAULT_SETUP || (found.kind && text_equal(found.why, fault->why));
}

void equivalence_release(struct equivalence *check)
{
	release_kept(check, false);
	release_kept(check, true);
	object_file_release(&check->object);
	preprocessed_release(&check->original_text);
	intern_release(&check->rewritten);
	VEC_RELEASE(&check->edited);
}
