// Shows the view that the address names.
"use strict";

/** @type {Record<string, {title?: string, tab?: string, make: (query: URLSearchParams) => Child[]}>} */
const VIEWS = {
  overview: { title: "Overview", make: overview },
  ...(data.diff && { diff: { title: "Comparison", make: diffView } }),
  advice: { title: "Advice", make: adviceView },
  top: { title: "Rankings", make: rankingView },
  show: { tab: "top", make: showView },
  map: { title: "Map", make: mapView },
  source: { tab: "map", make: sourceView },
  timeline: { title: "Timeline", make: timelineView },
  flame: { title: "Flame graph", make: flameView },
  history: { title: "History", make: historyView },
};

function render() {
  const { name: asked, query } = address.read();
  const name = Object.hasOwn(VIEWS, asked) ? asked : "overview";
  const current = VIEWS[name].tab ?? name;
  const tabs = Object.entries(VIEWS).filter(([, view]) => view.title);
  byId("tabs").replaceChildren(tabLinks("Views", tabs.map(([tab, view]) => [`#${tab}`, view.title ?? "", tab === current])));
  showTooltip(null);
  byId("view").replaceChildren(...element("div", {}, ...VIEWS[name].make(query)).children);
}

/** @param {number | undefined} scroll where the view was left, if it has been seen before */
function restoreScroll(scroll) {
  scrollTo(0, scroll ?? 0);
  if (scroll !== undefined) return;
  document.getElementById("chosen")?.scrollIntoView({ block: "center" });
  revealStep();
}

/** @param {string} hash */
function go(hash) {
  address.push(hash);
  render();
  byId("view").focus({ preventScroll: true });
  restoreScroll(undefined);
  address.save();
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

byId("facts").textContent = [build.when, build.compilers, build.host, build.git_commit?.slice(0, 10), build.command].filter(Boolean).join(" · ");
byId("facts").title = byId("facts").textContent ?? "";
if (linesOf(data.left_out).length) {
  byId("footer").append(element("details", {}, element("summary", {}, "What this report leaves out"), ...linesOf(data.left_out).map(paragraph)));
}
byId("theme").addEventListener("click", () => applyTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark"));
systemIsDark.addEventListener("change", () => applyTheme());
addEventListener("click", (event) => {
  const hash = event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
  if (!hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(hash);
});
addEventListener("popstate", (event) => {
  address.follow();
  render();
  restoreScroll(event.state?.scroll);
});
addEventListener("scroll", address.saveSoon);
addEventListener("beforeunload", address.save);
addEventListener("keydown", (event) => {
  const search = document.querySelector("input");
  if (event.key !== "/" || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
});
history.scrollRestoration = "manual";
applyTheme();
restoreScroll(history.state?.scroll);
