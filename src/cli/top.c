#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/command.h"
#include "query/build_ref.h"
#include "query/coverage.h"
#include "view/rows.h"

#include <inttypes.h>
#include <string.h>

enum {
	DEFAULT_ROWS = 20
};

static bool read_query(struct context *context, struct rank_query *query, struct err *err)
{
	const struct options *options = &context->options;
	const char *kind_word =
	        options->operands.count ? options->operands.items[0] : options->values[OPTION_BY];
	const char *root = options->values[OPTION_ROOT];
	int kind = KIND_TU;
	int sort = SORT_TOTAL;
	int64_t limit = DEFAULT_ROWS;
	if (options->operands.count && options->values[OPTION_BY])
		return err_set(err, "unexpected argument '%s'; to filter by name, use --match",
		               kind_word);
	if (!choice_read(kind_word, "KIND", kind_names, KIND_COUNT, &kind, err) ||
	    !choice_read(options->values[OPTION_SORT], "sort KEY", sort_key_names, SORT_KEY_COUNT,
	                 &sort, err) ||
	    !options_count(options, OPTION_LIMIT, &limit, err))
		return false;
	*query = (struct rank_query){(enum kind)kind,
	                             (enum sort_key)sort,
	                             (size_t)limit,
	                             options->values[OPTION_MATCH],
	                             options->values[OPTION_IN],
	                             NULL,
	                             true,
	                             NULL};
	if (root) {
		/* The root of an import may exist only on another machine. */
		const char *real = path_real(&context->arena, root);
		query->root = real ? real : path_tidy(arena_text(&context->arena, root));
	} else if (options->values[OPTION_PROJECT] && context->build) {
		query->root = context->build->root;
	}
	return true;
}

static bool check(struct context *context, struct err *err)
{
	struct rank_query query;
	return read_query(context, &query, err);
}

static const char *describe_filters(struct arena *arena, const struct rank_query *query,
                                    const struct ranking *ranking)
{
	return arena_format(
	        arena, "%s%s%s",
	        query->match ? arena_format(arena, " matching '%s'", query->match) : "",
	        ranking->source ? arena_format(arena, " in %s", path_base(ranking->source)) : "",
	        query->root ? arena_format(arena, " under %s", query->root) : "");
}

static void explain_emptiness(struct context *context, const struct rank_query *query,
                              const struct ranking *ranking)
{
	struct arena *arena = &context->arena;
	struct caveat_subject subject = context_subject(context);
	const char *why = caveat_for_empty_kind(&subject, query->kind);
	if (ranking->entries || (query->root && query->kind == KIND_DIRECTORY))
		why = arena_format(
		        arena, "There are no %s%s.%s", rows_kind_plural(arena, query->kind),
		        describe_filters(arena, query, ranking),
		        query->root
		                ? " If the project is wider than that, name its folder with --root."
		                : "");
	page_note(&context->page, why);
}

static void describe_coverage(struct context *context, const struct rank_query *query,
                              const struct ranking *ranking)
{
	struct arena *arena = &context->arena;
	struct page *page = &context->page;
	double share = (double)ranking->covered_us / (double)max_i64(context->sums.work_us, 1);
	page_field(page, "entries", value_integer((int64_t)ranking->matches));
	page_field(page, "covered_us", value_integer(ranking->covered_us));
	page_field(page, "covered_share", value_real(share));
	page_field(page, "covered_is_lower_bound", value_boolean(ranking->covers_more));
	if (!ranking->rows.count)
		return;
	page_line(page, STYLE_PLAIN, "%zu of %zu %s%s, covering %s%s%s: %s of the %s %s.",
	          ranking->rows.count, ranking->matches, rows_kind_plural(arena, query->kind),
	          describe_filters(arena, query, ranking), ranking->covers_more ? "at least " : "",
	          format_time(arena, ranking->covered_us),
	          query->sort == SORT_SELF ? " of self time" : "", format_share(arena, share),
	          query->build_ids ? "builds'" : "build's",
	          format_time(arena, context->sums.work_us));
	bool has_overlap = false;
	VEC_EACH(row, &ranking->rows)
		has_overlap |= coverage_repeats_others(query->kind, row->name);
	if (has_overlap)
		page_line(page, STYLE_FAINT,
		          "The rows for phases, for the front end and with | repeat the others, "
		          "and are not in that sum.");
}

