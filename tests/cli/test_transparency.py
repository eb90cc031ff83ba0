"""A wrapped command does exactly what the bare one does."""

import os
import re
import shutil
import signal
import subprocess
import time

import pytest

from harness import BTPROF, CLANGS, COMPILERS, GCCS, MAIN_C, TINY_C, c_driver

SOURCES = {
    "a.c": '#include "h.h"\n' + TINY_C,
    "b.c": MAIN_C,
    "h.h": "#pragma once\nstruct s { int a; };\n",
    "t.cpp": '#include "h.h"\ntemplate <class T> T twice(T x) { int u; return x + x; }\n'
             "int g(s v) { return twice(v.a) + twice(1.5); }\n",
    "bad.c": "int f( {\n",
    "missing.c": '#include "nowhere.h"\n',
    "s.s": ".text\nnop\n",
    "p.S": '#define N nop\n.text\nN\n',
    "m.cppm": "export module m;\nexport int answer() { return 42; }\n",
    "use.cpp": "import m;\nint main() { return answer(); }\n",
    "outer.rsp": "-O2 @inner.rsp -o 'x y.o'",
    "inner.rsp": '-c "a.c"',
    "out/keep": "",
}

# $C and $CXX are the compilers, with btprof in front or without. True: detail is expected.
SHAPES = {
    "optimised debug": ("$CXX -Wall -g -O2 -c t.cpp -o out/t.cpp.o", True),
    "lto": ("$C -g -O2 -flto -frandom-seed=1 -c a.c; $C -g -O2 -flto -frandom-seed=2 -c b.c;"
            "$C -flto -s -Wl,--build-id=none a.o b.o -o prog", True),
    "split dwarf": ("$CXX -g -gsplit-dwarf -c t.cpp", True),
    "coverage": ("$C --coverage -frandom-seed=1 -c a.c", True),
    "pch": ("$CXX -x c++-header h.h -o h.h.gch; $CXX -include h.h -g -c t.cpp; rm h.h.gch", None),
    "preprocess": ("$C -E a.c; $C -E a.c -o a.i; $C -c a.i", True),
    "assembly output": ("$C -S -fverbose-asm -g a.c", True),
    "to stdout": ("$C -S a.c -o -", False),
    "dependencies": ("$C -M a.c; $C -MM -MF a.dep a.c; $C -MD -MP -c a.c -o out/a.o", True),
    "syntax only": ("$C -Werror -fsyntax-only a.c", None),
    "assembly input": ("$C -Werror -c s.s; $C -Werror -c p.S", False),
    "mixed inputs": ("$C -Werror -c s.s a.c p.S", None),
    "stdin": ("cat a.c | $C -g -x c -c - -o piped.o; $C -x c -c - -o redirected.o <a.c", True),
    "null output": ("$C -c a.c -o /dev/null", None),
    "several sources": ("$C -g -c a.c b.c", True),
    "compile and link": ("$C -g a.c b.c -o out/prog; out/prog", True),
    "pipe": ("$C -pipe -g -c a.c", True),
    "save temps": ("$C -save-temps -c a.c", None),
    "response files": ("$C @outer.rsp", True),
    "recorded command line": ("$C -g -grecord-gcc-switches -frecord-gcc-switches -c a.c", None),
    "syntax error": ("$C -c bad.c", None),
    "missing header": ("$C -c missing.c", None),
    "missing source": ("$C -c nowhere.c", None),
    "unknown flag": ("$C --no-such-flag -c a.c", False),
    "warnings as errors": ("$C -Wall -Werror -c a.c", None),
    "json of the same name": ("echo mine >a.json; $C -c a.c", None),
    "questions": ("$C --version; $C -v; $C -dumpmachine; $C -print-prog-name=ld", False),
    "closed descriptors": ("$C -Wall -c a.c 2>&-; $C -c b.c <&- >&-", True),
    "tight limits": ("ulimit -f 100; $C -c a.c", None),
}
GCC_SHAPES = {
    "modules": ("$CXX -std=c++20 -fmodules-ts -x c++ -c m.cppm;"
                "$CXX -std=c++20 -fmodules-ts -c use.cpp; rm -r gcm.cache", None),
    "recorded command line": (SHAPES["recorded command line"][0], True),
}
CLANG_SHAPES = {
    "modules": ("$CXX -std=c++20 --precompile m.cppm -o m.pcm; $CXX -std=c++20 -c m.pcm;"
                "$CXX -std=c++20 -fprebuilt-module-path=. -c use.cpp", None),
    "module object": ("$CXX -std=c++20 -c m.cppm; nm m.o; rm m.o", None),
    "implicit modules": ("echo 'module h { header \"h.h\" }' >module.modulemap;"
                         "$C -fmodules -fmodules-cache-path=cache -c a.c; rm -r cache", None),
    "thin lto": ("$C -g -flto=thin -c a.c", True),
    "external assembler": ("$C -fno-integrated-as -c a.c", True),
    "compile commands": ("$C -MJ a.entry -c a.c", False),
    "codeview": ("$C --target=x86_64-pc-windows-msvc -mno-incremental-linker-compatible -g -c a.c",
                 False),
    "after two dashes": ("$C -c -- a.c", True),
    "verbose": ("$C -v -c a.c", False),
    "piped response file": ("$C @<(echo -c a.c)", False),
    "embedded command": ("$C -fembed-bitcode=marker -c a.c; $C -Xclang -fembed-bitcode=all -c b.c", False),
    "config file": ("echo -g -grecord-command-line >x.cfg; $C --config ./x.cfg -c a.c", False),
    "other outputs": ("$C -emit-ast a.c; rm a.ast; $C --dependencies a.c; $C -c b.c -MD -MF b.json",
                      None),
    "linker input": ("touch x.ixx; $CXX -c x.ixx", None),
    "own graph": ("$C -Xclang -dependency-dot -Xclang a.dot -c a.c", True),
}
CASES = [pytest.param(compiler, *shape, id=f"{compiler}-{name}")
         for compiler in COMPILERS
         for name, shape in {**SHAPES, **(GCC_SHAPES if compiler in GCCS else CLANG_SHAPES)}.items()]


