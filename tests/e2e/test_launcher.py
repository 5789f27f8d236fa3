"""`typelink cc`, the programs of link commands, and the recipes of docs/builds.md."""

import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, strategies

from harness import CLANG, CLIENT, scratch_project

MAIN = "struct unused { int a; };\nint f(void);\nint main(void) { return f(); }\n"
LIBRARY = {"f.c": "int g(void);\nint f(void) { return g(); }\n", "g.c": "int g(void) { return 0; }\n",
           "spare.c": "int spare(void) { return 1; }\n"}


@pytest.fixture
def tree(project):
    for name, text in {"main.c": MAIN, **LIBRARY}.items():
        project.write(name, text)
    return project


def cc(project, *words):
    return project.tool(CLIENT, "cc", *words)


def sources(project, *options):
    return [Path(module["source"]).name for module in project("modules", *options)["modules"]]


def programs(project):
    return [program["name"] for program in project("program", "list")["programs"]]


@pytest.mark.parametrize("compiler, extra", [("gcc", "-fconserve-stack"), (CLANG, "-g")])
def test_outputs_are_those_of_a_plain_build(tree, compiler, extra):
    tree.write("main.c", MAIN + "#warning careful\n")
    tree.write("flags", f"-O2 {extra}\r\n-MD -c\r\n".encode())

    def build(*launcher):
        done = tree.spawn(*launcher, compiler, "@flags", "main.c")
        return done.returncode, done.stdout, done.stderr, [(tree.folder / f"main.{x}").read_bytes() for x in "od"]

    assert build() == build(CLIENT + "-cc")
    assert [module["precision"] for module in tree("modules")["modules"]] == ["exact"]
    assert tree.show("unused")["size"] == 4


def test_failures_probes_and_other_modes_leave_nothing(tree):
    tree.write("bad.c", "int x = ;\n")
    tree.write("conftest.c", "int main(void) { return 0; }\n")
    assert tree.run("cc", "gcc", "-c", "bad.c").returncode == 1
    assert tree.run("cc", "./no-such-compiler", "-c", "g.c").returncode == 127
    assert "struct unused" in cc(tree, "gcc", "-E", "main.c")
    cc(tree, "gcc", "-S", "main.c")
    cc(tree, "gcc", "conftest.c", "-o", "conftest")
    cc(tree, "gcc", "-c", "-x", "c", "/dev/null", "-o", "tmp.o")
    assert not tree.index.exists()


@pytest.mark.parametrize("start", ["./configure", "sh configure", "bash -x ./configure --prefix=/"])
def test_configure_leaves_nothing_however_it_is_started(tree, start):
    tree.write("configure", f"#!/bin/sh\ngcc -g -c g.c\nsaid=$({CLIENT} cc gcc -shared -v g.o 2>&1 | cat)\n").chmod(0o755)
    tree.tool(*start.split())
    assert (tree.folder / "a.out").exists() and not tree.index.exists()


def test_trouble_shows_in_status_until_it_is_mended(tree):
    cc(tree, "gcc", "-c", "g.c")
    tree.write("g.c", "int g(void) { int nested(void) { return 0; } return nested(); }\n")
    done = tree.run("cc", "gcc", "-c", "g.c")
    assert (done.returncode, done.stderr, sources(tree)) == (0, "", [])
    assert "g.c: clang cannot compile it" in tree.text("status")
    tree.write("g.c", LIBRARY["g.c"])
    cc(tree, "gcc", "-c", "g.c")
    assert tree("status")["launcher"]["problems"] == []


@pytest.mark.parametrize("flags, archiver", [("-O2", "rcs"), ("-O2", "rcsT"), ("-flto", "rcs")])
def test_a_program_has_the_members_that_the_link_takes(tree, flags, archiver):
    cc(tree, "gcc", flags, "-c", "main.c", *LIBRARY)
    tree.tool("gcc-ar", archiver, "libx.a", "g.o", "spare.o", "f.o")
    cc(tree, "gcc", "main.o", "-L.", "-lx", "-lm", "-o", "app")
    cc(tree, "gcc", "main.o", "-Wl,--whole-archive", "libx.a", "-Wl,--no-whole-archive", "-o", "whole")
    assert sources(tree, "--program", "app") == ["main.c", "f.c", "g.c"]
    assert sources(tree, "--program", "whole") == ["main.c", "g.c", "spare.c", "f.c"]


# Each unit: the symbol that it defines, and those that it needs. Two define `b`; `e` is only weakly wanted.
UNITS = [("a", "b"), ("b", "c"), ("b", "d"), ("c", "ad"), ("d", ""), ("e", "a")]


