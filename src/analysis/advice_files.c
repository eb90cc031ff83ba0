#include "analysis/advice_files.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MARK "Written by btprof advise."

const char *advice_pch_name(struct arena *arena, const struct advice *advice, size_t index)
{
	return advice->precompiled.count == 1 ? "pch.h"
	                                      : arena_format(arena, "group%zu/pch.h", index + 1);
}

void advice_add_pch(struct buf *out, const struct precompiled *precompiled)
{
	buf_add_text(out, "#ifndef BTPROF_PCH_H\n#define BTPROF_PCH_H\n");
	VEC_EACH(header, &precompiled->headers)
		buf_format(out, "#include %s\n", *header);
	buf_add_text(out, "#endif\n");
}

void advice_add_batch(struct buf *out, const struct survey *survey, const struct advice *advice,
                      size_t first, size_t end)
{
	for (size_t i = first; i < end; i++)
		buf_format(out, "#include \"%s\"\n",
		           survey->units.items[advice->savings.items[i].unit].facts.source);
}

static const char *batch_name(const struct survey *survey, const struct advice *advice,
                              size_t first)
{
	const struct surveyed_unit *unit = &survey->units.items[advice->savings.items[first].unit];
	return arena_format(survey->arena, "unity%zu.%s", unit->batch,
	                    survey->groups.items[unit->group].is_cxx ? "cpp" : "c");
}

static void add_escaped(struct buf *out, const char *text, const char *specials, bool for_make)
{
	for (; *text; text++) {
		if (strchr(specials, *text) || *text == '$')
			buf_add_char(out, for_make && *text == '$' ? '$' : '\\');
		buf_add_char(out, (char)(*text == '\n' ? ' ' : *text));
	}
}

static void add_cmake_word(struct buf *out, const char *text)
{
	buf_add_text(out, " \"");
	add_escaped(out, text, "\"\\;", false);
	buf_add_char(out, '"');
}

static void add_make_word(struct buf *out, const char *text)
{
	add_escaped(out, text, " #:%", true);
}

/* As the Makefile is likely to name it. */
static const char *object_name(const struct survey *survey, const struct surveyed_unit *unit)
{
	const char *output =
	        unit->facts.output
	                ? unit->facts.output
	                : path_with_extension(survey->arena, path_base(unit->facts.source), ".o");
	const char *folder = survey->groups.items[unit->group].folder;
	const char *inside = folder ? text_after(output, folder) : NULL;
	return inside && *inside == '/' ? inside + 1 : output;
}

static void add_make_recipe(struct buf *out, const struct group *group, const char *rest)
{
	struct buf command = {0};
	text_add_shell(&command, group->recipe.words.items, group->recipe.words.count);
	buf_add_char(out, '\t');
	add_escaped(out, command.length ? command.data : group->is_cxx ? "c++" : "cc", "", true);
	buf_format(out, " %s\n", rest);
	buf_release(&command);
}

static void add_pch_for_make(struct buf *out, const struct survey *survey,
                             const struct group *group, const char *header, size_t number)
{
	const struct habits *habits = group->family->habits;
	struct buf path = {0};
	add_make_word(&path, header);
	buf_format(out, "PCH_USERS_%zu :=", number);
	for (size_t i = group->first; i < group->first + group->count; i++) {
		buf_add_char(out, ' ');
		add_make_word(out, object_name(survey, &survey->units.items[i]));
	}
	buf_format(out, "\n$(PCH_USERS_%zu): private override %s += -include %s\n", number,
	           group->is_cxx ? "CXXFLAGS" : "CFLAGS", path.data);
	buf_format(out, "$(PCH_USERS_%zu): | %s%s\n", number, path.data, habits->pch_extension);
	buf_format(out, "%s%s: %s\n", path.data, habits->pch_extension, path.data);
	add_make_recipe(out, group,
	                arena_format(survey->arena,
	                             "%s -MD -MP -MF \"$@.d\" -x %s-header \"$<\" -o \"$@\"",
	                             habits->pch_flag, group->is_cxx ? "c++" : "c"));
	buf_format(out, "-include %s%s.d\n", path.data, habits->pch_extension);
	buf_release(&path);
}

