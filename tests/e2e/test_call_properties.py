"""Programs that pass pointers to functions around are run, and every call that they make must be in the graph."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from harness import CLANG, rounds, scratch_project

HEADER = """
    #include <stdarg.h>
    #include <stddef.h>
    #include <stdint.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    struct state { int n; };
    typedef void (*fn)(struct state *, const char *);
"""
# Each way has declarations, statements that keep `f`, and an expression that fetches it again, in another module.
# A # becomes the number of the step.
WAYS = [
    ("extern fn g#;", "fn g#;", "g# = f;", "g#"),
    ("extern fn g#[4];", "fn g#[4];", "g#[rand() % 1 + 2] = f;", "g#[2]"),
    ("struct s# { long a; fn f; }; extern struct s# g#;", "struct s# g#;", "g#.f = f;", "g#.f"),
    ("struct s# { long a; fn f; }; extern struct s# *g#;", "struct s# *g#;", "g# = malloc(16); g#->f = f;", "g#->f"),
    ("struct s# { long a; fn f[3]; }; extern struct s# g#;", "struct s# g#;", "g#.f[1 + rand() % 1] = f;", "g#.f[1]"),
    ("struct s# { char a; struct { fn f; } in; }; extern struct s# g#;", "struct s# g#;",
     "struct s# c = { 1, { f } }; g# = c;", "g#.in.f"),
    ("extern void *g#;", "void *g#;", "g# = (void *)f;", "(fn)g#"),
    ("extern uintptr_t g#;", "uintptr_t g#;", "g# = (uintptr_t)f;", "(fn)g#"),
    ("union s# { fn f; void *p; long n; }; extern union s# g#;", "union s# g#;", "g#.p = (void *)f;", "g#.f"),
    ("union s# { struct { long a; fn f; } x; struct { void *b, *p; } y; }; extern union s# g#;", "union s# g#;",
     "g#.x.f = f;", "(fn)g#.y.p"),
    ("extern fn *g#;", "fn *g#;", "g# = malloc(32); g#[3] = f;", "g#[3]"),
    ("extern void **g#;", "void **g#;", "g# = malloc(32); g#[1] = (void *)f;", "(fn)g#[1]"),
    ("struct s# { long a; fn f; }; extern struct s# g#; void put#(fn *, fn);",
     "struct s# g#; __attribute__((noinline)) void put#(fn *at, fn f) { *at = f; }", "put#(&g#.f, f);", "g#.f"),
    ("struct s# { long a; fn f; }; extern struct s# g#; void put#(void **, void *);",
     "struct s# g#; __attribute__((noinline)) void put#(void **at, void *f) { *at = f; }",
     "put#((void **)&g#.f, (void *)f);", "g#.f"),
    ("struct s# { long a; void *p; }; extern struct s# g#; void **slot#(void);",
     "struct s# g#; __attribute__((noinline)) void **slot#(void) { return &g#.p; }", "*slot#() = (void *)f;", "(fn)g#.p"),
    ("struct s# { long a; fn f; }; extern struct s# g#; extern size_t at#;", "struct s# g#; size_t at# = offsetof(struct s#, f);",
     "*(void **)((char *)&g# + at#) = (void *)f;", "g#.f"),
    ("struct s# { long a; fn f; }; extern struct s# g#; extern size_t at#;", "struct s# g#; size_t at# = offsetof(struct s#, f);",
     "g#.f = f;", "*(fn *)((char *)&g# + at#)"),
    ("struct s# { long a; fn f; }; struct t# { long a; fn f; int more; }; extern void *g#;", "void *g#;",
     "struct t# *t = malloc(sizeof *t); t->f = f; g# = t;", "((struct s# *)g#)->f"),
    ("struct s# { long a; fn f; }; struct t# { long b; fn h; }; extern struct t# g#;", "struct t# g#;",
     "struct s# c = { 1, f }; memcpy(&g#, &c, sizeof c);", "g#.h"),
    ("struct s# { long a; fn f; }; struct s# get#(void);", "static fn g#; struct s# get#(void) { return (struct s#){ 1, g# }; }",
     "g# = f;", "get#().f"),
    ("struct s# { long a[5]; fn f; }; struct s# get#(void);",
     "static fn g#; struct s# get#(void) { return (struct s#){ .f = g# }; }", "g# = f;", "get#().f"),
    ("extern fn (*g#)(void);", "static fn kept#; static fn get#(void) { return kept#; } fn (*g#)(void) = get#;",
     "kept# = f;", "g#()"),
    ("extern fn g#;", "fn g#; static void put#(int n, ...) { va_list l; va_start(l, n); g# = va_arg(l, fn); va_end(l); }",
     "put#(1, f);", "g#"),
    ("extern _Atomic(fn) g#;", "_Atomic(fn) g#;", "g# = f;", "g#"),
    ("extern fn g#;", "fn g#;", "fn none = 0; __atomic_compare_exchange_n(&g#, &none, f, 0, 5, 5);", "__atomic_load_n(&g#, 5)"),
    ("extern char g#[16];", "char g#[16];", "memcpy(g# + 8, &f, sizeof f);", "({ fn r; memcpy(&r, g# + 8, sizeof r); r; })"),
    ("struct l# { struct l# *next; }; struct s# { fn f; long a; struct l# link; }; extern struct l# *g#;", "struct l# *g#;",
     "struct s# *s = malloc(sizeof *s); s->f = f; g# = &s->link;", "((struct s# *)((char *)g# - offsetof(struct s#, link)))->f"),
]


def program(chains):
    """Each chain hands a function of its own from step to step, and each step calls what it fetched."""
    header, keeper, fetcher, main, number = [HEADER], [], [], [], 0
    for chain, ways in enumerate(chains):
        keeper.append(f'void target{chain}(struct state *s, const char *from) {{ printf("%s target{chain}\\n", from); }}')
        header.append(f"void target{chain}(struct state *, const char *);")
        value = f"target{chain}"
        for way in ways:
            number += 1
            declared, defined, keep, fetch = (text.replace("#", str(number)) for text in WAYS[way])
            header.append(f"{declared} void keep{number}(fn); fn step{number}(void);")
            keeper.append(f"{defined} void keep{number}(fn f) {{ {keep} }}")
            fetcher.append(f"fn step{number}(void) {{ fn f = {fetch}; f(0, __func__); return f; }}")
            main.append(f"keep{number}({value});")
            value = f"step{number}()"
        main.append(f"{value};")
    return {"shared.h": "\n".join(header)} | {
        name: '#include "shared.h"\n' + "\n".join(lines)
        for name, lines in [("keep.c", keeper), ("fetch.c", fetcher), ("main.c", ["int main(void) {", *main, "}"])]}


def check(chains, level):
    with scratch_project() as project:
        modules = project.add(program(chains), ("-g", level))
        project.tool(CLANG, *modules, "-o", "program")
        made = {tuple(line.split()) for line in project.tool("./program").splitlines()}
        assert len(made) == sum(map(len, chains))
        assert made <= set(map(tuple, project("sql", "SELECT caller, callee FROM calls WHERE kind = 'indirect'")["rows"]))
        assert not {callee for _, callee in made} & {each["function"] for each in project("dead-code")["functions"]}


def test_every_way_alone():
    for level in "-O0", "-O2":
        check([[way] for way in range(len(WAYS))], level)


@settings(max_examples=rounds(8))
@example([[6, 10], [6, 15]], "-O2")
@given(st.lists(st.lists(st.integers(0, len(WAYS) - 1), min_size=1, max_size=4), min_size=1, max_size=4),
       st.sampled_from(["-O0", "-O2"]))
def test_every_call_of_a_run_is_listed(chains, level):
    check(chains, level)
