"""Types, their names and their places."""

import pytest

from answers import names, offsets
from harness import place, scratch_project

SHAPES = """
    #include "shapes.h"
    struct point origin;
    box_t unit;
    enum colour background;
    union number zero;
"""
SHAPES_H = """
    struct point { int x, y; };
    typedef struct box { char tag; struct point low, high; long area; } box_t;
    enum colour { RED = -1, GREEN, BLUE = 7 };
    union number { char small; double big; };
"""


@pytest.fixture(scope="module")
def shapes():
    with scratch_project() as project:
        project.add({"shapes.h": SHAPES_H, "shapes.c": SHAPES, "geo/more.cpp": """
            #include "../shapes.h"
            namespace geo { struct Path { box_t bounds; template <class T> struct Step { T by; }; Step<int> step; }; }
            geo::Path path;
        """})
        yield project


@pytest.mark.parametrize("selector, name", [
    ("box", "box"), ("struct box", "box"), ("box_t", "box"), ("%struct.box", "box"), ("%struct.box.12", "box"),
    ("shapes.h:box", "box"), ("./shapes.h:2", "box"), ("geo::Path", "geo::Path"), ("Path", "geo::Path"),
    ("more.cpp:Path", "geo::Path"), ('%"struct.geo::Path"', "geo::Path"), ("Step<int>", "geo::Path::Step<int>"),
    ("Path::Step", "geo::Path::Step<int>"), ("enum colour", "colour"),
])
def test_ways_to_name_a_type(shapes, selector, name):
    assert shapes.show(selector)["name"] == name


def test_id_and_its_prefix_name_a_type(shapes):
    point = shapes.show("point")
    assert shapes.show(point["id"]) == shapes.show(point["id"][:8]) == point


@pytest.mark.parametrize("selector", ["union box", "shapes.c:box", "shapes.h:9", "::Path", "ath"])
def test_selectors_that_match_nothing(shapes, selector):
    assert selector in shapes("show", selector, status=1)["error"]["message"]


def test_unknown_type_gets_near_names(shapes):
    assert shapes("where", "piont", status=1)["error"]["data"]["suggestions"] == ["point"]
    assert "did you mean box?" in shapes.run("show", "bxo").stderr


def test_c_and_cxx_share_a_header(shapes):
    assert [(each["name"], each["modules"]) for each in shapes("types", "--file", "shapes.h")["types"]] == [
        ("box", 2), ("colour", 1), ("number", 1), ("point", 2)]


def test_sorting_and_windows(shapes):
    assert names(shapes("types", "--sort", "size", "--limit", "2")["types"]) == ["geo::Path", "box"]
    assert names(shapes("types", "--sort", "padding", "--limit", "1")["types"]) == ["box"]
    window = shapes("types", "[bn]*", "--offset", "1")
    assert (names(window["types"]), window["total"]) == (["number"], 2)
    assert shapes("types", "nothing*")["types"] == []


def test_show_reads_as_a_table(shapes):
    lines = [" ".join(line.split()) for line in shapes.text("show", "box").splitlines()]
    assert lines[0] == "shapes.h:2: struct box"
    assert {"0 1 char tag", "1 3 (hole: 3 bytes)", "4 8 struct point low", "24 8 long area"} <= set(lines)


def test_enumerator_values_are_exact_and_tell_enums_apart(project):
    source = "enum mode {{ LOW = {}, HIGH = {} }}; enum mode v{};"
    values = [("-1", "1"), ("1", "4294967295u"), ("1", "18446744073709551615ul"), ("1", "9007199254740991l"), ("-1", "2")]
    project.env["TYPELINK_JOBS"] = "1"  # one worker, which remembers the values of the module before
    project.add({f"m{i}.c": source.format(*pair, i) for i, pair in enumerate(values)})
    assert [[member["value"] for member in each["members"]] for each in project("show", "mode")["types"]] == [
        [-1, 1], [1, 4294967295], [1, "18446744073709551615"], [1, 9007199254740991], [-1, 2]]


def test_enum_is_listed_once_when_a_module_lacks_its_typedef(project):
    project.add({"e.h": "typedef enum { OFF, ON } power;", "a.c": '#include "e.h"\nint on(void) { return ON; }',
                 "b.c": '#include "e.h"\npower state;'})
    assert [(each["name"], each["modules"]) for each in project("types")["types"]] == [("power", 2)]


def test_member_types_are_spelled_as_c_writes_them(project):
    project.add({"a.c": """
        typedef unsigned u32;
        struct s { const char *const *list; int (*table)[4]; void (*hooks[2])(struct s *, ...); u32 grid[2][3]; } v;
    """})
    assert [member["type"] for member in project.show("s")["members"]] == [
        "const char *const *", "int (*)[4]", "void (*[2])(struct s *, ...)", "u32[2][3]"]


def test_local_and_complex_member_types_are_valid_c(project):
    project.add({"a.c": "void f(void) { struct in { char c; }; struct out { struct in in; _Complex double z; } v; }"})
    assert [member["type"] for member in project.show("f::out")["members"]] == ["struct in", "_Complex double"]