def observe(ws, script, compiler, prefix, level=None):
    shutil.rmtree(ws.dir)
    ws.write(SOURCES)
    done = ws.run("bash", "-c", script, status=None, env={
        "C": prefix + c_driver(compiler), "CXX": prefix + compiler, "BTPROF_LEVEL": level})
    return done.returncode, done.stdout, done.stderr, ws.tree(), os.listdir(ws.top / "tmp")


@pytest.mark.slow
@pytest.mark.parametrize("compiler, script, has_detail", CASES)
def test_wrapped_equals_bare(ws, compiler, script, has_detail):
    bare = observe(ws, script, compiler, "")
    for level in ("off", "basic", "detailed", "verbose"):
        assert observe(ws, script, compiler, "btprof ", level) == bare, level
    units = ws.json("sql", "SELECT u.detail, gap FROM units u JOIN invocations i"
                    " ON i.id = invocation_id WHERE level != 'basic'")["rows"] if ws.db.exists() else []
    assert all(unit["detail"] or unit["gap"] for unit in units)
    if has_detail is not None:
        assert bool(units and all(unit["detail"] for unit in units)) == has_detail, units
    assert not list(ws.spool.glob("scratch.*"))


def test_clang_16_is_not_traced_where_it_would_crash(ws):
    ws.write(SOURCES)
    assert ws.btprof("clang++-16", "-std=c++20", "-c", "m.cppm").stderr == ""
    assert (ws.dir / "m.o").exists()
    ws.btprof("clang++-16", "-c", "t.cpp")
    assert ws.column("SELECT detail FROM units ORDER BY id") == [None, "trace"]


@pytest.mark.parametrize("compiler", CLANGS)
def test_the_users_own_trace_is_read_and_left(ws, compiler):
    ws.write(SOURCES)
    ws.btprof(compiler, "-ftime-trace", "-c", "t.cpp", "-o", "out/t.o")
    assert "traceEvents" in (ws.dir / "out/t.json").read_text()
    assert ws.column("SELECT detail FROM units") == ["trace"]


@pytest.mark.parametrize("flag, path", [("-ftime-trace=mine", "mine"),
                                        ("-ftime-trace=out/", "out/t.json")])
