"""Which project a build belongs to, the order of builds, and what else the store must keep exactly."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from harness import COMPILERS, c_driver, on_machine

MAKEFILE = "all:\n\tbtprof gcc -c $(SOURCE) -o /dev/null\n"


def compile_in(ws, folder, name, label=None, **env):
    ws.write({f"{folder}/{name}.c": f"int {name};\n"})
    ws.btprof("gcc", "-c", f"{name}.c", cwd=folder,
              env={"BTPROF_BUILD": name, "BTPROF_LABEL": label, "BTPROF_LEVEL": "basic", **env})


def answered(ws, folder, *argv):
    done = ws.btprof("top", "--format", "json", *argv, cwd=folder)
    return sorted(os.path.basename(row["name"]) for row in json.loads(done.stdout)["rows"]), done.stderr


@pytest.mark.parametrize("script, project", [
    ("cd app; make SOURCE=src/a.c", "app"),
    ("make -C app SOURCE=src/a.c", "app"),
    ("make -C app/out SOURCE=../src/a.c", "app"),
    ("cd app; make -C out SOURCE=../src/a.c", "app"),
    ("cd app/out; make SOURCE=../src/a.c", "app/out"),
    ("cd app; make SOURCE='-xc /usr/include/stdint.h'", "app"),
    ("git init -q app; cd app/out; make SOURCE=../src/a.c", "app"),
    ("git init -q app; cd app/out; make SOURCE='-xc /usr/include/stdint.h'", "app"),
    ("git init -q app; cd beside; make SOURCE=../app/src/a.c", "app"),
    ("git init -q app; git init -q .; cd beside; make SOURCE=../app/src/a.c", "."),
    ("git init -q app; git init -q beside; cd beside; make SOURCE=../app/src/a.c", "app"),
    ("git init -q app; btprof run -- make -C beside SOURCE=../app/src/a.c", "app"),
    ("git init -q app/src; cd app; make SOURCE=src/a.c", "app"),
    ("git init -q app; cd app/out; btprof run -- true", "app"),
    ("here=$PWD; cd /; btprof gcc -c $here/app/src/a.c -o /dev/null", "app/src")])
def test_the_project_of_a_build(ws, script, project):
    ws.write({"app/src/a.c": "int a;", **{f"{folder}/Makefile": MAKEFILE for folder in ("app", "app/out", "beside")}})
    ws.sh(script, env={"BTPROF_LEVEL": "basic"})
    assert ws.column("SELECT project FROM builds") == [str(ws.dir / project)]
    assert not ws.btprof("summary", cwd=project).stderr


def test_a_build_folder_leads_to_its_project_and_a_checkout_ends_the_search(ws):
    ws.write({"app/a.c": "int a;", "out/Makefile": MAKEFILE, "other/x": "", "plain/x": ""})
    ws.sh("git init -q app; git init -q other; make -C out SOURCE=../app/a.c")
    compile_in(ws, ".", "outer")
    assert answered(ws, "out") == answered(ws, "app") == (["a.c"], "")
    assert answered(ws, "plain") == (["outer.c"], "")
    assert "no build was recorded in or around this folder; using build 2" in answered(ws, "other")[1]


def test_labels_history_and_repeats_mean_this_project_first(ws):
    for folder, name, label in (("a", "one", "main"), ("a", "two", None), ("b", "far", "main"), ("b", "odd", "theirs")):
        compile_in(ws, folder, name, label)
    assert answered(ws, "a") == (["two.c"], "")
    assert answered(ws, "a", "--build", "main") == answered(ws, "a", "--build", "last~1") == (["one.c"], "")
    assert answered(ws, "a", "--since", "1d") == (["one.c", "two.c"], "")
    assert answered(ws, "a", "--build", "theirs") == (["odd.c"], "btprof: warning: no build of this folder's project "
                                                      f"has the label 'theirs'; using build 4, from {ws.dir}/b.\n")
    assert f"using build 4, from {ws.dir}/b" in answered(ws, ".")[1]
    assert ws.json("diff", "main", "1", cwd="a")["old"]["repeats"] == 1


def test_prune_keeps_to_this_project_and_counts_within_each(ws):
    for folder, name in (("a", "one"), ("a", "two"), ("b", "three"), ("b", "four"), ("c", "five"), ("c", "six")):
        compile_in(ws, folder, name)
    said = ws.btprof("prune", "--keep", "1", cwd="a").stdout
    assert f"Removed 1 of 2 builds in {ws.dir}/a" in said and "With --all, 2 builds of other projects" in said
    assert "Would remove 2 of 5 builds in all projects" in ws.btprof("prune", "--keep", "1", "--dry-run").stdout
    ws.btprof("prune", "--all", "--keep", "1", cwd="a")
    assert ws.column("SELECT label FROM builds ORDER BY sequence") == ["two", "four", "six"]


def test_prune_in_a_project_that_has_no_builds_takes_none_of_another(ws):
    for folder in ("a", "b"):
        compile_in(ws, folder, folder)
    ws.sh("git init -q fresh")
    for folder in ("a", "a", "fresh"):
        ws.btprof("prune", "--older-than", "0s", cwd=folder)
    assert ws.column("SELECT label FROM builds") == ["b"]


def test_prune_keeps_the_last_real_build_and_a_running_one(ws):
    compile_in(ws, ".", "real")
    ws.btprof("run", "--", "sh", "-c", "rm real.o; true")
    ws.btprof("prune", "--keep", "1")
    assert ws.column("SELECT count(*) FROM builds") == [2]
    ws.write({"Makefile": "all:\n\tbtprof gcc -c real.c\n\tbtprof prune --older-than 0s\n"})
    for command in (["make"], ["btprof", "run", "--", "make"]):
        assert "Still running, and so kept: 1 build." in ws.run(*command).stdout
        assert ws.column("SELECT count(*) FROM builds") == [1]


def test_from_outside_the_build_before_the_last_is_of_the_same_project(ws):
    for folder, name in (("a", "one"), ("b", "two"), ("a", "three")):
        compile_in(ws, folder, name)
    assert answered(ws, ".", "--build", "last~1")[0] == ["one.c"]


def test_a_source_folder_leads_to_the_build_beside_it(ws):
    ws.write({"app/a.c": "int a;", "out/Makefile": MAKEFILE})
    ws.sh("cd out; make SOURCE=../app/a.c")
    compile_in(ws, "other", "b")
    assert answered(ws, "app") == (["a.c"], "")


def test_a_wrong_clock_does_not_reorder_builds_here_or_after_a_merge(ws):
    for name, age_s in (("first", 0), ("second", 86400), ("third", 100)):
        compile_in(ws, ".", name, **on_machine(age_s=age_s))
    assert len(set(ws.column("SELECT recorded_us / 60000000 FROM builds"))) == 3
    ws.btprof("merge", ws.db, "--db", "all.db")
    for database in (ws.db, "all.db"):
        assert [row["label"] for row in ws.json("builds", "--db", database)["rows"]] == ["third", "second", "first"]


def test_an_older_artifact_does_not_become_the_last_build(ws):
    compile_in(ws, ".", "baseline", BTPROF_DB=ws.top / "main.db")
    compile_in(ws, ".", "mine")
    ws.btprof("merge", ws.top / "main.db")
    assert answered(ws, ".") == (["mine.c"], "") and answered(ws, ".", "--build", "last~1") == (["baseline.c"], "")


def test_paths_are_kept_as_bytes_and_shown_as_text(ws):
    names = [b"caf\xe9", b"caf\xe8", "caf\uefe9".encode()]
    for name in map(os.fsdecode, names):
        ws.write({f"{name}/{name}.h": "int h;", f"{name}/{name}.c": b'#include "%s.h"\n' % os.fsencode(name)})
        ws.btprof("gcc", "-c", f"{name}/{name}.c", env={"BTPROF_BUILD": "one"})
    ws.btprof("export", "db", "-o", "copy.db")
    for database in (ws.db, ws.dir / "copy.db"):
        assert len(set(ws.column("SELECT header FROM unit_headers WHERE header LIKE '%caf%'", db=database))) == 3
        assert len(ws.json("top", "--db", database)["rows"]) == 3
        shown = ws.btprof("show", os.fsdecode(b"caf\xe8.c"), "--db", database).stdout
        assert "gcc -c 'caf\\xe8/caf\\xe8.c'" in shown
    assert "caf\ufffd.c" in ws.btprof("top", "--format", "csv").stdout
    assert ws.btprof("advise", "--verify").returncode == 0  # it finds each file again


@pytest.mark.parametrize("level", ["basic", "detailed"])
@pytest.mark.parametrize("compiler", map(c_driver, COMPILERS))
def test_which_units_read_a_header(ws, compiler, level):
    ws.write({"outer.h": '#include "inner.h"\n', "inner.h": "#pragma once\n", "none.c": "int n;\n",
              "through.c": '#include "outer.h"\n#include "inner.h"\n', "direct.c": '#include "inner.h"\n',
              "not.c": '#if 0\n#include "inner.h"\n#endif\n'})
    for sources in (["through.c", "none.c"], ["direct.c"], ["not.c"]):
        ws.btprof(compiler, "-MD", "-c", *sources, env={"BTPROF_LEVEL": level})
    readers = ws.column("SELECT source FROM unit_headers WHERE header = ? ORDER BY 1", f"{ws.dir}/inner.h")
    assert readers == [f"{ws.dir}/direct.c", f"{ws.dir}/through.c"]
    assert ws.column("SELECT invocation_id FROM files WHERE path = ? ORDER BY 1", f"{ws.dir}/inner.h") == [1, 2]


def test_a_database_behind_a_link_to_a_file_that_is_not_there_yet(ws):
    ws.sh("mkdir big; ln -s big/real.db link.db")
    compile_in(ws, ".", "a", BTPROF_DB="link.db")
    assert sorted(os.listdir(ws.dir / "big")) == ["real.db", "real.db.spool"]
    assert ws.column("SELECT count(*) FROM units", db=ws.dir / "big/real.db") == [1]


def test_prune_beside_a_reader_neither_waits_nor_holds_up_recording(ws):
    for name in ("one", "two"):
        compile_in(ws, ".", name)
    with closing(sqlite3.connect(ws.db, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM builds").fetchall()
        done = ws.btprof("prune", "--keep", "1")
        assert "the file shrinks once that has closed it" in done.stderr and "waiting" not in done.stderr
        compile_in(ws, ".", "three")
        assert ws.column("SELECT label FROM builds ORDER BY id") == ["two", "three"]


def test_prune_says_that_it_waits_for_a_writer_and_stores_what_was_recorded_meanwhile(ws):
    for name in ("one", "two"):
        compile_in(ws, ".", name)
    with closing(sqlite3.connect(ws.db, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        prune = ws.start("btprof", "prune", "--keep", "1", stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        assert f"for another program to unlock '{ws.db}'" in prune.stderr.readline()
        compile_in(ws, ".", "three")
    assert not prune.communicate()[1] and not prune.returncode
    assert ws.column("SELECT label FROM builds ORDER BY id") == ["two", "three"]


def test_a_cache_of_another_version_is_not_believed(ws):
    compile_in(ws, ".", "a")
    expected = ws.json("summary")
    ws.sql("UPDATE cache SET version = 0, bytes = x'0202020202'")
    assert ws.json("summary") == expected and ws.column("SELECT min(version) FROM cache") == [1]


def test_an_empty_table_still_has_its_csv_header(ws):
    compile_in(ws, ".", "a")
    assert ws.btprof("show", "a.c", "--format", "csv").stdout.startswith("name,total_us,self_us,")
    assert ws.btprof("prune", "--keep", "5", "--format", "csv").stdout.startswith("id,uuid,")


def test_every_source_that_the_wrapper_knows_is_a_compile_under_run(ws):
    ws.write({"a.sx": "", "b.c++": "", "c.i": ""})
    ws.btprof("run", "--", "sh", "-c", "gcc -c a.sx; g++ -c b.c++; gcc -c c.i")
    assert sorted(ws.column("SELECT language FROM units")) == ["assembly", "c", "c++"]
