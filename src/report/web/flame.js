// The events inside one step in order of time, and those of all steps merged.
"use strict";

/** @type {Record<string, string>} */
const FRAME_COLOURS = { header: "header", instantiation: "template", template: "template", consteval: "template", function: "function", pass: "pass" };
const FRAME_HEIGHT = 19;
const DEEPEST_FRAME = 48;

/**
 * @param {Row} step
 * @returns {Bar[]} outer before inner
 */
function framesOf(step) {
  const numbers = data.flames[step.index] ?? [];
  const frames = [];
  for (let at = 2, start = 0; at < numbers.length; at += 5) {
    const kind = data.kinds[numbers[at + 3]];
    const name = data.strings[numbers[at + 4]];
    start += numbers[at + 1];
    frames.push({ row: numbers[at], start, length: numbers[at + 2], kind, name, label: kind === "header" ? name.slice(name.lastIndexOf("/") + 1) : name });
  }
  return frames;
}

/**
 * @param {string} title
 * @param {Bar[]} frames the first of which holds all the others
 * @param {string} remark
 */
function flameCard(title, frames, remark) {
  const whole = frames[0].length;
  const isMerged = !frames[0].step;
  let sought = isMerged ? (address.read().query.get("q") ?? "").toLowerCase() : "";
  const chosen = element("p", { class: "name" });
  /** @type {Chart} */
  const chart = new Chart({
    title, key: "inside", bars: frames.filter((frame) => frame.row < DEEPEST_FRAME), length: Math.max(whole, 1), rowHeight: FRAME_HEIGHT,
    paint({ context }, bar, x, y, width) {
      context.globalAlpha = !sought || bar.name.toLowerCase().includes(sought) ? 1 : 0.2;
      context.fillStyle = chart.fill(FRAME_COLOURS[bar.kind] ?? "stage");
      context.fillRect(x, y, width, FRAME_HEIGHT - 1);
      if (width > 34) chart.label(bar.label, x, y + FRAME_HEIGHT / 2 - 1, width);
      context.globalAlpha = 1;
    },
    describe: (bar) => `${bar.name}\n${bar.kind === "phase" ? "stage" : bar.kind}, ${formatTime(bar.length)}, ${formatShare(bar.length / whole)}`,
    open(bar) {
      chart.show(bar.start, bar.start + bar.length);
      chosen.replaceChildren(`${formatTime(bar.length)}  `, entryLink(bar.kind, bar.name, bar.name));
    },
  });
  const search = isMerged && searchBox(sought, (text) => {
    sought = text;
    chart.redraw();
  });
  const meanings = [["stage", "stage"], ["header", "header"], ["template", "instantiation"], ["function", "function"], ["pass", "pass"]];
  return card(title, [...basisTags(rowsOf(data.summary.phases).map((row) => row.basis)), search, ...chart.tools()], chart.canvas, chosen,
    legend(meanings.map(([colour, meaning]) => [swatch(colour), meaning])), element("p", { class: "faint" }, `Click an event to zoom to it. ${remark}`));
}

/** @param {Row} step */
function stepFlameCard(step) {
  const flame = data.flames[step.index];
  const frames = framesOf(step);
  if (!frames.length) {
    const why = flame && !flame[1] ? "Nothing was recorded inside this step." : "Its events were left out, to keep this file small. `btprof show` has them.";
    return card("Flame chart", [], ...paragraphs([why]));
  }
  const whole = { row: 0, start: 0, length: step.wall_us, kind: "step", name: step.name, label: step.label, step };
  return flameCard("Flame chart", [whole, ...frames], flame[1] ? `Events under ${formatTime(flame[1])} are left out.` : "");
}

/** @param {Row} step */
function costliestCard(step) {
  /** @type {Map<string, Row>} */
  const entries = new Map();
  for (const frame of framesOf(step)) {
    if (frame.kind === "phase" || frame.kind === "pass") continue;
    const entry = entries.get(frame.name) ?? { ...frame, total_us: 0, until: 0 };
    if (frame.start >= entry.until) entry.total_us += frame.length;
    entry.until = Math.max(entry.until, frame.start + frame.length);
    entries.set(frame.name, entry);
  }
  const rows = [...entries.values()].sort((a, b) => b.total_us - a.total_us).slice(0, 10);
  const columns = [{ title: "name", cell: (/** @type {Row} */ row) => entryLink(row.kind, row.name, row.label) }, column("kind", "kind"), column("total", "total_us", formatTime)];
  return rows.length && card("Costliest in the chart", [], table(columns, rows));
}

/**
 * @param {Bar} frame an instantiation
 * @returns {Bar} its template
 */
function generalised(frame) {
  let name = frame.name;
  for (let before = ""; name !== before;) [before, name] = [name, name.replace(/(?<!operator<?)<[^<>]*>/g, "")];
  return { ...frame, kind: "template", name, label: name };
}

/** @typedef {{frame: Bar, length: number, children: Map<string, Merged>}} Merged */

/** Frames with the same names all the way up become one, and the widest comes first. */
function mergeFlames() {
  /** @type {Merged} */
  const root = { frame: { row: 0, start: 0, length: 0, kind: "build", name: "all steps", label: "all steps" }, length: 0, children: new Map() };
  for (const index of Object.keys(data.flames)) {
    const step = steps[Number(index)];
    const frames = framesOf(step);
    const stack = [root];
    const opaque = { row: 1, start: 0, length: step.wall_us, kind: "phase", name: `${step.kind} steps`, label: `${step.kind} steps` };
    root.length += step.wall_us;
    for (const frame of frames.length ? frames : [opaque]) {
      const siblings = stack[frame.row - 1].children;
      const general = frame.kind === "instantiation" ? generalised(frame) : frame;
      const merged = siblings.get(general.name) ?? { frame: general, length: 0, children: new Map() };
      siblings.set(general.name, merged);
      merged.length += frame.length;
      stack[frame.row] = merged;
    }
  }
  /** @type {Bar[]} */
  const bars = [];
  const lay = (/** @type {Merged} */ merged, /** @type {number} */ start) => {
    bars.push({ ...merged.frame, start, length: merged.length });
    if (merged.frame.row >= DEEPEST_FRAME) return;
    for (const child of [...merged.children.values()].sort((a, b) => b.length - a.length)) {
      lay(child, start);
      start += child.length;
    }
  };
  lay(root, 0);
  return bars;
}

function flameView() {
  const bars = mergeFlames();
  if (!bars[0].length) return [card("Flame graph", [], element("p", { class: "faint" }, "This build ran no steps."))];
  const all = steps.reduce((sum, step) => sum + step.wall_us, 0);
  const part = bars[0].length < all ? ` It holds the longest steps, which are ${formatShare(bars[0].length / all)} of the time.` : "";
  return [flameCard("Flame graph of the whole build", bars, `Widths are times added up over the steps.${part}`)];
}
