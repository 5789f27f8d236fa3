"""Input that is cut, scrambled, cyclic, absurdly deep or not UTF-8."""

import re

import pytest

from faults import add_module, compiled, daemon_of, expect_llvm_to_crash, module_of, sizes, write_module
from harness import Rpc

SOURCE = "struct whole {int a; long b;}; struct whole one;"


@pytest.mark.parametrize("spoil", [
    lambda whole: b"", lambda whole: whole[:4], lambda whole: whole[:len(whole) // 2],
    lambda whole: whole[:200] + bytes(len(whole) - 200), lambda whole: b"\0\1\2\3" * 50, lambda whole: b"define oops",
], ids=["empty", "magic only", "half", "zero tail", "no format", "bad text"])
def test_a_damaged_replacement_is_refused_by_name_and_the_rest_goes_in(project, spoil):
    path = project.write("whole.bc", compiled(SOURCE))
    project("add", path)
    project.write("whole.bc", spoil(compiled(SOURCE)))
    report = project("add", write_module(project, "before"), path, write_module(project, "after"), status=1)
    assert [refusal["path"] for refusal in report["refused"]] == [str(path)]
    assert sizes(project) == {"whole": 16, "before": 4, "after": 4}


def module_with(nodes):
    """Text IR with a global `odd` of the type !10, which `nodes` describe from there on."""
    return "\n".join([
        "@odd = global i64 0, !dbg !3",
        "define i64 @peek() !dbg !6 {\n%value = load i64, ptr @odd, !dbg !8\nret i64 %value\n}",
        "!llvm.dbg.cu = !{!0}", "!llvm.module.flags = !{!2}",
        "!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug, "
        "globals: !{!3})",
        '!1 = !DIFile(filename: "odd.cpp", directory: "/")', '!2 = !{i32 2, !"Debug Info Version", i32 3}',
        "!3 = !DIGlobalVariableExpression(var: !4, expr: !DIExpression())",
        '!4 = distinct !DIGlobalVariable(name: "odd", scope: !0, file: !1, type: !10, isDefinition: true)',
        '!5 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)',
        '!6 = distinct !DISubprogram(name: "peek", file: !1, type: !7, spFlags: DISPFlagDefinition, unit: !0)',
        "!7 = !DISubroutineType(types: !{!5})", "!8 = !DILocation(line: 1, scope: !6)",
        *(f"!{number} = {node}" for number, node in enumerate(nodes, 10)), ""]).encode()


def struct(name, holds, tag="member", extra=""):
    named = f'name: "{name}", ' if name else ""
    field = 'name: "in", ' if name and tag == "member" else ""
    return (f"distinct !DICompositeType(tag: DW_TAG_structure_type, {named}file: !1, line: 1, size: 64, "
            f"elements: !{{!DIDerivedType(tag: DW_TAG_{tag}, {field}baseType: !{holds}, size: 64{extra})}})")


def derived(tag, base):
    name = 'name: "alias", ' if tag == "typedef" else ""
    return f"distinct !DIDerivedType(tag: DW_TAG_{tag}, {name}baseType: !{base})"


def chain(link, length):
    """`link(holds)` nested that deep inside struct Odd."""
    return [struct("Odd", 11), *(link(number + 1) for number in range(11, 11 + length)), derived("typedef", 5)]


def doubling(depth):
    """Each level holds the next twice, so that unfolding it would never end."""
    def level(holds):
        member = f"!DIDerivedType(tag: DW_TAG_member, baseType: !{holds}, size: 64)"
        return f"distinct !DICompositeType(tag: DW_TAG_union_type, size: 64, elements: !{{{member}, {member}}})"
    return chain(level, depth)


ODD = {
    "holds itself": [struct("Odd", 10)],
    "hold each other": [struct("Odd", 11), struct("Even", 10)],
    "nameless and holds itself": [struct("Odd", 11), struct(None, 11)],
    "derives from itself": [struct("Odd", 10, "inheritance")],
    "derives virtually from itself": [struct("Odd", 10, "inheritance", ", flags: DIFlagVirtual")],
    "typedef of itself": [struct("Odd", 11), derived("typedef", 11)],
    "pointer to itself": [struct("Odd", 11), derived("pointer_type", 11)],
    "const of itself": [struct("Odd", 11), derived("const_type", 11)],
    "array of itself": [struct("Odd", 11), "distinct !DICompositeType(tag: DW_TAG_array_type, baseType: !11, "
                                           "elements: !{!DISubrange(count: 2)})"],
    "function of itself": [struct("Odd", 11), derived("pointer_type", 12), "!DISubroutineType(types: !{!11, !11})"],
    "its own scope": [struct("Odd", 5).replace("file:", "scope: !10, file:")],
    "deep pointers": chain(lambda base: derived("pointer_type", base), 5000),
    "deep named structs": chain(lambda holds: struct(f"S{holds}", holds), 1500),
    "deep bases": chain(lambda holds: struct(f"S{holds}", holds, "inheritance"), 1500),
    "deep nameless structs": chain(lambda holds: struct(None, holds), 1500),
    "doubling": doubling(60),
    "huge offsets": [struct("Odd", 5, extra=", offset: 9223372036854775807")
                     .replace("1, size: 64", f"1, size: {2 ** 64 - 1}")],
}
QUERIES = [("status", {}), ("types", {"layout": True, "limit": 20}), ("ir-types", {}), ("dead-fields", {"limit": 20}),
           ("conflicts", {}), ("show", {"type": "Odd", "reorganize": True}), ("show", {"type": "Odd", "format": "c"}),
           ("show", {"type": "Odd", "format": "svg"}), ("global", {"name": "odd"}),
           *((method, {"type": "Odd"}) for method in ("where", "uses", "accesses", "related", "graph"))]


@pytest.mark.parametrize("shape", ODD)
def test_odd_metadata_does_no_harm_to_later_queries(project, shape):
    expect_llvm_to_crash(project)
    project.env["TYPELINK_WORKER_SECONDS"] = "20"
    add_module(project, "sound")
    pid, address = daemon_of(project)
    done = project.run("add", project.write("odd.ll", module_with(ODD[shape])))
    assert done.returncode == 0, done.stderr
    with Rpc(address) as rpc:
        for method, params in QUERIES:
            answer = rpc.call(method, **params)
            assert "result" in answer, (method, params, answer["error"])
    assert project.show("Odd")["size"] == (None if shape == "huge offsets" else 8)
    assert project.show("sound")["size"] == 4 and daemon_of(project)[0] == pid


def test_names_that_are_not_utf8_are_mended(project):
    text = module_of("BAD").replace(b'"<stdin>"', b'"caf\\E9.c"').replace(b'"f0"', b'"f\\FF"')
    text = re.sub(rb"([%@])([\w.]*BAD)", rb'\1"\2"', text).replace(b"BAD", b"b\\C3\\28d")
    project("add", project.write("bad.ll", text.replace(b"clang version", b"cl\\FFng version")))
    with project.connect() as rpc:  # it decodes strictly
        (found,) = rpc.call("show", type="b\ufffd(d")["result"]["types"]
        assert (found["members"][0]["name"], found["location"]["file"]) == ("f\ufffd", "/caf\ufffd.c")
        assert "cl\ufffdng" in rpc.call("modules")["result"]["modules"][0]["producer"]
        assert rpc.call("ir-types")["result"]["ir_types"][0]["name"] == "struct.b\ufffd(d"
