"""callers, callees, path, targets, graph --calls and the calls table."""

import pytest

from harness import CLANG, place

OPS = {
    "ops.h": """
        struct ops { int (*open)(int); int (*close)(int); };
        extern const struct ops disk;
        int use(const struct ops *ops);
        static inline int twice(int n) { extern int leaf(int); return leaf(n) + leaf(n + 1); }
    """,
    "disk.c": """
        #include "ops.h"
        static int helper(int n) { return n; }
        static int disk_open(int n) { return helper(n); }
        static int disk_close(int n) { return n - 1; }
        const struct ops disk = { disk_open, disk_close };
        __attribute__((weak)) int hook(void) { return helper(1); }
    """,
    "main.c": """
        #include "ops.h"
        static int helper(int n) { return twice(n); }
        static int net_open(int n) { return helper(n); }
        int hook(void) { return 0; }
        int other_name(void) __attribute__((alias("hook")));
        int main(void) {
            struct ops net = { 0 };
            net.open = net_open;
            return use(&net) + use(&disk) + other_name();
        }
    """,
    "use.c": """
        #include "ops.h"
        int leaf(int n) { return n; }
        int use(const struct ops *ops) { return ops->open(1); }
        int never(void (*nothing)(char, char, char)) { nothing(1, 2, 3); return 0; }
    """,
}
SHAPES = {
    "shapes.h": """
        namespace art {
        struct Shape { virtual ~Shape(); virtual int area() const = 0; };
        struct Named { virtual int length() const; };
        struct Unrelated { virtual ~Unrelated(); virtual int count() const; };
        struct Scene { Scene(); int n; Shape *main; };
        }
    """,
    "shapes.cpp": """
        #include "shapes.h"
        namespace art {
        Shape::~Shape() {}
        Scene::Scene() {}
        int Named::length() const { return 0; }
        Unrelated::~Unrelated() {}
        int Unrelated::count() const { return 1; }
        struct Square : Shape, Named { int area() const override; int length() const override; };
        int Square::area() const { return 4; }
        int Square::length() const { return 6; }
        }
    """,
    "user.cpp": """
        #include "shapes.h"
        int measure(art::Shape *s) { return s->area(); }
        int spell(art::Named &n) { return n.length(); }
        int staged(art::Scene &s) { return s.main->area(); }
        int by_member(art::Shape *s, int (art::Shape::*m)() const) { return (s->*m)(); }
    """,
}


def calls(project, *arguments, status=0):
    return [(c["caller"], c["callee"], c["kind"], c["via"]) for c in project(*arguments, status=status)["calls"]]


def callees(project, function):
    return {callee for _, callee, kind, _ in calls(project, "callees", function) if kind != "address"}


def test_a_member_leads_to_what_is_stored_in_it(project):
    project.add(OPS)
    assert calls(project, "callees", "use") == [("use", name, "indirect", "ops.open") for name in ("disk_open", "net_open")]
    assert calls(project, "callers", "disk_close") == [("disk", "disk_close", "address", None)]
    assert calls(project, "callees", "use", "--direct") == []
    found = project("targets", "ops.open")
    assert [(t["function"], place(t["location"])) for t in found["targets"]] == [
        ("disk_open", "disk.c:5"), ("net_open", "main.c:8")]
    assert [(s["function"], place(s["location"])) for s in found["sites"]] == [("use", "use.c:3")]
    assert calls(project, "callees", "never") == [("never", None, "indirect", "nothing")]


def test_statics_weak_symbols_and_aliases_resolve_as_in_a_link(project):
    project.add(OPS)
    assert calls(project, "callers", "disk.c:helper") == [("disk_open", "helper", "direct", None)]
    assert {caller for caller, *_ in calls(project, "callers", "helper")} == {"disk_open", "net_open"}
    assert calls(project, "callees", "hook") == []
    assert calls(project, "callers", "hook") == [("main", "hook", "direct", None)]


def test_depth_and_path(project):
    project.add(OPS)
    tree = project("callers", "leaf", "--depth", "3")["calls"]
    assert [(c["depth"], c["caller"]) for c in tree] == [(1, "twice"), (1, "twice"), (2, "helper"), (3, "net_open")]
    assert [callee for _, callee, *_ in calls(project, "path", "main", "leaf")] == ["use", "net_open", "helper", "twice", "leaf"]
    assert calls(project, "path", "main", "leaf", "--direct", status=1) == []
    assert project.text("callers", "leaf").startswith("ops.h:4:")
    assert "ops.open" in project.text("graph", "--calls", "use")


def test_inlined_code_is_credited_to_its_own_function(project):
    project.add(OPS, ("-g", "-O2"))
    assert {(c["caller"], c["caller_symbol"]) for c in project("callers", "leaf")["calls"]} == {("twice", "net_open")}
    assert calls(project, "callers", "twice") == [("helper", "twice", "direct", None)]


def test_an_edit_shows_in_the_next_answer(project):
    project.add(OPS)
    assert callees(project, "use") == {"disk_open", "net_open"}
    project.add({"use.c": OPS["use.c"].replace("->open", "->close")})
    assert callees(project, "use") == {"disk_close"}


def test_an_unknown_function_gets_near_names(project):
    project.add(OPS)
    done = project.run("callers", "disk_opne")
    assert done.returncode == 1 and "disk_open" in done.stderr


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_virtual_calls_follow_the_hierarchy(project, level):
    project.add(SHAPES, ("-g", level))
    assert calls(project, "callees", "measure") == [("measure", "art::Square::area", "virtual", "art::Shape::area")]
    assert {"art::Named::length", "art::Square::length"} <= callees(project, "spell")
    assert "art::Square::area" in callees(project, "by_member")
    assert [t["function"] for t in project("targets", "Shape.area")["targets"]] == ["art::Square::area"]


