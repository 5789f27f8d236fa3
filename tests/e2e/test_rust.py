"""Modules from whichever rustc is on PATH. Rust may reorder fields, so the compiler itself says where they are."""

import pytest

from harness import CLANG, scratch_project

TYPES = """
    pub struct Mixed { pub a: u8, pub b: u64, pub c: u16 }
    #[repr(C)] pub struct Point { pub x: u8, pub y: u64 }
    pub enum Shape { Empty, Circle(u32), Rect { w: u16, h: u64 } }
    pub enum Colour { Red = 1, Blue = 7 }
"""
LIBRARY = TYPES + """
    #[no_mangle] pub fn mixed(m: &Mixed, _s: &Shape, _c: Colour) -> u64 { m.b }
    #[no_mangle] pub fn options(_a: Option<u8>, _b: Option<u64>, _c: Option<&u8>) {}
    #[no_mangle] pub extern "C" fn point_y(p: &Point) -> u64 { p.y }
"""
PROBE = TYPES + """
    fn bit<T, U>(whole: &T, part: &U) -> usize { 8 * (part as *const U as usize - whole as *const T as usize) }
    fn main() {
        let (m, s) = (Mixed { a: 0, b: 0, c: 0 }, Shape::Rect { w: 0, h: 0 });
        println!("{} {} {} {}", std::mem::size_of::<Mixed>(), bit(&m, &m.a), bit(&m, &m.b), bit(&m, &m.c));
        if let Shape::Rect { w, h } = &s { println!("{} {} {}", std::mem::size_of::<Shape>(), bit(&s, w), bit(&s, h)); }
    }
"""


def add_crate(project, source, output="lib.bc"):
    project.write("lib.rs", source)
    project.tool("rustc", "--crate-type=lib", "--crate-name=geo", "-g", "--emit=llvm-bc", "lib.rs", "-o", output)
    project("add", output)


@pytest.fixture(scope="module")
def crate():
    with scratch_project() as project:
        add_crate(project, LIBRARY)
        project.add({"main.c": """
            struct Point { unsigned char x; unsigned long y; };
            unsigned long point_y(const struct Point *);
            int main(void) { return point_y(&(struct Point){1, 42}); }
        """})
        yield project


def figures(found, *names):
    offsets = {member["name"]: member["bit_offset"] for member in found["members"]}
    return [found["size"], *(offsets[name] for name in names)]


def test_layouts_are_the_compilers(crate):
    crate.tool("rustc", "-Awarnings", crate.write("probe.rs", PROBE), "-o", "probe")
    mixed, rect = ([int(word) for word in line.split()] for line in crate.tool("./probe").splitlines())
    assert mixed[1] > mixed[2], "the fields are reordered"
    assert figures(crate.show("geo::Mixed"), "a", "b", "c") == mixed
    assert crate.show("geo::Mixed")["padding"] == mixed[0] - 11
    assert figures(crate.show("geo::Shape::Rect"), "w", "h") == rect
    assert figures(crate.show("geo::Point"), "x", "y") == [16, 0, 64]


def variants(found):
    return {member["name"]: member for member in found["members"] if member["kind"] == "variant"}


def test_enums(crate):
    shape = variants(crate.show("geo::Shape"))
    assert {name: member["value"] for name, member in shape.items()} == {"Empty": 0, "Circle": 1, "Rect": 2}
    assert crate.show(shape["Rect"]["type_id"])["name"] == "geo::Shape::Rect"
    assert [(each["name"], each["value"]) for each in crate.show("geo::Colour")["members"]] == [("Red", 1), ("Blue", 7)]
    niche = variants(crate.show("core::option::Option<&u8>"))
    assert (niche["None"]["value"], niche["Some"]["value"]) == (0, None)


def test_each_option_has_its_own_some(crate):
    for payload, size in (("u8", 2), ("u64", 16)):
        some = crate.show(variants(crate.show(f"core::option::Option<{payload}>"))["Some"]["type_id"])
        assert (some["name"], some["size"]) == (f"core::option::Option<{payload}>::Some", size)
        assert [member["type"] for member in some["members"]] == [payload]
    assert crate("conflicts")["conflicts"] == []


def test_accesses(crate):
    found = crate("accesses", "geo::Mixed")
    assert [(hit["function"], hit["access"], hit["field"]) for hit in found["accesses"]] == [("geo::mixed", "read", "b")]
    assert found["precision"] == "inferred"


def test_the_tag_is_not_a_hole_in_a_variant(crate):
    assert (crate.show("geo::Shape::Rect")["holes"], crate.show("geo::Shape::Rect")["padding"]) == ([], None)


def test_links_beside_c(crate):
    crate("link", "-o", "whole.bc")
    crate.tool(CLANG, "whole.bc", "-o", "whole")
    assert crate.spawn("./whole").returncode == 42


def test_versions_of_a_crate_differ_but_do_not_conflict(project):
    add_crate(project, LIBRARY)
    project("snapshot", "-o", "old.json")
    add_crate(project, LIBRARY.replace("Empty, Circle(u32)", "Circle(u32), Empty"))
    changed = {each["name"]: each["changes"] for each in project("diff", "old.json", status=1)["changed"]}
    assert "the value of 'Empty' changed from 0 to 1" in changed["geo::Shape"]
    add_crate(project, LIBRARY, "older.bc")
    assert project("conflicts")["conflicts"] == []


def test_a_tag_may_be_negative_or_wide(project):
    add_crate(project, """
        #[repr(i8)] pub enum Slope { Down(u8) = -100, Up(u16) = 100 }
        #[repr(u128)] pub enum Reach { Short(u8) = 1, Long(u8) = u128::MAX }
        #[no_mangle] pub static SLOPE: Slope = Slope::Down(5);
        #[no_mangle] pub static REACH: Reach = Reach::Long(6);
    """)
    tags = {member["name"]: int(member["value"]) for name in ("Slope", "Reach") for member in project.show(name)["members"][1:]}
    assert tags == {"Down": -100, "Up": 100, "Short": 1, "Long": 2**128 - 1}
    assert "Down" in project.text("global", "SLOPE") and "Long" in project.text("global", "REACH")
