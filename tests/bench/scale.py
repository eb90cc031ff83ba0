"""Queries on a very large build, and on a database with a long history."""

import shutil
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import Bench, Command, alternate, median, run, say, spread
from peer import KINDS
from recording import FLAGS, SOURCES

QUERIES = {"show a TU": ["show", "test0/samples/sample3_unittest.cc.0.cc"],
           "show a header": ["show", "/c++/12/ostream"],
           "show a template": ["show", "std::unique_ptr"], "timeline": ["timeline"],
           "diff": ["diff", "big", "big"], "advise": ["advise"], "report": ["report", "-o", "report.html"]}


def real_records(bench: Bench) -> list[Path]:
    """Records stay in the spool while the database is not one. The traces are kept too, for their size."""
    folder = bench.folder / "records"
    if not folder.exists():
        folder.mkdir()
        (folder / "none").write_text("not a database, so the records wait")
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda source: run([bench.btprof, "clang++-19", "-g", "-O1", "-ftime-trace", *FLAGS, "-c",
                                              source], folder,
                                             {"BTPROF_DB": str(folder / "none")}), SOURCES))
    return sorted(folder.glob("none.spool/*.r2"))


def multiply(bench: Bench, database: Path, label: str, units: int) -> int:
    command: Command = [bench.btprof.parent / "multiply", database, label, str(units), *real_records(bench)]
    return int(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def fresh(bench: Bench, name: str) -> Path:
    for path in bench.folder.glob(f"{name}.db*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return bench.folder / f"{name}.db"


def large_build(bench: Bench, units: int) -> None:
    sizes = {"big": units, "small": units // 10}
    databases = {name: fresh(bench, name) for name in sizes}
    events = {name: multiply(bench, databases[name], "big", count) for name, count in sizes.items()}
    traces = list((bench.folder / "records").glob("*.json"))
    json_bytes = statistics.mean(path.stat().st_size for path in traces) * units

    def compare(name: str, words: list[str], pairs: int) -> None:
        costs = alternate(lambda: run([bench.btprof, *words, "--db", databases["big"]], bench.folder, with_memory=True),
                          lambda: run([bench.btprof, *words, "--db", databases["small"]], bench.folder), pairs)
        cost = median([big for big, _ in costs])
        say(f"  {name}", f"{cost.wall:.3f} s, {cost.megabytes:.0f} MB;"
                         f" {statistics.median(big.wall / small.wall for big, small in costs):.1f} times a tenth of it")

    say(f"A build of {units} TUs", f"{events['big'] / 1e6:.0f} million events")
    compare("the first query, summary", ["summary"], 1)
    for kind in KINDS:
        for database in databases.values():
            run([bench.btprof, "top", "--by", kind, "--db", database], bench.folder)
    say("  database over JSON", f"{databases['big'].stat().st_size / json_bytes:.1%} of {json_bytes / 1e9:.1f} GB")
    compare("summary", ["summary"], bench.pairs)
    for kind in KINDS:
        compare(f"top --by {kind}", ["top", "--by", kind], bench.pairs)
    for name, words in QUERIES.items():
        compare(name, words, min(bench.pairs, 1 if name in ("diff", "advise", "report") else 3))

    def store_one(name: str) -> float:
        database = databases[name]
        shutil.copy(real_records(bench)[0], bench.folder / "one.r2")
        command: Command = [bench.btprof.parent / "multiply", database, "more", "1", bench.folder / "one.r2"]
        return run(command, bench.folder).cpu

    say("  storing one more TU, over the same at a tenth",
        spread([store_one("big") / store_one("small") for _ in range(4 * bench.pairs)]))


def long_history(bench: Bench, builds: int) -> None:
    databases = [fresh(bench, "history"), fresh(bench, "alone")]
    for _ in range(builds):
        multiply(bench, databases[0], "earlier", 100)
    for database in databases:
        multiply(bench, database, "big", 100)
    for name, words in {"summary": ["summary"], "top": ["top", "--by", "template"], **QUERIES}.items():
        commands: list[Command] = [[bench.btprof, *words, "--db", database] for database in databases]
        costs = alternate(lambda: run(commands[0], bench.folder), lambda: run(commands[1], bench.folder),
                          2 * bench.pairs + 1)
        say(f"After {builds} builds, over none: {name}", spread([a.wall / b.wall for a, b in costs[1:]]))
