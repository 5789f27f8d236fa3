"""show --reorganize and --format c, checked by compiling what they propose."""

import itertools

import pytest
from hypothesis import example, given, settings, strategies as st

from harness import rounds, scratch_project

FLAGS = ("-g", "-fno-eliminate-unused-debug-types")
SCALARS = ["char", "short", "int", "long", "double", "long double", "void *", "_Bool"]
WIDTHS = {"unsigned char": 8, "unsigned short": 16, "int": 32, "unsigned long": 64}

plain = st.builds("{} @{}".format, st.sampled_from(SCALARS), st.sampled_from(["", "", "", "[3]", "[2][5]"]))
bit_field = st.sampled_from(sorted(WIDTHS)).flatmap(
    lambda name: st.integers(1, WIDTHS[name]).map(lambda width: f"{name} @ : {width}"))
over_aligned = st.builds("_Alignas({}) {} @".format, st.sampled_from([8, 16, 64]), st.sampled_from(SCALARS[:4]))
others = st.sampled_from(["struct { char x; int y; } @", "union { char x[5]; short y; } @", "int (*@)(char, ...)"])
field = st.one_of(plain, bit_field, bit_field, over_aligned, others)


def named(fields):
    return {f"m{i}": text.replace("@", f"m{i}") + ";" for i, text in enumerate(fields)}


def places(layout):
    return [(member["name"], member["bit_offset"], member["bit_size"]) for member in layout["members"]]


def layouts(project, source, name="all.c", flags=FLAGS):
    project.add({name: source}, flags)
    return {found["name"]: found for found in project("types", "--layout", "--file", name)["types"]}


@pytest.fixture(scope="module")
def shared():
    with scratch_project() as made:
        yield made


@settings(max_examples=rounds(3))
@given(st.lists(st.tuples(st.lists(field, min_size=2, max_size=14), st.booleans()), min_size=25, max_size=25))
def test_reorganized_structs_compile_to_the_promised_layout(shared, structs):
    members = [named(fields) | ({"rest": "int rest[];"} if flexible else {}) for fields, flexible in structs]
    shared.add({"all.c": "".join(f"struct S{i} {{ {' '.join(own.values())} }};\n" for i, own in enumerate(members))},
               FLAGS)
    with shared.connect() as rpc:
        shown = [rpc.call("show", type=f"S{i}", reorganize=True)["result"]["types"][0] for i in range(len(members))]
    source = ""
    for i, (own, found) in enumerate(zip(members, shown)):
        order = [member["name"] for member in found["reorganized"]["members"]]
        assert sorted(order) == sorted(own)
        source += f"struct R{i} {{ {' '.join(own[name] for name in order)} }};\n"
    compiled = layouts(shared, source)
    for i, found in enumerate(shown):
        best, real = found["reorganized"], compiled[f"R{i}"]
        assert places(best) == places(real)
        for key in "size", "holes", "padding", "tail_padding_bits":
            assert best[key] == real[key]
        assert best["saved"] == found["size"] - best["size"] >= 0


@given(st.lists(field, min_size=5, max_size=5))
def test_no_order_is_smaller(shared, fields):
    orders = itertools.permutations(named(fields).values())
    compiled = layouts(shared, "".join(f"struct P{i} {{ {' '.join(order)} }};\n" for i, order in enumerate(orders)))
    worst = max((found for name, found in compiled.items() if name), key=lambda found: found["size"])
    best = shared.show(worst["name"], "--reorganize")["reorganized"]
    assert best["optimal"]
    assert best["size"] == min(found["size"] for name, found in compiled.items() if name)


@pytest.mark.parametrize("head, fields, size", [
    (": Virtual", ["char a", "long b", "char c", "int d"], 24),  # a and c go into the base's tail padding
    (": Plain", ["char a", "long b", "char c"], 32),  # that of a C struct is not reused
    (": Empty", ["char a", "AlsoEmpty b", "char c", "long d", "char e"], 24),
    (": virtual Plain", ["char a", "long b", "char c"], 40),
    ("", ["char a", "long b", "char c", "[[no_unique_address]] Empty d"], 16),
])
def test_classes_keep_their_bases_in_place(shared, head, fields, size):
    def compiled(order):
        source = f"""
            struct Virtual {{ virtual void f() {{}} char v; }}; struct Plain {{ long p; char q; }};
            struct Empty {{}}; struct AlsoEmpty : Empty {{ long x; }};
            struct C {head} {{ {'; '.join(order)}; }} c;"""
        shared.add({"class.cpp": source}, ("-g", "-fstandalone-debug", "-std=c++20"))
        return shared.show("C", "--reorganize")

    before = compiled(fields)
    best = before["reorganized"]
    after = compiled(fields["abcde".index(member["name"])] for member in best["members"] if member["kind"] == "field")
    assert best["size"] == after["size"] == size < before["size"]
    assert sorted(places(best)) == sorted(places(after))


