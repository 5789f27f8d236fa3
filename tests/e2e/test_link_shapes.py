"""Slices, overrides, older versions of LLVM, and what the recorded link asks for."""

import re

import pytest

from harness import CLANG

CHAIN = {
    "main.c": "int first(void); int main(void) { return first(); }",
    "first.c": """
        int second(void); static int by_pointer(void) { return 30; } int (*table[])(void) = { by_pointer };
        int first(void) { return second() + table[0](); } int spare(void) { return 0; }
    """,
    "second.c": "extern int base; int real(void) { return base; } int second(void) __attribute__((alias(\"real\")));",
    "early.c": "int base; __attribute__((constructor)) static void early(void) { base = 7; }",
    "unrelated.c": "int unrelated(void) { return 1; }",
}


def defined(project, *arguments):
    project("link", *arguments, "-o", "out.ll")
    found = re.findall(r"(?m)^define (internal )?[^@]*@([\w.]+)", (project.folder / "out.ll").read_text())
    return {name + ("*" if internal else "") for internal, name in found}


def exit_status(project, bitcode, *flags, clang=CLANG):
    project.tool(clang, bitcode, *flags, "-o", "linked")
    return project.spawn("./linked").returncode


@pytest.mark.parametrize("run_kilobytes", ["", "1"])
def test_slices(project, run_kilobytes):
    project.env["TYPELINK_LINK_RUN_KB"] = run_kilobytes
    project.add(CHAIN)
    assert defined(project, "--root", "first") == {"first", "by_pointer*", "real"}
    assert defined(project, "--root", "main", "--depth", "1") == {"main", "first", "early*"}
    assert defined(project, "--root", "first.c:by_pointer") == {"by_pointer*"}
    assert defined(project, "--root", "main", "--internalize") == {"main", "first*", "by_pointer*", "real*", "early*"}
    assert exit_status(project, "out.ll") == 37
    assert {name for name in defined(project, "--internalize") if "*" not in name} == {"main"}
    assert project("link", "--root", "spare", "-o", "out.bc")["modules"] == 1
    assert "unrelated" in project("link", "--root", "unrelatde", "-o", "out.bc", status=1)["error"]["message"]


def test_a_sliced_class_keeps_its_vtable_and_exceptions(project):
    project.add({"a.cpp": "struct B { virtual int f(); }; int B::f() { throw 5; } int unused() { return 1; }",
                 "b.cpp": "struct B { virtual int f(); };"
                          "int main() { B b, *p = &b; try { p->f(); } catch (int n) { return n; } }"})
    assert not any("unused" in name for name in defined(project, "--root", "main", "--internalize"))
    assert exit_status(project, "out.ll", clang="clang++-22") == 5


def test_an_override_replaces_definitions_and_may_be_a_root(project):
    project.add(CHAIN)
    stub = project.compile("stub.c", "int second(void) { return 2; } int first(void); int harness(void) { return first(); }")
    project("link", "--override", stub, "-o", "out.bc")
    assert exit_status(project, "out.bc") == 32
    assert defined(project, "--override", stub, "--root", "harness") == {"harness", "first", "second", "by_pointer*"}
    assert "nowhere.bc" in project("link", "--override", "nowhere.bc", "-o", "out.bc", status=2)["error"]["message"]


def test_an_older_llvm(project):
    project.add(CHAIN, clang="clang-14")
    for options in [], ["--root", "main", "--internalize", "--strip-debug"]:
        project("link", "--llvm", "14", *options, "-o", "out.bc")
        assert exit_status(project, "out.bc", clang="clang-14") == 37
    assert defined(project, "--llvm", "14", "--root", "first", "--depth", "0") == {"first"}
    project.write("new.c", "int fresh;")
    project.text("cc", "gcc", "-c", "new.c")
    message = project("link", "--llvm", "14", "-o", "out.bc", status=1)["error"]["message"]
    assert "new.o" in message and "TYPELINK_CLANG" in message


def test_a_missing_version_names_its_package(project):
    project.env["PATH"] = str(project.folder)
    project("add", project.write("a.ll", "@a = global i32 0"))
    assert "llvm-15" in project("link", "--llvm", "15", "-o", "out.bc", status=2)["error"]["message"]


