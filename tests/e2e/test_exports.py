"""`snapshot --exported` and `diff` of exports: breaking is what makes an old caller misbehave."""

import json

import pytest

from harness import CLIENT, Project, place, scratch_project

BREAKING, FINE = True, False

# Each is (old, new, whether that breaks). Every name in a case starts with the case's own.
C_CHANGES = {
    "gone": ("int gone(void) { return 1; }", "", BREAKING),
    "hidden": ("int hidden(void) { return 1; }", "HIDDEN int hidden(void) { return 1; }", BREAKING),
    "wider": ("int wider(int a) { return a; }", "int wider(long a) { return a; }", BREAKING),
    "real": ("int real(void) { return 1; }", "float real(void) { return 1; }", BREAKING),
    "extra": ("int extra(int a) { return a; }", "int extra(int a, int b) { return a + b; }", BREAKING),
    "abi": ("int abi(int a) { return a; }", "__attribute__((ms_abi)) int abi(int a) { return a; }", BREAKING),
    "table": ("int table[4];", "int table[8];", BREAKING),
    "local": ("int local;", "_Thread_local int local;", BREAKING),
    "became": ("int became;", "int became(void) { return 1; }", BREAKING),
    "unnamed": ("struct { int a, b; } unnamed;", "struct { int b, a; } unnamed;", BREAKING),
    "grown": ("struct grown_a { int x; }; int grown(struct grown_a *p) { return p->x; }",
              "struct grown_b { long x; }; int grown(struct grown_b *p) { return p->x; }", BREAKING),
    "behind": ("typedef int behind_t; int behind(behind_t *p) { return *p; }",
               "typedef long behind_t; int behind(behind_t *p) { return *p; }", BREAKING),
    "mode": ("enum mode_e { mode_a, mode_b }; int mode(enum mode_e m) { return m; }",
             "enum mode_e { mode_z, mode_a, mode_b }; int mode(enum mode_e m) { return m; }", BREAKING),
    "hook": ("void hook(void (*f)(int)) { f(1); }", "void hook(void (*f)(double)) { f(1); }", BREAKING),
    "added": ("", "int added(void) { return 1; }", FINE),
    "renamed": ("struct renamed_a { int x; }; int renamed(struct renamed_a *p) { return p->x; }",
                "struct renamed_b { int y; }; int renamed(struct renamed_b *q) { return q->y; }", FINE),
    "qualified": ("int qualified(char *p) { return *p; }", "int qualified(const char *const p) { return *p; }", FINE),
    "aliased": ("int aliased(int a) { return a; }", "typedef int aliased_t; int aliased(aliased_t a) { return a; }",
                FINE),
    "longer": ("enum longer_e { longer_a }; int longer(enum longer_e e) { return e; }",
               "enum longer_e { longer_a, longer_b }; int longer(enum longer_e e) { return e; }", FINE),
    "inner": ("struct inner_s { int a; }; static struct inner_s inner_v; int inner(void) { return inner_v.a++; }",
              "struct inner_s { long z, a; }; static struct inner_s inner_v; int inner(void) { return inner_v.a++; }",
              FINE),
}
CPP_CHANGES = {
    "swapped": ("struct swapped { virtual int a(); virtual int b() = 0; }; int swapped::a() { return 1; }",
                "struct swapped { virtual int b() = 0; virtual int a(); }; int swapped::a() { return 1; }", BREAKING),
    "shifted": ("struct shifted { virtual int a(); }; int shifted::a() { return 1; }",
                "struct shifted { virtual int z() = 0; virtual int a(); }; int shifted::a() { return 1; }", BREAKING),
    "retyped": ("struct retyped { virtual int a(); virtual int b() = 0; }; int retyped::a() { return 1; }",
                "struct retyped { virtual int a(); virtual float b() = 0; }; int retyped::a() { return 1; }",
                BREAKING),
    "passed": ("struct passed { int x; }; int passed_f(passed p) { return p.x; }",
               "struct passed { int x; ~passed() {} }; int passed_f(passed p) { return p.x; }", BREAKING),
    "pointed": ("struct pointed { int x; }; int pointed_f(pointed *p) { return p->x; }",
                "struct pointed { int x; ~pointed() {} }; int pointed_f(pointed *p) { return p->x; }", FINE),
    "method": ("struct method { int x; int a(); }; int method::a() { return x; }",
               "struct method { int x; int z(); int a(); }; int method::a() { return x; }", FINE),
}
HIDDEN = '-DHIDDEN=__attribute__((visibility("hidden")))'


def build(project, folder, source, *flags, compiler="gcc", name="lib.c"):
    """Builds FOLDER/lib.so through the launcher, with an index of its own, and returns that side."""
    (project.folder / folder).mkdir(exist_ok=True)
    side = Project(project.folder / folder)
    side.write(name, source)
    side.tool(CLIENT, "cc", compiler, "-w", "-g", "-shared", "-fPIC", *flags, name, "-o", "lib.so")
    side("snapshot", "--exported", "-o", "abi.json")
    side.stop()
    return side


def breaking_names(result):
    return sorted(each["name"] for each in result["changed"] if each["breaking"])


def test_only_what_hurts_an_old_caller_breaks_it(project):
    for changes, compiler, name in ((C_CHANGES, "clang-22", "lib.c"), (CPP_CHANGES, "clang++-22", "lib.cpp")):
        for position, folder in enumerate(("old", "new")):
            build(project, folder + name, "\n".join(each[position] for each in changes.values()), HIDDEN,
                  compiler=compiler, name=name)
        for file in SIDES:
            result = project("diff", f"old{name}/{file}", f"new{name}/{file}", status=1)
            found = {each.split("::")[0].split("_")[0] for each in breaking_names(result)}
            assert found == {case for case, change in changes.items() if change[2]}, file


