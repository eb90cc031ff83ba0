"""What recording costs a build."""

import os
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Sequence

from measure import Bench, Command, Cost, alternate, run, say, spread

OWN = Path(__file__).resolve().parents[2]
GOOGLETEST = Path("/usr/src/googletest/googletest")
FLAGS = [f"-I{GOOGLETEST}/include", f"-I{GOOGLETEST}"]
SOURCES = sorted([*(GOOGLETEST / "samples").glob("*_unittest.cc"), *(GOOGLETEST / "src").glob("gtest-*.cc")])
SOURCES.remove(GOOGLETEST / "src/gtest-all.cc")


def race(bench: Bench, name: str, makefile: str, bare: Command, wrapped: Command) -> None:
    """The two builds share one core, so that both meet the same machine from moment to moment."""
    core = str(max(os.sched_getaffinity(0)))

    def build(side: str, command: Command) -> Cost:
        folder = bench.folder / side
        folder.mkdir(exist_ok=True)
        (folder / "Makefile").write_text(makefile)
        for output in folder.glob("*.o"):
            output.unlink()
        return run(["taskset", "-c", core, *command], folder, {"BTPROF_DB": str(bench.folder / f"{side}.db")})

    def pair() -> float:
        with ThreadPoolExecutor() as pool:
            ours, theirs = pool.map(build, ["wrapped", "bare"], [wrapped, bare])
        return ours.cpu / theirs.cpu

    say(name, spread([pair() for _ in range(bench.pairs)]))


def makefile_of(sources: Sequence[Path], flags: str) -> str:
    rules = "".join(f"{index}.o: {source}\n\t$(CC) {flags} -c $< -o $@\n" for index, source in enumerate(sources))
    return f"all: {' '.join(f'{index}.o' for index in range(len(sources)))}\n{rules}"


def wrapping(bench: Bench, name: str, makefile: str, compiler: str, jobs: int = 1, bare_flags: str = "") -> None:
    make = ["make", "-s", f"-j{jobs}"]
    for language in ("c", "cc"):  # so that the compiler's self-test is not counted
        (bench.folder / f"empty.{language}").write_text("")
        run([bench.btprof, compiler, "-c", f"empty.{language}"], bench.folder,
            {"BTPROF_DB": str(bench.folder / "wrapped.db")})
    race(bench, name, makefile, [*make, f"CC={compiler} {bare_flags}"], [*make, f"CC={bench.btprof} {compiler}"])


def overhead(bench: Bench) -> None:
    googletest = makefile_of(SOURCES, " ".join(FLAGS))
    wrapping(bench, "CPU, wrapped over bare, g++", googletest, "g++", 2)
    wrapping(bench, "CPU, wrapped over -ftime-trace, clang++", googletest, "clang++-19", 2, "-ftime-trace")


def makefile_of_c(flags: str) -> str:
    """The sources are btprof's own."""
    return makefile_of(sorted(OWN.glob("src/[pq]*/*.c")), f"-std=gnu11 -D_GNU_SOURCE -I{OWN}/src {flags}")


def overhead_in_c(bench: Bench) -> None:
    wrapping(bench, "CPU, wrapped over bare, gcc -O2 -g", makefile_of_c("-O2 -g"), "gcc", 2)
    wrapping(bench, "CPU, wrapped over bare, gcc -O0, one job", makefile_of_c(""), "gcc")


def floors_in_c(bench: Bench) -> None:
    """What is left of the cost at -O0 when a part of the work is not done at all."""
    (bench.folder / "none").write_text("not a database, so the records wait")
    for name, setting in {"with no sampler": "BTPROF_LEVEL=basic", "with nothing stored": "BTPROF_DB=../none",
                          "when it only starts the compiler": "BTPROF_LEVEL=off"}.items():
        race(bench, f"CPU at -O0, {name}", makefile_of_c(""), ["make", "-s", "CC=gcc"],
             ["env", setting, "make", "-s", f"CC={bench.btprof} gcc"])


def worst_compiles(bench: Bench) -> None:
    folder = bench.folder / "worst"
    for index in range(300):
        (folder / f"i{index}/lib{index}").mkdir(parents=True, exist_ok=True)
        for header in range(4):
            (folder / f"i{index}/lib{index}/{header}.h").write_text(
                f"#ifndef H{index}_{header}\n#define H{index}_{header}\nstruct s{index}_{header} {{ int a; }};\n" +
                "".join(f"#include <lib{other}/{(other + header) % 4}.h>\n" for other in range(index)[-16:]) +
                "#endif\n")
    sources = {
        "folders.c": "".join(f"#include <lib{index}/0.h>\n" for index in range(300)),
        "names.cc": "template <class, class> struct Pair {};\ntemplate <int> struct Item {};\n"
                    "template <int N, class L> struct Grow : Grow<N - 1, Pair<Item<N>, L>> {};\n"
                    "template <class L> struct Grow<0, L> { using type = L; };\n" +
                    "".join(f"struct End{index}; Grow<800, End{index}>::type list{index};\n" for index in range(6)),
        "functions.c": "".join(f"int f{index}(int x) {{ return x + {index}; }}\n" for index in range(50000))}
    for name, text in sources.items():
        (folder / name).write_text(text)
        flags = " ".join(f"-I{folder}/i{index}" for index in range(300)) if name == "folders.c" else ""
        wrapping(bench, f"CPU, wrapped over bare, {name}", makefile_of([folder / name], flags), "gcc")


def whole_run(bench: Bench) -> None:
    make = ["make", "-s", "-j2"]
    race(bench, "CPU, `run` over the wrapper, g++", makefile_of(SOURCES, " ".join(FLAGS)),
         [*make, f"CC={bench.btprof} g++"], [bench.btprof, "run", *make, "CC=g++"])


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