def test_the_users_own_trace_path_is_respected(ws, flag, path):
    ws.write(SOURCES)
    ws.btprof("clang++-19", flag, "-c", "t.cpp")
    assert "traceEvents" in (ws.dir / path).read_text()
    assert ws.column("SELECT detail FROM units") == ["trace"]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_users_own_time_report_is_printed_once(ws, compiler):
    ws.write(SOURCES)
    command = [compiler, "-Wall", "-g", "-ftime-report", "-c", "t.cpp"]
    outline = re.compile(r"warning.*|Time variable|TOTAL|Total Execution Time")
    bare = outline.findall(ws.run(*command).stderr), ws.tree()
    assert (outline.findall(ws.btprof(*command).stderr), ws.tree()) == bare
    assert ws.rows("timevar")


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("flags", [[], ["-ftime-report"]])
def test_diagnostics_on_a_terminal_keep_colour_and_width(ws, compiler, flags):
    ws.write({"w.c": "int f(void) {" + " " * 200 + "int unused; return 0; }\n"})
    command = [c_driver(compiler), "-Wall", *flags, "-c", "w.c"]
    bare, wrapped = (re.split(r"\r\n\r\nTime variable|===", ws.on_terminal(*argv, columns=60))[0]
                     for argv in (command, ["btprof", *command]))
    assert "\033[" in bare and wrapped == bare


@pytest.mark.unsanitized
@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_users_own_preload_still_loads(ws, compiler):
    ws.write({**SOURCES, "spy.c": "#define _GNU_SOURCE\n#include <errno.h>\n#include <stdio.h>\n"
              "__attribute__((constructor)) void spy(void) {\n"
              '  FILE *f = fopen("loaded", "a");\n'
              '  fprintf(f, "%s\\n", program_invocation_short_name); fclose(f); }\n'})
    ws.run("gcc", "-shared", "-fPIC", "spy.c", "-o", "spy.so")
    env = {"LD_PRELOAD": ws.dir / "spy.so"}
    ws.run(compiler, "-c", "t.cpp", env=env)
    bare = (ws.dir / "loaded").read_text().split()
    (ws.dir / "loaded").unlink()
    ws.btprof(compiler, "-c", "t.cpp", env=env)
    assert (ws.dir / "loaded").read_text().split() == ["btprof"] + bare
    assert ws.column("SELECT detail FROM units") != [None]


def test_descriptors_signals_and_limits_are_inherited_unchanged(ws):
    ws.write({"look": "#!/bin/sh\nls /proc/$$/fd; grep -E 'Sig(Blk|Ign)' /proc/self/status;"
              "umask; ulimit -a\n"}, executable=True)
    script = "trap '' USR1 CHLD; exec 7</dev/null; exec {} ./look now"
    assert ws.sh(script.format("btprof")).stdout == ws.sh(script.format("")).stdout
    assert ws.column("SELECT exit_code FROM invocations") == [0]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, signal.SIGSEGV, signal.SIGPIPE])
def test_a_fatal_signal_is_repeated(ws, number):
    ws.btprof("--", "sh", "-c", f"kill -{int(number)} $$", status=-number)
    assert ws.sql("SELECT exit_code, signal FROM invocations") == [
        {"exit_code": None, "signal": number}]


def start_blocked_compile(ws, compiler):
    """Returns the wrapper, and the write end of a header that the compiler is waiting on."""
    ws.write({"s.c": '#include "block.h"\n'})
    os.mkfifo(ws.dir / "block.h")
    process = ws.start("btprof", compiler, "-c", "s.c", start_new_session=True,
                       stderr=subprocess.DEVNULL)
    return process, os.open(ws.dir / "block.h", os.O_WRONLY)


def wait_until_unread(fifo):
    for _ in range(3000):
        try:
            os.write(fifo, b" ")
        except BrokenPipeError:
            return
        time.sleep(0.01)
    pytest.fail("the compiler is still running")


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_ctrl_c_ends_the_compiler_and_the_wrapper(ws, compiler):
    process, fifo = start_blocked_compile(ws, compiler)
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(60) == -signal.SIGINT
    wait_until_unread(fifo)
    assert ws.column("SELECT signal FROM invocations") == [signal.SIGINT]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_to_the_wrapper_alone_reaches_the_compiler(ws, number):
    process, fifo = start_blocked_compile(ws, "clang-19")
    process.send_signal(number)
    assert process.wait(60) == -number
    wait_until_unread(fifo)


# Compiles the self-test properly, and crashes on a.c only while it is being timed.
FRAGILE = """#!/bin/sh
case "$*" in *a.c*|*" - "*) echo >>attempts
  case "$LD_PRELOAD$CCC_OVERRIDE_OPTIONS" in */proc/*) cat >/dev/null; echo first attempt >&2; {crash};; esac
esac
exec {compiler} "$@"
"""


