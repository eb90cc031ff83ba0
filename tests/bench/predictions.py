"""Usage: python3 tests/bench/predictions.py

Records the tests' Makefile of sleeps at -j2, and sets the predictions for other values of -j beside
real, unprofiled runs.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
BTPROF = TESTS.parent / "build/btprof"
sys.path.insert(0, str(TESTS / "cli"))

from test_timeline import SLEEPY  # noqa: E402


def run(folder: str, *command: str | Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True,
                          env={**os.environ, "BTPROF_DB": f"{folder}/bench.db"}).stdout


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "lib").mkdir()
        for name, text in SLEEPY.items():
            Path(folder, name).write_text(text)
        run(folder, BTPROF, "run", "make", "-j2")
        for jobs in ("-j1", "-j4", "-j16"):
            answer = json.loads(run(folder, BTPROF, "timeline", jobs, "--format", "json"))
            began = time.monotonic()
            run(folder, "make", "-B", jobs)
            real = time.monotonic() - began
            predicted = answer["predicted_wall_us"] / 1e6
            print(f"{jobs}: predicted {predicted:.2f} s, real {real:.2f} s, {predicted / real - 1:+.1%}")


if __name__ == "__main__":
    main()