/* CMake gives a target's precompiled header to all of its sources. */
static void add_exemptions(struct buf *out, const struct survey *survey, const char *target)
{
	VEC_EACH(unit, &survey->units) {
		const struct group *group = &survey->groups.items[unit->group];
		if (!group->early_macros || !text_equal(group->target, target))
			continue;
		buf_add_text(out, "set_source_files_properties(");
		add_cmake_word(out, unit->facts.source);
		buf_format(out, " TARGET_DIRECTORY %s PROPERTIES SKIP_PRECOMPILE_HEADERS ON)\n",
		           target);
	}
}

static void add_pch_rules(struct buf *out, const struct survey *survey, const struct advice *advice,
                          const char *folder, bool for_cmake)
{
	for (size_t i = 0; i < advice->precompiled.count; i++) {
		const struct group *group =
		        &survey->groups.items[advice->precompiled.items[i].group];
		const char *header =
		        path_join(survey->arena, folder, advice_pch_name(survey->arena, advice, i));
		if (!for_cmake) {
			add_pch_for_make(out, survey, group, header, i + 1);
			continue;
		}
		buf_format(out, "target_precompile_headers(%s PRIVATE",
		           group->target ? group->target : "YOUR_TARGET");
		buf_format(out, " \"$<$<COMPILE_LANGUAGE:%s>:", group->is_cxx ? "CXX" : "C");
		add_escaped(out, header, "\"\\;", false);
		buf_add_text(out, ">\")\n");
		if (group->target)
			add_exemptions(out, survey, group->target);
	}
}

static void add_unity_rules(struct buf *out, const struct survey *survey,
                            const struct advice *advice, const char *folder, bool for_cmake)
{
	const struct group *previous = NULL;
	for (size_t first = 0, end; first < advice->savings.count; first = end) {
		const struct surveyed_unit *leader =
		        &survey->units.items[advice->savings.items[first].unit];
		const struct group *group = &survey->groups.items[leader->group];
		const char *target = group->target ? group->target : "YOUR_TARGET";
		end = advice_batch_end(survey, advice, first);
		if (for_cmake && group != previous)
			buf_format(out,
			           "set_target_properties(%s PROPERTIES UNITY_BUILD ON "
			           "UNITY_BUILD_MODE GROUP)\n",
			           target);
		previous = group;
		buf_add_text(out, for_cmake ? "set_source_files_properties(" : "UNITY_REPLACED +=");
		for (size_t i = first; i < end; i++) {
			const struct surveyed_unit *unit =
			        &survey->units.items[advice->savings.items[i].unit];
			buf_add_text(out, for_cmake ? "\n " : " ");
			(for_cmake ? add_cmake_word : add_make_word)(
			        out, for_cmake ? unit->facts.source : object_name(survey, unit));
		}
		if (for_cmake) {
			buf_format(out,
			           "\n  TARGET_DIRECTORY %s PROPERTIES UNITY_GROUP batch%zu)\n",
			           target, leader->batch);
			continue;
		}
		struct buf source = {0};
		add_make_word(&source,
		              path_join(survey->arena, folder, batch_name(survey, advice, first)));
		buf_format(out, "\nUNITY_OBJECTS += %s.o\n%s.o: %s\n", source.data, source.data,
		           source.data);
		add_make_recipe(out, group, "-MD -MP -MF \"$@.d\" -c \"$<\" -o \"$@\"");
		buf_format(out, "-include %s.o.d\n", source.data);
		buf_release(&source);
	}
}

void advice_add_rules(struct buf *out, const struct survey *survey, const struct advice *advice,
                      const char *folder, bool for_cmake)
{
	(advice->kind == ADVICE_PCH ? add_pch_rules : add_unity_rules)(out, survey, advice, folder,
	                                                               for_cmake);
}

