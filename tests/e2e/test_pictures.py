"""show --format svg, and graph."""

import json
import re
from xml.etree import ElementTree

import pytest

from harness import scratch_project

SVG = "{http://www.w3.org/2000/svg}"
ODD_NAME = 'Odd"] --> x; \\N &amp; `#9;` </text>'


@pytest.fixture(scope="module")
def shapes():
    with scratch_project() as project:
        project.write("a.cpp", """
            struct script {};
            template <class T> struct B { T *item; };
            struct Far { int n; };
            struct Point { int x, y; Far *far; };
            struct Shape { virtual ~Shape() {} Shape *next; };
            struct Circle : Shape { union { Point centre; long bits; }; Point edge; B<script> b; } circle;
            struct Scene { Circle *circle; } scene;
            struct Flags { char a; int b : 3; long c; char big[100000]; short end; } flags;
            union Either { char a[9]; long b; } either;
            struct Hub { int n; };
            struct Renamed { Hub *hub; } renamed;
            Far far; script s;
            """ + "".join(f"struct Spoke{i} {{ Hub hub; }} spoke{i};" for i in range(200)))
        text = project.tool("clang-22", "-g", "-fstandalone-debug", "-S", "-emit-llvm", "a.cpp", "-o", "-")
        spelled = "".join(f"\\{byte:02X}" for byte in (ODD_NAME + "\x01").encode())
        project("add", project.write("a.ll", text.replace('name: "Renamed"', f'name: "{spelled}"')))
        yield project


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter(SVG + "text")]


def blocks(svg):
    """(class, first bit in its band, bits) for each rectangle."""
    rects = [group.find(SVG + "rect") for group in ElementTree.fromstring(svg).iter(SVG + "g")]
    left = min(int(rect.get("x")) for rect in rects)
    return [(rect.get("class"), (int(rect.get("x")) - left) // 8, int(rect.get("width")) // 8) for rect in rects]


def test_svg_draws_members_holes_and_bit_fields_to_scale(shapes):
    svg = shapes.text("show", "Flags", "--format", "svg")
    assert blocks(svg) == [("field", 0, 8), ("bits", 8, 3), ("hole", 11, 53), ("field", 64, 64),
                           *[("field", 0, 128)] * 3, ("field", 0, 16), ("hole", 16, 48)]
    assert {"struct Flags", "cache line 0", "cache line 1562", "⋮ 99952 bytes more"} < set(texts(svg))
    assert blocks(shapes.text("show", "Either", "--format", "svg")) == [("field", 0, 72), ("field", 0, 64),
                                                                        ("hole", 72, 56)]
    both = shapes.text("show", "Flags", "--format", "svg", "--reorganize")
    assert "Reorganized: 100016 bytes, which saves 8 bytes" in texts(both)


def edges(project, *arguments):
    """(from, members, to, kind), as Graphviz reads them."""
    graph = json.loads(project.tool("dot", "-Tdot_json", input=project.text("graph", *arguments)))
    names = [node["label"].split("\\n")[0] for node in graph["objects"]]
    kinds = {"empty": "base", "none": "embeds", "vee": "points"}
    return {(names[edge["tail"]], edge.get("label", ""), names[edge["head"]], kinds[edge["arrowhead"]])
            for edge in graph.get("edges", [])}


def test_graph_goes_as_deep_as_asked(shapes):
    near = {("Circle", "", "Shape", "base"), ("Circle", "centre, edge", "Point", "embeds"),
            ("Circle", "b", "B<script>", "embeds"), ("Scene", "circle", "Circle", "points")}
    assert edges(shapes, "Circle", "--depth", "0") == set()
    assert edges(shapes, "Circle") == near
    assert edges(shapes, "Circle", "--depth", "2") - near == {
        ("Point", "far", "Far", "points"), ("Shape", "next", "Shape", "points"),
        ("B<script>", "item", "script", "points")}
    mermaid = shapes.text("graph", "Circle", "--format", "mermaid")
    assert sorted(re.findall(r"n\d+ (==>|-->|-\.->)", mermaid)) == ["-->", "-->", "-.->", "==>"]


def test_graph_of_a_hub_says_what_it_leaves_out(shapes):
    result = shapes("graph", "Hub")
    assert not result["complete"] and "--nodes" in result["notes"][0]
    assert "and 142 more" in result["graph"]
    assert "Odd" in result["graph"]  # the only pointer is not crowded out
    assert len(edges(shapes, "Hub", "--nodes", "1000")) == 201


def test_names_stay_text(shapes):
    (odd,) = shapes("types", "Odd*")["types"]
    for selector, name in ("B<script>", "B<script>"), (odd["id"], ODD_NAME + "\ufffd"):
        assert f"struct {name}" in texts(shapes.text("show", selector, "--format", "svg"))
        assert name in texts(shapes.text("graph", selector, "--format", "svg"))
        label = re.search(r'^  n0\["([^"<>`\\]*)<br>', shapes.text("graph", selector, "--format", "mermaid"), re.M)[1]
        assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == name


def test_svg_graph_needs_graphviz(shapes):
    done = shapes.run("graph", "Circle", "--format", "svg", env={**shapes.env, "PATH": str(shapes.folder)})
    assert (done.returncode, done.stdout) == (2, "")
    assert "install the package graphviz" in done.stderr
    with shapes.connect() as rpc:
        assert "Circle" in texts(rpc.call("graph", type="Circle", format="svg")["result"]["graph"])
