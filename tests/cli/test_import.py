import gzip
import json
import os
import random

import pytest

import traces
from harness import GCCS, REPO, heavy_function, heavy_template
from traces import span

GOOD = traces.trace("src/a.cpp", 1000, traces.EVENTS)
COMPACT = json.dumps(GOOD, separators=(",", ":"))
REFERENCE_TRACES = REPO.parent / "shared/traces"


def costs(ws, build):
    return ws.sql("SELECT kind, name, count, total_us, self_us FROM costs WHERE build_id = ?"
                  " ORDER BY 1, 2", build)


def shuffled():
    events = [dict(reversed(event.items())) for event in GOOD["traceEvents"]]
    random.Random(1).shuffle(events)
    return json.dumps({"otherData": {"a": [1, "}"]}, "traceEvents": events, "last": 1})


def with_begin_and_end():
    events = []
    for event in GOOD["traceEvents"]:
        if event["name"] == "Source":
            events.append({**event, "ph": "b", "id": 0})
            event = {"tid": 7, "ph": "e", "id": 0, "name": "Source", "ts": event["ts"] + event["dur"]}
        events.append(event)
    return json.dumps({"traceEvents": events})


@pytest.mark.parametrize("name, content", [
    ("pretty.json", json.dumps(GOOD, indent=2).replace("\n", "\r\n")),
    ("shuffled.json", shuffled()),
    ("pairs.json", with_begin_and_end()),
    ("bom.json", "\ufeff" + COMPACT),
    ("wide.json", COMPACT.encode("utf-16")),
    ("packed.json.gz", gzip.compress(COMPACT.encode(), mtime=0)),
    ("windows.json", COMPACT.replace("src/a.cpp", ".\\\\src\\\\x\\\\..\\\\a.cpp")),
], ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "")
def test_other_spellings_of_a_trace_give_the_same_costs(ws, name, content):
    ws.write({"plain/a.json": COMPACT, f"other/{name}": content})
    ws.btprof("import", "plain")
    ws.btprof("import", "other")
    assert costs(ws, 2) == costs(ws, 1) != []


def test_windows_paths_and_invalid_utf8(ws):
    text = traces.text("a.cpp", 10, [span("Source", 0, 5, "C:\\Kits\\um\\..\\caf@.h")])
    ws.write({"a.json": text.encode().replace(b"@", b"\xe9")})
    ws.btprof("import", "a.json")
    assert list(ws.rows("header")) == ["C:/Kits/caf\ufffd.h"]


def test_a_header_that_overlaps_a_class_keeps_its_time(ws):
    ws.write({"a.json": traces.text("a.cpp", 100, [
        span("Source", 0, 30, "open.h"), span("InstantiateClass", 20, 30, "t<1>")])})
    ws.btprof("import", "a.json")
    assert ws.rows("header")["open.h"]["total_us"] == ws.rows("instantiation")["t<1>"]["total_us"] == 30000


def test_other_files_in_a_build_tree_are_passed_over_quietly(ws):
    ws.write({"obj/a.json": COMPACT, "compile_commands.json": '[{"file": "a.cpp"}]',
              "package.json": '{"name": "x"}', "comments.json": "{ // not JSON\n}", "empty.json": "",
              "browser.json": json.dumps({"traceEvents": [span("Paint", 0, 1)]}),
              "CMakeLists.txt": "project(p)\n", "a.o": b"\x7fELF",
              "CMakeFiles/3.25/CompilerIdCXX/CMakeCXXCompilerId.json": COMPACT})
    (ws.dir / "loop").symlink_to(".")
    (ws.dir / "again.json").symlink_to("obj/a.json")
    assert ws.btprof("import", ".", "obj").stderr == ""
    assert ws.sql("SELECT source, origin, detail FROM invocations") == [
        {"source": "src/a.cpp", "origin": "imported", "detail": "trace"}]


START = '{"traceEvents":['


@pytest.mark.parametrize("content, message", [
    (lambda: COMPACT[:700], "cut short at byte 700"),
    (lambda: COMPACT[:-1], f"cut short at byte {len(COMPACT) - 1}"),
    (lambda: START + '{"ph":"X","ts":oops}]}', "malformed JSON at byte 31"),
    (lambda: START + '{"ph":"X","ts":1,"dur":-5}]}', 'no valid "dur"'),
    (lambda: START + '{"ph":"X","ts":1e300,"dur":5}]}', 'no valid "ts"'),
    (lambda: START + "[" * 1000000, "nested more than 64 deep at byte 16"),
    (lambda: START + '{"name":"' + "x" * (17 << 20), "larger than 16 MiB at byte 16"),
    (lambda: START + '{"a":[' + "0," * 2000000 + "0]}]}", "too many members"),
    (lambda: gzip.compress(COMPACT.encode())[:-100], "gzip data is cut short"),
])
def test_a_bad_trace_is_named_and_the_rest_still_load(ws, content, message):
    ws.write({"bad.json": content(), "good.json": COMPACT})
    done = ws.btprof("import", ".", status=2)
    assert "./bad.json: " in done.stderr and message in done.stderr
    assert list(ws.rows("tu")) == ["src/a.cpp"]


