/* The iterative algorithm of Cooper, Harvey and Kennedy. */
#include "advice/dominators.h"

#include <stdlib.h>
#include <string.h>

struct walk {
	size_t *first_edge;  /* by file, and one more */
	uint32_t *finished;  /* by file: its place in `order` */
	VEC(uint32_t) order; /* each file after all that it reaches first */
};

static void walk_graph(struct walk *walk, const struct unit_work *work)
{
	size_t count = work->files.count;
	size_t *next_edge = mem_alloc(count, sizeof(*next_edge));
	bool *seen = mem_alloc(count, sizeof(*seen));
	VEC(uint32_t) stack = {0};
	walk->first_edge = mem_alloc(count + 1, sizeof(*walk->first_edge));
	walk->finished = mem_alloc(count, sizeof(*walk->finished));
	VEC_EACH(edge, &work->edges)
		walk->first_edge[edge->from + 1]++;
	for (size_t file = 0; file < count; file++)
		walk->first_edge[file + 1] += next_edge[file] = walk->first_edge[file];
	VEC_ADD(&stack, 0);
	seen[0] = true;
	while (stack.count) {
		uint32_t file = stack.items[stack.count - 1];
		if (next_edge[file] == walk->first_edge[file + 1]) {
			walk->finished[file] = (uint32_t)walk->order.count;
			VEC_ADD(&walk->order, file);
			stack.count--;
			continue;
		}
		uint32_t included = work->edges.items[next_edge[file]++].to;
		if (!seen[included])
			VEC_ADD(&stack, included);
		seen[included] = true;
	}
	free(next_edge);
	free(seen);
	VEC_RELEASE(&stack);
}

static uint32_t meet(const struct walk *walk, const uint32_t *parent, uint32_t a, uint32_t b)
{
	while (a != b) {
		if (walk->finished[a] < walk->finished[b])
			a = parent[a];
		else
			b = parent[b];
	}
	return a;
}

static bool refine(const struct walk *walk, const struct unit_work *work, uint32_t *parent)
{
	bool changed = false;
	for (size_t i = walk->order.count; i--;) {
		uint32_t file = walk->order.items[i];
		for (size_t edge = walk->first_edge[file]; edge < walk->first_edge[file + 1];
		     edge++) {
			uint32_t *known = &parent[work->edges.items[edge].to];
			uint32_t met =
			        *known == UNREACHED ? file : meet(walk, parent, *known, file);
			changed |= met != *known;
			*known = met;
		}
	}
	return changed;
}

bool dominators_has(const struct dominators *dominators, uint32_t outer, uint32_t inner)
{
	while (inner && inner != outer && inner != UNREACHED)
		inner = dominators->parent[inner];
	return inner == outer;
}

void dominators_find(struct dominators *dominators, const struct unit_work *work)
{
	size_t count = work->files.count;
	struct walk walk = {0};
	uint32_t *parent = dominators->parent = mem_alloc(count, sizeof(*parent));
	dominators->entries = mem_alloc(count, sizeof(*dominators->entries));
	dominators->below_us = mem_alloc(count, sizeof(*dominators->below_us));
	memset(parent, 0xff, count * sizeof(*parent));
	parent[0] = 0;
	walk_graph(&walk, work);
	while (refine(&walk, work, parent))
		;
	VEC_EACH(file, &walk.order) {
		dominators->below_us[*file] += work->files.items[*file].self_us;
		if (*file)
			dominators->below_us[parent[*file]] += dominators->below_us[*file];
	}
	VEC_EACH(edge, &work->edges)
		if (parent[edge->from] != UNREACHED &&
		    (walk.finished[edge->from] > walk.finished[edge->to] ||
		     !dominators_has(dominators, edge->to, edge->from)))
			dominators->entries[edge->to]++;
	free(walk.first_edge);
	free(walk.finished);
	VEC_RELEASE(&walk.order);
}

void dominators_release(struct dominators *dominators)
{
	free(dominators->parent);
	free(dominators->entries);
	free(dominators->below_us);
}
