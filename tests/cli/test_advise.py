import json
import os
import shutil
import signal
import subprocess
import time

import pytest

import traces
from conftest import open_workspace
from harness import TINY_C, heavy_declarations, heavy_function, on_machine, record_schedule

NAMES = "abcd"
CLANG_LOADING, CLANG_BUILDING = 0.05, 1.4


def heavy_header(prefix, count):
    return "#pragma once\n" + "".join(
        f"struct {prefix}{i} {{ int a, b; int sum() const {{ return a * {i} + b; }} }};\n" for i in range(count))


def advice(ws, *options, **more):
    return ws.json("advise", *options, **more)["rows"]


def only(ws, kind, *options):
    rows = advice(ws, "--kind", kind, *options)
    assert len(rows) == 1, rows
    return rows[0]


def test_the_arithmetic_of_pch_and_unity(ws):
    events = [traces.span("Source", 100, 400, "/usr/include/c++/12/regex"), traces.span("Frontend", 100, 500)]
    rare = [traces.span("Source", 500, 90, "/usr/include/c++/12/future")]
    ws.write({f"{n}.json": traces.text(f"/p/{n}.cpp", 1000, events + (rare if n == "a" else [])) for n in NAMES})
    ws.btprof("import", ".")
    answer = ws.json("advise")
    unity, pch = answer["rows"]
    # Three of the four need not start up or parse it again.
    assert (unity["kind"], unity["priority"], unity["name"]) == ("unity", "high", "4 TUs in 1 batch")
    assert unity["predicted_us"] == pytest.approx(3 * 500_000, abs=10)
    assert (unity["rebuild_before_us"], unity["rebuild_after_us"]) == pytest.approx((1_000_000, 2_500_000), abs=10)
    assert [row["header"] for row in answer["pch_headers"]] == ["<regex>"]
    assert pch["predicted_us"] == pytest.approx(400_000 * (4 - 4 * CLANG_LOADING - CLANG_BUILDING), abs=10)
    assert (pch["alternative_to"], pch["basis"], pch["share"]) == (1, "predicted", pch["predicted_us"] / 4e6)
    assert "do not add the two savings" in ws.btprof("advise").stdout
    assert "was imported" in ws.btprof("advise", "--verify", status=2).stderr


def test_an_included_source_is_not_to_be_dropped(ws):
    ws.write({"part.cc": heavy_header("part", 3000), "unused.h": heavy_header("unused", 3000),
              "all.cc": '#include "part.cc"\n#include "unused.h"\n'})
    ws.btprof("clang++-19", "-c", "all.cc")
    assert [row["line"] for row in advice(ws, "--kind", "include")] == [2]


def test_nothing_worth_doing(ws):
    ws.write({"a.c": TINY_C})
    ws.btprof("gcc", "-c", "a.c")
    assert advice(ws) == []
    assert "Nothing is worth changing" in ws.btprof("advise").stdout
    assert "Nothing was written" in ws.btprof("advise", "--write", "out").stdout
    assert "goes with --verify" in ws.btprof("advise", "--sample", "3", status=2).stderr
    assert "did you mean 'unity'" in ws.btprof("advise", "--kind", "unit", status=2).stderr


MAKEFILE = """
OBJECTS := a.o b.o c.o d.o
app: $(OBJECTS)
\t$(CXX) -o $@ $^
%.o: src/%.cpp
\t$(CXX) $(CXXFLAGS) -Iinclude -isystem ../vendor -MD -c $< -o $@
"""


@pytest.fixture(scope="module", params=["g++", "clang++-19"])
def project(request, probe_cache):
    """Every TU gets big.h through common.h, which does not need it. Only c.cpp does, and d.cpp has its own way."""
    for ws in open_workspace(probe_cache):
        ws.write({"../vendor/big.h": heavy_header("big", 2500),
                  "include/common.h": "#pragma once\n#include <big.h>\nint a(), b(), c();\n",
                  "src/a.cpp": '#include "../include/common.h"\nint a() { return 1; }\n',
                  "src/b.cpp": '#include "common.h"\nint b() { return 2; }\n',
                  "src/c.cpp": '#include "common.h"\nint c() { return big7{3, 4}.sum(); }\n',
                  "src/d.cpp": '#include "common.h"\n#include <big.h>\nint main() { return a() + b() + c(); }\n',
                  "Makefile": MAKEFILE})
        ws.run("git", "init", "-q")
        ws.compiler = request.param
        ws.run("make", f"CXX=btprof {ws.compiler}")
        yield ws


