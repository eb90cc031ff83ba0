#include "advice/files.h"

#include "advice/quoting.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MARK "Written by btprof advise."
#define USUAL_FOLDER "DIR"

void advice_add_batch(struct buf *out, const struct compile_groups *compiles,
                      const struct advice *advice, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++)
		buf_format(out, "#include \"%s\"\n",
		           compiles->units.items[advice->savings.items[i].unit].facts.source);
}

void advice_add_cmake_word(struct buf *out, const char *before, const char *text)
{
	buf_add_text(out, before);
	quoting_add_cmake_word(out, text);
}

const char *advice_object_name(const struct compile_groups *compiles,
                               const struct grouped_unit *unit)
{
	const char *output =
	        unit->facts.output
	                ? unit->facts.output
	                : path_with_extension(compiles->arena, path_base(unit->facts.source), ".o");
	const char *folder = compiles->groups.items[unit->group].folder;
	const char *inside = folder ? text_after(output, folder) : NULL;
	return inside && *inside == '/' ? inside + 1 : output;
}

void advice_add_make_rule(struct buf *out, struct arena *arena, const struct group *group,
                          const char *flags, const char *input, const char *output)
{
	const char *depfile = arena_format(arena, "%s.d", output);
	const char *const files[] = {"-MF", depfile, input, "-o", output};
	struct buf quoted = {0};
	quoting_add_make_command(&quoted, &depfile, 1, true);
	quoting_add_make_name(out, output);
	buf_add_text(out, ": ");
	quoting_add_make_name(out, input);
	buf_add_text(out, group->flags.words.count ? "\n\t"
	                  : group->is_cxx          ? "\n\t$(CXX)"
	                                           : "\n\t$(CC)");
	quoting_add_make_command(out, group->flags.words.items, group->flags.words.count, true);
	buf_format(out, " %s -MD -MP ", flags);
	quoting_add_make_command(out, files, COUNT_OF(files), true);
	/* Compilers do not escape these in a depfile, where make would run what follows them. */
	buf_format(out, "; status=$$?; \\\n\tif grep -qs '[;=]' %s; then rm -f %s ", quoted.data,
	           quoted.data);
	quoting_add_make_command(out, &output, 1, true);
	buf_add_text(out,
	             "; \\\n\techo 'make cannot depend on a path with ; or =' >&2; exit 1; fi; "
	             "exit $$status\n-include ");
	quoting_add_make_name(out, depfile);
	buf_add_char(out, '\n');
	buf_release(&quoted);
}

const char *advice_edit(const struct adviser *adviser, const struct advice *advice,
                        const char *folder, struct arena *arena)
{
	const struct compile_groups *compiles = &adviser->compiles;
	const struct advice_files *files = advice->kind->files;
	struct buf text = {0};
	VEC_EACH(edit, &advice->edits)
		buf_format(&text, "%s%s", text.length ? "\n" : "", *edit);
	if (files) {
		bool has_cmake =
		        compiles->groups
		                .items[compiles->units.items[advice->savings.items[0].unit].group]
		                .target;
		buf_add_text(&text, folder ? "" : "btprof advise --write " USUAL_FOLDER "\n");
		if (has_cmake)
			buf_add_text(&text, "CMakeLists.txt, at the end: add  include(\"");
		else
			buf_format(&text, "Makefile, %s: add  include ", files->place_in_makefile);
		(has_cmake ? quoting_add_cmake_text
		           : quoting_add_make_name)(&text, folder ? folder : USUAL_FOLDER);
		buf_format(&text, "/%s%s", advice->kind->name, has_cmake ? ".cmake\")" : ".mk");
		if (!has_cmake && files->other_makefile_edit)
			buf_format(&text, "\nMakefile: %s", files->other_makefile_edit);
	}
	const char *edit = arena_text(arena, buf_text(&text));
	buf_release(&text);
	return edit;
}

static void add_file(struct advice_writer *writer, const char *name, const char *heading)
{
	struct arena *arena = writer->compiles->arena;
	VEC_ADD(&writer->paths, path_join(arena, writer->folder, name));
	VEC_ADD(&writer->contents, arena_format(arena, "%s\n%s", heading, buf_text(&writer->text)));
	buf_truncate(&writer->text, 0);
}

void advice_add_source(struct advice_writer *writer, const char *name)
{
	add_file(writer, name, "/* " MARK " */");
}

static bool plan_files(struct advice_writer *writer, const struct advice *advice, struct err *err)
{
	const struct advice_files *files = advice->kind->files;
	struct arena *arena = writer->compiles->arena;
	if (!advice_name_is_fit(quoting_unfit_for_folder(writer->folder), writer->folder,
	                        "a build file; choose another folder", err) ||
	    !files->plan(writer, advice, err))
		return false;
	files->add_rules(writer, advice, true);
	add_file(writer, arena_format(arena, "%s.cmake", advice->kind->name),
	         "# " MARK " include() it at the end of the top CMakeLists.txt.");
	buf_add_text(&writer->text, "BTPROF_GOAL := $(.DEFAULT_GOAL)\n");
	files->add_rules(writer, advice, false);
	buf_add_text(&writer->text, ".DEFAULT_GOAL := $(BTPROF_GOAL)\n");
	add_file(writer, arena_format(arena, "%s.mk", advice->kind->name),
	         arena_format(arena, "# " MARK " Include it in the Makefile, %s%s%s.",
	                      files->place_in_makefile, files->other_makefile_edit ? ", and " : "",
	                      files->other_makefile_edit ? files->other_makefile_edit : ""));
	return true;
}

bool advice_name_is_fit(char unfit, const char *name, const char *place, struct err *err)
{
	return !unfit || err_set(err, "nothing was written: the '%c' in '%s' is not safe in %s",
	                         unfit, name, place);
}

bool advice_command_is_fit(const struct group *group, struct err *err)
{
	VEC_EACH(word, &group->flags.words)
		if (!advice_name_is_fit(strchr(*word, '\n') ? '\n' : '\0', *word, "a Makefile",
		                        err))
			return false;
	return true;
}

bool advice_write_files(const struct adviser *adviser, const struct advice_kind *only,
                        const char *folder, text_list *written, struct err *err)
{
	struct advice_writer writer = {.compiles = &adviser->compiles, .folder = folder};
	struct arena *arena = adviser->compiles.arena;
	bool ok = true;
	if (adviser->compiles.build->is_redacted)
		return err_set(
		        err, "this build is redacted, so the commands that --write needs are gone");
	VEC_EACH(advice, &adviser->rows)
		if (ok && advice->kind->files && (!only || only == advice->kind))
			ok = plan_files(&writer, advice, err);
	VEC_EACH(path, &writer.paths) {
		const char *old = file_text(arena, *path);
		if (ok && file_exists(*path) && !(old && strstr(old, MARK)))
			ok = err_set(err,
			             "'%s' exists and is not btprof's, so nothing was written; "
			             "choose another folder",
			             *path);
	}
	for (size_t i = 0; ok && i < writer.paths.count; i++) {
		const char *path = writer.paths.items[i];
		ok = (file_make_shared_folders(path_parent(arena, path)) &&
		      file_write_shared(path, writer.contents.items[i],
		                        strlen(writer.contents.items[i]))) ||
		     err_errno(err, "cannot write '%s'", path);
		VEC_ADD(written, path);
	}
	buf_release(&writer.text);
	VEC_RELEASE(&writer.paths);
	VEC_RELEASE(&writer.contents);
	return ok;
}
