"""Grouping invocations into builds, under real build tools."""

import re

import pytest

from harness import MAIN_C, REPO, TINY_C, on_machine

PROJECT = {"src/a.c": TINY_C, "src/main.c": MAIN_C, "src/lib/t.cpp": "int g() { return 1; }\n"}
MAKEFILE = "prog: src/a.o src/main.o src/lib/t.o\n\t$(CC) -o $@ $^\n"
CMAKE = ("cmake_minimum_required(VERSION 3.17)\nproject(p C CXX)\n"
         "include(CheckIncludeFile)\ncheck_include_file(stdio.h HAS_STDIO)\n"
         "add_executable(prog src/a.c src/main.c src/lib/t.cpp)\n")
WRAPPED = {"CC": "btprof gcc", "CXX": "btprof g++"}


def assert_one_whole_build(ws, jobs):
    (build,) = ws.sql("SELECT * FROM builds")
    assert (build["jobs"], build["root"]) == (jobs, f"{ws.dir}/src")
    assert sorted(ws.rows("tu")) == sorted(f"{ws.dir}/{name}" for name in PROJECT)
    assert ws.column("SELECT DISTINCT detail FROM units") == ["sampled"]
    return build


def test_make(ws):
    ws.write({**PROJECT, "Makefile": MAKEFILE})
    before = set(ws.tree())
    ws.run("make", "-j3", env=WRAPPED)
    build = assert_one_whole_build(ws, 3)
    assert (build["command"], build["directory"]) == ("make -j3", str(ws.dir))
    assert build["wall_us"] == ws.column(
        "SELECT max(start_us + wall_us) - min(start_us) FROM invocations")[0]
    assert ws.column("SELECT output FROM invocations WHERE kind = 'link'") == [f"{ws.dir}/prog"]
    assert set(ws.tree()) - before == {"prog", "src/a.o", "src/main.o", "src/lib/t.o"}
    assert len(ws.sql("SELECT * FROM dependencies")) == 3


def test_each_run_of_make_is_a_build_of_its_own(ws):
    ws.write({**PROJECT, "Makefile": MAKEFILE})
    ws.sh("make -B; make -B -j; make -B -j1", env=WRAPPED)
    assert ws.column("SELECT jobs FROM builds ORDER BY id") == [1, 0, 1]


def test_recursive_make_with_a_relative_database(ws):
    ws.write({**PROJECT, "src/lib/Makefile": "all: t.o\n",
              "src/Makefile": "all: a.o main.o\n\tcd lib && $(MAKE)\n"})
    ws.sh("make -j2 -C src; true", env={**WRAPPED, "BTPROF_DB": "../state/test.db"})
    assert_one_whole_build(ws, 2)


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
@pytest.mark.parametrize("as_launcher", [False, True])
def test_cmake(ws, generator, as_launcher):
    ws.write({**PROJECT, "CMakeLists.txt": CMAKE})
    launchers = {f"CMAKE_{language}_COMPILER_LAUNCHER": "btprof" for language in ("C", "CXX")}
    ws.run("cmake", "-G", generator, "-B", "build", env=launchers if as_launcher else WRAPPED)
    ws.run("cmake", "--build", "build", "-j3", env={"BTPROF_DB": "../state/test.db"})
    assert_one_whole_build(ws, 3)


@pytest.mark.parametrize("setting", [
    "set(CMAKE_C_COMPILER_LAUNCHER ccache)",
    "if(NOT CMAKE_C_COMPILER_LAUNCHER)\nset(CMAKE_C_COMPILER_LAUNCHER ccache)\nendif()",
    "set(CMAKE_C_COMPILER_LAUNCHER btprof ccache)",
    "set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE ccache)",
    "set_property(DIRECTORY PROPERTY RULE_LAUNCH_COMPILE ccache)",
    'set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "${CMAKE_COMMAND} -E time")\n'
    "set(CMAKE_C_COMPILER_LAUNCHER ccache)"], ids=range(6))
def test_the_cmake_module_goes_in_front_of_the_projects_own_cache(ws, setting):
    ws.write({"sub/a.c": "int main(void) { return 0; }\n",
              "sub/CMakeLists.txt": "project(q C)\nadd_executable(a a.c)\nadd_library(i INTERFACE)\n",
              "CMakeLists.txt": f"cmake_minimum_required(VERSION 3.20)\nproject(p C)\n{setting}\n"
                                "add_subdirectory(sub)"})
    ws.run("cmake", "-GNinja", "-B", "out", f"-DCMAKE_PROJECT_INCLUDE={REPO}/contrib/cmake/btprof.cmake")
    (command,) = [line for line in ws.run("ninja", "-vC", "out").stdout.splitlines() if " -c " in line]
    assert command.count("btprof'") + command.count("btprof ") == 1
    assert [(row["kind"], row["detail"], row["argv"].startswith('["ccache"')) for row in ws.sql(
        "SELECT * FROM invocations ORDER BY id")] == [("compile", "sampled", True), ("link", None, False)]