def test_an_include_is_credited_only_with_what_it_alone_brings(project):
    row = next(row for row in advice(project, "--kind", "include") if row["line"] == 2)
    assert (row["file"], row["tus"]) == (str(project.dir / "include/common.h"), 3)
    assert row["edit"] == "include/common.h:2: delete  #include <big.h>"
    spent = project.sql("SELECT sum(self_us * 1.0 * cpu_us / wall_us) AS us FROM costs JOIN units u ON u.id = unit_id"
                        " WHERE name LIKE '%/big.h' AND source NOT LIKE '%/d.cpp' AND kind = 'header'")
    assert row["predicted_us"] == pytest.approx(spent[0]["us"], rel=0.001)
    assert 0 < row["predicted_wall_us"] and "seems to use nothing" in row["evidence"]


def test_verify_measures_names_what_breaks_and_writes_nothing(project):
    before = project.tree()
    for kind in ("pch", "unity", "include"):
        done = project.btprof("advise", "--verify", "--kind", kind, "-n", "1", "--sample", "3", "--format", "json")
        answer = json.loads(done.stdout)
        row, = answer["rows"]
        assert None not in (row["sample_measured_us"], row["measured_us"]) and "Verifying" in done.stderr
        assert [os.path.basename(row["source"]) for row in answer["broken"]] == ["c.cpp"] * (kind == "include")
    assert "big7" in answer["broken"][0]["error"]
    assert project.tree() == before and not os.listdir(project.top / "tmp")
    assert len(project.sql("SELECT id FROM builds")) == 1


def test_the_written_make_rules_work(project, ws):
    shutil.copytree(project.dir, ws.dir, dirs_exist_ok=True)
    shutil.copytree(project.top / "vendor", ws.top / "vendor")
    ws.run("make", "-B", f"CXX=btprof {project.compiler}")
    ws.btprof("advise", "--write", "fast")
    ws.write({"pch.mk": "include Makefile\ninclude fast/pch.mk\n",
              "unity.mk": "include fast/unity.mk\nall: $(UNITY_OBJECTS)\n\t$(CXX) -o one $^\n"})
    ws.run("make", "-B", "-f", "pch.mk", f"CXX=btprof {project.compiler}")
    ws.run("./app", status=28)
    users = ws.column("SELECT argv FROM invocations WHERE build_id = 2 AND source LIKE '%.cpp'")
    assert len(users) == 4 and all(f'"-include","{ws.dir}/fast/pch.h"' in argv for argv in users)
    assert advice(ws, "--kind", "pch") == []
    ws.run("make", "-f", "unity.mk", f"CXX={project.compiler}")
    ws.run("./one", status=28)
    ws.write({"mine/pch.h": "// precious\n"})
    assert "is not btprof's" in ws.btprof("advise", "--build", "1", "--write", "mine", status=2).stderr
    assert ws.tree("mine") == {"pch.h": b"// precious\n"}


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["make", "cmake"])
def test_no_header_is_put_before_a_feature_macro(ws, tool):
    plain = "#include <string.h>\n#include <big.h>\n"
    ws.write({"../vendor/big.h": "#pragma once\n" + heavy_declarations("s", 8000),
              **{f"{name}.c": plain for name in "abcdef"},
              "gnu.c": f"#define _GNU_SOURCE\n{plain}void *finder = mempcpy;\n",
              "Makefile": "CFLAGS = -I../vendor\nall: a.o b.o c.o d.o e.o f.o gnu.o\n",
              "CMakeLists.txt": "cmake_minimum_required(VERSION 3.18)\nproject(p C)\ninclude_directories(../vendor)\n"
                                "add_library(one a.c b.c c.c d.c e.c f.c gnu.c)\n"})
    build = ["make", "-B", "CC=clang-19"] if tool == "make" else ["ninja", "-j1", "-C", "out"]
    if tool == "cmake":
        ws.run("cmake", "-GNinja", "-B", "out", "-DCMAKE_C_COMPILER=clang-19")
    ws.btprof("run", "--", *build)
    assert not any(row["source"].endswith("gnu.c") for row in ws.json("advise")["unity_batches"])
    row = only(ws, "pch", "--write", "my files")
    assert row["tus"] == 6 and set(ws.tree("my files")) == {"pch.h", "pch.cmake", "pch.mk"}
    name, line = row["edit"].split(", at the end: add  ")
    ws.write({name: (ws.dir / name).read_text() + line + "\n"})
    assert "pch.h" in ws.run(*build).stdout