static void describe_basis(struct context *context, const struct rank_query *query,
                           const struct ranking *ranking)
{
	bool has_basis[BASIS_COUNT] = {false};
	VEC_EACH(row, &ranking->rows)
		has_basis[row->figures.basis] = true;
	if (has_basis[BASIS_SAMPLED])
		page_line(&context->page, STYLE_FAINT, "GCC's times are sampled%s.",
		          query->kind == KIND_PHASE ? "" : "; a count with + is a lower bound");
	if (has_basis[BASIS_INFERRED] && query->kind != KIND_TRIGGER)
		page_line(&context->page, STYLE_FAINT,
		          "Some times are inferred: one command compiled several TUs.");
	if (ranking->rows.count && ranking_key(&ranking->rows.items[0].figures, query->sort) < 0)
		page_note(&context->page, arena_format(&context->arena,
		                                       "These rows have no %s figures, so they are "
		                                       "in order of total time.",
		                                       sort_key_names[query->sort]));
}

/* From here on, shares are of all those builds' time. */
static bool widen_to_history(struct context *context, struct rank_query *query, id_list *ids,
                             struct err *err)
{
	int64_t age_us = UNKNOWN;
	if (!options_duration(&context->options, OPTION_SINCE, &age_us, err) || age_us == UNKNOWN)
		return age_us == UNKNOWN && !context->options.values[OPTION_SINCE];
	build_ref_list_since(&context->builds, context->build, clock_date_us() - age_us, ids);
	if (!ids->count)
		return err_set(err, "this project has no build in the last %s",
		               context->options.values[OPTION_SINCE]);
	query->build_ids = ids;
	context->sums.work_us = 0;
	VEC_EACH(id, ids) {
		struct build_sums sums;
		store_sum_build(context->store, &context->arena, *id, &sums);
		context->sums.work_us += sums.work_us;
	}
	page_field(&context->page, "builds", value_integer((int64_t)ids->count));
	page_line(&context->page, STYLE_BOLD, "Ranked over the %s of the last %s",
	          format_count(&context->arena, (int64_t)ids->count, "build"),
	          context->options.values[OPTION_SINCE]);
	return true;
}

static bool run(struct context *context, struct err *err)
{
	id_list build_ids = {0};
	struct rank_query query;
	struct ranking ranking = {0};
	struct table table = {0};
	struct page *page = &context->page;
	struct caveat_subject subject = context_subject(context);
	text_list notes = {0};
	rows_introduce_build(page, context->build, &context->sums);
	if (!read_query(context, &query, err) ||
	    !widen_to_history(context, &query, &build_ids, err) ||
	    !ranking_make(&ranking, context->store, &context->arena, context->build,
	                  context->sums.work_us, &query, err)) {
		ranking_release(&ranking);
		VEC_RELEASE(&build_ids);
		return false;
	}
	page_field(page, "kind", value_text(kind_names[query.kind]));
	page_field(page, "sort", value_text(sort_key_names[query.sort]));
	page_gap(page);
	rows_add_ranking(&table, &context->arena, &ranking,
	                 &(struct rank_view){.kind = query.kind, .sort = query.sort});
	page_table(page, "rows", &table);
	page_gap(page);
	describe_coverage(context, &query, &ranking);
	describe_basis(context, &query, &ranking);
	if (!ranking.rows.count)
		explain_emptiness(context, &query, &ranking);
	if (query.kind != KIND_TU && query.kind != KIND_DIRECTORY && query.kind != KIND_LINK &&
	    (query.kind != KIND_TIMEVAR || !ranking.entries))
		caveats_about_detail(&subject, &notes);
	caveats_about_coverage(&subject, &notes);
	context_add_notes(context, &notes);
	VEC_RELEASE(&build_ids);
	table_release(&table);
	ranking_release(&ranking);
	return true;
}

const struct command top_command = {
        .name = "top",
        .usage = "[--by KIND] [OPTIONS]",
        .summary = "rank TUs, headers, instantiations, functions and more",
        .help = "Ranks the costliest entries of one KIND, 20 unless -n says otherwise.\n\n"
                "Total time includes nested entries. Self time leaves out nested entries of the\n"
                "same kind, so self times add up. Share is of the build's compile and link "
                "time.\n\n"
                "Examples:\n"
                "  btprof top --by instantiation\n"
                "  btprof top --by header --sort self\n"
                "  btprof top --by function --in parser.cpp --project\n",
        .options = QUERY_OPTIONS | TAKES(BY) | TAKES(SORT) | TAKES(LIMIT) | TAKES(MATCH) |
                   TAKES(IN) | TAKES(PROJECT) | TAKES(ROOT) | TAKES(SINCE),
        .most_operands = 1,
        .needs = NEEDS_BUILD,
        .check = check,
        .run = run,
};
