"""Different definitions of one name, in an index of several programs."""

import pytest

from harness import CLIENT, place

SOURCES = {
    "common.c": "void usage(void); __attribute__((weak)) void hook(void) {}\nvoid run(void) { usage(); hook(); }",
    "read.c": "void run(void); int level; void parse(void) { level = 1; }\nvoid usage(void) { parse(); }\n"
              "int main(void) { run(); }",
    "write.c": "void run(void); int level; void emit(void) { level = 2; }\nvoid usage(void) {}\n"
               "int main(void) { emit(); run(); }\nvoid flush(void) {} void hook(void) { flush(); }",
    "plain.c": "void usage(void) {}\nint main(void) { char big[500]; return big[0] = 0; }",
}


def build(project, *launcher):
    for name, text in SOURCES.items():
        project.write(name, text)
        project.tool(*launcher, "gcc", "-g", "-c", name)
    for objects in ["read.o", "common.o"], ["write.o", "common.o"], ["plain.o"]:
        project.tool(*launcher, "gcc", *objects, "-o", objects[0][:-2])


def leads(project, caller, callee):
    project.write("rules", f"forbid {caller} calls {callee}")
    return {0: False, 1: True}[project.run("check", "rules").returncode]


def test_each_program_has_its_own_main(project):
    build(project, CLIENT, "cc")
    assert [call["callee"] for call in project("callees", "write.c:main")["calls"]] == ["emit", "run"]
    assert sorted(place(call["location"]) for call in project("callers", "run")["calls"]) == ["read.c:3", "write.c:3"]
    assert leads(project, "read.c:main", "parse") and leads(project, "write.c:main", "flush")
    assert not leads(project, "read.c:main", "emit") and not leads(project, "plain.c:main", "run")
    assert project("callers", "plain.c:usage")["calls"] == []
    assert [place(each["location"]) for each in project("dead-code")["functions"]] == ["plain.c:1"]
    assert [access["function"] for access in project("accesses", "read.c:level", "--writes")["accesses"]] == ["parse"]
    (entry,) = project("stack", "plain.c:main")["entries"]
    assert entry["bytes"] > 500
    sizes = {place(symbol["location"]): symbol["bytes"] for symbol in project("why", "main")["symbols"]}
    for name, line in ("read", 3), ("write", 3), ("plain", 2):
        (size,) = [row.split()[1] for row in project.tool("nm", "-S", name).splitlines() if row.endswith(" main")]
        assert sizes[f"{name}.c:{line}"] == int(size, 16)


def test_native_executables_keep_theirs_apart(project):
    build(project)
    project("add", "read", "write", "plain")
    assert [call["callee"] for call in project("callees", "write.c:main")["calls"]] == ["emit", "run"]
    assert project("callees", "plain.c:main")["calls"] == []


def test_classes_of_one_name_in_two_programs_both_live(project):
    for name in "one", "two":
        project.write(f"{name}.cpp", f"""
            #include <vector>
            static int copy_{name}() {{ return 1; }} static int run_{name}() {{ return 2; }}
            struct Case {{ Case() {{}} Case(const Case &) {{ copy_{name}(); }} virtual int run() {{ return run_{name}(); }} }};
            int main() {{ std::vector<Case> all; all.push_back(Case()); return all.data()->run(); }}
        """)
        project.tool(CLIENT, "cc", "g++", f"{name}.cpp", "-o", name)
    assert project("dead-code")["functions"] == []


def test_a_library_may_call_what_its_user_replaces(project):
    project.write("lib.c", "void hook(void) {} void run(void) { hook(); }")
    project.write("app.c", "void run(void); void mine(void) {} void hook(void) { mine(); } int main(void) { run(); }")
    project.tool(CLIENT, "cc", "gcc", "-shared", "-fPIC", "lib.c", "-o", "lib.so")
    project.tool(CLIENT, "cc", "gcc", "app.c", "./lib.so", "-o", "app")
    assert leads(project, "main", "mine") and leads(project, "run", "lib.c:hook")
    assert "--with-libraries" in project("--program", "app", "callers", "lib.c:hook", status=1)["error"]["message"]


WAYS = "inline int by_loop(int n) { return n; }\ninline int by_table(int n) { return -n; }\n"
VARIANTS = {
    "two places": "#ifdef FAST\ninline int bit(int n) { return by_table(n); }\n#else\n"
                  "inline int bit(int n) { return by_loop(n); }\n#endif",
    "one place": "inline int bit(int n) {\n#ifdef FAST\nreturn by_table(n);\n#else\nreturn by_loop(n);\n#endif\n}",
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("links", [[], [["fast.o"]], [["fast.o"], ["slow.o"]], [["fast.o", "slow.o"]]], ids=str)
def test_copies_of_an_inline_function_that_differ(project, variant, links):
    project.write("bit.h", WAYS + VARIANTS[variant] + "\n")
    project.write("rest.cpp", "int unused() { return 0; }")
    for name in "fast", "slow":
        project.write(f"{name}.cpp", f'#include "bit.h"\n__attribute__((visibility("default"))) int {name}() {{ return bit(1); }}')
    for words in ["-DFAST", "fast.cpp"], ["slow.cpp"], ["rest.cpp"]:
        project.tool(CLIENT, "cc", "g++", "-O2", "-fPIC", "-fvisibility=hidden", "-c", *words)
    for number, objects in enumerate(links):
        project.tool(CLIENT, "cc", "g++", "-shared", *objects, "rest.o", "-o", f"lib{number}.so")
    assert [each["function"] for each in project("dead-code", "--root", "fast", "--root", "slow")["functions"]] == ["unused"]
    assert leads(project, "slow", "by_loop") and leads(project, "fast", "by_table")
