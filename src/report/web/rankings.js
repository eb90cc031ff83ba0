// What `btprof top` and `btprof show` say.
"use strict";

/** @type {Record<string, string>} */
const KIND_TITLES = { tu: "TUs", header: "Headers", template: "Templates", instantiation: "Instantiations", function: "Functions", consteval: "Constant evaluation", pass: "Passes" };
const ROWS_AT_A_TIME = 100;

/** @type {Map<string, Map<string, Row>>} */
const entriesByName = new Map();

/**
 * @param {string} kind "step" for a step
 * @param {string} name
 */
function entryNamed(kind, name) {
  if (!entriesByName.has(kind)) {
    const rows = kind === "step" ? steps : kind in KIND_TITLES ? rowsOf(data[kind].top.rows) : [];
    entriesByName.set(kind, new Map([...rows].reverse().map((row) => [row.name, row])));
  }
  return entriesByName.get(kind)?.get(name);
}

/**
 * A link, if the report has a view of the entry.
 * @param {string} kind
 * @param {string} name
 * @param {string} text
 * @param {Row} [row]
 */
function entryLink(kind, name, text, row = entryNamed(kind, name)) {
  return row && kind !== "pass" ? element("a", { href: address.of("show", { kind, row: row.index }) }, text) : text;
}

/**
 * @param {string} kind
 * @returns {Column[]}
 */
function rankColumns(kind, isBrief = false) {
  const longest = rowsOf(data[kind].top.rows)[0]?.total_us || 1;
  const first = [
    { title: "name", key: "label", cell: (/** @type {Row} */ row) => entryLink(kind, row.name, row.label, row) },
    { title: "", cell: (/** @type {Row} */ row) => meter(row.total_us / longest) },
    column("total", "total_us", formatTime),
    column("share", "share", formatShare),
  ];
  if (isBrief) return first;
  if (kind === "tu") return [...first, column("CPU", "cpu_us", formatTime), column("memory", "memory_kb", formatMemory), column("compiles", "count")];
  return [...first, column("self", "self_us", formatTime), { title: "count", key: "count", cell: formatCount },
    column("TUs", "tus"), column("avg", "avg_us", formatTime), column("max", "max_us", formatTime)];
}

/** @param {URLSearchParams} query */
function rankingView(query) {
  const kind = Object.keys(KIND_TITLES).find((name) => name === query.get("kind")) ?? "tu";
  const all = rowsOf(data[kind].top.rows);
  const columns = rankColumns(kind);
  const body = element("div");
  let key = columns.find((each) => each.key === query.get("sort"))?.key ?? "total_us";
  let ascending = query.has("up");
  let sought = (query.get("q") ?? "").toLowerCase();
  let limit = ROWS_AT_A_TIME;
  const onSort = (/** @type {string} */ chosen) => {
    ascending = chosen === key ? !ascending : chosen === "label";
    key = chosen;
    address.amend({ sort: key, up: ascending ? 1 : null });
    fill();
    /** @type {HTMLElement} */ (body.querySelector("[aria-sort] button")).focus();
  };
  const showMore = () => {
    limit *= 4;
    fill();
  };
  function fill() {
    const rows = all.filter((row) => row.name.toLowerCase().includes(sought));
    rows.sort((a, b) => (a[key] < b[key] ? -1 : Number(a[key] > b[key])) * (ascending ? 1 : -1));
    const cut = data[kind].top.entries > all.length ? ` The report has the costliest ${all.length} of ${data[kind].top.entries}.` : "";
    const count = `${Math.min(limit, rows.length)} of ${rows.length}${sought ? " that match" : ""}.${cut} `;
    body.replaceChildren(table(columns, rows.slice(0, limit), { key, ascending, onSort }),
      element("p", { class: "faint", role: "status" }, all.length ? count : "This build has none. ", rows.length > limit && button("Show more", showMore)));
  }
  fill();
  const kinds = Object.keys(KIND_TITLES).filter((name) => name === kind || data[name].top.entries);
  const tabs = element("nav", { "aria-label": "Kinds" }, ...kinds.map((name) =>
    element("a", { href: address.of("top", { kind: name }), ...(name === kind && { "aria-current": "page" }) }, KIND_TITLES[name])));
  const search = searchBox(query.get("q") ?? "", (text) => {
    sought = text;
    fill();
  });
  return [card(tabs, [...basisTags(all.map((row) => row.basis)), search], body)];
}

/**
 * @param {string} title
 * @param {Packed} packed
 * @param {Column[]} more
 */
function listCard(title, packed, more) {
  const rows = rowsOf(packed);
  const name = (/** @type {Row} */ row) => {
    const text = row.label.trimStart();
    return element("span", {}, row.label.slice(0, row.label.length - text.length), entryLink(row.kind ?? "tu", row.name, text));
  };
  return rows.length && card(title, [], table([{ title: "name", cell: name }, column("total", "total_us", formatTime), ...more], rows));
}

/** @param {URLSearchParams} query */
function showView(query) {
  const kind = query.get("kind") ?? "";
  const row = Object.hasOwn(KIND_TITLES, kind) && rowsOf(data[kind].top.rows)[Number(query.get("row"))];
  const step = row && kind === "tu" && entryNamed("step", row.name);
  if (step) return [stepView(step)];
  if (!row) return [card("Not found", [], element("p", {}, "This report has no such entry."))];
  /** @type {Page | null} */
  const view = data[kind].views[row.index];
  const facts = figures([["Total", formatTime(row.total_us), formatShare(row.share)], ["Self", formatTime(row.self_us)],
    ["Count", formatCount(row)], ["TUs", String(row.tus)], ["Longest", formatTime(row.max_us)]]);
  const head = card(element("h1", { class: "name" }, row.name), [element("span", { class: "tag" }, kind), ...basisTags([row.basis])], facts);
  if (!view) return [head];
  head.append(...paragraphs(linesOf(view)));
  if (view.covered_us < 0.98 * row.total_us) {
    head.append(element("p", { class: "faint" }, `The lists below come from TUs that hold ${formatShare(view.covered_us / row.total_us)} of its time.`));
  }
  const part = [column("of it", "parent_share", formatShare), column("TUs", "tus")];
  return [head,
    listCard("Inside", view.tree, [column("self", "self_us", formatTime), column("of parent", "parent_share", formatShare), { title: "count", cell: formatCount }]),
    element("div", { class: "columns" },
      listCard(kind === "header" ? "Included by" : "Caused directly by", view.callers, part),
      listCard("Include chains", view.chains, part),
      listCard("Triggered by the project's code at", view.triggers, part),
      listCard("TUs that pay for it", view.units, [column("of the TU", "tu_share", formatShare)]))];
}
