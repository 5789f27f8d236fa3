"""Own code first, and answers that say what to do."""

import json

from answers import names
from harness import place


def test_own_leaves_out_system_headers(project):
    project.add({"a.c": "#include <stdio.h>\nstruct zone { FILE f; } zone;"})
    assert {each["name"]: each["system"] for each in project("types")["types"]}.items() >= {("zone", False), ("_IO_FILE", True)}
    assert names(project("types", "--own")["types"]) == ["zone"]
    assert "zone" in project.text("types", "--sort", "padding", "--limit", "1")
    project("snapshot", "--own", "-o", "own.json")
    assert names(json.loads((project.folder / "own.json").read_text())["types"]) == ["zone"]


def test_own_leaves_out_conflicts_of_system_types(project):
    source = "#include <sys/stat.h>\nstruct stat {};"
    project("add", project.compile("a.c", source.format("a")), project.compile("b.c", source.format("b"), ("-g", "-ansi")))
    assert project.run("--json", "conflicts").stdout.count('"name":"stat"') > 1
    assert project("conflicts", "--own")["conflicts"] == []


def test_a_file_glob_from_the_working_directory(project):
    project.add({"top.c": "struct top { int n; } t;", "sub[1]/low.c": "struct low { int n; } l;"})
    assert names(project("types", "--file", "./*.c")["types"]) == ["top"]
    assert names(project("types", "--file", "./*", cwd=project.folder / "sub[1]")["types"]) == ["low"]
    assert names(project("types", "--file", "../top.*", cwd=project.folder / "sub[1]")["types"]) == ["top"]


def test_a_dead_field_is_shown_on_its_own_line(project):
    for gap, line in ("", 3), ("\n", 4):
        project.add({"a.c": f"struct s {{\nint used;\n{gap}int idle;\n}} s;\nint f(void) {{ return s.used++; }}"})
        (dead,) = project("dead-fields")["fields"]
        assert (place(dead["location"]), place(dead["member_location"])) == ("a.c:1", f"a.c:{line}")
        assert project.text("dead-fields").startswith(f"a.c:{line}:")


def test_reorganizing_names_the_fewest_moves(project):
    project.add({"a.c": "struct s { char a, b; short c; int fd; int e; long p; char *q; int flags; } s;"})
    assert project.show("s", "--reorganize")["reorganized"]["moves"] == [{"member": "flags", "after": "e"}]
    assert "move `flags` after `e`" in project.text("show", "s", "--reorganize")


def test_a_narrowed_query_gives_the_rows_of_a_whole_scan(project):
    types = "".join(f"struct t{n} {{ int n; }} g{n}; static inline int get{n}(void) {{ return g{n}.n; }}\n" for n in range(12))
    project.add({"a.h": types, "a.c": '#include "a.h"\nint f(void) { return get1() + g2.n++; }',
                 "b.c": '#include "a.h"\nint g(void) { return get1() + get11(); }'})
    header = str(project.folder / "a.h")
    for table, column, value in [("accesses", "function", "get1"), ("accesses", "file", header), ("uses", "function", "f"),
                                 ("uses", "file", header), ("calls", "caller", "g"), ("calls", "callee", "get1")]:
        narrowed, whole = (sorted(project("sql", f"SELECT * FROM {table} WHERE {sign}{column} = '{value}'")["rows"], key=str)
                           for sign in ("", "+"))
        assert narrowed == whole != [], (table, column)
