/* The report's steps: their times, what they waited for, and as much of their insides as fits. */
#include "report/parts.h"

#include "base/heap.h"
#include "base/text.h"
#include "query/nesting.h"
#include "query/short_paths.h"
#include "store/totals.h"
#include "view/formats.h"

#include <math.h>
#include <string.h>

/* Flame charts are added, the longest step's first, until the file is about this large. */
enum {
	BUDGET_BYTES = 12 << 20,
	MOST_FLAMES = 2500
};
/* No event is kept that is narrower than this part of its step, or of the build. */
enum {
	STEP_RESOLUTION = 5000,
	BUILD_RESOLUTION = 300000
};
enum {
	WAITS_SHOWN = 4,
	MOST_LOAD_POINTS = 4000,
	LONGEST_COMMAND = 4000
};

static const struct column step_columns[] = {{"name", NULL, COLUMN_PLAIN},
                                             {"label", NULL, COLUMN_PLAIN},
                                             {"kind", NULL, COLUMN_PLAIN},
                                             {"wall_us", NULL, COLUMN_TIME},
                                             {"cpu_us", NULL, COLUMN_TIME},
                                             {"memory_kb", NULL, COLUMN_MEMORY},
                                             /* In thousandths of the wall time. */
                                             {"parse", NULL, COLUMN_COUNT},
                                             {"instantiate", NULL, COLUMN_COUNT},
                                             {"optimize", NULL, COLUMN_COUNT},
                                             {"codegen", NULL, COLUMN_COUNT}};
static const struct column node_columns[] = {{"start_us", NULL, COLUMN_TIME},
                                             {"lane", NULL, COLUMN_COUNT},
                                             {"slack_us", NULL, COLUMN_TIME},
                                             {"critical", NULL, COLUMN_COUNT}};

static void put_step(struct report *report, struct table *table, const struct stored_step *step,
                     const text_list *names)
{
	int64_t phases[PHASE_COUNT] = {0};
	store_sum_phases(report->chosen->store, step->id, phases);
	for (int phase = 0; phase < PHASE_COUNT; phase++)
		phases[phase] = phases[phase] * 1000 / max_i64(step->wall_us, 1);
	TABLE_PUT(table, step_columns, value_text(step->name),
	          value_text(short_path(names, step->name)),
	          value_text(step_kind_names[step->kind]), value_integer(step->wall_us),
	          value_if_known(step->cpu_us), value_if_known(step->max_rss_kb),
	          value_integer(phases[PHASE_PARSE]), value_integer(phases[PHASE_INSTANTIATE]),
	          value_integer(phases[PHASE_OPTIMIZE]), value_integer(phases[PHASE_CODEGEN]));
}

/* About how large the file is so far. */
static size_t report_bytes(const struct report *report)
{
	return report->data.length + report->strings.key_bytes * 5 / 4;
}

/* The steps that it waited for, through any meeting points; those that ended last. */
static void find_waits(const struct graph *graph, const struct node *node, enum edge_cause cause,
                       int depth, struct heap *latest)
{
	VEC_EACH(edge, &node->before) {
		const struct node *before = &graph->nodes.items[edge->node];
		enum edge_cause weakest = edge->cause > cause ? edge->cause : cause;
		if (before->step)
			heap_push(latest, -(before->start_us + before->wall_us),
			          edge->node * 4 + weakest);
		else if (depth < 2)
			find_waits(graph, before, weakest, depth + 1, latest);
	}
}

static void add_waits(struct page *page, const struct timeline *timeline)
{
	id_list numbers = {0};
	for (size_t i = 0; i < timeline->occupancy.steps.count; i++) {
		struct heap latest = {0};
		find_waits(&timeline->graph, &timeline->graph.nodes.items[i], EDGE_FILE, 0,
		           &latest);
		for (size_t shown = 0, before = SIZE_MAX; shown < WAITS_SHOWN && latest.count;) {
			size_t found = heap_pop(&latest).value;
			/* Of several edges from one step, the surest comes first. */
			if (found / 4 == before)
				continue;
			before = found / 4;
			shown++;
			VEC_ADD(&numbers, (int64_t)i);
			VEC_ADD(&numbers, (int64_t)(found / 4));
			VEC_ADD(&numbers, (int64_t)(found % 4));
		}
		VEC_RELEASE(&latest);
	}
	json_write_key(page, "waits");
	json_write_numbers(&page->out, numbers.items, numbers.count);
	VEC_RELEASE(&numbers);
}

/* Where segments are too many, each point has the averages of several. */
static void add_load(struct page *page, const struct occupancy *occupancy)
{
	id_list numbers = {0};
	size_t stride = occupancy->segments.count / MOST_LOAD_POINTS + 1;
	for (size_t first = 0; first < occupancy->segments.count; first += stride) {
		double sums[2] = {0};
		int64_t start_us = occupancy->segments.items[first].start_us;
		int64_t end_us = start_us;
		for (size_t i = first; i < first + stride && i < occupancy->segments.count; i++) {
			const struct segment *segment = &occupancy->segments.items[i];
			sums[0] += 100.0 * (double)segment->running *
			           (double)(segment->end_us - segment->start_us);
			sums[1] += (double)segment->memory_kb *
			           (double)(segment->end_us - segment->start_us);
			end_us = segment->end_us;
		}
		VEC_ADD(&numbers, start_us);
		for (size_t i = 0; i < COUNT_OF(sums); i++)
			VEC_ADD(&numbers, llround(sums[i] / (double)max_i64(end_us - start_us, 1)));
	}
	json_write_key(page, "load");
	json_write_numbers(&page->out, numbers.items, numbers.count);
	VEC_RELEASE(&numbers);
}

