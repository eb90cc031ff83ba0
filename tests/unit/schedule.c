#include "unit.h"

#include "base/clock.h"
#include "schedule/inference.h"
#include "schedule/replay.h"

struct planned {
	int64_t start_s, wall_s;
};

struct schedule {
	struct occupancy occupancy;
	struct connections known;
	struct graph graph;
	struct replay replay;
};

/* Step N has the id N + 1. `jobs` is UNKNOWN to infer nothing. */
static void make(struct schedule *s, const struct planned *steps, size_t count, int64_t jobs,
                 int64_t cores)
{
	step_list stored = {0};
	int64_t end_s = 0;
	for (size_t i = 0; i < count; i++) {
		VEC_ADD(&stored, (struct stored_step){.id = (int64_t)i + 1,
		                                      .uid = i + 1,
		                                      .start_us = steps[i].start_s * SECOND_US,
		                                      .wall_us = steps[i].wall_s * SECOND_US,
		                                      .cpu_us = cores ? SECOND_US : UNKNOWN});
		end_s = max_i64(end_s, steps[i].start_s + steps[i].wall_s);
	}
	occupancy_make(&s->occupancy, stored, 0, end_s * SECOND_US);
	struct crowding crowding = crowding_of(&s->occupancy, cores);
	graph_init(&s->graph, &s->occupancy, &s->known, false);
	if (jobs != UNKNOWN)
		inference_add_barriers(&s->graph, &crowding, jobs);
	graph_measure(&s->graph);
	replay_init(&s->replay, &s->graph, &crowding);
}

static void release(struct schedule *s)
{
	replay_release(&s->replay);
	graph_release(&s->graph);
	occupancy_release(&s->occupancy);
	VEC_RELEASE(&s->known.dependencies);
}

static int64_t wall_s(const struct schedule *s, int64_t jobs, enum replay_order order)
{
	return replay_wall(&s->replay, jobs, order) / SECOND_US;
}

TEST(replay_keeps_within_the_bounds_of_list_scheduling)
{
	for (uint64_t first_seed = 0; first_seed < SEEDS; first_seed++) {
		uint64_t seed = first_seed;
		struct schedule s = {0};
		struct planned steps[30];
		int64_t chains_s[COUNT_OF(steps)] = {0};
		int64_t work_s = 0;
		int64_t path_s = 0;
		for (int64_t i = 0; i < (int64_t)COUNT_OF(steps); i++) {
			steps[i] = (struct planned){work_s, 1 + random_below(&seed, 20)};
			for (int64_t edges = i ? random_below(&seed, 3) : 0; edges--;) {
				int64_t before = random_below(&seed, i);
				VEC_ADD(&s.known.dependencies,
				        (struct dependency){before + 1, i + 1});
				chains_s[i] = max_i64(chains_s[i], chains_s[before]);
			}
			work_s += steps[i].wall_s;
			path_s = max_i64(path_s, chains_s[i] += steps[i].wall_s);
		}
		make(&s, steps, COUNT_OF(steps), UNKNOWN, 0);
		assert_int_equal(s.graph.critical_us, path_s * SECOND_US);
		for (enum replay_order order = REPLAY_AS_RECORDED; order <= REPLAY_LONG_FIRST;
		     order++) {
			assert_int_equal(wall_s(&s, 1, order), work_s);
			assert_int_equal(wall_s(&s, 0, order), path_s);
			for (int64_t jobs = 2; jobs <= 8; jobs++)
				assert_in_range(wall_s(&s, jobs, order),
				                max_i64(path_s, work_s / jobs),
				                path_s + (work_s - path_s) / jobs);
		}
		release(&s);
	}
}

TEST(a_long_job_that_started_last_is_better_started_first)
{
	static const struct planned steps[] = {{0, 2}, {0, 2}, {2, 4}};
	struct schedule s = {0};
	make(&s, steps, COUNT_OF(steps), UNKNOWN, 0);
	assert_int_equal(wall_s(&s, 2, REPLAY_AS_RECORDED), 6);
	assert_int_equal(wall_s(&s, 2, REPLAY_LONG_FIRST), 4);
	release(&s);
}

TEST(steps_that_shared_cores_replay_as_if_each_had_its_own)
{
	static const struct planned steps[] = {{0, 2}, {0, 2}, {0, 2}, {0, 2}};
	struct schedule s = {0};
	make(&s, steps, COUNT_OF(steps), 4, 2);
	assert_int_equal(wall_s(&s, 4, REPLAY_AS_RECORDED), 1);
	release(&s);
}

