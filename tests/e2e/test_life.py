"""dead-code, why and calls, where the real objects and the real link know more than the bitcode."""

import pytest

from harness import CLANG, CLIENT, place

CORTEX = ("arm-none-eabi-gcc", "-mcpu=cortex-m3", "-mthumb", "-O1", "-ffunction-sections", "-fdata-sections")


def cc(project, *words, **sources):
    for name, text in sources.items():
        project.write(name.replace("_", "."), text)
    return project.tool(CLIENT, "cc", *words)


def dead(project, *arguments):
    found = project("dead-code", *arguments)
    return {each["symbol"] for each in found["functions"] + found["globals"]}


def sizes(project, path):
    rows = [line.split() for line in project.tool("nm", "-S", "-t", "d", path).splitlines()]
    return {row[3]: int(row[1]) for row in rows if len(row) == 4}


def test_an_empty_index_lists_nothing_and_does_not_pass(project):
    project.index.mkdir()
    assert "no modules" in project.run("dead-code").stderr and project.run("dead-code").returncode == 2


@pytest.mark.parametrize("steps", ["objects", "one command", "no link"])
def test_what_only_the_real_compiler_calls(project, steps):
    project.write("main.c", """
        #include <stdio.h>
        void by_gcc(void), for_table(void), for_dead(void);
        void (*volatile kept)(void);
        void never(void) { for_dead(); }
        int main(void) {
        #if __has_attribute(noclone)
            by_gcc();
            kept = for_table;
        #endif
            printf("hello\\n");
        }
    """)
    project.write("own.c",
                  "void by_gcc(void) {} void for_table(void) {} void for_dead(void) {} int puts(const char *s) { return 0; }")
    if steps != "one command":
        cc(project, "gcc", "-O1", "-c", "main.c", "own.c")
    if steps != "no link":
        cc(project, "gcc", "-O1", *(["main.o", "own.o"] if steps == "objects" else ["main.c", "own.c"]), "-o", "app")
    assert dead(project) == {"never", "for_dead"}


def test_assembly_scripts_and_a_static_c_library(project):
    cc(project, *CORTEX, "-c", "start.S", start_S="""
        .syntax unified
        .section .vectors, "a"
        .word start, tick
        .text
        .global start
        .thumb_func
        start: bl clock_init
        bl main
        .thumb_func
        idle: b .
        .weak tick
        .thumb_set tick, idle
    """)
    cc(project, *CORTEX, "-c", "main.c", main_c="""
        #include <stdlib.h>
        const char stamp[] = "1";
        static int ticks;
        void clock_init(void) {}
        void tick(void) { ticks++; }
        void tock(void) {}
        void boot_entry(void) {}
        void by_script(void) {}
        void *_sbrk(int n) { static char heap[64]; return heap; }
        int _write(int fd, const char *text, int n) { return n; }
        int main(void) { return !malloc(1); }
    """)
    assert not {"clock_init", "tick", "ticks"} & dead(project)
    project.write("a.ld", """
        ENTRY(start) /* not tock */
        hook = by_script;
        SECTIONS { .text 0 : { KEEP(*(.vectors)) KEEP(*(SORT(.text.boot_*) .rodata.stamp)) *(.text*) } }
    """)
    for flags in [], ["-Wl,--gc-sections"]:
        cc(project, *CORTEX, *flags, "-nostartfiles", "-T", "a.ld", "start.o", "main.o", "-o", "app")
        assert dead(project) == {"tock", "_write"}
    for name in "app", "start.o", "main.o", "a.ld":
        (project.folder / name).unlink()
    assert dead(project) == {"tock", "_write"}
    (hook,) = project("why", "_sbrk")["symbols"]
    assert [step["to"] for step in hook["chain"]][:2] == ["main", "malloc"] or hook["chain"][0]["to"] == "malloc"
    (library,) = project("why", "_malloc_r")["symbols"]
    assert library["frees"] > library["bytes"] > 100
    assert [(call["caller"], call["kind"]) for call in project("callers", "clock_init")["calls"]] == [("start", "direct")]


def test_exports_are_known_after_a_clean(project):
    project.write("v.map", "V1 { global: get; local: *; }; V2 { global: get; } V1;")
    cc(project, "gcc", "-fPIC", "-shared", "lib.c", "-Wl,--version-script=v.map", "-o", "libv.so", lib_c="""
        __attribute__((symver("get@V1"))) int get_1(void) { return 1; }
        __attribute__((symver("get@@V2"))) int get_2(void) { return 2; }
        int unused(void) { return 3; }
    """)
    assert dead(project) == {"unused"}
    cc(project, "gcc", "main.c", "-o", "app", main_c='const char *argp_program_version = "1"; int spare; int main(void) {}')
    (project.folder / "app").unlink()
    assert dead(project, "--program", "app") == {"spare"}


