"""Debug types in the linked program: one copy of each, and none mistaken for another."""

import re

import pytest

from harness import CLANG

ONE_MODULE_A_RUN = "1"


def linked_text(project):
    project("link", "-o", "linked.ll")
    return (project.folder / "linked.ll").read_text()


def definitions(text, name):
    return len(re.findall(rf'DICompositeType\(tag: \w+, name: "{name}",.*elements:', text))


def debug(project, *commands):
    """What gdb says about the linked program."""
    project("link", "-o", "linked.bc")
    project.tool(CLANG, "-g", "linked.bc", "-o", "linked")
    return project.tool("gdb", "-batch", "-nx", *(f"-ex={command}" for command in commands), "linked")


@pytest.fixture(params=["", ONE_MODULE_A_RUN], ids=["one stage", "two stages"])
def staged(project, request):
    project.env["TYPELINK_LINK_RUN_KB"] = request.param
    return project


def test_one_copy_whether_a_pointer_leads_to_a_definition_or_not(staged):
    staged.add({
        "inc/node.h": "typedef struct node { struct node *next; struct body *body; struct never *never; } node;\n",
        "a.c": 'struct never;\n#include "inc/node.h"\nnode a;\nint main(void) { node local = a; return !local.next; }',
        "b.c": '#include "inc/../inc/node.h"\nstruct body { node *owner; long weight; };\nnode b;',
        "c.c": '#include "inc/node.h"\nint c(void) { node local = {0}; return !local.body; }',
    })
    text = linked_text(staged)
    assert definitions(text, "node") == definitions(text, "body") == 1
    assert text.count('DW_TAG_typedef, name: "node"') == 1
    assert "long weight;" in debug(staged, "ptype b.body")


def test_twins_stay_apart_also_behind_pointers(staged):
    staged.write("cfg.h", """
        struct cfg { VALUE; };
        struct inner { struct cfg *cfg; };
        struct outer { struct inner *inner; struct outer *next; };
        struct plain { int same; };
        """)
    for name, value in ("a", "int count"), ("b", "float ratio"), ("c", "int count"):
        main = "int main(void) {}" if name == "a" else ""
        source = f'#include "cfg.h"\nstruct outer {name}; struct plain {name}_plain; {main}'
        staged("add", staged.compile(f"{name}.c", source, ("-g", f"-DVALUE={value}")))
    text = linked_text(staged)
    assert [definitions(text, name) for name in ("cfg", "inner", "outer", "plain")] == [2, 2, 2, 1]
    seen = debug(staged, *(f"ptype {name}.next->inner->cfg" for name in "abc"))
    assert re.findall("count|ratio", seen) == ["count", "ratio", "count"]


def test_a_declaration_is_not_given_one_of_two_definitions(project):
    project.add({
        "handle.h": "struct handle { struct impl *impl; };",
        "a.c": '#include "handle.h"\nstruct impl { int a; }; struct handle a;',
        "b.c": '#include "handle.h"\nstruct impl { float b; }; struct handle b;',
        "c.c": '#include "handle.h"\nstruct handle c;',
    })
    text = linked_text(project)
    assert definitions(text, "handle") == 3
    assert re.search(r'name: "impl".*DIFlagFwdDecl', text)


def test_a_calling_convention_tells_types_apart(project):
    project.write("ops.h", "struct ops { void (ABI *run)(struct ops *); };")
    for name, abi in ("a", ""), ("b", "__attribute__((preserve_most))"):
        project("add", project.compile(f"{name}.c", f'#include "ops.h"\nstruct ops {name};', ("-g", f"-DABI={abi}")))
    assert definitions(linked_text(project), "ops") == 2


def test_local_types_stay_with_their_function(project):
    project.add({
        "local.h": "static inline int get(void) { struct loc { int x; } v = {1}; return v.x; }",
        "a.c": '#include "local.h"\nint b(void);\nint main(void) { return get() + b(); }',
        "b.c": '#include "local.h"\nint b(void) { return get(); }',
    })
    assert definitions(linked_text(project), "loc") == 2


def test_cxx_classes_are_shared_but_not_from_anonymous_namespaces(staged):
    header = """
        template <class T> struct Box { T value; T get() const { return value; } };
        struct Shape { virtual int sides() { return 0; } Box<int> box; };
        namespace { struct Hidden { int x; }; }
        """
    use = '#include "shape.h"\nint {}() {{ Hidden h{{}}; return (new Shape)->box.get() + h.x; }}'
    staged.add({"shape.h": header, "a.cpp": use.format("main"), "b.cpp": use.format("other")})
    text = linked_text(staged)
    assert [definitions(text, name) for name in ("Shape", "Box<int>", "Hidden")] == [1, 1, 2]
    staged.tool("opt-22", "-passes=verify", "-disable-output", "linked.ll")
