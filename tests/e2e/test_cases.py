"""The programs of tests/cases, each of a kind that trips up other tools, unoptimised and optimised."""

import pytest

from answers import accesses, holes, offsets, users
from harness import place


@pytest.fixture(params=["-O0", "-O2"])
def load(request, project):
    def load_case(case, *flags):
        project.add_case(case, request.param, *flags)
        return project("types", "--layout")["types"]

    load_case.optimized = request.param == "-O2"
    return load_case


def summary(types):
    return [(each["name"], place(each["location"]), each["size"]) for each in types]


def test_bit_fields(project, load):
    ctl, wire = load("bitfields-packed-zero-width")
    assert summary([ctl, wire]) == [("ctl", "a.c:6", 8), ("wire", "a.c:1", 5)]
    assert (ctl["align"], wire["align"]) == (4, 1)
    assert [(m["bit_offset"], m["bit_size"]) for m in wire["members"]] == [(0, 5), (5, 6), (11, 27)]
    assert [(m["bit_offset"], m["bit_size"]) for m in ctl["members"]] == [(0, 1), (4, 4), (32, 2), (40, 8)]
    assert (holes(wire), wire["tail_padding_bits"], wire["padding"]) == ([], 2, 0)
    assert (holes(ctl), ctl["tail_padding_bits"], ctl["padding"]) == ([(1, 3), (8, 24), (34, 6)], 16, 6)
    assert accesses(project, "wire") == {"set_hops write hops"}
    assert accesses(project, "ctl") == {"get_gain read gain"}


def test_byte_offsets(project, load):
    types = load("byte-offset-field-access")
    assert summary(types) == [("link", "task.h:1", 8), ("task", "task.h:2", 24), ("timer", "task.h:3", 8)]
    assert offsets(types[1]) == {"id": 0, "state": 32, "node": 64, "ticks": 128}
    assert [each["padding"] for each in types] == [0, 0, 0]
    assert accesses(project, "task") == {"task_id read id", "task_stop write state", "task_new write state",
                                         "wake write state", "ticks_of address ticks"}
    assert accesses(project, "timer") == {"timer_arm write armed"}
    assert users(project, "task") == {"task_id", "task_stop", "task_new", "wake", "ticks_of"}


def test_constructor_homing(project, load):
    belt, gear = load("constructor-homing", "-fno-standalone-debug")
    assert summary([belt, gear]) == [("Belt", "gear.h:2", None), ("Gear", "gear.h:1", 16)]
    assert (offsets(gear), holes(gear), gear["modules"]) == ({"size": 0, "teeth": 64}, [(8, 56)], 1)
    assert (belt["defined"], belt["declared_size"], belt["padding"], belt["holes"]) == (False, 8, None, [])
    assert "incomplete" in project.text("show", "Belt")
    assert "-fstandalone-debug" in project("show", "Belt")["notes"][0]
    assert accesses(project, "Gear") == {"gear_teeth read teeth", "Gear::Gear write size", "Gear::Gear write teeth"}
    (length,) = project("accesses", "Belt")["accesses"]
    assert (length["function"], length["access"], length["field"]) == ("belt_length", "read", None)
    assert length["bit_offset"] == 32


def test_constructor_homing_with_standalone_debug_info(project, load):
    belt, _ = load("constructor-homing", "-fstandalone-debug")
    assert (belt["size"], offsets(belt), holes(belt)) == (8, {"width": 0, "length": 32}, [(16, 16)])
    assert accesses(project, "Belt") == {"belt_length read length"}


def test_function_local_structs(project, load):
    types = load("function-local-structs")
    assert summary(types) == [("note::tmp", "a.c:3", 4), ("scan::tmp", "a.c:7", 16), ("scan::tmp", "a.c:10", 6),
                              ("tally::tmp", "b.c:3", 4)]
    assert (offsets(types[1]), holes(types[1])) == ({"c": 0, "d": 64}, [(8, 56)])
    assert [users(project, each["id"]) for each in types] == [{"note"}, {"scan"}, {"scan"}, {"tally"}]
    assert accesses(project, "note::tmp") == {"note write n"}
    assert accesses(project, "a.c:10") == {"scan write whole"}
    assert len(project("show", "tmp")["types"]) == 4