def test_ids_do_not_depend_on_the_checkout_or_the_line():
    source = "template <class F> struct W { F f; }; auto make() { auto l = [] {}; return W<decltype(l)>{l}; }\n"
    found = []
    for folder, more in ("one", "struct S { int a; } s;"), ("two/deep", "\n\nstruct S { int a; } s;"):
        with scratch_project() as project:
            project.add({f"{folder}/a.cpp": source + more})
            found.append([(each["name"], each["id"]) for each in project("types")["types"]])
    assert found[0] == found[1] and len(found[0]) == 3


def test_first_definition_and_first_module(project):
    same = "struct s {{ int a; }} {};"
    project.add({"z.c": "\n\n" + same.format("z"), "a.c": same.format("a")})

    def first(*arguments):
        found = project("where", "s", *arguments)["types"][0]["first"]
        return place(found), found["module"].rpartition("/")[2]

    assert first() == first("--first", "definition") == ("a.c:1", "a.bc")
    assert first("--first", "module") == ("z.c:1", "z.bc")
    assert project.text("where", "s").startswith("a.c:1: struct s")


def test_types_without_debug_info(project):
    project.add({"a.c": "struct pair { char c; long l; } a; long get(struct pair *p) { return p->l; }"}, flags=())
    listed = project("types", "--layout")
    (pair,) = listed["types"]
    assert (pair["name"], pair["origin"], pair["size"], pair["padding"], pair["location"]) == ("pair", "ir", 16, 7, None)
    assert "-g" in listed["notes"][0]
    assert project("accesses", "pair")["precision"] == "none"
    assert [use["function"] for use in project("uses", "pair")["uses"]] == ["get"]

    project.add({"b.c": "struct pair { char c; long l; } b;"})
    (described,) = project("types", "--layout")["types"]
    assert (described["origin"], offsets(described)) == ("debug-info", {"c": 0, "l": 64})
    assert [(hit["function"], hit["field"]) for hit in project("accesses", "pair")["accesses"]] == [("get", "l")]


def test_ir_types_are_found_wherever_they_hide(project):
    project("add", project.write("a.ll", """
        %struct.node.7 = type { i32, %struct.inner.3 }
        %struct.inner.3 = type { i8 }
        %struct.hidden = type opaque
        %0 = type { i16, i16 }
        @numbered = global %0 zeroinitializer
        @elsewhere = external global %struct.hidden
        @address = global ptr getelementptr ({ i8, i64, i8 }, ptr @numbered, i64 1, i32 2)
        declare { i32, i1 } @in_signature(ptr byval({ double }))
        define void @f(ptr %p) {
          %a = alloca [2 x %struct.node.7]
          %b = getelementptr <{ i8, i32 }>, ptr %p, i64 0, i32 1
          store { float, float } { float 1.0, float 2.0 }, ptr %p
          ret void
        }
    """), project.write("b.ll", """
        %struct.node = type { i32, %struct.inner }
        %struct.inner = type { i8 }
        @literal = global { i16, i16 } zeroinitializer
        @named = global %struct.node zeroinitializer
    """))
    found = {each["name"] or each["body"]: each for each in project("ir-types")["ir_types"]}
    assert set(found) == {"struct.node", "struct.inner", "struct.hidden", "{ i16, i16 }", "{ i8, i64, i8 }",
                          "{ i32, i1 }", "{ double }", "<{ i8, i32 }>", "{ float, float }"}
    node = found["struct.node"]
    assert (node["body"], node["size"], node["modules"]) == ("{ i32, %struct.inner }", 8, 2)
    assert node["spellings"] == ["struct.node", "struct.node.7"]
    assert (found["struct.hidden"]["opaque"], found["{ i16, i16 }"]["modules"]) == (True, 2)
    apart = [each for each in project("ir-types", "--unnamed", "per-module")["ir_types"] if each["body"] == "{ i16, i16 }"]
    assert [each["modules"] for each in apart] == [1, 1] and apart[0]["id"] != apart[1]["id"]


def test_extern_struct_is_tied_to_its_definition_elsewhere(project):
    project.add({"s.h": "extern struct state { int n; union { int i; char c; } u; } state;",
                 "a.c": '#include "s.h"\nint get(void) { return state.u.i; }', "b.c": '#include "s.h"\nstruct state state;'})
    types = project("types")["types"]
    assert [(each["name"], each["origin"]) for each in types] == [("state", "debug-info"), (None, "debug-info")]
    assert [each["source_types"] for each in project("ir-types")["ir_types"]] == [[each["id"]] for each in types]


def test_a_base_that_no_module_defines_is_not_reported_as_padding(project):
    project.add({"a.cpp": """
        struct Far { virtual ~Far(); long a[9]; };
        struct Middle : virtual Far { virtual ~Middle(); };
        struct Near : Middle { ~Near() override; int n; };
        Near::~Near() {}
    """})
    shown = project("show", "Near")
    assert (shown["types"][0]["padding"], shown["types"][0]["holes"]) == (None, [])
    assert "-fstandalone-debug" in shown["notes"][0]


def test_control_characters_in_names_do_not_reach_the_terminal(project):
    project("add", project.write("a.ll", '%"struct.a\\1B[2J" = type { i8 }\n@v = global %"struct.a\\1B[2J" zeroinitializer'))
    assert names(project("types")["types"]) == ["a\x1b[2J"]
    assert "a\\x1b[2J" in project.text("types")
