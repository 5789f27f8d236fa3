"""Archives, objects with embedded bitcode, and compilation databases."""

import json
from pathlib import Path

import pytest

from harness import CLANG


def counts(report):
    return [report.get(key, 0) for key in ("added", "replaced", "unchanged", "removed")]


def names(project):
    return [Path(module["path"]).name for module in project("modules")["modules"]]


def test_members_of_one_name_stay_apart_and_follow_their_archive(project):
    members = [project.compile(f"{x}/a long member name.c", f"struct {x} {{ int n; }} {x};") for x in "pq"]
    project.write("native.c", "int n;")
    project.tool("gcc", "-c", "native.c")
    project.tool("llvm-ar-22", "qc", "lib.a", *members, "native.o")
    report = project("add", "lib.a", "./lib.a")
    assert (counts(report), len(report["warnings"])) == ([2, 0, 0, 0], 1)
    assert names(project) == ["lib.a(a long member name.bc)", "lib.a(a long member name.bc#2)"]
    (project.folder / "lib.a").unlink()
    project.tool("llvm-ar-22", "qc", "--format=bsd", "lib.a", members[0], project.compile("r.c", "int r;"))
    assert counts(project("refresh"))[0::3] == [1, 1]
    project("remove", "lib.a(r.bc)")
    assert project("refresh")["added"] == 0
    project.write("lib.a", (project.folder / "lib.a").read_bytes()[:100])
    assert "damaged" in project("refresh", status=1)["refused"][0]["message"]
    assert project("remove", "lib.a") == {"removed": 1}


@pytest.mark.parametrize("flags", [["-fembed-bitcode"], ["-flto", "-ffat-lto-objects"]])
def test_embedded_bitcode_and_thin_archives(project, flags):
    project.write("a.c", "struct s { char c[3]; } v;")
    project.tool(CLANG, "-g", *flags, "-c", "a.c")
    project.tool("gcc", "-c", "a.c", "-o", "native.o")
    project.tool("llvm-ar-22", "qcT", "thin.a", "a.o")
    report = project("add", "thin.a", ".")
    assert (names(project), report["warnings"], project.show("s")["size"]) == (["a.o"], [], 3)
    assert "without bitcode" in project("add", "native.o", status=1)["refused"][0]["message"]
    assert project("remove", "thin.a") == {"removed": 1}


def test_a_compilation_database_follows_its_headers(project):
    project.write("my inc/h.h", "struct h { int a; };")
    project.write("a.c", '#include "h.h"\n')
    project.write("b.c", "struct b { char c[N]; };")
    entries = [{"directory": str(project.folder), "file": "a.c", "command": "gcc '-Imy inc' -c a.c -o a.o"},
               {"directory": ".", "file": "b.c", "arguments": ["ccache", "gcc", "-DN=5", "-c", "b.c"]}]
    project.write("compile_commands.json", b"\xef\xbb\xbf" + json.dumps(entries + entries).encode())
    assert counts(project("add", "compile_commands.json")) == [2, 0, 0, 0]
    assert project.show("b")["size"] == 5
    project.write("my inc/h.h", "struct h { long a; };")
    assert (counts(project("refresh")), project.show("h")["size"]) == ([0, 1, 1, 0], 8)
    project.write("compile_commands.json", json.dumps([entries[0], {"file": "b.c"}]))
    assert project("refresh", status=1)["refused"][0]["message"].startswith("entry 2")
    project.write("compile_commands.json", json.dumps(entries[:1]))
    assert counts(project("refresh")) == [0, 0, 1, 1]
    assert project("remove", "compile_commands.json") == {"removed": 1}