def test_nothing_to_import(ws):
    ws.write({"notes.txt": "hello\n"})
    assert "No such file" in ws.btprof("import", "absent", status=2).stderr
    assert "nothing was imported" in ws.btprof("import", ".", status=2).stderr
    assert "notes.txt: neither a trace" in ws.btprof("import", "notes.txt", status=2).stderr
    assert ws.json("builds")["rows"] == []


def test_start_times_form_a_timeline_and_their_lack_is_stated(ws):
    ws.write({"timed/a.json": traces.text("a.cpp", 100, start_ms=0),
              "timed/b.json": traces.text("b.cpp", 100, start_ms=50), "untimed/a.json": COMPACT})
    assert "no timeline" not in ws.btprof("import", "timed").stdout
    assert "no timeline" in ws.btprof("import", "untimed").stdout
    assert ws.sql("SELECT start_us, wall_us FROM builds ORDER BY id") == [
        {"start_us": traces.START_US, "wall_us": 150000}, {"start_us": None, "wall_us": None}]
    assert "no timeline" in ws.btprof("summary").stdout


def test_progress_shows_only_on_a_terminal(ws):
    ws.write({"a.json": COMPACT})
    assert "Importing [" in ws.on_terminal("btprof", "import", "a.json")
    assert ws.btprof("import", "-", input=COMPACT).stderr == ""


@pytest.mark.parametrize("compiler", ["clang++-14", "clang++-19"])
def test_an_imported_trace_gives_what_the_wrapper_recorded(ws, compiler):
    ws.write({"w.h": heavy_template("work", 10), "a.cpp":
              '#include "w.h"\nint x = work<int>();\n' + heavy_function("crunch", 50)})
    ws.btprof(compiler, "-O1", "-ftime-trace", "-c", ws.dir / "a.cpp")
    recorded = ws.rows("instantiation")
    ws.btprof("import", ".")
    assert list(ws.rows("tu")) == [f"{ws.dir}/a.cpp"]
    assert [(name, row["total_us"]) for name, row in ws.rows("instantiation").items()] == [
        (name, row["total_us"]) for name, row in recorded.items()]


if REFERENCE_TRACES.exists():
    @pytest.mark.parametrize("name, expected",
                             json.loads((REFERENCE_TRACES / "expected.json").read_text()).items())
    def test_traces_from_macos_and_windows(ws, name, expected):
        ws.btprof("import", REFERENCE_TRACES / name)
        assert ws.json("summary")["tus"] == expected["tus"]
        for kind in ("header", "instantiation"):
            rows = ws.rows(kind)
            for ending, total_ms in expected[kind].items():
                (row,) = [row for name, row in rows.items()
                          if name == ending or (kind == "header" and f"/{name}".endswith(ending))]
                assert row["total_us"] // 1000 == total_ms


