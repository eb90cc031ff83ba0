"""btprof crashes, or runs out of memory, at every stage. The command still runs once, and has the last word."""

import itertools
import shutil

import pytest

from harness import TINY_C, preloadable

pytestmark = [pytest.mark.unsanitized, pytest.mark.slow]

# It passes the self-test, and is counted only on the real source.
COMPILER = """#!/bin/sh
case "$*" in *a.c) echo >>count; {0} "$@"; echo said >&2; exit 3;; esac
exec {0} "$@"
"""
BUILD = "echo >>count; gcc -c a.c; echo said >&2; exit 3"
COMMANDS = {"gcc": ["./gcc", "-c", "a.c"], "clang": ["./clang", "-c", "a.c"], "probe": ["./gcc", "-c", "a.c"],
            "run": ["run", "--", "sh", "-c", BUILD]}
POINTS = {"FAULT_CRASH": lambda: itertools.count(1),
          "FAULT_MEMORY": lambda: (step + int(1.12 ** step) - 1 for step in itertools.count(1))}


@pytest.mark.parametrize("fault", POINTS)
@pytest.mark.parametrize("name", COMMANDS)
def test_the_command_runs_once_with_its_own_status(fresh, name, fault):
    ws = fresh
    ws.write({"a.c": TINY_C})
    ws.write({"gcc": COMPILER.format("gcc"), "clang": COMPILER.format("clang-19")}, executable=True)
    fired, logged = ws.top / "fired", ws.spool / "trouble.log"
    env = {"LD_PRELOAD": preloadable("fault"), "FAULT_FIRED": fired}
    ws.btprof(*COMMANDS[name], env=env, status=3)
    made = (ws.dir / "a.o").read_bytes()
    faults = confessed = 0
    for point in POINTS[fault]():
        for leftover in (fired, logged, ws.dir / "count", ws.dir / "a.o"):
            leftover.unlink(missing_ok=True)
        if name == "probe":
            shutil.rmtree(ws.spool / "compilers", ignore_errors=True)
        done = ws.btprof(*COMMANDS[name], env={**env, fault: point}, status=None)
        said = [line for line in done.stderr.splitlines() if name != "run" or not line.startswith("btprof: ")]
        assert (point, done.returncode, said, (ws.dir / "count").read_text()) == (point, 3, ["said"], "\n")
        assert (ws.dir / "a.o").read_bytes() == made
        if not fired.exists():
            break
        faults += 1
        confessed += logged.exists()
    assert faults > 25 and confessed > 10
    assert ws.column("PRAGMA integrity_check") == ["ok"]
    for log in ws.spool.glob("trouble.*"):
        log.unlink()
