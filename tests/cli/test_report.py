import csv
import io
import json
import shutil
import subprocess

import pytest

import traces
from harness import REPO, TINY_C, heavy_declarations, heavy_function, heavy_template

NAMES = "td.name"
PICTURE = "document.querySelector('canvas').toDataURL()"


@pytest.fixture(scope="module")
def browse():
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH; contrib/bootstrap test installs it"
    with subprocess.Popen(["node", REPO / "tests/readers/report.js", chromium], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as driver:
        def play(ws, address, *steps, **options):
            print(json.dumps({"url": f"file://{ws.dir}/r.html{address}", "steps": steps, **options}),
                  file=driver.stdin, flush=True)
            answer = json.loads(driver.stdout.readline())
            assert answer["problems"] == []
            return answer["results"]
        yield play


@pytest.fixture(scope="module")
def built(module_ws):
    ws = module_ws
    ws.write({"big.h": heavy_declarations("s", 4000), "common.h": '#include "big.h"\n#include <lib.h>\n',
              "../vendor/lib.h": heavy_template("work", 10), "extra.h": heavy_declarations("t", 9000),
              "a.cpp": '#include "common.h"\n\nint a() { return work<int>(); }\n' + heavy_function("slow", 600),
              "b.cpp": '#include "common.h"\nint main() { return work<int>(); }\n',
              "Makefile": "app: a.o b.o\n\t$(CXX) -o $@ $^\n%.o: %.cpp\n\t$(CXX) -I../vendor $(MORE) -c $<\n"})
    ws.btprof("run", "make", "-j2", "MORE=-include extra.h")
    ws.btprof("run", "make", "-j2", "-B")
    assert "Wrote r.html" in ws.btprof("report", "-o", "r.html", "--diff", "last~1").stdout
    return ws


def test_the_first_screen(built, browse):
    verdict, figures, slowest, advice, tags, bottom = browse(
        built, "", ["texts", "h1"], ["texts", "dt"], ["texts", NAMES], ["texts", "h3"], ["texts", ".tag"],
        ["evaluate", "document.querySelector('canvas').getBoundingClientRect().bottom"])
    assert verdict[0].startswith("This build took") and {"Wall time", "CPU time", "Parallelism"} <= set(figures)
    assert slowest == [name.split("/")[-1] for name in built.rows("tu")]
    assert advice == [f"{row['rank']}. {row['action']}".replace("`", "") for row in built.json("advise")["rows"][:3]]
    assert "sampled" in tags and bottom < 860
    assert [text.split()[0] for text in browse(built, "", ["texts", "li"], scripts=False)[0]] == slowest


def test_rankings_have_the_rows_of_top_and_survive_a_reload(built, browse):
    expected = built.json("top", "--by", "template", "--sort", "count", "--match", "work")["rows"]
    before, after, sort, counts = browse(
        built, "#top", ["click", "text=Templates"], ["until", "location.hash.includes('template')"], ["press", "/"],
        ["fill", "input", "WORK"], ["click", "th >> text=count"], ["texts", NAMES], ["reload"], ["texts", NAMES],
        ["texts", "[aria-sort=descending]"], ["texts", "td:nth-child(6)"])
    assert before == after == [row["name"] for row in expected] and sort == ["count ↓"]
    assert counts == [f"{row['count']}+" for row in expected]


def test_a_row_opens_its_show_view(built, browse):
    chains, = browse(built, "#top?kind=header", ["click", "td >> text=big.h"], ["reload"],
                     ["texts", f"section:has-text('Include chains') {NAMES}"])
    assert chains == [row["name"] for row in built.json("show", "big.h")["chains"]]
    triggers, = browse(built, "#top?kind=template", ["click", "td >> text=work_tree"],
                       ["until", "document.querySelector('h1')"],
                       ["texts", f"section:has-text('Triggered by') {NAMES}"])
    assert {"a.cpp:3", "b.cpp:2"} <= set(triggers)


def test_the_timeline_zooms_pans_and_opens_a_step(built, browse):
    whole, zoomed, first, second, again, reloaded = browse(
        built, "#timeline", ["evaluate", PICTURE], ["click", "[aria-label='Zoom in']"], ["evaluate", PICTURE],
        ["until", "location.hash.includes('time=')"], ["evaluate", "window.was = location.hash"],
        ["drag", "canvas", 200],
        ["until", "location.hash !== was"], ["evaluate", "location.hash"], ["reload"], ["evaluate", "location.hash"],
        ["evaluate", PICTURE])
    assert len({whole, zoomed, reloaded}) == 3 and first != second == again
    title, charts = browse(built, "#timeline", ["click", "canvas", {"x": 250, "y": 40}], ["reload"],
                           ["texts", "h1"], ["texts", "h2"])
    assert title[0].endswith(".cpp") and {"Flame chart", "What it waited for", "Command"} <= set(charts)


def test_the_keyboard_alone_reaches_the_link_and_what_it_waited_for(built, browse):
    title, waited = browse(built, "#timeline", ["focus", "canvas"], *[["press", "ArrowRight"]] * 3, ["press", "Enter"],
                           ["texts", "h1"], ["texts", f"section:has-text('waited for') {NAMES}"])
    assert title == [str(built.dir / "app")] and sorted(waited) == ["a.cpp", "b.cpp"]


def test_the_flame_graph_the_comparison_and_the_themes(built, browse):
    tooltip, = browse(built, "#flame", ["focus", "canvas"], ["press", "ArrowRight"], ["press", "ArrowDown"],
                      ["texts", "#tooltip"])
    assert "stage" in tooltip[0]
    headline, causes = browse(built, "#diff", ["texts", "h1"], ["texts", NAMES])
    assert headline[0] == built.btprof("diff").stdout.split("\n")[0] and any("extra.h" in text for text in causes)
    colour = "getComputedStyle(document.body).backgroundColor"
    dark, light, kept = browse(built, "#advice", ["evaluate", colour], ["click", "#theme"], ["evaluate", colour],
                               ["reload"], ["evaluate", colour], dark=True)
    assert dark != light == kept
    assert browse(built, "#show?kind=constructor&row=x", ["texts", "h2"]) == [["Not found"]]


HOSTILE = ["</script><script>alert(1)</script>", "<!--<script>", "\"'><img src=x onerror=alert(1)>", "{{script}}",
           "=cmd|' /C calc'!A0", "a|b`c", "esc\x1b]0;title\x07", "__proto__"]


@pytest.fixture
def hostile(ws):
    events = [traces.span("InstantiateClass", 100 * i, 90 - i, name) for i, name in enumerate(HOSTILE)]
    ws.write({"a.json": traces.text("/p/<img src=x onerror=alert(1)>&amp;.cpp", 1000, events, start_ms=0)})
    ws.btprof("import", "--label", "</title><script>alert(1)</script>", ".")
    return ws


def test_names_stay_text(hostile, browse):
    hostile.btprof("report", "-o", "r.html")
    names, title = browse(hostile, "#top?kind=instantiation", ["texts", NAMES], ["click", f"{NAMES} a"],
                          ["until", "document.querySelector('h1')"], ["texts", "h1"], ["click", "text=Timeline"],
                          ["click", "canvas", {"x": 300, "y": 30}], ["click", "text=Flame graph"])
    assert names == [name.replace("\x1b", "\\x1b").replace("\x07", "\\x07")
                     for name in HOSTILE] and title == HOSTILE[:1]
    assert browse(hostile, "", ["texts", NAMES]) == [["<img src=x onerror=alert(1)>&amp;.cpp"]]


@pytest.mark.parametrize("command", [["top", "instantiation"], ["show", ".cpp"], ["summary"]])
def test_names_stay_text_in_the_other_formats(hostile, command):
    assert "\x1b]" not in hostile.on_terminal("btprof", *command, columns=200)
    markdown = hostile.btprof(*command, "--format", "markdown").stdout
    assert "\x1b" not in markdown and "a|b" not in markdown and "cmd|" not in markdown
    cells = [cell for row in csv.reader(io.StringIO(hostile.btprof(*command, "--format", "csv").stdout))
             for cell in row]
    assert cells and not [cell for cell in cells if cell.startswith("=")]


@pytest.mark.parametrize("how", ["run -- true", "import a.json"])
def test_a_build_with_little_in_it(ws, browse, how):
    ws.write({"a.json": traces.text("/p/a.c", 10)})
    ws.btprof(*how.split())
    ws.btprof("report", "-o", "r.html")
    tabs = [["click", f"#tabs >> text={tab}"] for tab in ("Timeline", "Rankings", "Flame graph", "Advice")]
    verdict, = browse(ws, "", ["texts", "h1"], *tabs)
    assert ("compiled nothing" in verdict[0]) == how.startswith("run")


@pytest.mark.slow
def test_a_huge_build_says_what_it_leaves_out(ws, browse):
    ws.write({"all.json": "".join(traces.text(f"/p/part{i % 70}/file{i}.cpp", 1000, traces.EVENTS, start_ms=i * 16)
                                  for i in range(10000))})
    ws.btprof("import", "all.json")
    ws.btprof("report", "-o", "r.html")
    assert (ws.dir / "r.html").stat().st_size < 15_000_000
    left_out, found = browse(ws, "#top", ["texts", "footer p"], ["fill", "input", "file9999."], ["texts", NAMES])
    assert any("of 10000 steps have a flame chart" in text for text in left_out) and found == ["file9999.cpp"]


def test_where_it_is_written(ws):
    ws.write({"a.c": TINY_C})
    ws.btprof("gcc", "-c", "a.c")
    assert ws.btprof("report", "-o", "-").stdout.startswith("<!DOCTYPE html>")
    assert "cannot write 'no/r.html'" in ws.btprof("report", "-o", "no/r.html", status=2).stderr
    assert "the database itself" in ws.btprof("report", "-o", ws.db, status=2).stderr
    ws.write({"btprof-report.html": "old"})
    assert "no last~1" in ws.btprof("report", "--diff", "last~1", status=2).stderr
    assert (ws.dir / "btprof-report.html").read_text() == "old"
