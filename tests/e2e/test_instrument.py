"""link --instrument-entry."""

from harness import CLANG

HOOK = "int puts(const char *);\nvoid hook(const char *symbol) { puts(symbol); }"


def trace(project, *options, extra=(), level="-O0"):
    result = project("link", "-o", "hooked.bc", "--instrument-entry", "hook", *options)
    project.tool(CLANG, level, "hooked.bc", *extra, "-o", "hooked")
    return result, project.tool("./hooked").split()


def test_one_call_a_function_but_none_in_the_hook_or_naked_code(project):
    project.add({"a.c": """
        int puts(const char *);
        static void emit(const char *text) { puts(text); }
        static void say(const char *text) { emit(text); }
        void hook(const char *symbol) { say(symbol); }
        __attribute__((naked)) void bare(void) { __asm__(""); }
        int sum(int n) { int total = 0; while (n) total += n--; return total; }
        int main(void) { return sum(3) + sum(4) - 16; }
        """})
    result, calls = trace(project)
    assert (result["instrumented"], calls) == (2, ["main", "sum", "sum"])
    assert "notes" not in result


def test_the_call_outlives_optimisation_of_a_pure_function(project):
    project.add({"a.c": "__attribute__((const)) int twice(int);\n"
                        "int main(int n) { return twice(n) != twice(n + 1) - 2; }",
                 "b.c": "int twice(int n) { return 2 * n; }"}, ("-g", "-O2"))
    result, calls = trace(project, extra=[project.write("hook.c", HOOK)], level="-O2")
    assert calls == ["main", "twice", "twice"]
    assert "does not define hook" in result["notes"][0]


def test_uses_tells_static_functions_of_one_name_apart(project):
    project.add({
        "t.h": "struct T { int x; };\nstatic inline int peek(struct T *t) { return t->x; }",
        "a.c": "static int helper(void) { return 0; }\nint b(void), c(void);\n"
               "int main(void) { return helper() + b() + c(); }",
        "b.c": '#include "t.h"\nstatic int helper(void) { struct T t = {0}; return peek(&t); }\n'
               "int b(void) { return helper(); }",
        "c.c": '#include "t.h"\nint c(void) { struct T t = {0}; return peek(&t); }',
    })
    result, calls = trace(project, "--uses", "T", extra=[project.write("hook.c", HOOK)])
    assert [call.split(".")[0] for call in calls] == ["helper", "peek", "c", "peek"]
    assert result["instrumented"] == 4 and calls[0] != "helper"
    refusal = project("link", "-o", "x.bc", "--instrument-entry", "hook", "--uses", "Missing", status=1)
    assert "Missing" in refusal["error"]["message"]


def test_a_hook_of_another_kind_is_refused(project):
    project.add({"a.c": "int level;\nint count(int n) { return n; }"})
    for hook in "level", "count":
        error = project("link", "-o", "out.bc", "--instrument-entry", hook, status=1)["error"]
        assert f"void {hook}(const char *)" in error["message"]
    project("link", "-o", "out.bc", "--uses", "T", status=2)
    assert not (project.folder / "out.bc").exists()