@pytest.mark.parametrize("compiler, crash", [("gcc", "exit 4"), ("gcc", "kill -SEGV $$"),
                                             ("clang-19", "kill -ABRT $$"), ("clang-19", "exit 70")])
@pytest.mark.parametrize("feed", ["{} <b.c", "cat b.c | {}"])
def test_a_crash_under_timing_is_retried_bare(ws, compiler, crash, feed):
    ws.write(SOURCES)
    ws.write({"cc": FRAGILE.format(compiler=compiler, crash=crash)}, executable=True)
    assert ws.sh(feed.format("btprof ./cc -x c -c - -o a.o")).stderr == ""
    assert "main" in ws.run("nm", "a.o").stdout
    assert (ws.dir / "attempts").read_text() == "\n\n"
    (unit,) = ws.sql("SELECT * FROM units")
    assert unit["detail"] is None and "crashed" in unit["gap"]


def test_a_source_that_cannot_be_read_twice_is_not_timed(ws):
    ws.write({"cc": FRAGILE.format(compiler="gcc", crash="exit 4")}, executable=True)
    ws.sh("mkfifo a.c; echo 'int x;' >a.c & btprof ./cc -c a.c")
    assert (ws.dir / "attempts").read_text() == "\n"
    assert "a pipe or device" in ws.column("SELECT gap FROM units")[0]


def test_a_real_internal_error_ends_with_the_bare_message(ws):
    ws.write({"a.c": "int x = " + "(" * 200000 + "1" + ")" * 200000 + ";\n"})
    script = "ulimit -s 2048; exec {} gcc -c a.c"
    bare = ws.sh(script.format(""), status=4)
    assert ws.sh(script.format("btprof"), status=4).stderr == bare.stderr


def test_an_ordinary_failure_is_not_retried(ws):
    ws.write(SOURCES)
    assert ws.btprof("gcc", "-c", "missing.c", status=1).stderr.count("fatal error") == 1


def test_the_wrapper_named_twice_records_once(ws):
    ws.write(SOURCES)
    ws.write({"cc": '#!/bin/sh\nexec btprof gcc "$@"\n'}, executable=True)
    assert ws.btprof(BTPROF, "gcc", "-c", "a.c").stderr == ""
    assert ws.btprof("./cc", "-c", "b.c").stderr == ""
    assert ws.column("SELECT detail FROM invocations") == ["sampled", "sampled"]


def test_nothing_outlives_the_compile(ws):
    ws.write(SOURCES)
    process = ws.start("btprof", "gcc", "-c", "a.c", start_new_session=True)
    assert process.wait() == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_the_builds_library_path_does_not_stop_the_wrapper(ws):
    ws.write({f"lib/{name}": "junk" for name in ("libsqlite3.so.0", "libcjson.so.1",
                                                 "libzstd.so.1", "libz.so.1")})
    ws.btprof("--", "true", env={"LD_LIBRARY_PATH": ws.dir / "lib"})
    assert ws.column("SELECT tool FROM invocations") == ["true"]


def test_the_sampler_loads_from_a_path_with_spaces(ws):
    ws.write(SOURCES)
    moved = ws.top / "a b:c/btprof"
    moved.parent.mkdir()
    shutil.copy(BTPROF, moved)
    assert ws.run(moved, "gcc", "-c", "a.c").stderr == ""
    assert ws.run(moved, "ccache", "gcc", "-c", "b.c").stderr == ""
    assert ws.column("SELECT detail FROM invocations") == ["sampled", "sampled"]


def test_commands_that_cannot_run(ws):
    ws.write({"plain": "text"})
    assert "did you mean 'summary'" in ws.btprof("sumary", status=127).stderr
    assert "No such file" in ws.btprof("./absent", "-c", "a.c", status=127).stderr
    assert "Permission denied" in ws.btprof("./plain", status=126).stderr
    assert "COMPILER_LAUNCHER" in ws.btprof("-o", "s.o", "-c", "s.S", status=2).stderr


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize("is_pipe", [False, True])
def test_a_stderr_that_cannot_be_written_ends_the_compile_as_bare(ws, compiler, is_pipe):
    ws.write({"a.c": "#warning\n"})
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer if is_pipe else "/dev/full", "w") as errors:
        bare, wrapped = (ws.start(*prefix, compiler, "-c", "a.c", stderr=errors).wait() for prefix in ([], ["btprof"]))
    assert wrapped == bare and (bare or (compiler, is_pipe) == ("gcc", False))