def test_why_gives_a_chain_and_what_would_be_freed(project):
    cc(project, "gcc", "-g", "-O1", "-fno-inline", "a.c", "-o", "app", a_c="""
        char banner[500] = "stats";
        int shared(int x) { return x * 3; }
        static int row(int x) { return banner[x] + shared(x); }
        int stats(int x) { return row(x) + 1; }
        int help(int x) { return shared(x) + 2; }
        int unused(int x) { return x * 7 + 1; }
        int (*commands[])(int) = {help, stats};
        int main(int n, char **words) { return commands[n](0); }
    """)
    real = sizes(project, "app")
    (found,) = project("why", "stats")["symbols"]
    assert found["root"]["symbol"] == "main" and found["alive"]
    assert [(step["from"], step["to"], place(step["location"])) for step in found["chain"]] == [
        ("main", "commands", "a.c:8"), ("commands", "stats", "a.c:7")]
    assert (found["bytes"], found["frees"]) == (real["stats"], real["stats"] + real["row"] + real["banner"])
    assert project("why", "banner")["symbols"][0]["frees"] == 500
    assert not project("why", "unused", status=1)["symbols"][0]["alive"]
    assert project("why", "unused", "--root", "unused")["symbols"][0]["chain"] == []
    assert "stats" in project.run("why", "stast").stderr
    assert [each["bytes"] for each in project("dead-code")["functions"]] == [real["unused"]]
    assert all(each["bytes"] == real[each["symbol"]] for each in project("symbols")["symbols"])
    assert "a.c:8" in project.text("why", "stats")


def test_statics_of_one_name_keep_their_own_sizes(project):
    for folder, size in ("x", 40), ("y", 400):
        project.write(f"{folder}/util.c", f"static volatile char table[{size}]; int {folder}(void) {{ return table[1]; }}")
        cc(project, "gcc", "-c", f"{folder}/util.c", "-o", f"{folder}.o")
    cc(project, "gcc", "main.c", "x.o", "y.o", "-o", "app", main_c="int x(void), y(void); int main(void) { return x() + y(); }")
    assert [each["bytes"] for each in project("symbols", "table")["symbols"]] == [40, 400]


def test_a_call_in_inline_assembly(project):
    cc(project, "gcc", "-O1", "-c", "a.c", a_c="""
        __attribute__((used)) static void swap(void) {}
        void on$tick(void) {}
        void handler(void) { __asm__("call swap; call on$tick"); }
        int main(void) { handler(); }
    """)
    assert {call["callee"] for call in project("callees", "handler")["calls"]} == {"swap", "on$tick"}
    assert dead(project) == set()


@pytest.mark.parametrize("command",
                         [["gcc"], ["gcc", "-c"], ["gcc", "-no-pie", "-fno-pic"], [CLANG, "-fno-plt"], ["aarch64-linux-gnu-gcc"],
                          ["riscv64-linux-gnu-gcc"], ["arm-none-eabi-gcc", "-mthumb", "-mcpu=cortex-m4", "-c"]],
                         ids=" ".join)
def test_calls_in_a_native_file(project, command):
    project.write("a.c", """
        int puts(const char *);
        static inline int shout(const char *text) { return puts(text) < 0; }
        __attribute__((noinline)) int report(const char *text) { return shout(text); }
        __attribute__((noinline)) int finish(char **words) { return report(words[0]); }
        int (*volatile later)(const char *) = report;
        int main(int n, char **words) { return finish(words) + later("") + n; }
    """)
    project.tool(*command, "-g", "-O2", "a.c", "-o", "app")
    project("add", "app")
    (project.folder / "app").unlink()
    (call,) = project("callers", "puts")["calls"]
    assert (call["caller"], call["caller_symbol"], place(call["location"])) == ("shout", "report", "a.c:2")
    assert {(c["caller"], c["kind"]) for c in project("callers", "report")["calls"]} == {("finish", "direct"), ("later", "address")}
    assert {c["callee"] for c in project("callees", "main")["calls"]} == {"finish", None}
    assert [c["callee"] for c in project("path", "main", "puts")["calls"]] == ["finish", "report", "shout", "puts"]
    (entry,) = project("stack", "main", "--assume", "puts=1000")["entries"]
    assert 1000 < entry["bytes"] < 1200


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_the_linker_is_asked_and_prints_what_it_would(project, linker):
    for folder, name in ("x", "first"), ("y", "second"):
        project.write(f"{folder}/part.c", f"int {name}(void) {{ return 1; }}")
        cc(project, "gcc", "-c", f"{folder}/part.c", "-o", f"{folder}/part.o")
    project.tool("ar", "qc", "lib (1).a", "x/part.o", "y/part.o")
    project.tool("ar", "qcT", "thin.a", "x/part.o", "y/part.o")
    cc(project, "gcc", "-c", "main.c", main_c="int second(void); int main(void) { return second(); }")
    for archive, flag in ("lib (1).a", "-Wl,-O1"), ("thin.a", "-Wl,-y,second"), ("lib (1).a", "-Wl,--trace"):
        link = [CLANG, f"-fuse-ld={linker}", "main.o", archive, flag, "-o", "app"]
        plain = project.tool(*link), (project.folder / "app").read_bytes()
        assert (cc(project, *link), (project.folder / "app").read_bytes()) == plain
        (program,) = project("program", "list")["programs"]
        assert program["modules"] == [str(project.folder / name) for name in ("main.o", "y/part.o")]


