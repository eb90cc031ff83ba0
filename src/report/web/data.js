// The report's data, as src/report/web*.c writes it. All the scripts share one scope.
"use strict";

/**
 * A table as json_write_packed() gives it: the id of its keys, and then its rows.
 * @typedef {[number, ...(number | boolean | null)[][]]} Packed
 */
/**
 * A row with the fields that the command of the same name has in JSON, and a short `label`.
 * @typedef {Record<string, any>} Row
 */
/**
 * One command's answer: fields, packed tables, and the ids of its sentences.
 * @typedef {Record<string, any> & {lines: number[]}} Page
 */
/**
 * `flames` has, by step: its command's id; the length below which events were dropped; and for each
 * event its depth, start (after the one before), length, kind and name. Each kind of entry has a
 * member of its own, with its ranking in `top` and a page for each row in `views`.
 * @type {{strings: string[], kinds: string[], left_out: number[], summary: Page, advice: Page,
 *   diff?: Page, timeline: Page, flames: Record<number, number[]>} & Record<string, any>}
 */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @type {WeakMap<Packed, Row[]>} */
const unpacked = new WeakMap();

/**
 * @param {Packed} table
 * @returns {Row[]} with each row's place in `index`
 */
function rowsOf(table) {
  const known = unpacked.get(table);
  if (known) return known;
  const [keysId, ...packedRows] = table;
  const keys = data.strings[keysId].split(" ");
  const names = keys.map((key) => key.replace("$", ""));
  const rows = packedRows.map((values, index) => {
    /** @type {Row} */
    const row = { index };
    values.forEach((value, at) => {
      row[names[at]] = keys[at] !== names[at] && value !== null ? data.strings[Number(value)] : value;
    });
    return row;
  });
  unpacked.set(table, rows);
  return rows;
}

/** @param {Page} page */
function linesOf(page) {
  return page.lines.map((id) => data.strings[id]);
}

const build = data.summary.build;
const steps = rowsOf(data.timeline.steps);
const PHASES = ["parse", "instantiate", "optimize", "codegen", "other"];

/**
 * @param {number} value
 * @param {string} unit
 */
function scaled(value, unit) {
  return value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0) + unit;
}

/**
 * As the command line writes it.
 * @param {number | null | undefined} us
 * @returns {string}
 */
function formatTime(us) {
  if (us === null || us === undefined) return "–";
  if (us < 0) return "−" + formatTime(-us);
  const ms = us / 1000;
  const seconds = Math.round(ms / 1000);
  const twoDigits = (/** @type {number} */ value) => String(Math.floor(value) % 60).padStart(2, "0");
  if (ms < 999.5) return ms.toFixed(us && ms < 9.95 ? 1 : 0) + "ms";
  if (seconds < 600) return scaled(ms / 1000, "s");
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m${twoDigits(seconds)}s`;
  return `${Math.floor(seconds / 3600)}h${twoDigits(seconds / 60)}m`;
}

/** @param {number | null} kb */
function formatMemory(kb) {
  if (kb === null) return "–";
  if (kb < 1000) return `${Math.round(kb)}kB`;
  return kb < 1024000 ? scaled(kb / 1024, "MB") : scaled(kb / 1024 / 1024, "GB");
}

/** @param {number} share */
function formatShare(share) {
  return (share * 100).toFixed(share < 0.9995 ? 1 : 0) + "%";
}

/** @param {Row} row */
function formatCount(row) {
  return row.count + (row.basis === "sampled" ? "+" : "");
}

/** The address holds all that is needed to show a view again: #name?key=value&… */
const address = {
  read() {
    const [name, query] = location.hash.slice(1).split("?");
    return { name: name || "overview", query: new URLSearchParams(query) };
  },
  /**
   * @param {string} name
   * @param {Record<string, string | number>} values
   */
  of(name, values = {}) {
    const query = new URLSearchParams(Object.entries(values).map(([key, value]) => [key, String(value)]));
    return `#${name}${String(query) && "?"}${query}`;
  },
  /**
   * Notes a change within the view, without drawing it anew or adding to the history.
   * @param {Record<string, string | number | null>} values null or "" removes one
   */
  amend(values) {
    const { name, query } = address.read();
    for (const [key, value] of Object.entries(values)) {
      if (value === null || value === "") query.delete(key);
      else query.set(key, String(value));
    }
    history.replaceState(null, "", address.of(name, Object.fromEntries(query)));
  },
};