def test_each_cmake_target_gets_its_own_header_and_batches(ws):
    files = {"../vendor/big.h": heavy_header("big", 2000), "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.18)
        project(p CXX)
        include_directories(../vendor)
        add_library(one a.cpp b.cpp c.cpp d.cpp)
        add_library(two e.cpp f.cpp g.cpp h.cpp)
        include(${RULES} OPTIONAL)"""}
    for name in "abcdefgh":
        helper = "static int helper() { return 1; }\n" if name in "ab" else ""
        files[f"{name}.cpp"] = f"#include <big.h>\n{helper}int {name}_work() {{ return 0; }}\n"
    ws.write(files)
    configure = ["cmake", "-GNinja", "-B", "out", "-DCMAKE_CXX_COMPILER=clang++-19"]
    ws.run(*configure, "-DRULES=none")
    ws.btprof("run", "ninja", "-j1", "-C", "out")
    answer = ws.json("advise", "--write", "my files")
    batches = {os.path.basename(row["source"])[0]: row["batch"] for row in answer["unity_batches"]}
    assert batches.get("a") != batches.get("b") and batches["c"] == batches["d"] != batches["e"] == batches["h"]
    assert {"group1/pch.h", "group2/pch.h"} <= set(ws.tree("my files"))
    for rules, mark in (("pch", "cmake_pch"), ("unity", "Unity")):
        ws.run(*configure, f"-DRULES={ws.dir}/my files/{rules}.cmake")
        said = ws.run("ninja", "-C", "out").stdout
        assert f"one.dir/{mark}" in said and f"two.dir/{mark}" in said


ODD_NAMES = ["app(copy)", "bob's", "R&D", "a b#c", "a%20b", "cc=gcc", "a;touch RAN", "a$(touch RAN)b", "a`touch RAN`",
             'a"b', "a\nb", "a>b"]


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["make", "cmake"])
def test_the_name_of_the_written_folder_stays_text(ws, tool):
    ws.write({"../vendor/big.h": "#pragma once\n" + heavy_declarations("s", 8000),
              **{f"{name}.c": "#include <big.h>\n" for name in "abcdef"},
              "Makefile": "CFLAGS = -I../vendor\nall: a.o b.o c.o d.o e.o f.o\n",
              "CMakeLists.txt": "cmake_minimum_required(VERSION 3.18)\nproject(p C)\ninclude_directories(../vendor)\n"
                                "add_library(one a.c b.c c.c d.c e.c f.c)\n"})
    build = ["make", "-B", "CC=clang-19"] if tool == "make" else ["cmake", "--build", "out", "--clean-first"]
    if tool == "cmake":
        ws.run("cmake", "-GNinja", "-B", "out", "-DCMAKE_C_COMPILER=clang-19")
    ws.btprof("run", "--", *build)
    for folder in ODD_NAMES[:4]:
        name, line = only(ws, "pch", "--write", folder)["edit"].split(", at the end: add  ")
        original = (ws.dir / name).read_text()
        ws.write({name: original + line + "\n"})
        assert "pch.h" in ws.run(*build).stdout
        ws.write({name: original})
    for folder in ODD_NAMES[4:]:
        said = ws.btprof("advise", "--write", folder, status=2).stderr
        assert "choose another folder" in said and said.count("\n") == 1 and not (ws.dir / folder).exists()
    assert not list(ws.dir.rglob("RAN"))


def test_names_from_the_build_stay_text_in_make(ws):
    objects = ["a$(touch RAN).o", "b;touch RAN.o", "c#.o", "d.o", "e.o", "f.o"]
    ws.write({"v;touch RAN #/big.h": "#pragma once\n" + heavy_declarations("s", 8000),
              **{f"{name[0]}.c": "#include <big.h>\n" for name in objects}})
    for name in objects:
        ws.btprof("clang-19", "-isystem", "v;touch RAN #", "-DX=$(touch RAN)", "-c", f"{name[0]}.c", "-o", name,
                  env={"BTPROF_BUILD": "b"})
    assert "';' in 'b;touch RAN.o'" in ws.btprof("advise", "--kind", "unity", "--write", "out", status=2).stderr
    ws.btprof("advise", "--kind", "pch", "--write", "out")
    for _ in range(2):
        assert "cannot depend on a path" in ws.run("make", "-Bf", "out/pch.mk", objects[0], status=2).stderr
    assert not list(ws.dir.rglob("RAN"))


def build_all(ws, compiler, *flags, names=NAMES):
    ws.sh("".join(f"btprof {compiler} {' '.join(flags)} -c {name}.cpp\n" for name in names) + "true")


def test_a_header_that_changes_often_stays_out(ws):
    ws.write({"calm.h": heavy_header("calm", 1500), "busy.h": heavy_header("busy", 1500),
              **{f"{name}.cpp": '#include "calm.h"\n#include "busy.h"\n' for name in NAMES}})
    ws.sh("git init -q; git config user.name test; git config user.email test@invalid; git add .; git commit -qm 0\n"
          "for n in 1 2 3; do echo // $n >>busy.h; git commit -qam $n; done")
    build_all(ws, "clang++-19")
    answer = ws.json("advise", "--kind", "pch")
    assert [row["header"] for row in answer["pch_headers"]] == [f'"{ws.dir}/calm.h"']
    assert "changing often or generated: busy.h" in answer["rows"][0]["evidence"]


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_a_header_without_a_guard(ws, compiler):
    ws.write({"plain.h": "".join(f"int f{i}(int, char, long, const char *);\n" for i in range(12000)),
              "a.cpp": '#include "plain.h"\n' * 3 + "int a() { return f1(0, 0, 0, 0); }\n"})
    build_all(ws, compiler, names="a")
    row = only(ws, "include", "--verify")
    assert row["edit"] == "plain.h:1: insert  #pragma once"
    assert row["broken_tus"] == 0 and row["measured_us"] is not None


@pytest.mark.parametrize("compiler, level, size", [("g++", "-O0", 1500), ("clang++-19", "-O1", 250)])
def test_extern_template(ws, compiler, level, size):
    body = heavy_function("solver<T>::run", size)
    ws.write({"solver.h": "#pragma once\ntemplate <class T> struct solver {\n"
                          f"  unsigned run(unsigned, const unsigned *);\n}};\ntemplate <class T> {body}",
              **{f"{name}.cpp": f'#include "solver.h"\nunsigned {name}(unsigned *v) '
                                "{ return solver<int>().run(1, v); }\n" for name in NAMES}})
    build_all(ws, compiler, level)
    row = only(ws, "extern-template", "--verify", "--sample", "2")
    assert row["edit"] == "solver.h: add  extern template class solver<int>;\na.cpp: add  template class solver<int>;"
    assert (row["tus"], row["broken_tus"]) == (3, 0) and row["sample_measured_us"] is not None


@pytest.fixture
def small(ws):
    ws.write({"big.h": heavy_header("big", 1500), **{f"{name}.cpp": '#include "big.h"\n' for name in "ab"}})
    return ws


def test_verify_refuses_changed_sources_and_foreign_builds(small):
    build_all(small, "g++", names="ab")
    shutil.copy(small.db, small.dir / "copy.db")
    assert "only commands that you recorded" in small.btprof("advise", "--verify", "--db", "copy.db", status=2).stderr
    for name in ("big.h", "a.cpp"):
        path = small.dir / name
        was = path.stat()
        os.utime(path)
        assert f"{name}' has changed since the build" in small.btprof("advise", "--verify", status=2).stderr
        os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
    small.db.chmod(0o666)
    assert "only commands that you recorded" in small.btprof("advise", "--verify", status=2).stderr


def test_verify_leaves_out_flags_that_write_and_caches(small):
    build_all(small, "ccache g++", "-MMD -MF deps.d -fstack-usage -fopt-info-all=notes.txt -Wa,-al=listing", names="ab")
    for leftover in [*small.dir.glob("*.[od]"), *small.dir.glob("*.su"), small.dir / "notes.txt",
                     small.dir / "listing"]:
        leftover.unlink(missing_ok=True)
    before = small.tree(), small.tree("../ccache")
    assert only(small, "unity", "--verify")["tried_tus"] == 2
    assert (small.tree(), small.tree("../ccache")) == before


def test_an_interrupted_verification_clears_up(small):
    build_all(small, "g++", names="ab")
    process = small.start("btprof", "advise", "--verify", stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    process.stderr.readline()
    time.sleep(0.05)
    process.terminate()
    assert process.wait() == -signal.SIGTERM and not os.listdir(small.top / "tmp")
    process.stderr.close()


def test_a_missing_j(ws):
    record_schedule(ws, 1, {name: (300 * i, 300, 300) for i, name in enumerate(NAMES)}, cores=4)
    row = only(ws, "schedule", "--verify")
    assert (row["name"], row["measure"], row["priority"], row["predicted_cpu_us"]) == ("-j4", "wall", "high", 0)
    assert row["predicted_us"] == row["predicted_wall_us"] == 900_000
    assert row["measured_us"] is None and "whole build" in row["not_verified"]


def test_a_long_job_that_starts_last(ws):
    spans = {name: (500 * (i // 2), 500, 500) for i, name in enumerate(NAMES)}
    record_schedule(ws, 2, {**spans, "late": (1000, 3000, 3000)}, cores=2)
    rows = {row["kind"]: row for row in advice(ws) if row["measure"] == "wall"}
    assert rows["schedule"]["action"] == "Start late.c and the other long jobs first"
    assert rows["split"]["action"] == "Split late.c into 2 files"
    first, second = sorted(rows.values(), key=lambda row: row["rank"])
    assert second["alternative_to"] == first["rank"]


def test_a_j_that_outruns_memory(ws):
    record_schedule(ws, 4, dict.fromkeys(NAMES, (0, 500, 500)), cores=4, memory_kb=2500)
    assert "Build with no more than -j2, to stay within memory" in [row["action"] for row in advice(ws)]


def test_one_source_compiled_twice(small):
    small.sh("for flags in '-o one.o' '-o two.o -MD' '-o other.o -DOTHER'; do btprof g++ -c a.cpp $flags; done; true")
    row = next(row for row in advice(small, "--kind", "schedule") if row["measure"] == "cpu")
    assert (row["name"], row["tus"]) == ("a.cpp", 1)
    assert row["predicted_us"] == pytest.approx(small.column("SELECT cpu_us FROM units ORDER BY id")[1], abs=2)


@pytest.mark.parametrize("flag, advised", [("", True), ("-fuse-ld=lld", False)])
def test_a_slow_link(ws, flag, advised):
    ws.write({"a.c": "int main(void) { return 0; }\n"})
    for command, start, wall in (("-c a.c", 0, 20), (f"{flag} a.o -o app", 20, 2000)):
        ws.sh(f"btprof clang-19 {command}", env={"BTPROF_BUILD": "b", "BTPROF_LEVEL": "basic",
                                                 **on_machine(start_ms=start, wall_ms=wall, cpu_ms=wall, rss_kb=1)})
    assert [row["action"] for row in advice(ws)] == ["Link app with lld or mold"] * advised