def test_structs_returned_as_a_pair(project, load):
    point, split = load("literal-return-sroa")
    assert summary([point, split]) == [("point", "div.h:2", 16), ("split", "div.h:1", 16)]
    (pair,) = [each for each in project("ir-types")["ir_types"] if each["name"] is None]
    assert (pair["body"], pair["location"]) == ("{ i64, i64 }", None)
    assert pair["source_types"] == [point["id"], split["id"]]
    assert users(project, "split") == {"divide", "last_digit"}
    assert users(project, "point") == {"diagonal"}
    assert users(project, "{i64, i64}") == {"divide", "diagonal", "last_digit"}
    assert project("types", "--unused")["types"] == []
    named = {each for each in accesses(project, "split") if not each.endswith("whole")}
    assert named == (set() if load.optimized else {"divide write quot", "divide write rem", "last_digit read rem"})


def test_mutual_recursion(project, load):
    book, lender, shelf = types = load("opaque-mutual-recursion")
    assert summary(types) == [("book", "b.c:2", 24), ("lender", "c.c:1", None), ("shelf", "a.c:2", 16)]
    assert [place(each) for each in book["definitions"] + shelf["definitions"]] == ["b.c:2", "c.c:4", "a.c:2", "c.c:3"]
    assert (offsets(book), holes(book)) == ({"pages": 0, "home": 64, "next": 128}, [(16, 48)])
    assert (offsets(shelf), shelf["tail_padding_bits"]) == ({"first": 0, "count": 64}, 32)
    assert (book["members"][1]["type_id"], shelf["members"][0]["type_id"]) == (shelf["id"], book["id"])
    assert (lender["defined"], lender["modules"], users(project, "lender")) == (False, 0, {"has_lender"})
    assert accesses(project, "book") == {"book_next read next", "shelve write home"}
    assert accesses(project, "shelf") == {"shelf_count read count", "shelve write first"}


def test_one_name_with_two_layouts(project, load):
    job_a, job_b, queue, range_a, range_b = types = load("same-name-different-layout")
    assert summary(types) == [("job", "a.c:1", 16), ("job", "b.c:1", 8), ("queue", "a.c:3", 8),
                              ("range", "a.c:2", 8), ("range", "b.c:2", 8)]
    assert (offsets(job_a), offsets(job_b)) == ({"tag": 0, "cost": 64}, {"prio": 0, "tries": 16, "cost": 32})
    assert (offsets(range_a), offsets(range_b)) == ({"lo": 0, "hi": 32}, {"hi": 0, "lo": 32})
    assert [place(each) for each in queue["definitions"]] == ["a.c:3", "b.c:3"]
    head = queue["members"][0]
    assert (head["type_id"], head["type_candidates"]) == (None, [job_a["id"], job_b["id"]])
    assert (accesses(project, "a.c:job"), accesses(project, "b.c:job")) == ({"a_cost read cost"}, {"b_cost read cost"})
    assert (users(project, "a.c:range"), users(project, "b.c:range")) == ({"a_low"}, {"b_low"})


def test_one_shape_with_two_names(project, load):
    grams, meters, parcel = types = load("same-shape-merged")
    assert summary(types) == [("grams", "units.h:1", 4), ("meters", "units.h:2", 4), ("parcel", "units.h:3", 12)]
    assert (offsets(parcel), holes(parcel)) == ({"zone": 0, "weight": 32, "length": 64}, [(8, 24)])
    assert [member["type_id"] for member in parcel["members"]] == [None, grams["id"], meters["id"]]
    assert [users(project, each["id"]) for each in types] == [{"net_weight"}, {"stretch"}, set()]
    assert accesses(project, "grams") == {"net_weight read value"}
    assert accesses(project, "meters") == {"stretch read value", "stretch write value"}
    assert [each["name"] for each in project("uses", "parcel")["globals"]] == ["sample"]


