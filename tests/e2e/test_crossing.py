"""`conflicts`: types that cross through callbacks, differences that are none, and --ignore."""

import pytest

from harness import CLIENT, scratch_project

SHARED = """
    struct hooked; struct tabled; struct stored; struct returned; struct behind; struct apart;
    struct ops { int (*handle)(struct tabled *); };
    int subscribe(int (*handler)(struct hooked *));
    int install(const struct ops *ops);
    extern int (*slot)(struct stored *);
    int pull(struct returned *(*source)(void));
    struct engine; int start(struct engine *);
"""
NAMES = ["hooked", "tabled", "stored", "returned", "behind", "apart"]


def types(members):
    return '#include "api.h"\n' + "".join(f"static struct {name} {{ int {members}; }} a_{name};\n" for name in NAMES)


@pytest.fixture(scope="module")
def crossed():
    with scratch_project() as project:
        project.write("api.h", SHARED)
        project.write("loop.c", types("time, code") + """
            struct engine { int (*tick)(struct behind *); };
            int subscribe(int (*handler)(struct hooked *)) { return handler(&a_hooked); }
            int install(const struct ops *ops) { return ops->handle(&a_tabled); }
            int (*slot)(struct stored *);
            int pull(struct returned *(*source)(void)) { return source()->code; }
            int start(struct engine *e) { return e->tick(&a_behind); }
            long wide(long n) { return n; }""")
        project.write("client.c", types("code, time") + """
            int wide(int);
            int main(void) { return subscribe(0) + install(0) + !slot + pull(0) + start(0) + wide(1); }""")
        project.tool(CLIENT, "cc", "gcc", "-w", "loop.c", "client.c", "-o", "app")
        yield project


def errors(result):
    return {each["name"]: each["reason"] for each in result["conflicts"] if each["severity"] == "error"}


def test_a_type_crosses_through_a_function_pointer(crossed):
    found = errors(crossed("conflicts", status=1))
    assert set(found) == {"hooked", "tabled", "stored", "returned", "wide"}
    assert found["tabled"].endswith("through the function 'install', by way of 'ops'")
    assert found["stored"].endswith("through the global 'slot'")


def test_ignores_leave_out_types_members_and_symbols(crossed):
    crossed.write("known.txt", b"# known\r\n\r\n*oked\r\ntabled.*\r\nwide\r\nnothing\r\n")
    result = crossed("conflicts", "--ignore", "@known.txt", "--ignore", "stored.code", status=1)
    assert (set(errors(result)), result["errors"], result["unused_ignores"]) == ({"stored", "returned"}, 2, ["nothing"])
    assert crossed("conflicts", "--ignore", "@known.txt", "--ignore", "stored", "--ignore", "ret*")["ignored"] >= 5
    assert "absent.txt" in crossed.run("conflicts", "--ignore", "@absent.txt").stderr


@pytest.mark.parametrize("launcher", [(CLIENT, "cc"), ()], ids=["bitcode", "native"])
def test_an_abi_tag_and_a_replaced_operator_new_are_no_conflicts(project, launcher):
    project.write("old.cpp", """
        struct Err { int n; __attribute__((noinline)) int code() { return n; } };
        struct Plain { int n; } plain_1;
        extern "C" void *malloc(unsigned long), free(void *);
        void *operator new(unsigned long n) { return malloc(n); }
        void operator delete(void *p, unsigned long) noexcept { free(p); }
        int old_code(int n) { return Err{n}.code(); }""")
    project.write("new.cpp", """
        struct __attribute__((abi_tag("v2"))) Err { long line, n; __attribute__((noinline)) int code() { return n; } };
        struct Plain { long n; } plain_2;
        struct Node { virtual ~Node(); }; Node::~Node() {}
        int old_code(int);
        int main(int n, char **) { Node *volatile node = new Node; delete node; return old_code(n) - Err{0, n}.code(); }""")
    project.tool(*launcher, "g++", "-g", "-O2", "old.cpp", "new.cpp", "-o", "app")
    project.tool("./app")
    if not launcher:
        project("add", "app")
    assert set(errors(project("conflicts", status=1))) == {"Plain"}


