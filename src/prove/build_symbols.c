#include "prove/build_symbols.h"

void build_symbols_add(struct build_symbols *symbols, const char *path, id_list links)
{
	struct built_object built = {.links = links};
	struct object_file object = {0};
	struct err ignored;
	bool is_read = path && object_file_read(&object, path, &ignored);
	symbols->has_gaps |= !is_read;
	VEC_EACH(symbol, &object.symbols) {
		if (!is_read || !symbol->is_global)
			continue;
		if (!symbol->is_defined) {
			VEC_ADD(&built.undefined, intern_text(&symbols->undefined, symbol->name));
			continue;
		}
		size_t *definer = MAP_AT_TEXT(&symbols->definers, symbol->name);
		*definer = symbols->definers.is_new &&
		                           ELF64_ST_BIND(symbol->entry->st_info) == STB_GLOBAL
		                   ? symbols->objects.count + 1
		                   : 0;
	}
	VEC_ADD(&symbols->objects, built);
	object_file_release(&object);
}

void build_symbols_finish(struct build_symbols *symbols)
{
	VEC_EACH(name, &symbols->undefined.keys)
		if (!symbols->has_gaps && !MAP_FIND_TEXT(&symbols->definers, name->bytes))
			intern_text(&symbols->external, name->bytes);
}

const struct interner *build_symbols_undefined(const struct build_symbols *symbols)
{
	return symbols->has_gaps ? NULL : &symbols->undefined;
}

static bool is_in_links(const struct built_object *object, const id_list *links)
{
	size_t found = 0;
	VEC_EACH(link, links)
		VEC_EACH(other, &object->links)
			found += *link == *other;
	return links->count && found == links->count;
}

bool *build_symbols_companions(const struct build_symbols *symbols, size_t object)
{
	bool *marks = mem_alloc(symbols->objects.count, sizeof(*marks));
	id_list queue = {0};
	VEC_ADD(&queue, (int64_t)object);
	marks[object] = true;
	for (size_t i = 0; i < queue.count; i++) {
		VEC_EACH(id, &symbols->objects.items[queue.items[i]].undefined) {
			const size_t *definer = MAP_FIND_TEXT(
			        &symbols->definers, intern_key(&symbols->undefined, (uint32_t)*id));
			if (definer && *definer && !marks[*definer - 1]) {
				marks[*definer - 1] = true;
				VEC_ADD(&queue, (int64_t)*definer - 1);
			}
		}
	}
	for (size_t i = 0; i < symbols->objects.count; i++)
		marks[i] |= is_in_links(&symbols->objects.items[i],
		                        &symbols->objects.items[object].links);
	VEC_RELEASE(&queue);
	return marks;
}

void build_symbols_release(struct build_symbols *symbols)
{
	VEC_EACH(object, &symbols->objects)
		VEC_RELEASE(&object->undefined);
	VEC_RELEASE(&symbols->objects);
	intern_release(&symbols->undefined);
	intern_release(&symbols->external);
	MAP_RELEASE(&symbols->definers);
}

void object_add_definitions(const struct object_file *object, struct interner *names)
{
	VEC_EACH(symbol, &object->symbols)
		if (symbol->is_global && symbol->is_defined)
			intern_text(names, symbol->name);
}
