#include "advice/files.h"

#include "advice/quoting.h"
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

void advice_add_batch(struct buf *out, const struct compile_groups *compiles,
                      const struct advice *advice, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++)
		buf_format(out, "#include \"%s\"\n",
		           compiles->units.items[advice->savings.items[i].unit].facts.source);
}

static const char *batch_name(const struct compile_groups *compiles, const struct advice *advice,
                              size_t first)
{
	const struct grouped_unit *unit = &compiles->units.items[advice->savings.items[first].unit];
	return arena_format(compiles->arena, "unity%zu.%s", unit->batch,
	                    compiles->groups.items[unit->group].is_cxx ? "cpp" : "c");
}

static void add_cmake_word(struct buf *out, const char *before, const char *text)
{
	buf_add_text(out, before);
	quoting_add_cmake_word(out, text);
}

/* As the Makefile is likely to name it. */
static const char *object_name(const struct compile_groups *compiles,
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

/* `flags` go before the input, and are split at spaces. */
static void add_make_rule(struct buf *out, struct arena *arena, const struct group *group,
                          const char *flags, const char *input, const char *output)
{
	const char *depfile = arena_format(arena, "%s.d", output);
	const char *const files[] = {"-MF", depfile, input, "-o", output};
	struct buf quoted = {0};
	quoting_add_make_command(&quoted, &depfile, 1, true);
	quoting_add_make_name(out, output);
	buf_add_text(out, ": ");
	quoting_add_make_name(out, input);
	buf_add_text(out, group->flags.words.count ? "\n\t" : group->is_cxx ? "\n\tc++" : "\n\tcc");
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

/* An object that make cannot name does without the header. */
static void add_pch_for_make(struct buf *out, const struct compile_groups *compiles,
                             const struct group *group, const char *header, size_t number)
{
	const struct pch_model *pch_model = group->family->pch_model;
	const char *output =
	        arena_format(compiles->arena, "%s%s", header, pch_model->pch_extension);
	buf_format(out, "PCH_USERS_%zu :=", number);
	for (size_t i = group->first; i < group->first + group->count; i++) {
		const char *object = object_name(compiles, &compiles->units.items[i]);
		if (quoting_unfit_for_make(object))
			continue;
		buf_add_char(out, ' ');
		quoting_add_make_name(out, object);
	}
	buf_format(out, "\n$(PCH_USERS_%zu): private override %s += -include ", number,
	           group->is_cxx ? "CXXFLAGS" : "CFLAGS");
	quoting_add_make_command(out, &header, 1, false);
	buf_format(out, "\n$(PCH_USERS_%zu): | ", number);
	quoting_add_make_name(out, output);
	buf_add_char(out, '\n');
	add_make_rule(out, compiles->arena, group,
	              arena_format(compiles->arena, "%s -x %s-header", pch_model->pch_flag,
	                           group->is_cxx ? "c++" : "c"),
	              header, output);
}

/* CMake gives a target's precompiled header to all of its sources. */
static void add_exemptions(struct buf *out, const struct compile_groups *compiles,
                           const char *target)
{
	VEC_EACH(unit, &compiles->units) {
		const struct group *group = &compiles->groups.items[unit->group];
		if (!group->early_macros || !text_equal(group->target, target))
			continue;
		add_cmake_word(out, "set_source_files_properties( ", unit->facts.source);
		add_cmake_word(out, " TARGET_DIRECTORY ", target);
		buf_add_text(out, " PROPERTIES SKIP_PRECOMPILE_HEADERS ON)\n");
	}
}

static void add_pch_rules(struct buf *out, const struct compile_groups *compiles,
                          const struct advice *advice, const char *folder, bool for_cmake)
{
	for (size_t i = 0; i < advice->precompiled.count; i++) {
		const struct group *group =
		        &compiles->groups.items[advice->precompiled.items[i].group];
		const char *header = path_join(compiles->arena, folder,
		                               advice_pch_name(compiles->arena, advice, i));
		if (!for_cmake) {
			add_pch_for_make(out, compiles, group, header, i + 1);
			continue;
		}
		add_cmake_word(out, "target_precompile_headers(",
		               group->target ? group->target : "YOUR_TARGET");
		buf_format(out,
		           " PRIVATE \"$<$<COMPILE_LANGUAGE:%s>:", group->is_cxx ? "CXX" : "C");
		quoting_add_cmake_text(out, header);
		buf_add_text(out, ">\")\n");
		if (group->target)
			add_exemptions(out, compiles, group->target);
	}
}

static void add_unity_rules(struct buf *out, const struct compile_groups *compiles,
                            const struct advice *advice, const char *folder, bool for_cmake)
{
	const struct group *previous = NULL;
	for (size_t first = 0, end; first < advice->savings.count; first = end) {
		const struct grouped_unit *leader =
		        &compiles->units.items[advice->savings.items[first].unit];
		const struct group *group = &compiles->groups.items[leader->group];
		const char *target = group->target ? group->target : "YOUR_TARGET";
		end = advice_batch_end(compiles, advice, first);
		if (for_cmake && group != previous) {
			add_cmake_word(out, "set_target_properties(", target);
			buf_add_text(out, " PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)\n");
		}
		previous = group;
		buf_add_text(out, for_cmake ? "set_source_files_properties(" : "UNITY_REPLACED +=");
		for (size_t i = first; i < end; i++) {
			const struct grouped_unit *unit =
			        &compiles->units.items[advice->savings.items[i].unit];
			buf_add_text(out, for_cmake ? "\n  " : " ");
			if (for_cmake)
				quoting_add_cmake_word(out, unit->facts.source);
			else
				quoting_add_make_name(out, object_name(compiles, unit));
		}
		if (for_cmake) {
			add_cmake_word(out, "\n  TARGET_DIRECTORY ", target);
			buf_format(out, " PROPERTIES UNITY_GROUP batch%zu)\n", leader->batch);
			continue;
		}
		const char *source =
		        path_join(compiles->arena, folder, batch_name(compiles, advice, first));
		const char *object = arena_format(compiles->arena, "%s.o", source);
		buf_add_text(out, "\nUNITY_OBJECTS += ");
		quoting_add_make_name(out, object);
		buf_add_char(out, '\n');
		add_make_rule(out, compiles->arena, group, "-c", source, object);
	}
}

void advice_add_rules(struct buf *out, const struct compile_groups *compiles,
                      const struct advice *advice, const char *folder, bool for_cmake)
{
	(advice->kind == ADVICE_PCH ? add_pch_rules : add_unity_rules)(out, compiles, advice,
	                                                               folder, for_cmake);
}

void advice_add_inclusion(struct buf *out, const struct advice *advice, const char *folder,
                          bool for_cmake)
{
	buf_add_text(out, for_cmake ? "include(\"" : "include ");
	(for_cmake ? quoting_add_cmake_text : quoting_add_make_name)(out, folder);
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

static void plan_files(struct writer *writer, const struct compile_groups *compiles,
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
		end = advice_batch_end(compiles, advice, first);
		start_file(writer, "/");
		advice_add_batch(&writer->text, compiles, advice, first, end);
		end_file(writer, batch_name(compiles, advice, first));
	}
	start_file(writer, "# include() it at the end of the top CMakeLists.txt.");
	advice_add_rules(&writer->text, compiles, advice, writer->folder, true);
	end_file(writer, arena_format(writer->arena, "%s.cmake", kind));
	start_file(
	        writer,
	        advice->kind == ADVICE_PCH
	                ? "# Include it at the end of the Makefile."
	                : "# Include it, and link $(UNITY_OBJECTS) in place of $(UNITY_REPLACED).");
	buf_add_text(&writer->text, "BTPROF_GOAL := $(.DEFAULT_GOAL)\n");
	advice_add_rules(&writer->text, compiles, advice, writer->folder, false);
	buf_add_text(&writer->text, ".DEFAULT_GOAL := $(BTPROF_GOAL)\n");
	end_file(writer, arena_format(writer->arena, "%s.mk", kind));
}

static bool is_fit(char unfit, const char *name, const char *place, struct err *err)
{
	return !unfit || err_set(err, "nothing was written: the '%c' in '%s' is not safe in %s",
	                         unfit, name, place);
}

static bool has_fit_command(const struct group *group, struct err *err)
{
	VEC_EACH(word, &group->flags.words)
		if (!is_fit(strchr(*word, '\n') ? '\n' : '\0', *word, "a Makefile", err))
			return false;
	return true;
}

/* A unity build's objects go on to the link, in a recipe that is not ours to quote. */
static bool has_fit_names(const struct compile_groups *compiles, const struct advice *advice,
                          const char *folder, struct err *err)
{
	bool ok = is_fit(quoting_unfit_for_folder(folder), folder,
	                 "a build file; choose another folder", err);
	VEC_EACH(precompiled, &advice->precompiled) {
		ok = ok && has_fit_command(&compiles->groups.items[precompiled->group], err);
		VEC_EACH(header, &precompiled->headers) {
			const char *path =
			        arena_copy(compiles->arena, *header + 1, strlen(*header) - 2);
			ok = ok &&
			     is_fit(quoting_unfit_for_include(path), path, "an #include", err);
		}
	}
	for (size_t i = 0; advice->kind == ADVICE_UNITY && i < advice->savings.count; i++) {
		const struct grouped_unit *unit =
		        &compiles->units.items[advice->savings.items[i].unit];
		const struct group *group = &compiles->groups.items[unit->group];
		const char *source = unit->facts.source;
		const char *object = object_name(compiles, unit);
		const char *unquoted = group->target ? NULL : strpbrk(folder, " &'()!{}");
		ok = ok && has_fit_command(group, err) &&
		     is_fit(quoting_unfit_for_include(source), source, "an #include", err) &&
		     is_fit(quoting_unfit_for_make(object), object, "a Makefile", err) &&
		     is_fit(*(unquoted ? unquoted : ""), folder,
		            "the command that links; choose another folder", err);
	}
	return ok;
}

bool advice_write_files(const struct adviser *adviser, enum advice_kind only, const char *folder,
                        text_list *written, struct err *err)
{
	struct writer writer = {.arena = adviser->compiles.arena, .folder = folder};
	bool ok = true;
	if (adviser->compiles.build->is_redacted)
		return err_set(
		        err, "this build is redacted, so the commands that --write needs are gone");
	VEC_EACH(advice, &adviser->rows)
		if (ok && (advice->kind == ADVICE_PCH || advice->kind == ADVICE_UNITY) &&
		    (only == ADVICE_KIND_COUNT || only == advice->kind) &&
		    (ok = has_fit_names(&adviser->compiles, advice, folder, err)))
			plan_files(&writer, &adviser->compiles, advice);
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
	VEC_RELEASE(&writer.paths);
	VEC_RELEASE(&writer.contents);
	return ok;
}
