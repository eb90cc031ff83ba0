// Pieces of the page. Text only ever enters as text nodes, so no name can become markup.
"use strict";

/** @typedef {Node | string | null | undefined | false | 0} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children) if (child) made.append(child);
  return made;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string | Node} title
 * @param {Child[]} tools shown beside it
 * @param {Child[]} content
 */
function card(title, tools, ...content) {
  const heading = typeof title === "string" ? element("h2", {}, title) : title;
  return element("section", { class: "card" }, element("div", { class: "heading" }, heading, ...tools), ...content);
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {string} description
 */
function button(label, action, description = "") {
  const made = element("button", { type: "button", ...(description && { "aria-label": description }) }, label);
  made.addEventListener("click", action);
  return made;
}

/**
 * @param {string} value
 * @param {(text: string) => void} onChange gets it in lower case
 */
function searchBox(value, onChange) {
  const input = element("input", { type: "search", placeholder: "Search  ( / )", "aria-label": "Search", value });
  input.addEventListener("input", () => {
    address.amend({ q: input.value }, true);
    onChange(input.value.toLowerCase());
  });
  return input;
}

/** @type {Record<string, string>} */
const BASES = {
  sampled: "From GCC's sampler. A count with + is a lower bound.",
  inferred: "Worked out from timing, not seen directly.",
  predicted: "From a model, and not yet measured.",
};

/** @param {string[]} bases of some figures; those that are not plainly measured get a mark */
function basisTags(bases) {
  const marked = Object.keys(BASES).filter((basis) => bases.includes(basis));
  return marked.map((basis) => element("span", { class: "tag", title: BASES[basis] }, basis));
}

/** @param {[string, string, string?][]} items each a name, a value and a remark */
function figures(items) {
  const cells = items.filter((item) => item[1] !== "–").map(([name, value, remark]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value, remark && element("small", {}, remark))));
  return element("dl", { class: "figures" }, ...cells);
}

/** @param {number} fraction */
function meter(fraction) {
  return element("span", { class: "meter" }, element("i", { style: `width:${Math.min(fraction, 1) * 100}%` }));
}

const STRIPED = ["instantiate", "codegen"];

/** @param {string} colour the name of a CSS variable */
function swatch(colour, more = "") {
  return element("i", { class: STRIPED.includes(colour) ? "striped" : "", style: `background-color:var(--${colour});${more}` });
}

/** @param {[Node, ...Child[]][]} items each a swatch and its meaning */
function legend(items) {
  return element("div", { class: "legend" }, ...items.map((item) => element("span", {}, ...item)));
}

/** @param {number[]} times by phase */
function phaseBar(times) {
  const whole = times.reduce((sum, us) => sum + us, 0) || 1;
  const shown = PHASES.map((phase, at) => ({ phase, us: times[at] })).filter(({ us }) => us > 0);
  return element("div", {},
    element("div", { class: "phases" }, ...shown.map(({ phase, us }) => swatch(phase, `flex:${us / whole}`))),
    legend(shown.map(({ phase, us }) => [swatch(phase), `${phase} `, element("strong", {}, formatTime(us))])));
}

/**
 * @param {string} hash
 * @param {Child[]} children
 */
function link(hash, ...children) {
  return element("a", { href: hash }, ...children);
}

/**
 * @param {string} label
 * @param {[string, string, boolean][]} items each an address, a title, and whether it is the current one
 */
function tabLinks(label, items) {
  return element("nav", { "aria-label": label }, ...items.map(([href, title, isCurrent]) =>
    element("a", { href, ...(isCurrent && { "aria-current": "page" }) }, title)));
}

/**
 * Text that may be too long to show whole. Both its ends show, and a button opens the rest.
 * @param {string} text
 * @param {number} most
 * @param {(text: string) => Child[]} draw
 */
function abridged(text, most, draw = (part) => [part]) {
  if (text.length <= most) return element("span", {}, ...draw(text));
  const holder = element("span");
  const [head, tail] = [Math.floor(most * 0.55), Math.floor(most * 0.35)];
  const opener = button(`… ${(text.length - head - tail).toLocaleString("en")} more …`, () => {
    holder.replaceChildren(element("span", { tabindex: "-1" }, ...draw(text)));
    /** @type {HTMLElement} */ (holder.firstChild).focus();
  });
  opener.className = "opener";
  holder.append(element("span", {}, ...draw(text.slice(0, head))), opener, element("span", {}, ...draw(text.slice(-tail))));
  return holder;
}

/** @param {string} text */
function faint(text) {
  return element("p", { class: "faint" }, text);
}

/**
 * @param {string | null} text null hides it
 * @param {number} x
 * @param {number} y
 */
function showTooltip(text, x = 0, y = 0) {
  const tooltip = byId("tooltip");
  tooltip.hidden = text === null;
  tooltip.textContent = text;
  tooltip.style.left = "0";
  tooltip.style.left = `${Math.max(Math.min(x + 14, innerWidth - tooltip.offsetWidth - 24), 0)}px`;
  tooltip.style.top = `${y + 18 + tooltip.offsetHeight > innerHeight ? y - tooltip.offsetHeight - 8 : y + 18}px`;
}
