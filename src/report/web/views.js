// The first screen, the advice and the comparison.
"use strict";

const verdict = byId("verdict").textContent ?? "";
const adviceRows = rowsOf(data.advice.rows);

/**
 * @param {Row} row
 * @param {boolean} isBrief
 */
function adviceItem(row, isBrief) {
  const savings = [`${formatTime(row.predicted_cpu_us)} of CPU`, `${formatTime(row.predicted_wall_us)} of wall time`];
  const saved = savings.filter((text) => !/^(–|−|0ms)/.test(text)).join(", ");
  const overlap = row.alternative_to ? `; overlaps with ${row.alternative_to}` : "";
  return element("div", { class: isBrief ? "advice brief" : "advice" },
    element("span", {}, element("span", { class: `tag ${row.priority}` }, row.priority)),
    element("div", {}, element("h3", { title: row.action }, `${row.rank}. `, ...prose(row.action)),
      element("div", { class: "faint" }, saved && `Saves ${saved}${overlap}`),
      ...(isBrief ? [] : [...paragraphs([row.evidence]), element("pre", {}, row.edit)])),
    element("strong", {}, formatShare(row.share)));
}

/** @param {boolean} isBrief */
function adviceCard(isBrief) {
  const shown = isBrief ? adviceRows.slice(0, 3) : adviceRows;
  const more = isBrief && shown.length && element("a", { href: "#advice" }, `All ${adviceRows.length}, with the edits`);
  return card(isBrief ? "Top advice" : "Advice", [...basisTags(shown.map((row) => row.basis)), more],
    ...shown.map((row) => adviceItem(row, isBrief)),
    !shown.length && element("p", { class: "faint" }, "Nothing is worth changing."),
    ...(isBrief ? [] : paragraphs(linesOf(data.advice).slice(shown.length ? 1 : 0))));
}

function mainFigures() {
  const cores = build.cores ? `on ${build.cores} core${build.cores === 1 ? "" : "s"}` : "";
  return element("section", { class: "card" }, figures([
    ["Wall time", formatTime(build.wall_us)],
    build.cpu_us === null ? ["Compile time", formatTime(build.work_us)] : ["CPU time", formatTime(build.cpu_us)],
    ["Parallelism", hasTimeline ? `${data.timeline.parallelism.toFixed(1)}×` : "–", cores],
    ["Critical path", formatTime(data.timeline.critical_path_us)],
    ["TUs", build.tus.toLocaleString("en"), build.invocations > build.tus ? `${build.invocations.toLocaleString("en")} step${build.invocations === 1 ? "" : "s"}` : ""],
    ["Largest job", formatMemory(data.summary.max_rss_kb)],
  ]));
}

function overview() {
  const phases = rowsOf(data.summary.phases);
  const notes = linesOf(data.summary);
  const slowest = rowsOf(data.tu.top.rows).slice(0, 10);
  const phaseCard = phases.length && card("Time by phase", basisTags(phases.map((row) => row.basis)),
    phaseBar(PHASES.map((phase) => phases.find((row) => row.name === phase)?.total_us ?? 0)));
  const slowestCard = card("Slowest TUs", [...basisTags(slowest.map((row) => row.basis)), element("a", { href: "#top" }, "All rankings")], table(rankColumns("tu", true), slowest));
  slowestCard.classList.add("compact");
  return [
    element("h1", { id: "verdict" }, verdict),
    data.diff && element("p", {}, element("a", { href: "#diff" }, linesOf(data.diff)[0])),
    notes.length && element("section", { class: "card notice" }, ...paragraphs(notes)),
    mainFigures(),
    slowest.length && element("div", { class: "columns" }, element("div", { class: "stack" }, phaseCard, adviceCard(true)), slowestCard),
    timelineCard({ isBrief: true, open: (step) => (location.hash = address.of("timeline", { step: step.index })) }),
  ];
}

function diffView() {
  const diff = /** @type {Page} */ (data.diff);
  const [headline, ...rest] = linesOf(diff);
  const signed = (/** @type {number} */ us) => (us > 0 ? "+" : "") + formatTime(us);
  const causes = rowsOf(diff.causes);
  const rows = rowsOf(diff.rows);
  /** @type {Column[]} */
  const columns = [
    { title: "name", cell: (row) => entryLink(row.kind, row.name, row.label) }, column("kind", "kind"),
    column("old", "old_us", formatTime), column("new", "new_us", formatTime),
    { title: "change", cell: (row) => row.status ?? signed(row.delta_us) },
  ];
  return [
    element("h1", { class: diff.verdict }, headline),
    element("section", { class: "card" }, figures([["Old CPU time", formatTime(diff.old_cpu_us)], ["New CPU time", formatTime(diff.new_cpu_us)],
      ["Change", signed(diff.delta_us)], ["TUs that changed", String(diff.changed_tus), `of ${diff.compared_tus}`]]), ...paragraphs(rest)),
    causes.length && card("Causes", basisTags(["inferred"]), table([column("cause", "text"), column("TUs", "tus"), column("change", "delta_us", signed)], causes)),
    rows.length && card("Changes beyond noise", basisTags(rows.map((row) => row.basis)), table(columns, rows)),
  ];
}
