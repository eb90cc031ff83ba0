import re
import shutil

import pytest

FILES = {
    "common.h": "#define COMMON 1\n", "words.txt": "1\n",
    "a.c": '#include "common.h"\nint a = COMMON;\n', "b.c": '#include "common.h"\nint b = COMMON;\n',
    "c.c": '#include "table.h"\nint c = TABLE;\n', "main.c": "int main(void) { return 0; }\n",
    "maker.c": '#include <stdio.h>\nint main(void) { printf("#define TABLE %d\\n", getchar()); }\n',
    "Makefile": """
$(shell echo '$(CC) $(CFLAGS)' | cmp -s - flags || echo '$(CC) $(CFLAGS)' >flags)
app: a.o b.o c.o main.o
\tgcc -o $@ $^
a.o b.o: common.h flags
main.o: Makefile
c.o: table.h
table.h: maker words.txt
\t./maker <words.txt >$@.new && mv $@.new $@
maker: maker.o
\tgcc -o $@ $^
""",
    "build.ninja": """
rule cc
  command = gcc $flags -MD -MF $out.d -c $in -o $out
  depfile = $out.d
  deps = gcc
rule link
  command = gcc -o $out $in
rule table
  command = ./maker <words.txt >$out
build maker.o: cc maker.c
build maker: link maker.o
build table.h: table | maker words.txt
build c.o: cc c.c || table.h
build main.o: cc main.c
build a.o: cc a.c
build b.o: cc b.c
"""}


@pytest.fixture(params=["make", "ninja"])
def built(request, ws):
    ws.write(FILES)
    ws.tool = request.param
    ws.build = lambda *words: ws.btprof("run", ws.tool, *words)
    ws.build()
    return ws


only_make = pytest.mark.parametrize("built", ["make"], indirect=True)


def causes(ws, *options):
    return {(row["name"].removeprefix(f"{ws.dir}/"), row["reason"], row["change"], row["tus"])
            for row in ws.json("why", *options)["rows"]}


def test_each_tu_counts_for_one_cause(built):
    assert causes(built) == {("(first compile)", "missing", None, 5)}
    built.edit({"common.h": "#define COMMON 2\n", "a.c": FILES["a.c"] + "int more;\n"})
    (built.dir / "main.o").unlink()
    built.build()
    assert causes(built) == {("common.h", "edited", "changed", 2), ("(missing output)", "missing", None, 1)}
    answer = built.json("why")
    assert sum(row["cpu_us"] for row in answer["rows"]) == answer["cpu_us"] == built.column(
        "SELECT sum(cpu_us) FROM units WHERE build_id = 2")[0]
    assert re.search(r"^3 TUs, \S+: 2 for `common.h`, 1 for a missing output\.$", built.btprof("why").stdout, re.M)
    assert "  because a.c changed\n  and common.h changed\n" in built.btprof("why", "a.c").stdout


def test_touching_and_the_same_object_are_waste(built):
    built.edit({"common.h": FILES["common.h"], "main.c": FILES["main.c"] + "/* a comment */\n",
                "c.c": FILES["c.c"] + "int more;\n"})
    built.build()
    assert causes(built) == {("common.h", "edited", "touched", 2), ("main.c", "edited", "changed", 1),
                             ("c.c", "edited", "changed", 1)}
    answer = built.json("why")
    assert (answer["touched_tus"], answer["same_object_tus"], answer["wasted_tus"]) == (2, 3, 3)
    assert answer["wasted_us"] == built.column(
        "SELECT sum(cpu_us) FROM units WHERE build_id = 2 AND source NOT LIKE '%/c.c'")[0]


def test_a_changed_command_is_spelled_out(built):
    for flags, words in (("-O2", "`-O2` was added"), ("-O3", "`-O2` became `-O3`"), ("", "`-O3` was removed")):
        built.edit({"build.ninja": f"flags = {flags}\n" + FILES["build.ninja"]})
        built.build(*[f"CFLAGS={flags}"] * (built.tool == "make"))
        assert causes(built) == {(words, "command", None, 2 if built.tool == "make" else 5)}


def test_a_generated_file_is_followed_to_the_edit(built):
    built.edit({"words.txt": "2\n"})
    built.build()
    assert causes(built) == {("words.txt", "generated", "changed", 1)}
    built.edit({"maker.c": FILES["maker.c"] + "int unused;\n"})
    built.build()
    assert causes(built) == {("maker.c", "edited", "changed", 1), ("maker.c", "generated", "touched", 1)}
    assert [link["name"].split("/")[-1] for link in built.json("why", "c.c")["chain"]] == [
        "table.h", "maker", "maker.o", "maker.c"]


@only_make
def test_a_makefile_a_compiler_and_no_cause_at_all(built):
    built.edit({"Makefile": FILES["Makefile"] + "# a comment\n"})
    built.build()
    assert causes(built) == {("Makefile", "edited", "changed", 1)}
    built.build("CC=clang-19")
    (name, reason, _, tus), = causes(built)
    assert re.fullmatch("gcc .* became clang 19.*", name) and (reason, tus) == ("command", 2)
    built.build("CC=clang-19", "-B", "a.o")
    assert causes(built) == {("(unknown)", "unknown", None, 1)}


