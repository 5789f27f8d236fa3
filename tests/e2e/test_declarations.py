"""`conflicts` on symbols: a declaration that disagrees with the definition which the link gives it."""

import pytest

from harness import CLIENT, place, scratch_project

# name: (the definition, the declaration and its use, the severity or None)
CASES = {
    "narrow": ("long narrow(long a) { return a; }", "long narrow(int); long u1(void) { return narrow(1); }", "error"),
    "real": ("int real(double a) { return a; }", "int real(long); int u2(void) { return real(1); }", "error"),
    "fewer": ("int fewer(int a, int b) { return b; }", "int fewer(int); int u3(void) { return fewer(1); }", "error"),
    "more": ("int more(int a) { return a; }", "int more(int, int); int u4(void) { return more(1, 2); }", "note"),
    "result": ("void *result(void) { return 0; }", "int result(void); int u5(void) { return result(); }", "error"),
    "dropped": ("int dropped(void) { return 0; }", "void dropped(void); void u6(void) { dropped(); }", "note"),
    "open": ("int open(int a, ...) { return a; }", "int open(int, double); int u7(void) { return open(1, 2); }",
             "error"),
    "old": ("int old(int a, long b) { return a + b; }", "int old(); int u8(void) { return old(1); }", "error"),
    "old_ok": ("int old_ok(int a) { return a; }", "int old_ok(); int u9(void) { return old_ok(1); }", None),
    "named": ("typedef int count; int named(const count a) { return a; }",
              "int named(int); int u10(void) { return named(1); }", None),
    "wide": ("int wide;", "extern long wide; long u11(void) { return wide; }", "error"),
    "bound": ("int bound[4];", "extern int bound[8]; int u12(int i) { return bound[i]; }", "error"),
    "unbound": ("int unbound[4];", "extern int unbound[]; int u13(int i) { return unbound[i]; }", None),
    "decayed": ("char decayed[64];", "extern char *decayed; char u14(void) { return *decayed; }", "error"),
    "label": ("long label[4];", "extern char label; void *u15(void) { return &label; }", "note"),
    "data": ("int data;", "int data(void); int u16(void) { return data(); }", "error"),
    "frozen": ("const int frozen = 1;", "extern int frozen; void u17(void) { frozen = 2; }", "error"),
    "local": ("_Thread_local int local;", "extern int local; int u18(void) { return local; }", "error"),
    "hidden": ("static long hidden(long a) { return a; } void *keep(void) { return hidden; }",
               "int hidden(int); int u19(void) { return hidden(1); }", None),
}


def write_cases(project):
    project.write("def.c", "".join(case[0] + "\n" for case in CASES.values()))
    project.write("use.c", "".join(case[1] + "\n" for case in CASES.values()))


def by_symbol(project, *arguments, status=1):
    return {each["name"]: each for each in project("conflicts", *arguments, status=status)["conflicts"]
            if each["kind"] == "symbol"}


@pytest.fixture(scope="module")
def launched():
    with scratch_project() as project:
        write_cases(project)
        project.tool(CLIENT, "cc", "gcc", "-w", "-fno-builtin", "-c", "def.c", "use.c")
        yield project


def test_what_can_misbehave_is_an_error(launched):
    found = {name: each["severity"] for name, each in by_symbol(launched).items()}
    assert found == {name: case[2] for name, case in CASES.items() if case[2]}


def test_a_finding_names_both_sides(launched):
    conflict = by_symbol(launched)["narrow"]
    assert conflict["difference"] == "parameter 1 is 'long' in the definition and 'int' in the declaration"
    assert [(place(each["location"]), each["type"], each["defined"]) for each in conflict["variants"]] == [
        ("def.c:1", "long(long)", True), ("use.c:1", "long(int)", False)]
    assert "error: narrow is declared otherwise than it is defined" in launched.text("conflicts", status=1)


def test_bitcode_without_debug_info_gives_its_signatures(project):
    write_cases(project)
    project("add", *(project.compile(name, flags=("-fno-builtin",)) for name in ("def.c", "use.c")))
    errors = set(by_symbol(project, "--errors"))
    assert errors == {name for name, case in CASES.items() if case[2] == "error"} - {"frozen"}


def test_a_struct_behind_a_pointer_is_compared_whatever_its_name(project):
    project.write("def.c", "struct a { int x; long y; }; long get(struct a *p) { return p->y; }")
    project.write("use.c", "struct b { int x; int y; }; long get(struct b *); long u(struct b *p) { return get(p); }")
    project.write("opaque.c", "struct c; long get(struct c *); long v(struct c *p) { return get(p); }")
    project.tool(CLIENT, "cc", "gcc", "-c", "def.c", "use.c", "opaque.c")
    conflict = by_symbol(project)["get"]
    assert conflict["severity"] == "error" and "'y' at byte 8" in conflict["difference"]
    project("remove", "use.c")
    assert by_symbol(project, "--errors", status=0) == {}


def test_each_program_has_its_own_definition(project):
    caller, right, wrong = project.add({"main.c": "int get(int); int main(void) { return get(1); }",
                                        "right.c": "int get(int a) { return a; }",
                                        "wrong.c": "int get(double a) { return a; }"})
    project("program", "set", "good", caller, right)
    project("program", "set", "bad", caller, wrong)
    assert by_symbol(project)["get"]["programs"] == ["bad"]
    assert by_symbol(project, "--program", "good", status=0) == {}


@pytest.mark.parametrize("timeout, errors", [("i64", 0), ("i32", 1)])
def test_rust_is_held_against_c(project, timeout, errors):
    project.add({"conf.c": """
        struct conf { char verbose; long timeout; int retries; };
        long apply(const struct conf *c, int n) { return c->timeout * n; }"""})
    project.write("lib.rs", f"""
        #[repr(C)] pub struct Conf {{ verbose: u8, timeout: {timeout}, retries: i32 }}
        extern "C" {{ fn apply(c: *const Conf, n: i32) -> i64; }}
        #[no_mangle] pub fn run(c: &Conf) -> i64 {{ unsafe {{ apply(c, 2) }} }}""")
    project.tool("rustc", "--crate-type=lib", "-g", "--emit=llvm-bc", "lib.rs", "-o", "lib.bc")
    project("add", "lib.bc")
    assert list(by_symbol(project, status=errors)) == ["apply"] * errors


def test_the_report_and_a_mended_source(project):
    project.add({"def.c": "int level;", "use.c": "extern long level; long get(void) { return level; }"})
    project("report", "-o", "page.html")
    assert "in the definition and" in (project.folder / "page.html").read_text()
    project.add({"use.c": "extern int level; long get(void) { return level; }"})
    assert project.text("conflicts") == "no conflicts\n"