SIDES = ["abi.json", "lib.so"]
SHAPES = """
    struct point { int x; EXTRA int y; };
    struct shape { struct point *corner; };
    enum unit { MM, INCH = NUMBER };
    int area(struct shape *s) { return s->corner->y; }
    int move(struct point *p, enum unit u) { return p->x += u; }
    GONE
"""


@pytest.fixture(scope="module")
def shapes():
    with scratch_project() as project:
        build(project, "old", SHAPES, "-DEXTRA=", "-DNUMBER=1", "-DGONE=int legacy;")
        build(project, "new", SHAPES, "-DEXTRA=int z;", "-DNUMBER=2", "-DGONE=")
        yield project


def test_one_struct_is_one_finding_with_the_shortest_way_to_it(shapes):
    new = Project(shapes.folder / "new")
    changed = {each["name"]: each for each in new("diff", "../old/abi.json", status=1)["changed"]}
    text = new.text("diff", "../old/abi.json", status=1)
    new.stop()
    assert {name: each["kind"] for name, each in changed.items()} == {
        "point": "type", "unit": "type", "legacy": "variable"}
    assert changed["point"]["path"][0] == "move" and place(changed["point"]["new"]["location"]) == "lib.c:1"
    assert "the offset of 'y' changed from byte 4 to byte 8\n" in text and "reached from move -> parameter 1" in text


def test_ignores_leave_out_what_was_meant(shapes):
    sides = ("diff", "old/abi.json", "new/abi.json")
    assert breaking_names(shapes(*sides, "--ignore", "leg*", "--ignore", "INCH", status=1)) == ["point"]
    shapes.write("meant.txt", b"# since 2.0\r\n\r\npoint\r\nlegacy\r\nunit.INCH\r\nnothing*\r\n")
    result = shapes(*sides, "--ignore", "@meant.txt")
    assert (breaking_names(result), result["unused_ignores"]) == ([], ["nothing*"])
    assert "nothing*" in shapes.run(*sides, "--ignore", "@meant.txt").stderr
    missing = shapes.run(*sides, "--ignore", "@absent.txt")
    assert missing.returncode == 2 and "absent.txt" in missing.stderr


def test_a_snapshot_has_the_same_bytes_for_the_same_interface(project, shapes):
    moved = "\n\nstatic int helper(void) { return 1; }\n" + SHAPES
    build(project, "é b", moved, "-O2", "-DEXTRA=", "-DNUMBER=1", "-DGONE=int legacy;", compiler="clang-22", name="x.c")
    assert (project.folder / "é b/abi.json").read_bytes() == (shapes.folder / "old/abi.json").read_bytes()


def test_a_plain_diff_still_compares_types_alone(project):
    project.add({"a.c": "struct s { int a; } v; int f(int a) { return a; }"})
    project("snapshot", "-o", "types.json")
    project.add({"a.c": "struct s { int a; } v;"})
    assert project.text("diff", "types.json") == "no changes\n"
    refused = project.run("diff", "types.json", "--exported")
    assert refused.returncode == 2 and "--exported" in refused.stderr


def test_headers_make_other_types_opaque(project):
    project.write("include/api.h", "struct handle; struct options { int level; };")
    source = """
        #include "include/api.h"
        struct handle { EXTRA int state; };
        int step(struct handle *h, struct options *o) { return h->state + o->level; }"""
    project.add({"a.c": source}, ("-g", "-DEXTRA="))
    project("snapshot", "--exported", "-o", "all.json")
    project("snapshot", "--exported", "--headers", "include", "-o", "public.json")
    assert [each["name"] for each in json.loads((project.folder / "public.json").read_text())["types"]] == ["options"]
    project.add({"a.c": source}, ("-g", "-DEXTRA=long cache;"))
    assert breaking_names(project("diff", "all.json", status=1)) == ["handle"]
    assert breaking_names(project("diff", "public.json", "--headers", "include")) == []
    project.write("include/api.h", "struct handle; struct options { long level; };")
    project.add({"a.c": source}, ("-g", "-DEXTRA="))
    assert breaking_names(project("diff", "public.json", "--headers", "include", status=1)) == ["options"]


def test_exports_follow_version_scripts_and_versions(project):
    def library(folder, script, source):
        project.write(f"{folder}/map", script)
        build(project, folder, source, "-Wl,--version-script=map")

    library("v1", "V1 { global: get; local: *; };", "int get(int a) { return a; } int helper(int a) { return a; }")
    library("kept", "V1 { global: get; local: *; }; V2 { global: get; } V1;", """
        int get1(int a) { return a; } int get2(double a) { return a; }
        __asm__(".symver get1, get@V1"); __asm__(".symver get2, get@@V2");""")
    library("moved", "V2 { global: get; local: *; };", "int get(int a) { return a; }")
    for file in SIDES:
        assert breaking_names(project("diff", f"v1/{file}", f"kept/{file}")) == []
        assert breaking_names(project("diff", f"v1/{file}", f"moved/{file}", status=1)) == ["get"]


def test_a_note_on_the_exports_is_given_once(project):
    project.write("box.h", "template <class T> T twice(T n) { return n + n; }")
    project.write("lib.cpp", '#include "box.h"\nint one() { return twice(1); } long two() { return twice(2L); }')
    project.tool("g++", "-g", "-shared", "-fPIC", "lib.cpp", "-o", "lib.so")
    assert sum("weak instances" in note for note in project("snapshot", "lib.so", "-o", "abi.json")["notes"]) == 1
