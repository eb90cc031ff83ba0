#include "unit.h"

#include "advice/dominators.h"

enum {
	FILES = 12
};

/* The files that the source still reaches if `removed` is never entered, as bits. */
static unsigned reach_without(const struct unit_work *work, uint32_t removed)
{
	unsigned reached = removed != 0;
	for (int round = 0; round < FILES; round++)
		VEC_EACH(edge, &work->edges)
			if (reached >> edge->from & 1 && edge->to != removed)
				reached |= 1U << edge->to;
	return reached;
}

/* With cycles, repeated edges and files that nothing reaches. File N takes 2^N. */
static void make_graph(struct unit_work *work, uint64_t seed)
{
	*work = (struct unit_work){0};
	for (uint32_t from = 0; from < FILES; from++) {
		VEC_ADD(&work->files, (struct read_file){from + 1, 1U << from});
		for (int64_t edges = !from + random_below(&seed, 4); edges--;)
			VEC_ADD(&work->edges,
			        (struct file_edge){
			                from, 1 + (uint32_t)random_below(&seed, FILES - 1), 1});
	}
}

TEST(a_file_dominates_exactly_what_is_lost_without_it)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct unit_work work;
		struct dominators dominators;
		make_graph(&work, seed);
		dominators_find(&dominators, &work);
		unsigned all = reach_without(&work, FILES);
		for (uint32_t outer = 0; outer < FILES; outer++) {
			unsigned lost = all & ~reach_without(&work, outer);
			assert_int_equal(dominators.parent[outer] != UNREACHED, all >> outer & 1);
			assert_int_equal((unsigned)dominators.below_us[outer], lost);
			for (uint32_t inner = 0; lost && inner < FILES; inner++)
				assert_int_equal(dominators_has(&dominators, outer, inner),
				                 lost >> inner & 1);
		}
		dominators_release(&dominators);
		unit_work_release(&work);
	}
}

TEST(entries_count_the_includes_from_outside_a_file)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct unit_work work;
		struct dominators dominators;
		make_graph(&work, seed);
		dominators_find(&dominators, &work);
		for (uint32_t file = 1; file < FILES; file++) {
			uint32_t entries = 0;
			VEC_EACH(edge, &work.edges)
				entries += edge->to == file &&
				           reach_without(&work, file) >> edge->from & 1;
			assert_int_equal(dominators.entries[file], entries);
		}
		dominators_release(&dominators);
		unit_work_release(&work);
	}
}

int test_dominators(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(a_file_dominates_exactly_what_is_lost_without_it),
	        cmocka_unit_test(entries_count_the_includes_from_outside_a_file),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
