import shutil

import pytest

import traces
from harness import REPO, heavy_declarations, heavy_function, heavy_template

PROJECT = {
    "common.h": "#pragma once\n", "big.h": "#pragma once\n" + heavy_declarations("s", 12000),
    "a.cpp": '#include "common.h"\n', "b.cpp": '#include "common.h"\n',
    "c.cpp": heavy_function("crunch", 600), "d.cpp": "", "e.cpp": "",
    "Makefile": "all: $(patsubst %.cpp,%.o,$(wildcard *.cpp))\n",
}


@pytest.fixture(params=["g++", "clang++-19"])
def project(request, ws):
    ws.write(PROJECT)
    ws.build = lambda *words, **options: ws.run("make", "-B", f"CXX=btprof {request.param}", *words, **options)
    ws.build()
    return ws


def significant(answer, kind):
    return {row["name"].split("/")[-1] for row in answer["rows"] if row["significant"] and row["kind"] == kind}


def test_the_same_sources_in_another_folder_are_the_same(project):
    shutil.copytree(project.dir, project.top / "elsewhere")
    project.build(f"CXXFLAGS=-I{project.dir}")
    project.build(f"CXXFLAGS=-I{project.top}/elsewhere", cwd="../elsewhere")
    answer = project.json("diff", "2", "3", "--fail-above", "0")
    assert (answer["verdict"], answer["compared_tus"], answer["changed_tus"]) == ("same", 5, 0)
    assert not [row for row in answer["rows"] if row["significant"] or row["status"]]


def test_a_new_include_is_named_and_fails_the_gate(project):
    project.write({"common.h": '#pragma once\n\n#include "big.h"\n'})
    project.build()
    answer = project.json("diff")
    assert answer["verdict"] == "slower"
    assert (answer["causes"][0]["text"], answer["causes"][0]["tus"]) == ('common.h:3 now includes "big.h"', 2)
    assert (significant(answer, "tu"), significant(answer, "header")) == ({"a.cpp", "b.cpp"}, {"big.h"})
    assert "| 2 | common.h:3 now includes" in project.btprof(
        "diff", "--fail-above", "5", "--format", "markdown", status=1).stdout
    project.btprof("diff", "--fail-above", "100000%")
    back = project.json("diff", "last", "last~1", "--fail-above", "0")
    assert back["verdict"] == "faster" and "no longer includes" in back["causes"][0]["text"]


def test_moving_an_include_is_no_change(project):
    project.write({"a.cpp": '#include "big.h"\n#include "common.h"\n'})
    project.build()
    project.write({"common.h": '#ifdef A\n#include "big.h"\n#endif\n'})
    project.write({"a.cpp": '#define A\n#include "common.h"\n'})
    project.build()
    answer = project.json("diff")
    assert (answer["verdict"], answer["causes"]) == ("same", [])


def test_a_new_instantiation_is_named(project):
    project.write({"d.cpp": heavy_template("work", 13) + "int x = work<int>();\n"})
    project.build()
    answer = project.json("diff")
    assert answer["verdict"] == "slower" and significant(answer, "tu") == {"d.cpp"}
    assert "work is now instantiated" in [cause["text"] for cause in answer["causes"]]


def test_flags_are_named_and_added_and_removed_tus_listed(project):
    (project.dir / "e.cpp").rename(project.dir / "f.cpp")
    project.build("CXXFLAGS=-O2")
    answer = project.json("diff")
    assert answer["causes"][0]["text"] == "flags went from (none) to -O2"
    assert {(row["name"][-5:], row["status"]) for row in answer["rows"] if row["status"]} == {
        ("e.cpp", "removed"), ("f.cpp", "added")}
    assert "flags differ for 4 TUs" in " ".join(answer["notes"])


@pytest.mark.unsanitized
def test_the_ci_recipe_compares_with_a_database_file(project):
    gate = [REPO / "contrib/ci/build-time-gate", "baseline.db", "5", "--", "make", "-sB", "CXX=btprof g++"]
    assert "No baseline" in project.run(*gate).stdout
    (project.dir / "build-time.db").rename(project.dir / "baseline.db")
    assert "No change beyond noise" in project.run(*gate).stdout
    project.write({"common.h": '#include "big.h"\n'})
    assert "now includes" in project.run(*gate, status=1).stdout


def record(ws, label, *durations_ms, events=()):
    for duration in durations_ms:
        ws.write({"a.json": traces.text("a.cpp", duration, events)})
        ws.btprof("import", "--label", label, "a.json")


def test_repeats_catch_a_slowdown_with_no_structural_sign(ws):
    record(ws, "old", 990, 1000, 1010)
    record(ws, "new", 1190, 1200, 1210)
    record(ws, "noisy", 900, 1200, 1500)
    answer = ws.json("diff", "old", "new")
    margin = 4.604 * (2 * 100 / 3) ** 0.5 / 1000
    assert (answer["verdict"], answer["change"]) == ("slower", 0.2)
    assert (answer["interval_low"], answer["interval_high"]) == pytest.approx((0.2 - margin, 0.2 + margin))
    assert ws.json("diff", "old", "noisy")["verdict"] == ws.json("diff", "1", "4")["verdict"] == "same"


def test_generated_names_make_no_false_rows(ws):
    for number in (1, 2):
        record(ws, "x", 1000, events=[
            traces.span("InstantiateFunction", 0, 400, f"TEST_{number}::(lambda at a.cpp:{number}:1)::run<int>"),
            traces.span("OptFunction", 500, 400, f"_ZZ4mainENK3$_{number}clEv")])
    assert {row["kind"] for row in ws.json("diff")["rows"]} == {"tu", "phase"}


def test_names_that_differ_only_in_a_number_stay_apart(ws):
    for first, second in ((100, 700), (700, 100)):
        record(ws, "x", 1000, events=[traces.span("OptFunction", 0, first, "crc_32"),
                                      traces.span("OptFunction", first, second, "crc_64")])
    changes = {row["name"]: row["delta_us"] for row in ws.json("diff")["rows"] if row["kind"] == "function"}
    assert changes == {"crc_32": 600000, "crc_64": -600000}


def test_bad_comparisons(ws):
    record(ws, "one", 100)
    ws.write({"b.json": traces.text("b.cpp", 100), "junk": "x" * 2000})
    ws.btprof("import", "b.json")
    said = ws.btprof("diff", status=2).stderr
    assert "no TU in common" in said and "The old one took 100ms for 1 TU" in said
    assert "not a btprof database" in ws.btprof("diff", "junk", status=2).stderr
    assert "needs a percentage" in ws.btprof("diff", "--fail-above", "much", status=2).stderr


def test_two_files_need_no_database_of_our_own(ws):
    for name, duration in (("old", 100), ("new", 300)):
        ws.write({"a.json": traces.text("a.cpp", duration)})
        ws.btprof("import", "--db", f"{name}.db", "a.json")
    answer = ws.json("diff", "old.db", "new.db")
    assert (answer["old_cpu_us"], answer["new_cpu_us"]) == (100000, 300000)