static void add_schedule(struct page *page, const struct timeline *timeline)
{
	const struct graph *graph = &timeline->graph;
	page_field(page, "wall_us", value_integer(timeline->occupancy.wall_us));
	page_field(page, "parallelism", value_real(timeline->parallelism));
	page_field(page, "critical_path_us", value_integer(graph->critical_us));
	page_field(page, "inferred_edges", value_integer((int64_t)graph->inferred_edges));
	add_waits(page, timeline);
	add_load(page, &timeline->occupancy);
}

static void add_step_table(struct report *report, const step_list *steps,
                           const struct timeline *timeline)
{
	struct page page = report_start_page(report);
	struct table table = TABLE_OF(step_columns);
	text_list names = {0};
	TABLE_EXTEND(&table, node_columns);
	VEC_EACH(step, steps)
		VEC_ADD(&names, step->name);
	short_paths_prepare(&names);
	for (size_t i = 0; i < steps->count; i++) {
		const struct node *node = timeline ? &timeline->graph.nodes.items[i] : NULL;
		put_step(report, &table, &steps->items[i], &names);
		TABLE_PUT(&table, node_columns, value_if_known(node ? node->start_us : UNKNOWN),
		          value_if_known(node ? (int64_t)timeline->occupancy.lanes[i] : UNKNOWN),
		          value_if_known(node ? graph_slack(&timeline->graph, node) : UNKNOWN),
		          value_integer(node && node->is_critical));
	}
	page_table(&page, "steps", &table);
	if (timeline)
		add_schedule(&page, timeline);
	buf_add_text(&report->data, "\"timeline\":");
	report_end_page(report, &page);
	VEC_RELEASE(&names);
}

static uint32_t pack_command(struct report *report, const struct stored_step *step)
{
	struct arena arena = {0};
	const char *command = store_command_text(report->chosen->store, &arena, step->id, NULL);
	uint32_t id = command && strlen(command) <= LONGEST_COMMAND
	                      ? intern_text(&report->strings, command)
	                      : 0;
	arena_release(&arena);
	return id;
}

static bool add_flame(struct report *report, const struct stored_step *step, struct err *err)
{
	struct nesting nesting;
	int64_t shortest_us = max_i64(step->wall_us / STEP_RESOLUTION,
	                              report->chosen->sums.work_us / BUILD_RESOLUTION);
	bool ok = nesting_load(&nesting, report->chosen->store, step, shortest_us, err);
	id_list numbers = {0};
	int64_t previous_us = 0;
	VEC_ADD(&numbers, pack_command(report, step));
	VEC_ADD(&numbers, nesting.dropped ? shortest_us : 0);
	VEC_EACH(frame, &nesting.frames) {
		const int64_t fields[] = {(int64_t)frame->depth, frame->start_us - previous_us,
		                          frame->end_us - frame->start_us, frame->kind,
		                          json_pack_text(&report->strings, frame->name)};
		for (size_t i = 0; frame->depth && i < COUNT_OF(fields); i++)
			VEC_ADD(&numbers, fields[i]);
		previous_us = frame->start_us;
	}
	json_write_numbers(&report->data, numbers.items, numbers.count);
	VEC_RELEASE(&numbers);
	nesting_release(&nesting);
	return ok;
}

static bool add_flames(struct report *report, const step_list *steps, struct err *err)
{
	struct heap longest = {0};
	size_t added = 0;
	bool ok = true;
	for (size_t i = 0; i < steps->count; i++)
		heap_push(&longest, -steps->items[i].wall_us, i);
	buf_add_text(&report->data, "\"flames\":{");
	for (; ok && longest.count && added < MOST_FLAMES && report_bytes(report) < BUDGET_BYTES;
	     added++) {
		size_t index = heap_pop(&longest).value;
		progress_report(
		        report->progress, "Reporting",
		        0.65 + 0.35 * (double)added /
		                        (double)min_i64((int64_t)steps->count, MOST_FLAMES));
		buf_format(&report->data, "%s\"%zu\":", added ? ",\n" : "", index);
		ok = add_flame(report, &steps->items[index], err);
	}
	buf_add_text(&report->data, "},\n\"kinds\":[");
	for (int kind = 0; kind < KIND_COUNT; kind++)
		buf_format(&report->data, "%s\"%s\"", kind ? "," : "", kind_names[kind]);
	buf_add_text(&report->data, "],\n");
	if (longest.count)
		VEC_ADD(&report->left_out,
		        arena_format(report->arena,
		                     "Only the %zu longest of %zu steps have a flame chart and a "
		                     "command. `btprof export trace --in TU` gives any other.",
		                     added, steps->count));
	if (added)
		VEC_ADD(&report->left_out,
		        "Flame charts leave out their shortest events, whose time stays with the "
		        "event around them. Very long names lose their innermost arguments.");
	VEC_RELEASE(&longest);
	return ok;
}

bool report_add_steps(struct report *report, const struct timeline *timeline, struct err *err)
{
	step_list untimed = {0};
	if (!timeline)
		store_list_steps(report->chosen->store, report->arena, report->chosen->build->id,
		                 &untimed);
	const step_list *steps = timeline ? &timeline->occupancy.steps : &untimed;
	add_step_table(report, steps, timeline);
	bool ok = add_flames(report, steps, err);
	VEC_RELEASE(&untimed);
	return ok;
}