def build(project, sources, *flags):
    for name, text in sources.items():
        project.write(name, text)
    project.text("cc", "gcc", "-c", *sources)
    project.text("cc", "gcc", *[name[:-1] + "o" for name in sources], *flags, "-o", "app")


PICK = '__attribute__((used)) static int pick(void) {{ return {}; }} __asm__(".text\\n.globl {name}\\n{name}: jmp pick");'


@pytest.mark.parametrize("sources, flags", [
    ({"a.c": "int f(void); int main(void) { return f(); }", "b.c": "int f(void) { return 1; }",
      "c.c": "int __real_f(void); int __wrap_f(void) { return 10 + __real_f(); }"}, ["-Wl,--wrap=f"]),
    ({"a.c": "int f(void); extern int n; int main(void) { return f() + n; }",
      "b.c": "int g(void) { return 4; } int pair[] = { 1, 20 };"}, ["-Wl,--defsym=f=g", "-Wl,--defsym=n=pair+4"]),
    ({"a.c": "int f(void); int main(void) { return f(); }", "b.c": "int f(void) { return 1; }",
      "c.c": "int f(void) { return 2; }"}, ["-Wl,-z,muldefs"]),
    ({"a.c": "static int pick(void) { return 1; } int jump(void); int main(void) { return pick() + jump(); }",
      "b.c": PICK.format(20, name="jump")}, []),
    ({"a.c": "__attribute__((weak)) int jump(void) { return 1; } int main(void) { return jump(); }",
      "b.c": PICK.format(20, name="jump")}, []),
    ({"a.c": "#include <math.h>\nint half(void); volatile double x = 49; int main(void) { return sqrt(x) + half(); }",
      "b.s": ".globl half\nhalf: mov $3, %eax\nret\n"}, ["-lm"]),
])
def test_the_linked_program_behaves_as_the_real_one(project, sources, flags):
    build(project, sources, *flags)
    for options in [], ["--root", "main", "--internalize"], ["--live"]:
        libraries = project("link", *options, "-o", "out.bc")["libraries"]
        assert exit_status(project, "out.bc", *libraries) == project.spawn("./app").returncode


def test_two_statics_that_assembly_names_are_refused(project):
    project.add({"a.c": PICK.format(1, name="first"), "b.c": PICK.format(2, name="second")})
    assert "pick" in project("link", "-o", "out.bc", status=1)["error"]["message"]
    assert project("symbols", "first")["symbols"][0]["defined"]


def test_arm_links_with_thumb_and_with_a_module_of_no_target(project):
    project("add", project.compile("a.c", "int a;", ("--target=armv7-linux-gnueabihf", "-marm")),
            project.compile("b.c", "int b;", ("--target=armv7-linux-gnueabihf", "-mthumb")),
            project.write("c.ll", "@c = global i32 0"))
    assert project("link", "-o", "out.bc")["modules"] == 3


def test_metadata_still_names_a_symbol_of_another_run(project):
    project.env["TYPELINK_LINK_RUN_KB"] = "1"
    project("add", project.write("a.ll", "define void @kernel() { ret void }"),
            project.write("b.ll", "declare void @kernel()\n!marks = !{!0}\n!0 = !{ptr @kernel}"))
    assert project("link", "-o", "out.ll")["runs"] == 2
    assert "!{ptr @kernel}" in (project.folder / "out.ll").read_text()


def test_a_library_that_is_linked_in_leaves_its_own_needs(project):
    project.write("root.c", "#include <math.h>\nint root(double x) { return sqrt(x); }")
    project.text("cc", "gcc", "-shared", "-fPIC", "root.c", "-lm", "-o", "libroot.so")
    build(project, {"main.c": "int root(double); int main(void) { return root(81); }"}, "./libroot.so")
    libraries = project("--program", "app", "--with-libraries", "link", "-o", "out.bc")["libraries"]
    assert [flag for flag in libraries if not flag.startswith("-L")] == ["-lm"]
    assert exit_status(project, "out.bc", *libraries) == 9
