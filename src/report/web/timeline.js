// The steps in their job slots, with the load beneath; and the view of one step.
"use strict";

/** @type {Record<string, string>} */
const STEP_COLOURS = { compile: "parse", link: "instantiate", archive: "optimize", other: "other" };
const EDGE_CAUSES = ["wrote a file that it reads", "ran before it", "inferred from timing"];
const hasTimeline = data.timeline.wall_us !== undefined;

/**
 * @param {Row} step
 * @returns {number[]} thousandths of its time, by phase
 */
function phasesOf(step) {
  const known = PHASES.slice(0, -1).map((phase) => step[phase]);
  return [...known, Math.max(1000 - known.reduce((sum, part) => sum + part), 0)];
}

/**
 * @param {Chart} chart
 * @param {{title: string, at: number, top: number, height: number, format: (value: number) => string}} curve
 *   `at` is its place among the three numbers of each point
 */
function drawCurve(chart, { title, at, top, height, format }) {
  const { context } = chart;
  /** @type {number[]} */
  const load = data.timeline.load;
  let most = 0;
  for (let point = at; point < load.length; point += 3) most = Math.max(most, load[point]);
  if (!most) return;
  const area = new Path2D();
  const clamp = (/** @type {number} */ us) => Math.min(Math.max(chart.xOf(us), 0), chart.width);
  area.moveTo(0, top + height);
  for (let point = 0; point < load.length; point += 3) {
    const y = top + height * (1 - load[point + at] / most);
    area.lineTo(clamp(load[point]), y);
    area.lineTo(clamp(load[point + 3] ?? chart.options.length), y);
  }
  area.lineTo(chart.width, top + height);
  context.fillStyle = chart.fill(at === 1 ? "bar" : "other");
  context.fill(area);
  context.fillStyle = chart.fill("card");
  context.fillRect(0, top - 2, chart.gutter, height + 4);
  context.fillStyle = chart.fill("faint");
  context.fillText(title, 0, top + height / 2 - 6);
  context.fillText(`≤${format(most)}`, 0, top + height / 2 + 7);
}

/**
 * @param {Chart} chart
 * @param {Bar[]} path
 * @param {number} curveHeight
 */
function decorateTimeline(chart, path, curveHeight) {
  const { context, barsEnd } = chart;
  for (const bar of path) chart.outline(bar, "ink", 2);
  context.fillStyle = chart.fill("card");
  context.fillRect(0, AXIS_HEIGHT - 1, chart.gutter - 1, chart.height);
  context.fillStyle = chart.fill("faint");
  const stride = Math.ceil(14 / chart.options.rowHeight);
  for (let lane = 0; lane < chart.rows.length && (!lane || lane + stride <= chart.rows.length); lane += stride) {
    context.fillText(`slot ${lane + 1}`, 0, chart.yOf(lane) + Math.max(chart.options.rowHeight / 2, 6));
  }
  const jobs = (/** @type {number} */ hundredths) => String(Math.ceil(hundredths / 100));
  drawCurve(chart, { title: "jobs", at: 1, top: barsEnd + 8, height: curveHeight, format: jobs });
  drawCurve(chart, { title: "memory", at: 2, top: barsEnd + curveHeight + 16, height: curveHeight, format: formatMemory });
}

/**
 * @param {{isBrief: boolean, open: (step: Row) => void}} options
 */
