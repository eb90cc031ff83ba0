"""Running a command for its time and memory, and comparing two fairly."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Mapping, Optional, Sequence, Union

Command = Sequence[Union[str, Path]]


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def then(self, later: "Cost") -> "Cost":
        return Cost(self.wall + later.wall, self.cpu + later.cpu, max(self.megabytes, later.megabytes))


@dataclass
class Bench:
    btprof: Path
    folder: Path
    pairs: int


def run(command: Command, folder: Path, variables: Optional[Mapping[str, str]] = None,
        with_memory: bool = False) -> Cost:
    """Python's own memory would show in its child's peak, so that is left to GNU time."""
    memory_file = folder / f"peak-{os.getpid()}"
    prefix: Command = ["/usr/bin/time", "-f", "%M", "-o", memory_file] if with_memory else []
    environment = {**os.environ, **(variables or {})}
    start = time.perf_counter()
    process = subprocess.Popen([*prefix, *command], cwd=folder, env=environment, stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    process.returncode = status
    if status:
        sys.exit(f"failed in {folder}: {' '.join(map(str, command))[:300]}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, int(memory_file.read_text()) / 1024 if with_memory else 0)


def alternate(first: Callable[[], Cost], second: Callable[[], Cost], pairs: int) -> list[tuple[Cost, Cost]]:
    """Each goes first in turn, so that a drift in the machine's speed favours neither."""
    costs = []
    for pair in range(pairs):
        if pair % 2:
            later = second()
            costs.append((first(), later))
        else:
            costs.append((first(), second()))
    return costs


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(cost.wall for cost in costs), statistics.median(cost.cpu for cost in costs),
                statistics.median(cost.megabytes for cost in costs))


def spread(values: Sequence[float]) -> str:
    low, middle, high = statistics.quantiles(values, n=4, method="inclusive") if values[1:] else [values[0]] * 3
    return f"{middle:.3f} (quartiles {low:.3f} to {high:.3f})"


def say(measure: str, figure: str) -> None:
    print(f"{measure:<58} {figure}", flush=True)