TEST(no_edge_is_inferred_while_every_slot_is_busy)
{
	for (uint64_t first_seed = 0; first_seed < SEEDS; first_seed++) {
		uint64_t seed = first_seed;
		struct schedule s = {0};
		struct planned steps[20];
		int64_t free_s[3] = {0};
		for (size_t i = 0; i < COUNT_OF(steps); i++) {
			int64_t *slot = free_s;
			for (size_t other = 1; other < COUNT_OF(free_s); other++)
				slot = free_s[other] < *slot ? &free_s[other] : slot;
			steps[i] = (struct planned){*slot, 1 + random_below(&seed, 9)};
			*slot += steps[i].wall_s;
		}
		make(&s, steps, COUNT_OF(steps), COUNT_OF(free_s), 0);
		assert_int_equal(s.graph.inferred_edges, 0);
		assert_int_equal(replay_wall(&s.replay, COUNT_OF(free_s), REPLAY_AS_RECORDED),
		                 s.occupancy.wall_us);
		release(&s);
	}
}

TEST(steps_that_left_a_slot_empty_waited_for_the_one_that_ran)
{
	static const struct planned steps[] = {{0, 5}, {5, 2}, {5, 3}};
	struct schedule s = {0};
	make(&s, steps, COUNT_OF(steps), 2, 0);
	assert_int_equal(wall_s(&s, 0, REPLAY_AS_RECORDED), 8);
	assert_int_equal(graph_slack(&s.graph, &s.graph.nodes.items[1]), SECOND_US);
	release(&s);
}

TEST(a_stretch_with_nothing_running_stays_in_every_prediction)
{
	static const struct planned steps[] = {{0, 1}, {4, 1}};
	struct schedule s = {0};
	make(&s, steps, COUNT_OF(steps), 2, 0);
	assert_int_equal(wall_s(&s, 0, REPLAY_AS_RECORDED), 5);
	release(&s);
}

/* What is left of another step's wall time, beside a compile of one second's CPU time. */
static int64_t alone_ms(int64_t compile_wall_ms, int64_t cpu_ms, int64_t wall_ms)
{
	struct occupancy occupancy = {0};
	step_list steps = {0};
	struct stored_step other = {.kind = STEP_OTHER,
	                            .wall_us = wall_ms * MILLISECOND_US,
	                            .cpu_us = cpu_ms * MILLISECOND_US,
	                            .preemptions = 1};
	VEC_ADD(&steps, (struct stored_step){.kind = STEP_COMPILE,
	                                     .wall_us = compile_wall_ms * MILLISECOND_US,
	                                     .cpu_us = SECOND_US,
	                                     .preemptions = 500});
	occupancy_make(&occupancy, steps, 0, compile_wall_ms * MILLISECOND_US);
	struct crowding crowding = crowding_of(&occupancy, 2);
	int64_t us = other.wall_us - crowding_queued_us(&crowding, &other);
	occupancy_release(&occupancy);
	return us / MILLISECOND_US;
}

TEST(a_script_on_a_busy_machine_waits_without_being_preempted)
{
	assert_int_equal(alone_ms(1500, 20, 50), 20);
	assert_int_equal(alone_ms(1000, 20, 50), 50);
	assert_in_range(alone_ms(1500, 200, 1200), 1150, 1200);
}

/* One slot, and twelve seconds outside the steps by their wrappers' account. */
TEST(pauses_count_for_no_more_than_the_cpu_time_outside_steps)
{
	struct schedule s = {0};
	step_list steps = {0};
	int64_t start_s = 0;
	for (int64_t i = 0; i < 10; i++, start_s += i == 5 ? 8 : 2)
		VEC_ADD(&steps,
		        (struct stored_step){.id = i + 1,
		                             .uid = (uint64_t)i + 1,
		                             .start_us = start_s * SECOND_US,
		                             .wall_us = SECOND_US,
		                             .cpu_us = SECOND_US,
		                             .cpu_before_us = (2 * i + 3 * (i >= 5)) * SECOND_US});
	occupancy_make(&s.occupancy, steps, 0, (start_s - 1) * SECOND_US);
	struct crowding crowding = crowding_of(&s.occupancy, 1);
	graph_init(&s.graph, &s.occupancy, &s.known, false);
	inference_add_barriers(&s.graph, &crowding, 1);
	graph_measure(&s.graph);
	replay_init(&s.replay, &s.graph, &crowding);
	assert_in_range(replay_wall(&s.replay, 1, REPLAY_AS_RECORDED), 22 * SECOND_US - 10,
	                22 * SECOND_US + 10);
	release(&s);
}

int test_schedule(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(replay_keeps_within_the_bounds_of_list_scheduling),
	        cmocka_unit_test(a_long_job_that_started_last_is_better_started_first),
	        cmocka_unit_test(steps_that_shared_cores_replay_as_if_each_had_its_own),
	        cmocka_unit_test(no_edge_is_inferred_while_every_slot_is_busy),
	        cmocka_unit_test(steps_that_left_a_slot_empty_waited_for_the_one_that_ran),
	        cmocka_unit_test(a_stretch_with_nothing_running_stays_in_every_prediction),
	        cmocka_unit_test(a_script_on_a_busy_machine_waits_without_being_preempted),
	        cmocka_unit_test(pauses_count_for_no_more_than_the_cpu_time_outside_steps),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
