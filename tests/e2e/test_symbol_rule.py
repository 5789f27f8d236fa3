"""`global`, `symbols` and `link` agree with llvm-link on which definition of a symbol wins."""

import random
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from harness import rounds, scratch_project

LINKAGES = ["linkonce", "linkonce_odr", "weak", "weak_odr", "external"]
# The linkage, whether it is in a comdat, whether its own module uses it, and how many elements it has.
copies = st.tuples(st.sampled_from([*LINKAGES, "common", "declared"]), st.booleans(), st.booleans(), st.integers(1, 3))


def module_text(number, choice, linkage, in_comdat, used, length):
    kind = f"[{length} x i32]"
    if linkage == "declared":
        return f"@v = external global {kind}\n@user{number} = global ptr @v\n"
    value = "zeroinitializer" if linkage == "common" else "[" + ", ".join([f"i32 {number + 1}"] * length) + "]"
    in_comdat &= linkage != "common"
    return (f"$v = comdat {choice}\n" * in_comdat
            + f"@v = {linkage.replace('external', '')} global {kind} {value}{', comdat' * in_comdat}\n"
            + f"@user{number} = global ptr @v\n" * used)


def definition_in(text):
    """The linkage and the value, or None."""
    found = re.search(r"^@v = (\w+ )?global \[(\d) x i32\] (?:zeroinitializer|\[i32 (\d))", text, re.M)
    return found and ((found[1] or "external").strip(), [int(found[3] or 0)] * int(found[2]))


@settings(max_examples=rounds(16))
@given(st.sampled_from(["any", "largest"]), st.lists(copies, min_size=2, max_size=4))
@example("any", [("linkonce_odr", True, True, 1), ("weak_odr", True, False, 1)])
@example("any", [("weak_odr", True, False, 1), ("linkonce_odr", True, True, 1)])
@example("any", [("linkonce", False, False, 1), ("linkonce", False, True, 1)])
@example("largest", [("weak", True, True, 1), ("weak", True, True, 3), ("weak", True, True, 2)])
@example("any", [("common", False, False, 1), ("common", False, False, 3)])
def test_every_command_takes_the_definition_that_llvm_link_takes(choice, generated):
    with scratch_project() as project:
        paths = [project.write(f"{number}.ll", module_text(number, choice, *copy)) for number, copy in enumerate(generated)]
        project("add", *paths)
        peer = project.spawn("llvm-link-22", "-S", *paths)
        assert bool(project("symbols", "--duplicates")["symbols"]) == ("multiply defined" in peer.stderr)
        expected = definition_in(peer.stdout)
        if expected:
            project("link", "-o", "all.ll")
            (found,), (symbol,) = project("global", "v")["globals"], project("symbols", "v")["symbols"]
            assert definition_in((project.folder / "all.ll").read_text()) == (symbol["linkage"], found["value"]) == expected


@pytest.mark.parametrize("choice", ["any", "largest"])
def test_a_thousand_symbols_at_once(project, choice):
    """llvm-link stops at two strong copies, and at a comdat by size whose variable it has only seen declared."""
    chance = random.Random(1)
    linkages = [*LINKAGES, "common", "declared"] if choice == "any" else ["weak", "weak_odr", "external", "common"]
    drawn = [[(chance.choice(linkages), chance.random() < 0.5, chance.random() < 0.5, chance.randint(1, 3))
              for _ in range(4)] for _ in range(rounds(1000))]
    symbols = [each for each in drawn if sum(copy[0] == "external" for copy in each) < 2]
    paths = [project.write(f"{number}.ll", "".join(
        re.sub(r"[@$](v|user\d)", rf"\g<0>_{i}", module_text(number, choice, *each[number])) for i, each in enumerate(symbols)))
        for number in range(4)]
    project("add", *paths)
    linked = project.tool("llvm-link-22", "-S", *paths)
    expected = {name: definition_in("@v" + rest) for name, rest in re.findall(r"^@(v_\d+)(.*)", linked, re.M)}
    linkages = {symbol["name"]: symbol["linkage"] for symbol in project("symbols", "v_*")["symbols"]}
    ours = {found["name"]: (linkages[found["name"]], found.get("value")) for found in project("global", "v_*")["globals"]}
    compared = [name for name in expected if expected[name]]
    assert len(compared) > len(symbols) / 2
    assert [(symbols[int(name[2:])], expected[name], ours[name]) for name in compared if ours[name] != expected[name]] == []
