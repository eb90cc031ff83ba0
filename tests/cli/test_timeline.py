import json
import os

import pytest

import traces
from harness import MAIN_C, TINY_C, record_schedule

# The other objects are done before lib starts, so no stall can put them on the critical path.
RECURSIVE = {
    "Makefile": "prog: main.o x1.o x2.o lib\n\t$(CC) -o $@ main.o x?.o -Llib -la\n"
                "lib: made.h\n\t$(MAKE) -C lib\n"
                "made.h: main.o x1.o x2.o\n\tcat $^ >/dev/null\n\techo '#define N 0' >$@\n.PHONY: lib\n",
    "lib/Makefile": "liba.a: slow.o\n\t$(AR) rc $@ $^\n"
                    "slow.o: slow.c\n\tcat ../made.h >/dev/null && sleep 0.1 && $(CC) -c $<\n",
    "lib/slow.c": '#include "../made.h"\n' + TINY_C,
    "main.c": MAIN_C, "x1.c": "int x1;\n", "x2.c": "int x2;\n",
}


def names(rows):
    return [os.path.basename(row["name"]) for row in rows]


@pytest.mark.unsanitized
def test_a_known_graph_gives_its_critical_path(ws):
    ws.write(RECURSIVE)
    ws.btprof("run", "make", "-j2")
    timeline = ws.json("timeline", "-j16")
    path = [step for step in timeline["critical_path"] if step["kind"]]
    assert names(path)[-6:] == ["made.h", "cat", "sleep", "slow.c", "liba.a", "prog"]
    assert {step["slack_us"] for step in timeline["steps"] if step["name"].endswith(("made.h", "prog"))} == {0}


def test_a_step_that_waits_on_an_idle_machine(ws):
    record_schedule(ws, 2, {"idle": (0, 2000, 100), "busy": (2000, 1000, 1000)}, cores=2)
    assert [(row["cause"], row["waited_us"]) for row in ws.json("timeline")["waiting"]] == [("other", 1.9e6)]


def import_schedule(ws, *spans):
    ws.write({f"{name}.json": traces.text(f"{name}.c", duration, start_ms=start)
              for name, start, duration in spans})
    ws.btprof("import", ".")


@pytest.fixture
def known(ws):
    """Two slots. `first` holds everything up, and `long` is started last."""
    import_schedule(ws, ("first", 0, 2000), ("a", 2000, 1000), ("b", 2000, 1000),
                    ("c", 3000, 1000), ("d", 3000, 1000), ("long", 4000, 4000))
    return ws


def test_parallelism_serial_stretches_and_inferred_edges(known):
    timeline = known.json("timeline")
    assert (timeline["wall_us"], timeline["parallelism"], timeline["most_running"]) == (8e6, 1.25, 2)
    assert [(row["name"], row["wall_us"]) for row in timeline["serial"]] == [("long.c", 4e6), ("first.c", 2e6)]
    assert [(row["name"], row["offset_us"], row["basis"]) for row in timeline["critical_path"]] == [
        ("first.c", 0, "measured"), ("long.c", 4e6, "inferred")]
    assert {row["name"]: row["slack_us"] for row in timeline["steps"]}["c.c"] == 3e6


def test_predictions(known):
    timeline = known.json("timeline", "-j", "3")
    assert [(row["jobs"], row["predicted_wall_us"]) for row in timeline["predictions"]] == [
        (1, 10e6), (2, 8e6), (4, 7e6), (8, 6e6)]
    assert (timeline["predicted_wall_us"], timeline["long_first_saving_us"]) == (7e6, 2e6)
    assert "would save 2.00s at -j2" in known.btprof("timeline").stdout


def test_wall_share(known):
    rows = known.rows("tu", "--sort", "wall-share")
    assert [row["wall_share_us"] for row in rows.values()] == [4e6, 2e6, 5e5, 5e5, 5e5, 5e5]
    assert rows["long.c"]["wall_share"] == 0.5
    assert known.rows("phase", "--sort", "wall-share")["other"]["wall_share_us"] == 8e6
    assert known.rows("directory", "--sort", "wall-share")["."]["wall_share_us"] == 8e6


@pytest.mark.parametrize("columns", [30, 80, 200])
def test_the_chart_fits_the_terminal(known, columns):
    lines = known.on_terminal("btprof", "timeline", columns=columns, env={"NO_COLOR": "1"}).split("\r\n")
    assert max(map(len, lines)) <= columns
    first, long = (next(line for line in lines if line.startswith(name)) for name in ("first.c", "long.c"))
    assert long.count("█") == pytest.approx(2 * first.count("█"), abs=1) and first.count("█")


def test_a_gap_is_shown_as_unobserved(ws):
    import_schedule(ws, ("a", 0, 1000), ("b", 3000, 1000))
    timeline = ws.json("timeline", "-j8")
    assert names(timeline["critical_path"]) == ["a.c", "(unobserved)", "b.c"]
    assert (timeline["unobserved_us"], timeline["predicted_wall_us"]) == (2e6, 4e6)


def test_no_start_times_no_timeline(ws):
    import_schedule(ws, ("a", None, 1000))
    assert "no timeline" in ws.btprof("timeline", status=2).stderr
    assert "no timeline" in ws.btprof("top", "--sort", "wall-share", status=2).stderr
    assert "a.c" in ws.btprof("export", "trace").stdout


@pytest.mark.parametrize("level", ["basic", "detailed"])
def test_the_wrapper_alone_connects_steps_through_their_files(ws, level):
    ws.write({"a.c": '#include "made.h"\n' + TINY_C, "b.c": MAIN_C, "seed": "\n", "objects": "b.o",
              "Makefile": "prog: b.o liba.a\n\tbtprof gcc @objects -L. -la -o $@\n"
                          "liba.a: a.o\n\tbtprof ar rc $@ $^\n"
                          "a.o: made.h\n%.o: %.c\n\tbtprof gcc -MD -c $<\n"
                          "made.h:\n\tbtprof cp seed $@\n"})
    ws.run("make", env={"BTPROF_LEVEL": level})
    assert sorted(map(os.path.basename, ws.column("SELECT path FROM dependencies"))) == [
        "a.o", "b.o", "liba.a", "made.h"]
    assert "btprof run" in " ".join(ws.json("timeline")["notes"])


def test_memory_and_crowding(ws):
    record_schedule(ws, 8, {f"s{i}": (0, 4000, 1000) for i in range(8)}, rss_kb=1000000, cores=2, memory_kb=4000000)
    timeline = ws.json("timeline", "-j8")
    assert (timeline["peak_memory_kb"], timeline["most_jobs_that_fit"]) == (8e6, 3)
    assert [(row["cause"], row["waited_us"]) for row in timeline["waiting"]] == [("cores", 3e6)] * 8
    assert (timeline["predicted_wall_us"], timeline["predicted_wall_here_us"]) == (1e6, 4e6)


def test_every_format(known):
    assert known.btprof("timeline", "--format", "csv").stdout.count("\n") == 7
    assert "```" in known.btprof("timeline", "--format", "markdown").stdout
    assert json.loads(known.btprof("timeline", "--format", "json").stdout)["build"]["id"] == 1