def write_gigabyte(path, name_of):
    with open(path, "w") as out:
        out.write(START)
        count = 0
        while out.tell() < 1 << 30:
            out.write("".join(
                f'{{"pid":4242,"tid":4242,"ph":"X","ts":{i * 100},"dur":{10 + i % 50},'
                f'"name":"InstantiateClass","args":{{"detail":"{name_of(i)}"}}}},'
                for i in range(count, count + 50000)))
            count += 50000
        out.write(json.dumps(span("ExecuteCompiler", 0, count // 10)) + "]}")
    return count


@pytest.mark.slow
@pytest.mark.parametrize("names", ["repeated", "distinct"])
def test_a_gigabyte_loads_in_under_256_mb(ws, names):
    padding = "x" * 900
    count = write_gigabyte(ws.dir / "big.json", (lambda i: f"box<{i % 1000}>") if names == "repeated"
                           else (lambda i: f"box<{i}, {padding}>"))
    _, status, usage = os.wait4(ws.start("btprof", "import", "big.json").pid, 0)
    assert status == 0 and usage.ru_maxrss < 256 * 1024
    if names == "repeated":
        box = ws.rows("template")["box"]
        assert (box["count"], box["total_us"]) == (count, count * 69 // 2)
    else:
        assert "shortest events were counted into their parents" in ws.btprof("summary").stdout


OLD_TABLE = """
Time variable                                   usr           sys          wall           GGC
 phase parsing                      :   0.10 ( 77%)   0.12 ( 86%)   0.23 ( 77%)  4106k ( 70%)
 |name lookup                       :   0.01 (  8%)   0.02 ( 14%)   0.05 ( 17%)    12M (  8%)
 callgraph ipa passes               :   0.00 (  0%)   0.00 (  0%)   0.01 (  3%)  2048  (  0%)
 `- CFG verifier                    :   0.00 (  0%)   0.00 (  0%)   0.01 (  3%)     0  (  0%)
 TOTAL                              :   0.13          0.14          0.30         5502k
"""
WALL_ONLY_TABLE = """
Time variable                                  wall           GGC
 phase parsing                      :   1.50 ( 23%)  1905k ( 87%)
 TOTAL                              :   2.00         2184k
"""
GCC_9_TABLE = """
Time variable                                   usr           sys          wall               GGC
 phase parsing                      :   0.10 ( 77%)   0.10 ( 86%)   0.27 ( 77%)    1579 kB ( 70%)
 TOTAL                              :   0.13          0.14          0.40           5502 kB
"""
LOG = ("g++ -ftime-report -c src/a.cpp -o a.o\na.cpp:1: warning: x" + OLD_TABLE +
       "[ 50%] Building CXX object CMakeFiles/p.dir/b.cpp.o" + WALL_ONLY_TABLE +
       "[3/3] Compiling C object c.c.o" + GCC_9_TABLE)


def each_line(template):
    return "".join(template.format(line) for line in LOG.splitlines())


@pytest.mark.parametrize("content", [
    LOG, each_line("{}\r\n"), each_line("\033[1;32m{}\033[0m\n"), LOG.encode("utf-16"),
    each_line("2026-03-01T10:11:12.1234567Z {}\n"), each_line("[10:11:12] #8 12.34 {}\n"),
    gzip.compress(LOG.encode(), mtime=0), LOG.rstrip(),
], ids="plain crlf colour utf-16 stamped nested-prefixes gzip unterminated".split())
def test_gcc_logs(ws, content):
    ws.write({"build.log": content})
    ws.btprof("import", "build.log")
    assert {name: (row["total_us"], row["memory_kb"]) for name, row in ws.rows("timevar").items()} == {
        "phase parsing": (2000000, 4106 + 1905 + 1579), "|name lookup": (50000, 12 * 1024),
        "callgraph ipa passes": (10000, 2)}
    assert {name: row["total_us"] for name, row in ws.rows("tu").items()} == {
        "src/a.cpp": 300000, "CMakeFiles/p.dir/b.cpp": 2000000, "c.c": 400000}


def test_tables_of_parallel_jobs_are_not_given_to_the_wrong_source(ws):
    ws.write({"j.log": "g++ -c a.cpp\ng++ -c b.cpp" + OLD_TABLE + "g++ -c c.cpp" + WALL_ONLY_TABLE})
    ws.btprof("import", "j.log")
    assert sorted(ws.rows("tu")) == ["j.log:10", "j.log:3"]


def test_a_cut_table_is_named_by_its_line(ws):
    ws.write({"cut.log": WALL_ONLY_TABLE + OLD_TABLE[:200]})
    assert "the table at line 6 has no total" in ws.btprof("import", "cut.log", status=2).stderr
    assert ws.rows("timevar")["phase parsing"]["total_us"] == 1500000


@pytest.mark.parametrize("compiler", [*GCCS, "clang++-14", "clang++-19"])
@pytest.mark.parametrize("prefix", ["", "2026-03-01T10:11:12Z "])
def test_logs_of_real_compilers(ws, compiler, prefix):
    ws.write({f"{name}.cpp": heavy_template("work", 10) + "int f() { return work<int>(); }\n"
              for name in "ab"})
    log = ws.sh(f"for n in a b; do {compiler} -O1 -ftime-report -c $n.cpp; done 2>&1").stdout
    ws.write({"real.log": "".join(prefix + line for line in log.splitlines(True))})
    ws.btprof("import", "real.log")
    assert len(ws.rows("tu")) == 2
    row = ws.rows("timevar")["phase setup" if compiler in GCCS else "InstCombinePass"]
    assert row["tus"] == 2