def test_templates_over_private_types(project, load):
    types = load("templates-anon-namespace")
    key, box = "(anonymous namespace)::Key", "store::Box<(anonymous namespace)::Key>"
    assert sorted(summary(types)) == [(key, "a.cpp:2", 2), (key, "b.cpp:2", 8), (box, "box.h:2", 4),
                                      (box, "box.h:2", 16), ("store::Box<float>", "box.h:2", 8),
                                      ("store::Box<int>", "box.h:2", 8)]
    assert (project.show("Box<int>")["modules"], holes(project.show("Box<int>"))) == (2, [(8, 24)])
    for file, function, item_offset in ("a.cpp", "a_get", 16), ("b.cpp", "b_get", 64):
        own_key = project.show(f"{file}:Key")
        (own_box,) = [each for each in types if each["members"][-1]["type_id"] == own_key["id"]]
        assert offsets(own_box) == {"used": 0, "item": item_offset}
        assert users(project, own_key["id"]) == users(project, own_box["id"]) == {function}
        assert accesses(project, own_key["id"]) == {f"{function} read id", f"{function} write id"}


def test_typedefs_and_path_spellings(project, load):
    gap, span = load("typedef-anon-path-alias")
    assert summary([gap, span]) == [("gap_t", "span.h:2", 16), ("span_t", "span.h:1", 16)]
    assert span["definitions"] == [{"file": str(project.folder / "inc/span.h"), "line": 1}]
    assert (span["typedefs"], span["modules"], holes(span)) == (["extent_t", "span_t"], 3, [(8, 56)])
    assert project.show("extent_t")["id"] == span["id"]
    assert accesses(project, "span_t") == {"span_width read width", "extent_clear write width"}
    assert users(project, "gap_t") == {"gap_width"}


def test_unions_and_flexible_arrays(project, load):
    blob, cell, union, pair = types = load("union-flex-initializer")
    assert summary(types) == [("blob", "a.c:9", 16), ("cell", "a.c:1", 16), (None, "a.c:3", 8), (None, "a.c:6", 8)]
    assert (offsets(cell), holes(cell), cell["members"][1]["type_id"]) == ({"kind": 0, None: 64}, [(8, 56)], union["id"])
    assert (offsets(union), offsets(pair)) == ({"small": 0, "real": 0, None: 0}, {"row": 0, "col": 32})
    assert (offsets(blob), holes(blob)) == ({"stamp": 0, "len": 64, "data": 80}, [(72, 8)])
    assert (blob["members"][2]["bit_size"], blob["members"][2]["type"]) == (0, "short[]")
    assert accesses(project, "cell") == accesses(project, "a.c:6") == {"set_col write col"}
    assert accesses(project, "blob") == {"blob_at read data"}
    unnamed = [each for each in project("ir-types")["ir_types"] if each["name"] is None]
    assert {cell["id"], blob["id"]} <= {source for each in unnamed for source in each["source_types"]}


def test_virtual_bases(project, load):
    device, modem, reader, writer = types = load("virtual-base-diamond")
    assert summary(types) == [("Device", "a.cpp:1", 4), ("Modem", "a.cpp:4", 40), ("Reader", "a.cpp:2", 16),
                              ("Writer", "a.cpp:3", 24)]
    assert (offsets(reader), reader["padding"]) == ({"Device": 96, "_vptr$Reader": 0, "in": 64}, 0)
    assert (offsets(writer), writer["tail_padding_bits"]) == ({"Device": 128, "_vptr$Writer": 0, "out": 64}, 32)
    assert [(m["kind"], m["name"], m["bit_offset"]) for m in modem["members"]] == [
        ("base", "Reader", 0), ("base", "Writer", 128), ("field", "baud", 256), ("virtual-base", "Device", 288)]
    assert (holes(modem), modem["tail_padding_bits"]) == ([(96, 32), (264, 24)], 0)
    assert accesses(project, device["id"]) == {"reader_serial read serial"}
    assert accesses(project, "Writer") == accesses(project, "Modem.out") == {"set_out write out"}