void advice_add_inclusion(struct buf *out, const struct advice *advice, const char *folder,
                          bool for_cmake)
{
	buf_add_text(out, for_cmake ? "include(\"" : "include ");
	add_escaped(out, folder, for_cmake ? "\"\\;" : " #", !for_cmake);
	buf_format(out, "/%s%s", advice_kind_names[advice->kind], for_cmake ? ".cmake\")" : ".mk");
}

struct writer {
	struct arena *arena;
	const char *folder;
	struct buf text;
	text_list paths, contents;
};

static void start_file(struct writer *writer, const char *comment)
{
	buf_truncate(&writer->text, 0);
	buf_format(&writer->text, *comment == '#' ? "# " MARK "%s\n" : "/* " MARK " */\n",
	           comment + 1);
}

static void end_file(struct writer *writer, const char *name)
{
	VEC_ADD(&writer->paths, path_join(writer->arena, writer->folder, name));
	VEC_ADD(&writer->contents, arena_text(writer->arena, writer->text.data));
}

static void plan_files(struct writer *writer, const struct survey *survey,
                       const struct advice *advice)
{
	const char *kind = advice_kind_names[advice->kind];
	for (size_t i = 0; i < advice->precompiled.count; i++) {
		start_file(writer, "/");
		advice_add_pch(&writer->text, &advice->precompiled.items[i]);
		end_file(writer, advice_pch_name(writer->arena, advice, i));
	}
	for (size_t first = 0, end; advice->kind == ADVICE_UNITY && first < advice->savings.count;
	     first = end) {
		end = advice_batch_end(survey, advice, first);
		start_file(writer, "/");
		advice_add_batch(&writer->text, survey, advice, first, end);
		end_file(writer, batch_name(survey, advice, first));
	}
	start_file(writer, "# include() it at the end of the top CMakeLists.txt.");
	advice_add_rules(&writer->text, survey, advice, writer->folder, true);
	end_file(writer, arena_format(writer->arena, "%s.cmake", kind));
	start_file(
	        writer,
	        advice->kind == ADVICE_PCH
	                ? "# Include it at the end of the Makefile."
	                : "# Include it, and link $(UNITY_OBJECTS) in place of $(UNITY_REPLACED).");
	buf_add_text(&writer->text, "BTPROF_GOAL := $(.DEFAULT_GOAL)\n");
	advice_add_rules(&writer->text, survey, advice, writer->folder, false);
	buf_add_text(&writer->text, ".DEFAULT_GOAL := $(BTPROF_GOAL)\n");
	end_file(writer, arena_format(writer->arena, "%s.mk", kind));
}

bool advice_write_files(const struct adviser *adviser, enum advice_kind only, const char *folder,
                        text_list *written, struct err *err)
{
	struct writer writer = {.arena = adviser->survey.arena, .folder = folder};
	bool ok = true;
	if (adviser->survey.build->is_redacted)
		return err_set(
		        err, "this build is redacted, so the commands that --write needs are gone");
	VEC_EACH(advice, &adviser->rows)
		if ((advice->kind == ADVICE_PCH || advice->kind == ADVICE_UNITY) &&
		    (only == ADVICE_KIND_COUNT || only == advice->kind))
			plan_files(&writer, &adviser->survey, advice);
	VEC_EACH(path, &writer.paths) {
		const char *old = file_text(writer.arena, *path);
		if (ok && file_exists(*path) && !(old && strstr(old, MARK)))
			ok = err_set(err,
			             "'%s' exists and is not btprof's, so nothing was written; "
			             "choose another folder",
			             *path);
	}
	for (size_t i = 0; ok && i < writer.paths.count; i++) {
		const char *path = writer.paths.items[i];
		ok = (file_make_shared_folders(path_parent(writer.arena, path)) &&
		      file_write_shared(path, writer.contents.items[i],
		                        strlen(writer.contents.items[i]))) ||
		     err_errno(err, "cannot write '%s'", path);
		VEC_ADD(written, path);
	}
	buf_release(&writer.text);
	free(writer.paths.items);
	free(writer.contents.items);
	return ok;
}
