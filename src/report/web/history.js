// Why this build compiled what it did, and the project's builds up to it.
"use strict";

/** A build with less than this part of the most TUs that any compiled is drawn as a partial one. */
const NEARLY_WHOLE = 0.9;

/** @param {Row[]} builds the oldest first */
function trendChart(builds) {
  const sizeOf = (/** @type {Row} */ each) => each.cpu_us ?? each.work_us;
  const most = Math.max(...builds.map(sizeOf), 1);
  const mostUnits = Math.max(...builds.map((each) => each.tus));
  const hasFailed = (/** @type {Row} */ each) => each.failed > 0 || each.exit_code > 0 || each.signal > 0;
  const colourOf = (/** @type {Row} */ each) => (hasFailed(each) ? "failed" : each.tus < NEARLY_WHOLE * mostUnits ? "other" : "parse");
  const bars = builds.map((each) => element("div", { title: `Build ${each.id}: ${formatTime(sizeOf(each))}, ${each.tus} TUs` },
    builds.length <= 12 && element("span", {}, formatTime(sizeOf(each))),
    swatch(colourOf(each), `height:${Math.max((130 * sizeOf(each)) / most, 1)}px`), builds.length <= 12 && element("span", {}, `#${each.id}`)));
  const [first, last] = [builds[0], builds[builds.length - 1]];
  const meanings = [["parse", "whole build"], ["other", "partial"], ["failed", "failed"]].filter(([colour]) => builds.some((each) => colourOf(each) === colour));
  return element("div", {},
    element("div", { class: "trend", role: "img", "aria-label": `The time of builds ${first.id} to ${last.id}, as in the table below` }, ...bars),
    legend(meanings.map(([colour, meaning]) => [swatch(colour), meaning])),
    faint(`${builds.some((each) => each.cpu_us === null) ? "CPU time, or compile time where that is unknown" : "CPU time"}, from build ${first.id} to this one. The tallest is ${formatTime(most)}.`));
}

function historyView() {
  const [block] = tablesOf(data.history);
  return [element("h1", { class: "unseen" }, "History"), whyCard(),
    card("The project's builds", [], block?.rows.length > 1 ? trendChart([...block.rows].reverse()) : faint("There is no trend yet: the database has no earlier build of this project."),
      block && drawBlock(block))];
}
