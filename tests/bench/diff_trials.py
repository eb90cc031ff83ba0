"""Usage: python3 tests/bench/diff_trials.py COMPILER

How often `btprof diff` is right on part of GoogleTest: 20 pairs of identical builds, the last 10 beside
a busy loop, and 10 tries of each of three changes.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

BTPROF = Path(__file__).resolve().parents[2] / "build/btprof"
SOURCES = "src/gtest-filepath src/gtest_main samples/sample1 samples/sample2 samples/sample4"
MAKEFILE = f"CXXFLAGS = $(OPT) -I. -Iinclude\nall: $(addsuffix .o,{SOURCES})\n"
HEAVY = """
template <int D, int I> struct heavy { enum { n = heavy<D - 1, 2 * I>::n + heavy<D - 1, 2 * I + 1>::n }; };
template <int I> struct heavy<0, I> { enum { n = 1 }; };
int planted = heavy<11, 0>::n;
"""
# What to append to which file, the optimisation level, and what the cause must say.
CHANGES = {
    "include": ("samples/sample1.h", "#include <regex>\n", "-O0", "now includes <regex>"),
    "instantiation": ("samples/sample2.cc", HEAVY, "-O0", "heavy is now instantiated"),
    "-O2": ("samples/sample1.h", "", "-O2", "flags went from -O0 to -O2"),
}


def build(folder: Path, compiler: str, label: str, level: str = "-O0") -> None:
    subprocess.run(["make", "-sB", f"CXX={BTPROF} {compiler}", f"OPT={level}"], cwd=folder, check=True,
                   env={**os.environ, "BTPROF_LABEL": label})


def compare(folder: Path, old: str, new: str) -> tuple[str, str]:
    answer = json.loads(subprocess.check_output([BTPROF, "diff", old, new, "--format=json"], cwd=folder))
    return answer["verdict"], "; ".join(cause["text"] for cause in answer["causes"])


def main(compiler: str) -> None:
    with tempfile.TemporaryDirectory() as top:
        folder = Path(shutil.copytree("/usr/src/googletest/googletest", f"{top}/project"))
        (folder / "Makefile").write_text(MAKEFILE)
        os.environ.setdefault("BTPROF_DB", f"{top}/trials.db")
        for i in range(21):
            with subprocess.Popen(["sha256sum", "/dev/zero"] if i > 10 else ["true"]) as load:
                build(folder, compiler, f"same{i}")
                load.kill()
        alarms = sum(compare(folder, f"same{i}", f"same{i + 1}")[0] != "same" for i in range(20))
        print(f"{compiler}: {alarms} false alarms in 20", flush=True)
        for name, (file, addition, level, cause) in CHANGES.items():
            original = (folder / file).read_text()
            (folder / file).write_text(original + addition)
            caught = named = 0
            for i in range(10):
                build(folder, compiler, f"{name}{i}".lstrip("-"), level)
                verdict, causes = compare(folder, f"same{2 * i}", "last")
                caught += verdict == "slower"
                named += cause in causes
            (folder / file).write_text(original)
            print(f"{compiler}: {name} caught in {caught} of 10, named in {named}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