function timelineCard({ isBrief, open }) {
  if (!hasTimeline) {
    const why = steps.length ? "What was imported carries no start times." : "This build ran no steps.";
    return card("Timeline", [], element("p", { class: "faint" }, why));
  }
  const { query } = address.read();
  const bars = steps.map((step) => ({
    start: step.start_us, length: step.wall_us, row: step.lane, label: step.label, step, phases: phasesOf(step),
  }));
  const lanes = bars.reduce((most, bar) => Math.max(most, bar.row + 1), 1);
  const rowHeight = Math.min(Math.max(Math.floor((isBrief ? 130 : 420) / lanes), 2), isBrief ? 26 : 40);
  const curveHeight = isBrief ? 26 : 44;
  const path = bars.filter((bar) => bar.step.critical);
  const choice = element("select", { "aria-label": "Colour by" },
    element("option", { value: "phase" }, "By phase"), element("option", { value: "kind" }, "By kind of step"));
  choice.value = query.get("colour") === "kind" || !rowsOf(data.summary.phases).length ? "kind" : "phase";
  let byPhase = true;
  let sought = (query.get("q") ?? "").toLowerCase();
  const chart = new Chart({
    title: "Timeline", key: "time", bars, length: data.timeline.wall_us, rowHeight, gutter: 58, below: 2 * curveHeight + 16,
    paint({ context }, bar, x, y, width) {
      const height = rowHeight - (rowHeight > 4 ? 1 : 0);
      context.globalAlpha = bar.step.name.toLowerCase().includes(sought) ? 1 : 0.15;
      if (!byPhase || width < 6) {
        const main = PHASES[bar.phases.indexOf(Math.max(...bar.phases))];
        context.fillStyle = chart.fill(byPhase ? main : STEP_COLOURS[bar.step.kind]);
        context.fillRect(x, y, width, height);
      } else {
        for (let phase = 0, left = x; phase < PHASES.length; left += (width * bar.phases[phase++]) / 1000) {
          context.fillStyle = chart.fill(PHASES[phase]);
          context.fillRect(left, y, (width * bar.phases[phase]) / 1000, height);
        }
      }
      context.globalAlpha = 1;
      if (rowHeight >= 18 && width > 70) chart.label(bar.label, x + 1, y + height / 2, width - 2, "card");
    },
    decorate: () => decorateTimeline(chart, path, curveHeight),
    describe: ({ step }) => `${step.label}\n${step.kind}, ${formatTime(step.wall_us)}${step.critical ? ", on the critical path" : ""}`,
    open: (bar) => open(bar.step),
  });
  chart.selected = bars[Number(query.get("step") ?? NaN)];
  const key = element("div");
  const applyChoice = () => {
    byPhase = choice.value === "phase";
    const colours = byPhase ? PHASES.map((phase) => [phase, phase]) : Object.entries(STEP_COLOURS);
    /** @type {[Node, string][]} */
    const items = colours.map(([meaning, colour]) => [swatch(colour), meaning]);
    key.replaceChildren(legend([...items, [element("i", { class: "critical" }), "critical path"]]));
    chart.redraw();
  };
  applyChoice();
  choice.addEventListener("change", () => {
    address.amend({ colour: choice.value });
    applyChoice();
  });
  const search = !isBrief && searchBox(query.get("q") ?? "", (text) => {
    sought = text;
    chart.redraw();
  });
  return card("Timeline", [isBrief && key, search, choice, ...chart.tools()], chart.canvas,
    !isBrief && key, !isBrief && element("p", { class: "faint" }, `Memory is the sum of the running steps' peaks. ${CHART_HELP}`));
}

/** @param {Row} step */
function stepLink(step) {
  return element("a", { href: address.of("timeline", { step: step.index }) }, step.label);
}

/** @param {Row} step */
function waitsCard(step) {
  /** @type {number[]} */
  const waits = data.timeline.waits;
  const rows = [];
  for (let at = 0; at < waits.length; at += 3) {
    if (waits[at] === step.index) rows.push({ ...steps[waits[at + 1]], cause: EDGE_CAUSES[waits[at + 2]] });
  }
  const endOf = (/** @type {Row} */ row) => row.start_us + row.wall_us;
  const idle = step.start_us - Math.max(0, ...rows.map(endOf));
  const columns = [{ title: "step", cell: stepLink }, column("why", "cause"), { title: "ended at", cell: (/** @type {Row} */ row) => formatTime(endOf(row)) }];
  const ready = rows.length ? "the last of these ended" : "the build began, and is not known to need any other step";
  return card("What it waited for", basisTags(rows.some((row) => row.cause === EDGE_CAUSES[2]) ? ["inferred"] : []),
    rows.length && table(columns, rows), element("p", {}, `It started ${formatTime(idle)} after ${ready}.`));
}

/** @param {Row} step */
function stepView(step) {
  const flame = data.flames[step.index];
  const phases = phasesOf(step);
  const ranked = entryNamed("tu", step.name);
  const facts = figures([
    ["Wall time", formatTime(step.wall_us), ranked && `${formatShare(step.wall_us / build.work_us)} of the build`],
    ["CPU time", formatTime(step.cpu_us)],
    ["Peak memory", formatMemory(step.memory_kb)],
    ["Started at", formatTime(step.start_us)],
    ["Slack", formatTime(step.slack_us), step.critical ? "critical path" : ""],
  ]);
  return element("div", { class: "stack", id: "step" },
    card(element("h1", { class: "name" }, step.name), [element("span", { class: "tag" }, step.kind)], facts,
      phases[4] < 1000 && phaseBar(phases.map((part) => (part * step.wall_us) / 1000))),
    stepFlameCard(step),
    element("div", { class: "columns" }, costliestCard(step), hasTimeline && waitsCard(step)),
    flame?.[0] && card("Command", [], element("pre", {}, data.strings[flame[0]])));
}

/** @param {URLSearchParams} query */
function timelineView(query) {
  const chosen = steps[Number(query.get("step") ?? NaN)];
  const path = steps.filter((step) => step.critical);
  const columns = [{ title: "step", cell: stepLink }, column("kind", "kind"), column("start", "start_us", formatTime), column("wall", "wall_us", formatTime)];
  const below = element("div", {}, chosen ? stepView(chosen) : hasTimeline &&
    card(`Critical path: ${formatTime(data.timeline.critical_path_us)}`, basisTags(data.timeline.inferred_edges ? ["inferred"] : []), table(columns, path.slice(0, 500))));
  const open = (/** @type {Row} */ step) => {
    address.amend({ step: step.index, inside: null });
    below.replaceChildren(stepView(step));
  };
  return [timelineCard({ isBrief: false, open }), below];
}
