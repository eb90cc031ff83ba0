"""Usage: python3 tests/bench/overhead.py [PAIRS]

The CPU time of building some of GoogleTest's samples through btprof, as a ratio to building them without.
The two alternate. It prints the median ratio of a pair with its range, and the ratio of the best times.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

BTPROF = Path(__file__).resolve().parents[2] / "build/btprof"
GOOGLETEST = "/usr/src/googletest/googletest"
MAKEFILE = f"""
VPATH = {GOOGLETEST}/samples
CXXFLAGS = -I{GOOGLETEST}/include
lib.a: sample1.o sample2.o sample1_unittest.o
\tar rc $@ $^
"""
MAKE = ["make", "-sB"]
CASES = {
    "wrapper, g++": ([*MAKE, "CXX=g++"], [*MAKE, f"CXX={BTPROF} g++"]),
    "wrapper, clang++-19": ([*MAKE, "CXX=clang++-19"], [*MAKE, f"CXX={BTPROF} clang++-19"]),
    "run, over the wrapper, g++": ([*MAKE, f"CXX={BTPROF} g++"], [str(BTPROF), "run", *MAKE]),
}


def cpu_seconds(command: list[str], folder: str) -> float:
    process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL,
                               env={**os.environ, "BTPROF_DB": f"{folder}/bench.db"})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return float(usage.ru_utime + usage.ru_stime)


def main(pairs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Makefile").write_text(MAKEFILE)
        for name, (base, profiled) in CASES.items():
            cpu_seconds(profiled, folder)  # the self-test happens once
            times = [(cpu_seconds(profiled, folder), cpu_seconds(base, folder)) for _ in range(pairs)]
            ratios = sorted(ours / theirs for ours, theirs in times)
            best = min(ours for ours, _ in times) / min(theirs for _, theirs in times)
            print(f"{name}: median {statistics.median(ratios):.3f} ({ratios[0]:.2f} to {ratios[-1]:.2f}),"
                  f" best {best:.3f}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 21)
