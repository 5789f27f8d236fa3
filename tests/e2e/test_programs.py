"""program set, list and remove, and symbols."""

import shutil
from pathlib import Path

from harness import place


def programs(result):
    return {entry["name"]: [Path(path).name for path in entry["modules"]] for entry in result["programs"]}


def test_each_program_has_its_own_main_and_order(project):
    one, two, shared = (project.write(name, text) for name, text in {
        "one.ll": "@main = global i32 1\n@w = weak global i32 1",
        "two.ll": "@main = global i32 2\n@w = weak global i32 2",
        "shared.ll": "@w = weak global i32 3"}.items())
    project("program", "set", "two", shared, two)
    both = {"one": ["one.ll", "shared.ll"], "two": ["shared.ll", "two.ll"]}
    assert programs(project("program", "set", "one", one, shared, one)) == both
    assert programs(project("program", "list")) == both
    for name, main, winner in ("one", 1, 1), ("two", 2, 3):
        project("--program", name, "link", "-o", "out.ll")
        text = (project.folder / "out.ll").read_text()
        assert f"@main = global i32 {main}" in text and f"@w = weak global i32 {winner}" in text
    project("link", "-o", "out.ll", status=1)
    assert project("status")["link"] == {"state": "done", "message": None}

    assert programs(project("program", "remove", "one")) == {"two": both["two"]}
    assert project("modules")["total"] == 3
    assert "two" in project("program", "remove", "twoo", status=1)["error"]["message"]
    project("--program", "one", "link", "-o", "out.ll", status=1)


def test_modules_of_the_index_need_no_file(project):
    a, b, c = (project.compile(f"{name}.c", f"int {name[-1]};") for name in ("a", "lib/b", "lib/c"))
    project("add", a, "lib")
    a.unlink()
    assert programs(project("program", "set", "p", c, a)) == {"p": ["c.bc", "a.bc"]}
    shutil.rmtree(b.parent)
    whole = {"p": ["a.bc", "b.bc", "c.bc"]}
    assert programs(project("program", "set", "p", a, "lib")) == whole
    assert "typo.bc" in project("program", "set", "p", "typo.bc", status=1)["error"]["message"]
    assert programs(project("program", "list")) == whole
    assert project("--program", "p", "link", "-o", "out.bc")["modules"] == 3


def test_a_member_of_an_archive(project):
    project.tool("llvm-ar-22", "rc", "lib.a", *(project.compile(f"{name}.c", f"int {name};") for name in "ab"))
    project("add", "lib.a")
    assert programs(project("program", "set", "p", "lib.a(b.bc)")) == {"p": ["lib.a(b.bc)"]}
    (project.folder / "lib.a").unlink()
    assert programs(project("program", "set", "p", "lib.a")) == {"p": ["lib.a(a.bc)", "lib.a(b.bc)"]}
    assert project("--program", "p", "link", "-o", "out.bc")["modules"] == 2


def test_symbols(project):
    project.add({
        "a.cpp": """
            extern "C" int puts(const char *);
            namespace geo { int area(int); }
            extern "C" { static int helper() { return puts(""); } __attribute__((weak)) int level = 1; }
            int main() { return geo::area(helper()); }
            """,
        "b.cpp": """
            extern "C" { static int helper() { return 2; } int level = 2; }
            namespace geo { int area(int side) { return side * helper(); } }
            """,
    })

    def listed(*arguments):
        return [(entry["name"], entry["kind"], entry["linkage"], [Path(path).name for path in entry["modules"]],
                 place(entry["location"])) for entry in project("symbols", *arguments)["symbols"]]

    area = ("geo::area(int)", "function", "external", ["b.bc"], "b.cpp:2")
    assert listed("geo::area") == listed("_ZN3geo*") == [area]
    assert listed("level") == [("level", "variable", "external", ["a.bc", "b.bc"], "b.cpp:1")]
    assert [entry[2:] for entry in listed("helper")] == [("internal", ["a.bc"], "a.cpp:3"),
                                                         ("internal", ["b.bc"], "b.cpp:1")]
    assert listed("--undefined") == [("puts", "function", "external", ["a.bc"], None)]
    assert listed("--duplicates") == []
    assert "needed by a.bc" in project.text("symbols", "--undefined")
