"""The project as it stands, after builds that each compiled a part of it."""

import json

import pytest

from harness import heavy_declarations, heavy_function

FILES = {"common.h": "#pragma once\n" + heavy_declarations("s", 3000),
         **{f"{name}.c": f'#include "common.h"\n{heavy_function(name, 100)}' for name in "abc"},
         "main.c": "int main(void) { return 0; }\n",
         "Makefile": "CFLAGS = -MMD\napp: $(patsubst %.c,%.o,$(wildcard *.c))\n\tgcc -o $@ $^\n-include *.d\n"}


@pytest.fixture
def partial(ws):
    ws.write(FILES)
    ws.sh("git init -q; btprof run make")
    ws.edit({"a.c": "\n\n" + FILES["a.c"] + "int more;\n"})
    ws.btprof("run", "make")
    return ws


def sources(ws, *options):
    return sorted(name.split("/")[-1] for name in ws.rows("tu", "--build", "current", *options))


def test_it_is_the_newest_compile_of_each_output(partial):
    expected = partial.sql("SELECT source, wall_us FROM units WHERE id IN (SELECT max(id) FROM units GROUP BY output)")
    assert {name: row["total_us"] for name, row in partial.rows("tu", "--build", "current").items()} == {
        row["source"]: row["wall_us"] for row in expected}
    summary = partial.json("summary", "--build", "current")
    assert (summary["tus"], summary["links"], summary["wall_us"], summary["build"]["id"]) == (4, 1, None, 2)
    assert summary["work_us"] == sum(row["wall_us"] for row in expected) + summary["link_us"]
    assert "This is the project as it stands: 1 TU from this build, 3 from build 1." in summary["notes"]
    assert partial.json("sql", "--build", "current", "SELECT count(DISTINCT unit_id) AS n, sum(total_us) AS us"
                        " FROM costs WHERE build_id = :build AND kind = 'tu'")["rows"] == [
        {"n": 4, "us": sum(row["wall_us"] for row in expected)}]


def test_every_query_takes_it(partial):
    for query in ("top line", "top link --sort wall-share", "show a.c", "timeline", "annotate b.c", "advise", "why",
                  "builds", "report", "export trace", "export folded", "diff 1"):
        partial.btprof(*query.split(), "--build", "current")
    assert len(json.loads(partial.btprof("export", "compile-commands", "--build", "current").stdout)) == 4
    assert "timeline of build 1" in partial.btprof("timeline", "--build", "current").stdout
    for query in ("prune", "export db -o one.db", "upload http://localhost:1 --dry-run"):
        assert "only a whole build" in partial.btprof(*query.split(), "--build", "current", status=2).stderr
    assert partial.column("SELECT count(*) FROM builds") == [2]


def test_the_commands_about_sources_use_it_unasked(partial):
    for query in ("advise", "fix", "annotate b.c", "show b.c", "show common.h"):
        assert "1 TU from this build, 3 from build 1" in partial.btprof(*query.split()).stdout, query
    assert partial.json("show", "common.h")["touch"]["tus"] == 3
    assert partial.json("show", "common.h", "--build", "last")["touch"]["tus"] == 1
    assert partial.json("annotate", "a.c")["rows"][0]["text"] == '#include "common.h"'
    assert partial.json("annotate", "a.c")["rows"][0]["line"] == 3


def test_only_a_partial_build_points_to_it(partial):
    for query in ("summary", "top"):
        assert "left 3 TUs as they were. `--build current`" in partial.btprof(query).stdout
        assert "current" not in partial.btprof(query, "--build", "1").stdout
    assert "1 for `a.c`" in partial.btprof("summary").stdout
    partial.sh("mkdir other; cd other; btprof gcc -c ../main.c")
    assert "partial" not in partial.btprof("summary").stdout


def test_it_follows_sources_that_go_and_builds_that_are_pruned(partial):
    (partial.dir / "b.c").unlink()
    assert sources(partial) == ["a.c", "c.c", "main.c"]
    partial.btprof("prune", "--build", "1")
    assert sources(partial) == ["a.c"]


def test_a_failed_compile_does_not_replace_a_whole_one(partial):
    before = partial.rows("tu", "--build", "current")
    partial.edit({"b.c": "nonsense"})
    partial.btprof("run", "make", status=2)
    assert partial.rows("tu", "--build", "current") == before


def test_a_unity_build_takes_the_place_of_its_sources_and_back(partial):
    partial.write({"unity/all.c": "".join(f'#include "../{name}.c"\n' for name in "abc")})
    partial.btprof("run", "gcc", "-c", "unity/all.c", "-o", "unity/all.o")
    assert sources(partial) == ["all.c", "main.c"]
    partial.btprof("run", "make", "-B")
    assert sources(partial) == ["a.c", "b.c", "c.c", "main.c"]


def test_one_of_several_sources_of_a_command_counts_once(ws):
    ws.write(FILES)
    ws.sh("btprof run gcc -c a.c b.c; btprof run gcc -c a.c")
    summary = ws.json("summary", "--build", "current")
    assert summary["work_us"] == sum(row["total_us"] for row in ws.rows("tu", "--build", "current").values())