def test_why_knows_a_static_that_only_machine_code_has(project):
    project.write("a.c", "static __attribute__((noinline)) int two(void) { return 2; } int main(void) { return two(); }")
    project.tool("gcc", "-g", "a.c", "-o", "app")
    project("add", "app")
    (symbol,) = project("why", "two")["symbols"]
    assert symbol["alive"] and symbol["bytes"] > 0


def test_an_object_that_only_the_link_saw_has_its_calls(project):
    project.write("a.c", "void (*hook)(void); static void inner(void) { hook(); } void outer(void) { inner(); }")
    project.write("main.c", "void outer(void); int main(void) { outer(); }")
    project.tool("gcc", "-g", "-c", "a.c")
    project.tool(CLIENT, "cc", "gcc", "main.c", "a.o", "-o", "app")
    assert [call["caller"] for call in project("callers", "inner")["calls"]] == ["outer"]
    project.write("rules", "forbid main calls malloc")
    assert "calls a pointer" in str(project("check", "rules", status=2))


def test_the_note_on_native_modules_names_a_remedy_only_if_it_helps(project):
    project.write("nested.c", "int main(void) { int inner(int x) { return x; } return inner(0); }")
    project.write("plain.c", "void plain(void) {}")
    project.tool(CLIENT, "cc", "gcc", "-g", "-c", "nested.c")
    assert "clang cannot compile" in str(project("callees", "main")["notes"])
    project.tool("gcc", "-g", "-c", "plain.c")
    project("add", "plain.o")
    assert "through 'typelink cc'" in str(project("callees", "main")["notes"])


def test_a_cold_part_is_no_symbol_of_its_own(project):
    project.write("a.cpp", "struct guard { ~guard(); }; void work(); void run() { guard held; work(); }")
    project.tool("g++", "-O2", "-g", "-shared", "-fPIC", "a.cpp", "-o", "a.so")
    assert ".cold" in project.tool("nm", "a.so")
    project("add", "a.so")
    assert [symbol["alive"] for symbol in project("why", "run")["symbols"]] == [True]


def test_a_library_whose_link_was_not_seen_is_noted(project):
    project.write("lib.c", "void offered(void) {}")
    project.write("main.c", "int main(void) {}")
    project.tool(CLIENT, "cc", "gcc", "-c", "main.c")
    project.tool(CLIENT, "cc", "gcc", "-fPIC", "-c", "lib.c")
    assert "no link was seen" in str(project("dead-code")["notes"])
    project.tool(CLIENT, "cc", "gcc", "-shared", "lib.o", "-o", "lib.so")
    for name in "one", "two":
        project.tool(CLIENT, "cc", "gcc", "-rdynamic", "main.o", "-o", name)
    dead = project("dead-code")
    assert dead["functions"] == [] and ["and 1 more export all" in note for note in dead["notes"]] == [True]


def test_an_argument_of_a_template_cannot_be_deleted(project):
    cc(project, "g++", "a.cpp", "b.cpp", "-o", "app", b_cpp="void elsewhere() {} void unused() {}", a_cpp="""
        static void helper() {} static void in_class() { helper(); } static void in_function() {} void elsewhere();
        static int counter; struct Jar { void open(); }; void Jar::open() {}
        template <void (*...F)()> struct Tag {}; template <int *P> struct At {}; template <void (Jar::*M)()> struct By {};
        template <void (*F)()> int id() { return 1; }
        int main() { Tag<in_class, elsewhere> tag; At<&counter> at; By<&Jar::open> by; return id<in_function>(); }""")
    assert dead(project) == {"_Z6unusedv"}
