from pathlib import Path

import pytest

from harness import ROOT, place, scratch_project

SHARED = """
    struct item {
        long key;
    #ifdef TRACE
        const char *origin;
    #endif
        int count;
    };
"""


def sides(conflict):
    return [[Path(path).name for path in variant["module_paths"]] for variant in conflict["variants"]]


def by_name(result):
    return {conflict["name"]: conflict for conflict in result["conflicts"]}


@pytest.mark.parametrize("case", sorted(path.name for path in ROOT.glob("tests/cases/[a-z]*")))
def test_cases(project, case):
    project.add_case(case)
    found = [(each["name"], each["severity"], sides(each)) for each in project("conflicts")["conflicts"]]
    expected = [(name, "note", [["a.bc"], ["b.bc"]]) for name in ("job", "range")]
    assert found == (expected if case == "same-name-different-layout" else [])


def add_traced(project):
    project.write("item.h", SHARED)
    source = '#include "item.h"\nstatic struct item it; void *NAME(void) { return &it; }'
    modules = [project.compile(f"{name}.c", source.replace("NAME", name), ("-g", *flags))
               for name, flags in (("a", ()), ("b", ("-DTRACE",)), ("c", ()))]
    project("add", *modules)
    return modules


def test_macro_in_one_file_is_an_error(project):
    add_traced(project)
    (conflict,) = project("conflicts", status=1)["conflicts"]
    assert (conflict["name"], conflict["severity"]) == ("item", "error")
    assert "one definition" in conflict["reason"]
    assert conflict["difference"].startswith("member 'origin' (const char *, at byte 8) is only in the")
    traced = conflict["variants"][conflict["difference"].endswith("second")]
    assert (traced["size"], place(traced["location"])) == (24, "item.h:1")
    assert sorted(sides(conflict)) == [["a.bc", "c.bc"], ["b.bc"]]
    text = project.text("conflicts", status=1)
    assert "error: item has 2 layouts" in text and "item.h:1: struct of 16 bytes, in a.bc, c.bc" in text
    assert project("conflicts", "--limit", "0", status=1)["errors"] == 1

    project("add", project.compile("b.c"))
    assert project.text("conflicts") == "no conflicts\n"


def test_programs_do_not_conflict_with_each_other(project):
    a, b, c = add_traced(project)
    project("add", "--program", "plain", a, c)
    assert project("conflicts")["conflicts"] == []
    project("add", "--program", "traced", b)
    assert project("conflicts")["conflicts"] == []
    project("add", "--program", "mixed", a, b)
    project("add", "--program", "other", a, b)
    (conflict,) = project("conflicts", status=1)["conflicts"]
    assert conflict["programs"] == ["mixed", "other"] and sorted(sides(conflict)) == [["a.bc"], ["b.bc"]]
    assert project("conflicts", "--program", "plain")["conflicts"] == []
    assert project("conflicts", "--program", "mixed", status=1)["conflicts"][0]["programs"] == ["mixed"]


def test_two_mains_are_two_programs(project):
    project.add({"a.cpp": "struct Options { int a; } o; int main() { return o.a; }",
                 "b.cpp": "struct Options { double b; } o; int main() { return o.b; }"})
    assert project("conflicts")["conflicts"] == []


def test_other_processors_are_other_programs(project):
    project.write("a.c", "struct word { long value; } word;")
    project("add", *(project.compile("a.c", None, ("-g", f"--target={target}-linux-gnu"), output=f"{target}.bc")
                     for target in ("i386", "x86_64")))
    assert len(project("types", "word")["types"]) == 2 and project("conflicts")["conflicts"] == []


@pytest.fixture(scope="module")
def cxx():
    with scratch_project() as project:
        project.add({
            "both.h": """
                #include <stddef.h>
                #include <stdbool.h>
                struct mixed { bool on; wchar_t letter; struct inner { int x; } in; };
                #ifdef __cplusplus
                template <class T> struct Box { struct Node { T item; } node; };
                #endif
            """,
            "a.cpp": """
                #include "both.h"
                struct Odr { int a; } a1;
                struct Renamed { int a; } a2;
                typedef unsigned long word;
                struct Spelled { word w; } a3;
                namespace { struct Hidden { int a; }; }
                namespace one { struct Scoped { int a; } a5; }
                enum Level { LOW, HIGH } a6;
                typedef struct { int a; } Either;
                Either a7;
                mixed a8;
                int fa() { struct Local { int a; }; Box<Local> b{}; Box<Hidden> h{}; return b.node.item.a; }
            """,
            "b.cpp": """
                #include "both.h"
                struct Odr { long a; } b1;
                struct Renamed { int b; } b2;
                class Spelled { public: unsigned long w; } b3;
                namespace { struct Hidden { long a; }; }
                namespace two { struct Scoped { long a; } b5; }
                enum Level { HIGH, LOW } b6;
                struct Either { char a; } b7;
                int fb() { struct Local { long a; }; Box<Local> b{}; Box<Hidden> h{}; return b.node.item.a; }
            """,
            "c.c": '#include "both.h"\nstruct mixed c8;',
        })
        yield by_name(project("conflicts", status=1))