def test_a_prerequisite_that_the_compiler_does_not_read(built):
    built.edit({"notes.txt": "", "Makefile": FILES["Makefile"] + "a.o main.o: notes.txt\n"
                "all: packed lib.a\npacked lib.a: a.o main.o\n\tar rc $@ $^\n.DEFAULT_GOAL = all\nall: app\n",
                "build.ninja": FILES["build.ninja"].replace(" a.c", " a.c | notes.txt").replace(
                    " main.c", " main.c | notes.txt")})
    built.build()
    for text, change in (("", "touched"), ("more", "changed")):
        built.edit({"notes.txt": text, "c.c": FILES["c.c"] + f"int more{change};\n"})
        built.build("-j2")
        assert causes(built) == {("notes.txt", "edited", change, 2), ("c.c", "edited", "changed", 1)}
    assert ("because notes.txt changed (a prerequisite that the compiler does not read)\n"
            in built.btprof("why", "main.c").stdout)


def test_every_object_depends_on_every_header(ws):
    ws.write({**FILES, "table.h": "#define TABLE 1\n", "unused.h": "",
              "Makefile": "all: a.o b.o c.o main.o\na.o b.o c.o main.o: common.h table.h unused.h Makefile\n"})
    ws.btprof("run", "make")
    for edits, options, expected in (
            ({"common.h": "#define COMMON 2\n", "unused.h": ""}, [], {("common.h", "edited", "changed", 4)}),
            ({"common.h": "#define COMMON 5\n", "Makefile": (ws.dir / "Makefile").read_text()}, [],
             {("common.h", "edited", "changed", 2), ("Makefile", "edited", "touched", 2)}),
            ({"common.h": "#define COMMON 3\n"}, ["-B"],
             {("common.h", "edited", "changed", 2), ("(unknown)", "unknown", None, 2)}),
            ({"common.h": "#define COMMON 4\n"}, ["-j2"], {("common.h", "edited", "changed", 4)})):
        ws.edit(edits)
        ws.btprof("run", "make", *options)
        assert causes(ws) == expected
    assert "common.h changed (not read by 2 of these)" in ws.btprof("why").stdout


@only_make
@pytest.mark.parametrize("jobs", ["-j1", "-j3"])
def test_a_forced_compile_is_not_blamed_on_the_prerequisites_of_others(built, jobs):
    built.edit({"notes.txt": "", "link.txt": "", "Makefile": FILES["Makefile"] + """
.PHONY: always
main.o: always
app: link.txt
page: notes.txt
\tcp $< $@
"""})
    built.build("app", "page")
    for files in (["common.h"], ["a.c"], []):
        built.edit({"notes.txt": "", "link.txt": "", **{name: FILES[name] for name in files}})
        built.build(jobs, "main.o", "page", "app")
        assert {row for row in causes(built) if row[0] not in files} == {("(unknown)", "unknown", None, 1)}


@only_make
def test_history_adds_up_and_an_earlier_compile_is_found(built):
    for number in (2, 3):
        built.edit({"common.h": f"#define COMMON {number}\n"})
        built.build()
    row, = [row for row in built.json("why", "--since", "7d")["rows"] if row["reason"] == "edited"]
    assert (row["tus"], row["builds"]) == (4, 2)
    assert "main.c was compiled into main.o in build 1" in built.btprof("why", "main.c").stdout
    assert "no TU of this build matches" in built.btprof("why", "main.c", "--build", "last", status=2).stderr


@pytest.mark.parametrize("level", ["basic", "detailed"])
def test_the_wrapper_alone_tells_an_edit_from_a_touch(ws, level):
    ws.write(FILES)
    for text, change in ((None, None), (FILES["common.h"], "touched"), ("#define COMMON 2\n", "changed")):
        ws.edit({"common.h": text} if text else {})
        ws.run("make", "a.o", "CC=btprof gcc", "CFLAGS=-MMD", env={"BTPROF_LEVEL": level})
        assert not text or causes(ws) == {("common.h", "edited", change, 1)}


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_a_header_inside_a_precompiled_one(ws, compiler):
    ws.write({"inner.h": "#define X 1\n", "a.cpp": "int a = X;\n", "CMakeLists.txt":
              "cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\nadd_library(a a.cpp)\n"
              "target_precompile_headers(a PRIVATE inner.h)\n"})
    ws.run("cmake", "-GNinja", "-Bb", f"-DCMAKE_CXX_COMPILER={shutil.which(compiler)}")
    ws.btprof("run", "ninja", "-Cb")
    ws.edit({"inner.h": "#define X 2\n"})
    ws.btprof("run", "ninja", "-Cb")
    assert {name for name, *_ in causes(ws)} == {"inner.h"} and ws.json("why")["tus"] == 2


def test_libtool_removing_the_object_does_not_hide_the_edit(ws):
    ws.write({"a.c": '#include "a.h"\n', "a.h": "int a;\n", ".deps/a.Plo": "# dummy\n",
              "Makefile": "a.lo: a.c a.h\n\tlibtool --tag=CC --mode=compile gcc -MT $@ -MD -MP -MF .deps/a.Tpo -c $<\n"
                          "\tmv .deps/a.Tpo .deps/a.Plo\n"})

    def reasons():
        ws.btprof("run", "make")
        return [(row["name"].split("/")[-1], row["tus"]) for row in ws.json("why")["rows"]]
    assert reasons() == [("(first compile)", 2)]
    ws.edit({"a.h": "int b;\n"})
    assert reasons() == [("a.h", 2)]
    assert len(set(re.findall(r"a\.c, into (\S+)", ws.btprof("diff", "-n0").stdout))) == 2
    ws.run("rm", "a.lo")
    assert reasons() == [("(missing output)", 2)]