def test_what_must_not_move(project):
    project.add({"a.c": """
        struct Hack { char a; long b; char c; long text[1]; };
        struct Tail { int n; long data[]; };
        struct Nested { char a; long b; char c; struct Tail tail; };
        union Either { char a[9]; long b; };
        struct __attribute__((packed)) Packed { char a; long b; char c; };
        struct PartlyPacked { char a; int b __attribute__((packed)); long c; };
        struct Reserved { char a; int : 24; int : 32; int b; };
        #pragma pack(4)
        struct Four { char a; long b; char c; };
        struct Opaque *opaque;
        """}, FLAGS)
    best = {name: project.show(name, "--reorganize")["reorganized"]
            for name in "Hack Nested Either Packed PartlyPacked Reserved Four Opaque".split()}
    assert {name: (found["size"], found["saved"]) for name, found in best.items()} == {
        "Hack": (24, 8), "Nested": (24, 8), "Either": (16, 0), "Packed": (10, 0), "PartlyPacked": (16, 0),
        "Reserved": (8, 4), "Four": (12, 4), "Opaque": (None, 0)}
    assert best["Hack"]["members"][-1]["name"] == "text"
    assert best["Nested"]["members"][-1]["name"] == "tail"
    assert "unnamed bit-fields" in best["Reserved"]["remark"]
    assert "Reorganized: 12 bytes, which saves 4 bytes" in project.text("show", "Four", "--reorganize")
    assert "Not reorganized: " in project.text("show", "Either", "--reorganize")
    project.add({"b.c": project.text("show", "Hack", "--reorganize", "--format", "c").replace("Hack", "New")}, FLAGS)
    assert places(project.show("New")) == places(best["Hack"])


def test_ten_thousand_members(project):
    fields = "".join(f"char c{i}[{2 * i + 1}]; long l{i}; unsigned b{i} : 4; int n{i};" for i in range(2500))
    project.add({"a.c": f"struct Wide {{ _Alignas(64) char first; {fields} }} *wide;"})
    best = project.show("Wide", "--reorganize")["reorganized"]
    assert len(best["members"]) == 10001
    assert best["padding"] < 64


awkward = st.sampled_from(["int : 0", "int : 5", "long : 40", "char : 3", "int @ __attribute__((packed))",
                           "struct __attribute__((packed)) { char x; long y; } @", "struct { int : 9; short @ : 3; }",
                           "enum { FIRST_@ = -1 } @, second_@", "enum __attribute__((packed)) { ONLY_@ } @",
                           "const char *const (*@)[2]", "_Atomic long @", "char @[0]"])
wrapping = st.sampled_from([
    "struct S# {{ {} }};", "struct S# {{ {} }};", "union S# {{ {} }};", "typedef struct {{ {} }} S#;",
    "struct __attribute__((packed)) S# {{ {} }};", "struct __attribute__((packed, aligned(4))) S# {{ {} }};",
    "struct __attribute__((aligned(32))) S# {{ {} }};", "#pragma pack(2)\nstruct S# {{ {} }};\n#pragma pack()"])


@settings(max_examples=rounds(3))
@given(st.lists(st.tuples(wrapping, st.lists(field | awkward, min_size=1, max_size=8)), min_size=25, max_size=25))
@example([("#pragma pack(2)\nstruct S# {{ {} }};\n#pragma pack()", ["char @", "int @ : 1", "struct { int : 9; short @ : 3; }"])])
def test_the_c_format_compiles_back_to_the_same_layout(shared, records):
    source = ""
    for i, (wrapper, fields) in enumerate(records):
        body = " ".join(text.replace("@", f"m{i}_{n}") + ";" for n, text in enumerate(["char @", *fields]))
        source += wrapper.replace("S#", f"S{i}").format(body) + "\n"
    before = layouts(shared, source)
    names = [f"S{i}" for i in range(len(records))]
    after = layouts(shared, "".join(shared.text("show", name, "--format", "c") for name in names))
    for name in names:
        assert (after[name]["size"], places(after[name])) == (before[name]["size"], places(before[name]))