def test_cmake_with_assembly(ws):
    ws.write({"a.c": TINY_C, "s.S": "nop\n", "CMakeLists.txt":
              "cmake_minimum_required(VERSION 3.17)\nproject(p C ASM)\nadd_library(p a.c s.S)\n"})
    ws.sh("cmake -B good -DCMAKE_C_COMPILER_LAUNCHER=btprof; cmake --build good")
    failed = ws.sh("cmake -B bad; cmake --build bad", env=WRAPPED, status=2)
    assert "-DCMAKE_C_COMPILER_LAUNCHER=btprof" in failed.stderr


def test_meson(ws):
    ws.write({**PROJECT, "meson.build": "project('p', 'c', 'cpp')\n"
              "meson.get_compiler('c').has_header('stdio.h')\n"
              "executable('prog', 'src/a.c', 'src/main.c', 'src/lib/t.cpp')\n"})
    ws.run("meson", "setup", "build", env=WRAPPED)
    ws.run("meson", "compile", "-C", "build", "-j3")
    assert_one_whole_build(ws, 3)


@pytest.mark.slow
def test_configure_reaches_the_same_conclusions_and_its_probes_never_rank(ws):
    compiler = "gcc"
    ws.write({"a.c": TINY_C, "Makefile.am": "lib_LTLIBRARIES = liba.la\nliba_la_SOURCES = a.c\n",
              "configure.ac": "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\nLT_INIT\n"
              "AC_CHECK_HEADERS([stdio.h nowhere.h])\nAC_CHECK_FUNCS([strdup nothing])\n"
              "AC_CHECK_SIZEOF([long])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n"})
    ws.run("autoreconf", "-i")
    bare = ws.run("./configure", f"CC={compiler}").stdout
    wrapped = ws.run("./configure", f"CC=btprof {compiler}").stdout
    assert wrapped.replace("btprof ", "") == bare
    assert re.search(r"PIC flag .* works\.\.\. yes", bare)
    ws.run("make")
    assert ws.column("SELECT DISTINCT source FROM units") == [f"{ws.dir}/a.c"]
    assert ws.rows("tu")[f"{ws.dir}/a.c"]["count"] == 2  # libtool compiles twice


def test_without_a_build_tool_the_parent_is_the_build_until_it_idles(ws):
    ws.write(PROJECT)
    ws.sh("btprof gcc -c src/a.c; btprof gcc -c src/main.c; true")
    assert ws.column("SELECT count(*) FROM builds") == [1]
    ws.btprof("gcc", "-c", "src/a.c", env=on_machine(age_s=100))
    ws.btprof("gcc", "-c", "src/a.c")
    assert ws.column("SELECT build_id FROM invocations ORDER BY id") == [1, 1, 2, 3]


def test_build_and_label_variables(ws):
    ws.write({**PROJECT, "Makefile": MAKEFILE})
    ws.sh("export BTPROF_BUILD=joined; make -B; make -B; unset BTPROF_BUILD;"
          "export BTPROF_LABEL=repeat; make -B; make -B", env=WRAPPED)
    assert ws.column("SELECT label FROM builds ORDER BY id") == ["joined", "repeat", "repeat"]
    assert ws.json("summary", "--build", "joined")["invocations"] == 8
    assert ws.json("summary", "--build", "repeat")["build"]["id"] == 3


@pytest.mark.parametrize("then", ["true", "git pack-refs --all", "git checkout -q --detach",
                                  "git worktree add -q ../linked; cd ../linked"])
def test_the_root_and_commit_come_from_git(ws, then):
    ws.write({**PROJECT, "Makefile": MAKEFILE})
    told = ws.sh("git init -q; git add .; git -c user.name=t -c user.email=t@example.com commit -qm1;"
                 f"{then}; git init -q src/lib; make -s; git rev-parse --show-toplevel HEAD",
                 env=WRAPPED).stdout.split()
    assert ws.sql("SELECT root, git_commit FROM builds") == [
        {"root": told[0], "git_commit": told[1]}]


def test_an_unwrapped_cxx_is_pointed_out(ws):
    ws.write({**PROJECT, "Makefile": MAKEFILE})
    ws.run("make", env={"CC": "btprof gcc"})
    assert "t.o, came from a compiler that btprof did not wrap" in ws.btprof("summary").stdout
    assert "unwrapped CXX" in ws.btprof("top", "--by", "instantiation").stdout


def test_a_makefile_that_assigns_cc_is_pointed_out(fresh):
    fresh.write({**PROJECT, "Makefile": "CC = gcc\nCXX = g++\n" + MAKEFILE})
    fresh.run("make", env=WRAPPED)
    assert 'make CC="btprof gcc"' in fresh.btprof("top", status=2).stderr
