"""The ways in which sampling GCC from the inside could go wrong."""

import re
import time

import pytest

from harness import GCCS, TINY_C, heavy_declarations, heavy_function, heavy_template

WORK = heavy_template("work", 10) + "int x = work<int>();\n" + heavy_function("crunch", 200)

# Preloaded by the test, in front of the sampler. Only the naming child forks.
SABOTAGE = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static int in_child;
pid_t fork(void) {
    pid_t pid = ((pid_t (*)(void))dlsym(RTLD_NEXT, "fork"))();
    in_child = !pid && !strcmp(program_invocation_short_name, "cc1plus");
    return pid;
}
size_t strlen(const char *text) {
    static int calls;
    size_t length = 0;
    if (in_child && ++calls % 5 == 0) { FAULT; }
    while (((const volatile char *)text)[length]) length++;
    return length;
}
"""


def assert_same_object(ws, compiler, *flags, env=None):
    bare = ws.run(compiler, *flags, "-c", "a.cpp")
    expected = (ws.dir / "a.o").read_bytes()
    wrapped = ws.btprof(compiler, *flags, "-c", "a.cpp", env=env)
    assert (ws.dir / "a.o").read_bytes() == expected
    assert wrapped.stderr == bare.stderr


@pytest.mark.unsanitized
@pytest.mark.parametrize("compiler", GCCS)
@pytest.mark.parametrize("fault", ["*(volatile int *)0 = 0", "exit(4)", "abort()",
                                   "raise(SIGKILL)"])
def test_a_crash_while_naming_cannot_harm_the_object(ws, compiler, fault):
    ws.write({"a.cpp": WORK, "sabotage.c": SABOTAGE})
    ws.run("gcc", "-shared", "-fPIC", "-fno-builtin", f"-DFAULT={fault}", "sabotage.c", "-o", "s.so")
    ws.btprof(compiler, "-c", "a.cpp", env={"BTPROF_LABEL": "so that the self-test is done"})
    assert_same_object(ws, compiler, "-g", "-O1", "--param=ggc-min-heapsize=4096",
                       env={"LD_PRELOAD": ws.dir / "s.so"})
    unit = ws.sql("SELECT * FROM units ORDER BY id")[-1]
    assert unit["gap"] or unit["detail"] == "sampled"
    if "SIGKILL" in fault:
        assert "could not be named" in unit["gap"]


@pytest.mark.unsanitized
def test_the_time_and_memory_of_naming_are_not_the_compiles(ws):
    ws.write({"a.cpp": WORK, "sabotage.c": SABOTAGE.replace("return pid;", "if (in_child) { DELAY; } return pid;")})
    ws.run("gcc", "-shared", "-fPIC", "-fno-builtin", "-DFAULT=", "-DDELAY=memset(malloc(500 << 20), 1, 500 << 20);"
           " sleep(1)", "sabotage.c", "-o", "s.so")
    ws.btprof("g++", "-c", "a.cpp")
    start = time.monotonic()
    ws.btprof("g++", "-c", "a.cpp", env={"LD_PRELOAD": ws.dir / "s.so"})
    whole_us = (time.monotonic() - start) * 1e6
    step = ws.sql("SELECT * FROM invocations ORDER BY id")[-1]
    assert step["detail"] == "sampled" and step["wall_us"] <= whole_us - 1e6 and step["max_rss_kb"] < 250_000


@pytest.mark.parametrize("compiler", GCCS)
def test_exponentially_long_names_do_not_stall_the_compile(ws, compiler):
    aliases = "".join(f"typedef pair<t{i}, t{i}> t{i + 1};\n" for i in range(40))
    ws.write({"a.cpp": heavy_template("work", 11) + "template <class, class> struct pair;\n"
              "typedef int t0;\n" + aliases + "int x = work_tree<t40, 10, 0>::value;\n"})
    ws.run("timeout", "100", "btprof", compiler, "-c", "a.cpp")
    assert "work_tree::value<…>" in ws.rows("instantiation")
    assert set(ws.rows("template")) == {"work_tree", "work_tree::value"}


@pytest.mark.parametrize("compiler", GCCS)
def test_long_names_are_capped_and_stay_distinct(ws, compiler):
    aliases = "".join(f"typedef pair<t{i}, t{i}> t{i + 1};\n" for i in range(9))
    ws.write({"a.cpp": heavy_template("work", 9) + "template <class, class> struct pair;\n"
              "typedef int t0;\n" + aliases + "int x = work_tree<t9, 8, 0>::value;\n"})
    ws.btprof(compiler, "-c", "a.cpp", env={"BTPROF_LEVEL": "verbose"})
    names = list(ws.rows("instantiation"))
    assert len(names) > 5 and max(len(name.encode()) for name in names) <= 4096
    assert set(ws.rows("template")) == {"work_tree", "work_tree::value"}


@pytest.mark.parametrize("compiler", GCCS)
def test_a_fatal_error_still_reports(ws, compiler):
    ws.write({"a.cpp": heavy_template("work", 11) + "int x = work_tree<int, 10, 0>::value;\n"
              "template <int N> struct deep { static const int v = deep<N + 1>::v; };\n"
              "int y = deep<0>::v;\n"})
    bare = ws.run(compiler, "-c", "a.cpp", status=1)
    assert ws.btprof(compiler, "-c", "a.cpp", status=1).stderr == bare.stderr
    assert "work_tree" in ws.rows("template")


@pytest.mark.parametrize("compiler", GCCS)
def test_names_survive_garbage_collections(ws, compiler):
    ws.write({"a.cpp": WORK})
    assert_same_object(ws, compiler, "-g", "-O2", "--param=ggc-min-heapsize=1024",
                       "--param=ggc-min-expand=10")
    assert "work<int>" in ws.rows("instantiation")
    assert "(garbage collection)" in ws.rows("pass")
    assert any(name.startswith("crunch(") for name in ws.rows("function"))


@pytest.mark.parametrize("compiler", GCCS)
def test_names_survive_lto(ws, compiler):
    ws.write({"a.cpp": WORK})
    assert_same_object(ws, compiler, "-g", "-O2", "-flto", "-frandom-seed=1")
    assert "work<int>" in ws.rows("instantiation")


@pytest.mark.parametrize("compiler", GCCS)
def test_precompiled_headers(ws, compiler):
    ws.write({"all.h": heavy_template("work", 10) + heavy_declarations("s", 3000),
              "late.h": heavy_declarations("t", 3000),
              "a.cpp": '#include "all.h"\n#include "late.h"\nint x = work<int>();\n'})
    ws.btprof(compiler, "-x", "c++-header", "all.h", env={"BTPROF_LABEL": "pch"})
    assert ws.column("SELECT output FROM units") == [f"{ws.dir}/all.h.gch"]
    assert_same_object(ws, compiler, "-Winvalid-pch", "-H")
    assert "work<int>" in ws.rows("instantiation")
    assert f"{ws.dir}/late.h" in ws.rows("header")
    assert f"{ws.dir}/all.h.gch" in ws.column("SELECT included FROM includes")


def test_a_compiler_that_hides_from_the_sampler_is_recorded_at_basic(ws):
    ws.write({"a.c": TINY_C})
    ws.write({"mycc": '#!/bin/sh\nunset LD_PRELOAD\nexec gcc "$@"\n'}, executable=True)
    assert ws.btprof("./mycc", "-c", "a.c").stderr == ""
    assert ws.column("SELECT detail FROM invocations") == [None]
    advice = ws.btprof("top", "--by", "header").stdout
    assert "self-test" in advice and "-ftime-report" in advice
    ws.btprof("./mycc", "-ftime-report", "-c", "a.c", env={"BTPROF_LABEL": "advised"})
    assert "phase setup" in ws.rows("timevar")
    assert ws.column("SELECT detail FROM invocations ORDER BY id") == [None, "report"]


@pytest.mark.unsanitized
def test_compilers_are_known_by_probing_once(fresh):
    ws = fresh
    ws.write({"a.c": TINY_C})
    ws.write({"gcc": '#!/bin/sh\nexec clang-19 "$@"\n'}, executable=True)

    def calls_for_a_compile():
        return len(re.findall(r'execve\("[^"]*/gcc"', ws.executions("btprof", "./gcc", "-c", "a.c")))

    assert calls_for_a_compile() > 1
    assert calls_for_a_compile() == 1
    ws.write({"gcc": '#!/bin/sh\nexec g++-11 "$@"\n'})
    assert calls_for_a_compile() > 1
    assert ws.column("SELECT detail FROM invocations ORDER BY id") == ["trace", "trace", "sampled"]


def test_a_script_that_is_no_compiler_runs_once(ws):
    ws.write({"gen": f"#!/bin/sh\necho ran >>{ws.top}/calls\ntouch $1\n"}, executable=True)
    ws.btprof("./gen", "made.c")
    assert (ws.top / "calls").read_text() == "ran\n"
    assert ws.column("SELECT kind FROM invocations") == ["other"]


def test_a_probe_that_failed_with_the_compile_is_not_remembered(fresh):
    fresh.write({"a.c": TINY_C, "lib/libmpfr.so.6": "junk"})
    fresh.btprof("gcc", "-c", "a.c", env={"LD_LIBRARY_PATH": fresh.dir / "lib"}, status=1)
    fresh.btprof("gcc", "-c", "a.c")
    assert fresh.column("SELECT detail FROM invocations ORDER BY id") == [None, "sampled"]