@pytest.fixture(scope="module")
def units():
    with scratch_project() as made:
        for i, (defined, needed) in enumerate(UNITS):
            made.write(f"u{i}.c", f"int unit{i}; __attribute__((weak)) int {defined};"
                       + "".join(f"extern int {name}; int *use{i}{name} = &{name};" for name in needed))
        made.write("root.c", "extern int a, e __attribute__((weak)); int *roots[] = {&a, &e};")
        cc(made, "gcc", "-fPIC", "-c", "root.c", *(f"u{i}.c" for i in range(len(UNITS))))
        yield made


@given(members=strategies.permutations(range(len(UNITS))), cut=strategies.integers(1, len(UNITS) - 1),
       order=strategies.permutations(["root.o", "p.a", "q.a"]), group=strategies.booleans(),
       linker=strategies.sampled_from(["ld.bfd", "ld.lld-22"]))
def test_the_members_are_those_in_the_linkers_output(units, members, cut, order, group, linker):
    for archive, part in {"p.a": members[:cut], "q.a": members[cut:]}.items():
        (units.folder / archive).unlink(missing_ok=True)
        units.tool("ar", "rcs", archive, *(f"u{i}.o" for i in part))
    cc(units, linker, "-shared", *(["--start-group", *order, "--end-group"] if group else order), "-o", "out.so")
    taken = [f"u{i}.c" for i in re.findall(r"unit(\d)", units.tool("nm", "out.so"))]
    assert sorted(sources(units, "--program", "out.so")) == ["root.c", *taken]


def test_renamed_partly_linked_and_foreign_objects(tree):
    for name in ["f", "g", "f"]:
        cc(tree, "gcc", "-c", f"{name}.c", "-o", "scratch.o")
        (tree.folder / "scratch.o").rename(tree.folder / f"{name}.o")
    tree.tool("gcc", "-c", "spare.c")
    cc(tree, "ld", "-r", "g.o", "f.o", "-o", "both.o")
    cc(tree, "gcc", "main.c", "both.o", "spare.o", "-o", "app")
    assert sources(tree, "--program", "app") == ["main.c", "g.c", "f.c"]
    assert len(sources(tree)) == 3
    assert "spare.o" in str(tree("program", "list"))


def test_recursive_make_gets_one_index(tree):
    del tree.env["TYPELINK_INDEX"]
    tree.write("lib/Makefile", "VPATH = ..\nlibx.a: f.o g.o spare.o ; ar rcs $@ $^\n")
    tree.write("Makefile", "app: ; $(MAKE) -C lib && $(CC) main.c lib/libx.a -o $@\n")
    tree.tool("make", "-j3", f"CC={CLIENT} cc ccache gcc", env={**tree.env, "CCACHE_DIR": str(tree.folder / "cache")})
    assert list(tree.folder.rglob(".typelink")) == [tree.index]
    assert sources(tree, "--program", "app") == ["main.c", "f.c", "g.c"]


BUILD_FILES = {
    "CMake": {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(p C)\ninclude(CheckIncludeFile)\n"
                                "check_include_file(stdio.h HAVE)\nadd_library(x f.c g.c spare.c)\n"
                                "add_executable(app main.c)\ntarget_link_libraries(app x)\n"},
    "Meson": {"meson.build": "project('p', 'c')\nmeson.get_compiler('c').has_function('puts')\nexecutable('app', "
                             "'main.c', link_with: static_library('x', 'f.c', 'g.c', 'spare.c'))\n"},
    "Make": {"Makefile": "app: main.o libx.a ; $(CC) $^ -o $@\nlibx.a: f.o g.o spare.o ; ar rcs $@ $^\n"},
}


def follow_recipe(project, heading):
    manual = (Path(__file__).parents[2] / "docs" / "builds.md").read_text()
    script = re.search(rf"### {heading}\n.*?```sh\n(.*?)```", manual, re.S)[1]
    project.tool("sh", "-ec", script, env={**project.env, "PATH": f"{Path(CLIENT).parent}:{project.env['PATH']}"})


@pytest.mark.parametrize("system", BUILD_FILES)
def test_recipe(tree, system):
    for name, text in BUILD_FILES[system].items():
        tree.write(name, text)
    follow_recipe(tree, system)
    assert (programs(tree), len(sources(tree))) == (["app"], 4)
    assert sources(tree, "--program", "app") == ["main.c", "f.c", "g.c"]


def test_cargo_recipe(project):
    project.write("Cargo.toml", '[package]\nname = "p"\nversion = "0.1.0"\n')
    project.write("src/lib.rs", "pub struct Pair(pub u8, pub u32);\npub fn first(p: &Pair) -> u8 { p.0 }\n")
    follow_recipe(project, "Cargo")
    assert project.show("Pair")["size"] == 8
    shutil.rmtree(project.folder / "target")
    assert project("refresh")["removed"] == 1
