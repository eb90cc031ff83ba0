// Shows the view that the address names.
"use strict";

/** @type {Record<string, {title?: string, tab?: string, make: (query: URLSearchParams) => Child[]}>} */
const VIEWS = {
  overview: { title: "Overview", make: overview },
  timeline: { title: "Timeline", make: timelineView },
  top: { title: "Rankings", make: rankingView },
  show: { tab: "top", make: showView },
  flame: { title: "Flame graph", make: flameView },
  advice: { title: "Advice", make: () => [adviceCard(false)] },
  ...(data.diff && { diff: { title: "Comparison", make: diffView } }),
};

function render() {
  const { name: asked, query } = address.read();
  const name = Object.hasOwn(VIEWS, asked) ? asked : "overview";
  const current = VIEWS[name].tab ?? name;
  const tabs = Object.entries(VIEWS).filter(([, view]) => view.title);
  byId("tabs").replaceChildren(...tabs.map(([tab, view]) =>
    element("a", { href: `#${tab}`, ...(tab === current && { "aria-current": "page" }) }, view.title)));
  showTooltip(null);
  byId("view").replaceChildren(...element("div", {}, ...VIEWS[name].make(query)).children);
}

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** @param {string | null} [chosen] "light" or "dark"; else the last choice stands, or the system's */
function applyTheme(chosen) {
  try {
    if (chosen) localStorage.setItem("btprof-theme", chosen);
    chosen = localStorage.getItem("btprof-theme");
  } catch {
    // A sandboxed viewer has no storage, and then the choice lasts until the page is closed.
  }
  const theme = chosen ?? (systemIsDark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = theme === "dark" ? "Light" : "Dark";
  render();
}

byId("facts").textContent = [data.summary.when, build.compilers, build.host, build.git_commit?.slice(0, 10), build.command].filter(Boolean).join(" · ");
byId("facts").title = byId("facts").textContent ?? "";
if (data.left_out.length) {
  byId("footer").append(element("details", {}, element("summary", {}, "What this report leaves out"), ...paragraphs(data.left_out.map((id) => data.strings[id]))));
}
byId("theme").addEventListener("click", () => applyTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark"));
systemIsDark.addEventListener("change", () => applyTheme());
addEventListener("hashchange", () => {
  render();
  byId("view").focus({ preventScroll: true });
  scrollTo(0, 0);
});
addEventListener("keydown", (event) => {
  const search = document.querySelector("input");
  if (event.key !== "/" || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
});
applyTheme();
