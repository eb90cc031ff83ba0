"""What recording costs a build."""

import os
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import Bench, Command, Cost, alternate, run, say, spread

GOOGLETEST = Path("/usr/src/googletest/googletest")
FLAGS = [f"-I{GOOGLETEST}/include", f"-I{GOOGLETEST}"]
SOURCES = sorted([*(GOOGLETEST / "samples").glob("*_unittest.cc"), *(GOOGLETEST / "src").glob("gtest-*.cc")])
SOURCES.remove(GOOGLETEST / "src/gtest-all.cc")


def build_overhead(bench: Bench, name: str, bare: Command, wrapped: Command) -> None:
    """The two builds share one core, so that both meet the same machine from moment to moment."""
    rules = "".join(f"{index}.o: {source}\n\t$(CXX) {' '.join(FLAGS)} -c $< -o $@\n" for index,
                    source in enumerate(SOURCES))
    makefile = f"all: {' '.join(f'{index}.o' for index in range(len(SOURCES)))}\n{rules}"
    core = str(max(os.sched_getaffinity(0)))

    def build(side: str, command: Command) -> Cost:
        folder = bench.folder / side
        folder.mkdir(exist_ok=True)
        (folder / "Makefile").write_text(makefile)
        return run(["taskset", "-c", core, *command], folder, {"BTPROF_DB": str(bench.folder / f"{side}.db")})

    ratios = []
    for _ in range(bench.pairs):
        with ThreadPoolExecutor() as pool:
            ours, theirs = pool.map(build, ["wrapped", "bare"], [wrapped, bare])
        ratios.append(ours.cpu / theirs.cpu)
    say(name, spread(ratios))


def overhead(bench: Bench) -> None:
    make = ["make", "-sB", "-j2"]
    build_overhead(bench, "CPU, wrapped over bare, g++", [*make, "CXX=g++"], [*make, f"CXX={bench.btprof} g++"])
    build_overhead(bench, "CPU, wrapped over -ftime-trace, clang++", [*make, "CXX=clang++-19 -ftime-trace"],
                   [*make, f"CXX={bench.btprof} clang++-19"])


def whole_run(bench: Bench) -> None:
    make = ["make", "-sB", "-j2"]
    build_overhead(bench, "CPU, `run` over the wrapper, g++", [*make, f"CXX={bench.btprof} g++"],
                   [bench.btprof, "run", *make])


def one_call(bench: Bench) -> None:
    (bench.folder / "empty.c").write_text("")
    for compiler in ("gcc", "clang-19"):
        for level in ("basic", "detailed"):
            variables = {"BTPROF_DB": str(bench.folder / "calls.db"), "BTPROF_LEVEL": level}
            command = [compiler, "-c", "empty.c"]
            costs = alternate(lambda: run([bench.btprof, *command], bench.folder, variables),
                              lambda: run(command, bench.folder), 20 * bench.pairs)
            added = statistics.median(ours.wall - theirs.wall for ours, theirs in costs)
            cpu = statistics.median(ours.cpu - theirs.cpu for ours, theirs in costs)
            say(f"Added to one call of {compiler} at {level}", f"{added * 1000:.1f} ms ({cpu * 1000:.1f} ms of CPU)")


def contention(bench: Bench) -> None:
    """Sleeps stand in for 128 cores. A job's wait is from the end of its work to the end of its wrapper."""
    variables = {**os.environ, "BTPROF_DB": str(bench.folder / "crowd.db")}

    def wait_of(job: int) -> float:
        script = f"read -t {1 + job * 37 % 200 / 100}; echo $EPOCHREALTIME"
        reader, writer = os.pipe()
        said = subprocess.run([bench.btprof, "bash", "-c", script], env=variables, stdin=reader,
                              capture_output=True).stdout
        wait = time.time() - float(said)
        os.close(reader)
        os.close(writer)
        return wait

    with ThreadPoolExecutor(128) as pool:
        waits = sorted(pool.map(wait_of, range(256 * bench.pairs)))
    say("Wait at 128 jobs, median / 99th percentile",
        f"{statistics.median(waits) * 1000:.1f} / {waits[len(waits) * 99 // 100] * 1000:.1f} ms")
