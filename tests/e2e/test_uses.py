"""uses, related, types --unused and where --first use."""

import pytest

from answers import names, users
from harness import place

OBJECTS = """
    struct Object { int count; };
    struct String { struct Object base; char *text; };
    struct Symbol { long hash; struct String name; };
    struct Table { struct Symbol *symbols; };
    struct Forgotten { int n; };
    void *malloc(unsigned long);
    struct Symbol nil;
    void retain(struct Object *object) { object->count++; }
    char *text(struct String *string) { return string->text; }
    long nil_hash(void) { return nil.hash; }
    void *make(void) {
        int unrelated = 1;
        struct String *string = malloc(sizeof *string + unrelated);
        return string;
    }
    int is_empty(struct Table *table) { return !table; }
"""


@pytest.fixture(params=["-O0", "-O2"])
def level(request):
    return request.param


def test_direction_and_how(project, level):
    project.add({"a.c": OBJECTS}, flags=("-g", level, "-fno-eliminate-unused-debug-types"))
    found = project("uses", "Object", "--modules")
    assert {use["function"]: use["through"] for use in found["uses"]} == {
        "retain": None, "text": ["String"], "nil_hash": ["Symbol", "String"], "make": ["String"]}
    assert [(each["name"], place(each["location"])) for each in found["globals"]] == [("nil", "a.c:7")]
    assert found["modules"] == [str(project.folder / "a.bc")]
    assert users(project, "Object", "--direct") == {"retain"}
    assert users(project, "Object", "--pointers") == {"retain", "text", "nil_hash", "make", "is_empty"}
    assert {use["function"]: use["how"] for use in project("uses", "String")["uses"]} == {
        "text": ["signature", "access"], "nil_hash": ["access", "global"], "make": ["variable", "allocation"]}
    assert names(project("types", "--unused")["types"]) == ["Forgotten"]
    assert [place(project("where", name, "--first", "use")["types"][0]["first"])
            for name in ("Object", "Table", "Forgotten")] == ["a.c:7", "a.c:16", None]
    assert project.text("uses", "String").splitlines()[:2] == [
        "a.c:7: nil: a global; through Symbol", "a.c:9: text: signature, access"]


def test_related(project):
    project.add({"a.cpp": """
        struct Base {}; struct Part { int n; }; struct Other;
        struct Thing : Base { union { Part parts[2]; long raw; }; Other *other; Thing *next; };
        struct Special : Thing {} special;
        struct Holder { struct { Thing thing; } inner; } holder;
    """})
    assert {key: names(types) for key, types in project("related", "Thing").items()} == {
        "bases": ["Base"], "derived": ["Special"], "embeds": ["Part"], "embedded_in": ["Holder"],
        "points_to": ["Other", "Thing"], "pointed_to_by": ["Thing"]}


def test_inlined_code_belongs_to_its_own_function_once(project):
    user = '#include "s.h"\nint {}(void *p) {{ return get(p); }}'
    project.add({"s.h": "struct s { int n; };\nstatic inline int get(void *p) { struct s *s = p; return s->n; }",
                 "a.c": user.format("a"), "b.c": user.format("b")}, flags=("-g", "-O2"))
    (use,) = project("uses", "s")["uses"]
    assert (use["function"], use["symbol"], place(use["location"])) == ("get", None, "s.h:2")


def test_static_namesakes_stay_apart(project):
    source = '#include "s.h"\nstatic int get(struct s *p) {{ return p->n; }} void *{} = get;'
    project.add({"s.h": "struct s { int n; };", "a.c": source.format("a"), "b.c": source.format("b")})
    assert [(use["function"], place(use["location"])) for use in project("uses", "s")["uses"]] == [
        ("get", "a.c:2"), ("get", "b.c:2")]


def test_an_extern_pointer_counts_where_it_has_no_debug_info(project, level):
    project.add({"a.c": "struct s { int n; } *current;",
                 "b.c": "extern struct s *current; int is_set(void) { return current != 0; }"}, flags=("-g", level))
    assert [(use["function"], use["how"]) for use in project("uses", "s")["uses"]] == [("is_set", ["global"])]


def test_unknown_ir_body(project):
    project.add({"a.c": "int x;"})
    assert "ir-types" in project("uses", "{ i7 }", status=1)["error"]["message"]