def test_a_virtual_call_through_a_class_that_the_module_only_declares(project):
    project.add(SHAPES)
    assert calls(project, "callees", "staged") == [("staged", "art::Square::area", "virtual", "art::Shape::area")]


def test_a_lost_trail_is_settled_by_the_signature(project):
    project.add({"a.c": """
        struct cat { int n; }; struct dog { long n; }; struct puppy { struct dog dog; };
        void purr(struct cat *c) {}
        void bark(struct dog *d) {}
        void yap(struct puppy *p) {}
        int count(int n) { return n; }
        long all[] = { (long)purr, (long)bark, (long)yap, (long)count };
        void call(int i, struct dog *d) { void (*f)(struct dog *) = (void (*)(struct dog *))all[i]; f(d); }
    """})
    assert calls(project, "callees", "call") == [("call", name, "indirect", None) for name in ("bark", "yap")]


def test_a_pointer_that_the_module_only_declares(project):
    project.add({"a.h": "struct chip { long n; void (*on)(void), (*off)(void); }; extern struct chip *chip;",
                 "a.c": '#include "a.h"\nvoid up(void) {} void down(void) {} struct chip one = { 1, up, down }, *chip = &one;',
                 "b.c": '#include "a.h"\nvoid stop(void) { chip->off(); }'}, ("-g", "-O2", "-fno-strict-aliasing"))
    assert calls(project, "callees", "stop") == [("stop", "down", "indirect", "chip.off")]


def dead(project, *arguments):
    found = project("dead-code", *arguments)
    return {each["function"] for each in found["functions"]}, {each["name"] for each in found["globals"]}


def test_dead_code(project):
    project.add({"a.c": """
        #include <stdlib.h>
        int used, unused, only_by_dead;
        static int compare(const void *a, const void *b) { return used; }
        __attribute__((constructor)) static void early(void) {}
        __attribute__((used)) static void marked(void) {}
        __attribute__((section(".vectors"))) void vector(void) {}
        void named_in_assembly(void) {}
        __asm__("jmp named_in_assembly");
        int pong(int); int ping(int n) { return pong(only_by_dead); } int pong(int n) { return ping(n); }
        int main(void) { qsort(0, 0, 0, compare); }
    """})
    assert dead(project) == ({"ping", "pong"}, {"unused", "only_by_dead"})
    assert dead(project, "--root", "pong") == (set(), {"unused"})


def test_a_library_keeps_its_exports(project):
    project.write("lib.c", """
        int api(void) { return 1; }
        __attribute__((visibility("hidden"))) int hidden(void) { return 2; }
        int scripted_away(void) { return 3; }
    """)
    project.write("lib.map", "{ global: api; local: *; };")
    project.text("cc", "gcc", "-g", "-fPIC", "-c", "lib.c")
    project.text("cc", "gcc", "-shared", "lib.o", "-Wl,--version-script=lib.map", "-o", "libx.so")
    assert dead(project)[0] == {"hidden", "scripted_away"}


def test_what_an_object_outside_the_index_calls_is_alive(project):
    project.write("outside.c", "void callback(void); void outside(void) { callback(); }")
    project.write("main.c", "void outside(void); void callback(void) {} void spare(void) {} int main(void) { outside(); }")
    project.tool(CLANG, "-c", "outside.c")
    project.text("cc", "gcc", "-g", "-c", "main.c")
    project.text("cc", "gcc", "main.o", "outside.o", "-o", "app")
    assert dead(project)[0] == {"spare"}


def test_dead_code_says_that_the_bitcode_is_optimised(project):
    project.add(OPS, ("-g", "-O2"))
    assert any("optimised" in note for note in project("dead-code")["notes"])


def allocations(project, *arguments):
    return {(a["function"], a["storage"], a["count"], a["allocator"]) for a in project("allocations", *arguments)["allocations"]}


def test_allocations(project):
    project.add({
        "wrap.c": """
            #include <stdlib.h>
            void *xalloc(size_t n) { void *p = malloc(n); if (!p) abort(); return p; }
            static char arena[999];
            void *bump(size_t n) { return arena; }
        """,
        "a.c": """
            #include <stdlib.h>
            struct job { int id; long at; } table[4];
            void *xalloc(size_t), *bump(size_t);
            int local(void) { struct job j = { 1 }; return j.id; }
            void one(void) { struct job *j = malloc(sizeof *j); j->id = 1; }
            void three(void) { struct job *j = calloc(3, sizeof *j); j->id = 1; }
            void some(int n) { struct job *j = xalloc(n * sizeof *j); j->id = 1; }
            void pooled(void) { struct job *j = bump(sizeof *j); j->id = 1; }
        """,
        "b.cpp": "struct Box { int a, b; }; void *make() { return new Box; } void *many() { return new Box[5]; }"})
    found = {(None, "static", 4, None), ("local", "stack", 1, None), ("one", "heap", 1, "malloc"),
             ("three", "heap", 3, "calloc"), ("some", "heap", None, "xalloc")}
    assert allocations(project, "job") == found
    assert allocations(project, "job", "--allocator", "bump") == found | {("pooled", "heap", 1, "bump")}
    assert {each[:3] for each in allocations(project, "Box")} == {("make", "heap", 1), ("many", "heap", 5)}
    assert project("sql", "SELECT count(*) FROM allocations WHERE storage = 'heap'")["rows"] == [[5]]