@pytest.mark.parametrize("launcher", [(CLIENT, "cc"), ()], ids=["bitcode", "native"])
def test_the_standard_library_fits_itself_under_each_standard(project, launcher):
    project.write("use.cpp", """
        #include <map>
        #include <vector>
        struct Old { std::map<int, long> map; std::vector<bool> bits; } OLD;
        long use(Old &old, char (*)[__cplusplus]) { return old.map[1] + *old.bits.rbegin(); }
        #if __cplusplus > 201100
        #include <atomic>
        #include <unordered_map>
        struct Hash { unsigned long operator()(int n) const noexcept(__cplusplus > 202000) { return n; } };
        struct New { std::atomic<double> sum; std::unordered_map<int, int, Hash> table; } NEW;
        #endif""")
    for year in "98", "17", "20":
        project.tool(*launcher, "g++", "-g", f"-std=c++{year}", f"-DOLD=old{year}", f"-DNEW=new{year}",
                     "-c", "use.cpp", "-o", f"{year}.o")
    if not launcher:
        project("add", "98.o", "17.o", "20.o")
    found = errors(project("conflicts", status=1))
    assert [name.split("<")[0] for name in found] == ["std::unordered_map"], "only one side's nodes keep their hashes"


def test_the_c_library_fits_itself_unless_a_size_differs(project):
    source = "#include <glob.h>\n#include <sys/stat.h>\nstatic struct stat status; static glob_t found;"
    project.add({"strict.c": source}, ("-g", "-std=c99", "-fno-eliminate-unused-debug-types"))
    project.add({"gnu.c": source}, ("-g", "-D_GNU_SOURCE", "-fno-eliminate-unused-debug-types"))
    assert errors(project("conflicts")) == {}
    project.add({"packed.c": source}, ("-g", "-fpack-struct", "-fno-eliminate-unused-debug-types"))
    assert "glob_t" in errors(project("conflicts", status=1))


def test_an_atomic_member_is_the_same_in_dwarf_4(project):
    project.write("counter.h", "struct counter { _Atomic int value; }; int get(struct counter *);")
    project.write("get.c", '#include "counter.h"\nint get(struct counter *c) { return c->value; }')
    project.tool("gcc", "-gdwarf-4", "-c", "get.c")
    project.add({"main.c": '#include "counter.h"\nint main(void) { return get(&(struct counter){0}); }'})
    project("add", "get.o")
    assert project("conflicts")["conflicts"] == []


def test_a_long_chain_of_renamed_structs_is_compared_to_its_end(project):
    def chain(prefix, last):
        return "".join(f"struct {prefix}{i} {{ struct {prefix}{i + 1} *next; }};\n" for i in range(300)) + \
            f"struct {prefix}300 {{ {last} end; }};\n"

    project.write("def.c", chain("a", "long") + "int get(struct a0 *p) { return !p; }")
    project.write("use.c", chain("b", "double") + "int get(struct b0 *); int use(struct b0 *p) { return get(p); }")
    project.tool(CLIENT, "cc", "gcc", "-c", "def.c", "use.c")
    (conflict,) = project("conflicts", status=1)["conflicts"]
    assert "where a300 has 'end'" in conflict["difference"]


def test_a_typedef_that_the_c_library_repeats_gives_one_type(project):
    span = "struct span { size_t length; };"
    project.add({"a.c": f"typedef unsigned long size_t; {span} struct span a;",
                 "b.c": f"typedef unsigned long __size_t; typedef __size_t size_t; {span} struct span b;"})
    assert len(project("types", "span")["types"]) == 1


def test_folded_functions_keep_their_own_sources(project):
    project.write("a.c", "int first(int *p) { return *p; }")
    project.write("b.c", "struct box { unsigned n; }; unsigned second(struct box *b) { return b->n; }")
    project.write("main.c", "int first(int *); unsigned second(void *); int main(int n) { return first(&n) + second(&n); }")
    project.tool("gcc", "-w", "-O2", "-g", "-ffunction-sections", "-fuse-ld=gold", "-Wl,--icf=all", "a.c", "b.c", "main.c",
                 "-o", "app")
    assert len({line.split()[0] for line in project.tool("nm", "app").splitlines()
                if line.endswith((" first", " second"))}) == 1
    project("add", "app")
    rows = project("sql", "SELECT symbol, file FROM symbols WHERE defined AND symbol IN ('first', 'second')")
    assert sorted((symbol, file[-3:]) for symbol, file in rows["rows"]) == [("first", "a.c"), ("second", "b.c")]


def test_an_empty_array_on_a_16_bit_processor(project):
    project.write("a.cpp", "struct packet { char length; int data[0]; } last;")
    project.tool("avr-g++", "-gdwarf-4", "-c", "a.cpp")
    project("add", "a.o")
    assert [each["bit_size"] for each in project.show("packet")["members"]] == [8, 0]
