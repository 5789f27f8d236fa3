"""Generated records have the layouts that clang itself prints, on each kind of ABI."""

import random
import re

import pytest

from harness import CLANG

TARGETS = ["x86_64-linux-gnu", "i386-linux-gnu", "armv7-linux-gnueabihf", "x86_64-pc-windows-msvc",
           "i386-pc-windows-msvc", "powerpc64-ibm-aix", "avr"]
SCALARS = ["char", "short", "int", "long long", "double", "long double", "void *", "loose", "strict", "colour"]
PRELUDE = ("typedef int loose __attribute__((aligned(2))); typedef short strict __attribute__((aligned(8)));\n"
           "typedef enum colour { RED } colour;\n")


def c_records(dice):
    for number in range(60):
        kinds = SCALARS + [f"R{earlier}" for earlier in range(number)][-4:]
        fields = [f"unsigned m{i} : {dice.randint(1, 9)};" if dice.random() < 0.2 else
                  f"{dice.choice(kinds)} m{i} "
                  f"{dice.choice([''] * 8 + ['__attribute__((aligned(16)))', '__attribute__((packed))'])};"
                  for i in range(dice.randint(1, 5))]
        attribute = dice.choice([""] * 5 + ["__attribute__((packed))", "__attribute__((aligned(2)))"])
        text = f"typedef struct {attribute} R{number} {{ {' '.join(fields)} }} R{number};"
        yield f"#pragma pack(push, 2)\n{text}\n#pragma pack(pop)" if dice.random() < 0.1 else text


def classes(dice):
    for number in range(80):
        near = range(number - number % 8, number)
        bases = [f"{dice.choice(['', 'virtual '])}R{base}" for base in dice.sample(near, min(len(near), dice.randint(0, 3)))]
        fields = [f"{dice.choice(['char', 'int', 'long long'])} m{i};" if not near or dice.random() < 0.8 else
                  f"{dice.choice(['', '[[no_unique_address]]'])} R{dice.choice(near)} m{i};"
                  for i in range(dice.choice([0, 0, 1, 2]))]
        extras = dice.choice(["", "", f"virtual void f{number}() {{}}", f"R{number}() {{}}"])
        yield f"struct R{number} {': ' if bases else ''}{', '.join(bases)} {{ {' '.join(fields)} {extras} }};"


def dumped_layouts(text):
    """By name: size, alignment, the offsets of its own parts, and the first bit of every piece of data in it."""
    layouts = {}
    for dump in text.split("*** Dumping AST Record Layout")[1:]:
        rows = re.findall(r"^ *(\d+)(?::(\d+)-\d+)? \| ( *)(.*)$", dump, re.M)
        size, align = re.search(r"sizeof=(\d+),(?: dsize=\d+,)? align=(\d+)", dump).groups()
        parts, data = {}, []
        for byte, bit, indent, what in rows[1:]:
            offset = 8 * int(byte) + int(bit or 0)
            base = re.match(r"struct (\w+) \((?:primary )?(virtual )?base\)", what)
            if not what.startswith("struct "):
                data.append(offset)
            if len(indent) == 2 and not what.startswith("("):
                parts[(base[1], "virtual-base" if base[2] else "base") if base else
                      (what.removesuffix(" (empty)").split()[-1], "field")] = offset
        layouts[rows[0][3].split()[1]] = int(size), int(align), parts, data
    return layouts


@pytest.mark.parametrize("suffix, generate", [("c", c_records), ("cpp", classes)])
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("has_variables", [True, False])
def test_nothing_is_wrong(project, target, suffix, generate, has_variables):
    records = list(generate(random.Random(f"{target} {has_variables}")))
    uses = [f"R{i} v{i};" if has_variables else f"int size{i} = sizeof(R{i});" for i in range(len(records))]
    project.write(f"a.{suffix}", PRELUDE + "\n".join(records + uses))
    expected = dumped_layouts(project.tool(
        CLANG, f"--target={target}", "-w", "-g", "-fstandalone-debug", "-fno-eliminate-unused-debug-types", "-emit-llvm",
        "-c", f"a.{suffix}", "-Xclang", "-fdump-record-layouts"))
    project("add", "a.bc")
    types = project("types", "R*", "--layout")["types"]
    assert len(types) == len(records)
    virtual_offsets = []
    for found in types:
        size, align, parts, data = expected[found["name"]]
        assert found["size"] == size
        assert found["align"] == align or found["align_inferred"], found["name"]
        assert not (has_variables and found["align_inferred"] and "aix" not in target), found["name"]
        for member in found["members"]:
            if member["kind"] == "virtual-base":
                virtual_offsets.append(member["bit_offset"])
            if member["kind"] != "vptr" and (member["kind"] != "virtual-base" or member["bit_offset"] is not None):
                assert member["bit_offset"] == parts[member["name"], member["kind"]], (found["name"], member["name"])
        for hole in found["holes"]:
            assert not any(0 <= bit - hole["bit_offset"] < hole["bit_size"] for bit in data), found["name"]
        assert found["tail_padding_bits"] is None or max(data, default=-1) < 8 * size - found["tail_padding_bits"]
    # Debug info does not tell a member that lends its padding, nor AIX's second alignment.
    assert virtual_offsets.count(None) <= len(virtual_offsets) * 0.15