def test_one_definition_rule(cxx):
    assert {name: conflict["severity"] for name, conflict in cxx.items()} == dict.fromkeys(
        ["Either", "Level", "Odr", "Renamed"], "error")
    assert "one-definition" in cxx["Odr"]["reason"]


def test_differences_in_words(cxx):
    assert cxx["Odr"]["difference"] == "the type of 'a' is 'int' in the first and 'long' in the second"
    assert cxx["Level"]["difference"] == "the value of 'LOW' is 0 in the first and 1 in the second"
    assert cxx["Renamed"]["difference"] == "a member's name is 'a' in the first and 'b' in the second"


def test_one_definition_that_stays_compatible_is_a_note(project):
    project.write("h.h", """
        struct host { char NAME[8]; };
        enum mode { OFF, ON,
        #ifdef MORE
            AUTO
        #endif
        };
        struct padded { long a; int b;
        #ifdef MORE
            int c;
        #endif
        };
    """)
    source = '#include "h.h"\nstatic struct host h; static enum mode m; static struct padded p;'
    source += ' void *F[] = {&h, &m, &p};'
    project("add", project.compile("a.c", source, ("-g", "-DNAME=domain", "-DF=a")),
            project.compile("b.c", source, ("-g", "-DNAME=__domain", "-DF=b", "-DMORE")))
    found = project("conflicts", status=1)["conflicts"]
    assert [(each["name"], each["severity"]) for each in found] == \
        [("padded", "error"), ("host", "note"), ("mode", "note")]
    assert list(by_name(project("conflicts", "--errors", status=1))) == ["padded"]


def test_source_file_included_as_a_template_is_a_note(project):
    project.add({"wide.c": """
                     #ifndef WORD
                     #define WORD long
                     #define LOAD load_wide
                     #endif
                     struct header { WORD entry; };
                     long LOAD(void *bytes) { struct header *h = bytes; return h->entry; }
                 """,
                 "narrow.c": '#define WORD int\n#define LOAD load_narrow\n#include "wide.c"'})
    assert by_name(project("conflicts"))["header"]["severity"] == "note"


def test_missing_debug_info_is_told(project):
    project.add({"a.c": "struct s { int a; } a;", "b.c": "struct s { long a; } b;"}, flags=())
    assert project("conflicts")["notes"] == ["2 modules were not checked, for lack of debug info; compile with -g"]


CROSSINGS = {
    "a.c": """
        struct argument { int a; };  int take(struct argument *p) { return p->a; }
        struct result { int a; };  struct result give(void) { return (struct result){1}; }
        struct variable { int a; } variable;
        struct pointee { int a; };  struct queue { struct pointee *head; };
        int drain(struct queue *q) { return q->head->a; }
        enum mode { SLOW, FAST };  int set(enum mode m) { return m; }
        struct sealed { int a; };  struct handle { struct sealed s; };
        int use(struct handle *h) { return h->s.a; }
        struct local { int a; };  int work(void) { struct local l = {1}; return l.a; }
        struct quiet { int a; };  static int helper(struct quiet *q) { return q->a; }
        struct rival { int a; };  int twice(struct rival *r) { return helper((void *)r); }
        struct part { int a; };  struct whole { struct part p; };  int pass(struct whole *w) { return w->p.a; }
        struct kept { int a; };  int same(struct kept *k) { return k->a; }
    """,
    "b.c": """
        struct argument { long a; };  int take(struct argument *);
        struct result { long a; };  struct result give(void);
        extern struct variable { long a; } variable;
        struct pointee { long a; };  struct queue { struct pointee *head; };  int drain(struct queue *);
        enum mode { FAST, SLOW };  int set(enum mode);
        struct sealed { long a; };  struct handle;  int use(struct handle *);
        struct local { long a; };  int work(void);
        struct quiet { long a; };  static int helper(struct quiet *q) { return q->a; }
        struct rival { long a; };  int twice(struct rival *r) { return r->a; }
        struct part { long a; } part;  struct whole { char c; } whole;  int pass(struct whole *);
        typedef int number;  struct kept { number a; };  int same(struct kept *);
        int run(struct argument *a, struct variable *v, struct queue *q, enum mode m, struct sealed *s,
                struct handle *h, struct local *l, struct kept *k) {
            struct result r = give();
            return take(a) + r.a + variable.a + drain(q) + set(m) + use(h) + work()
                + helper((void *)l) + same(k) + pass(&whole);
        }
    """,
}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_c_type_is_an_error_only_where_it_crosses(project, level):
    project.add(CROSSINGS, ("-g", level))
    found = by_name(project("conflicts", status=1))
    prefix = "it crosses between the modules through the "
    errors = {name: each["reason"].removeprefix(prefix) for name, each in found.items() if each["severity"] == "error"}
    assert errors == {
        "argument": "function 'take'", "result": "function 'give'", "variable": "global 'variable'",
        "pointee": "function 'drain', by way of 'queue'", "mode": "function 'set'", "whole": "function 'pass'"}
    assert {"sealed", "local", "quiet", "rival", "part"} < set(found) and "kept" not in found


def test_order_of_ingest_changes_nothing(project):
    modules = project.add(CROSSINGS)
    expected = project("conflicts", status=1)
    project("remove", *modules)
    project("add", *reversed(modules))
    assert project("conflicts", status=1) == expected
