"""accuracy.py COMPILE_COMMANDS: scores `typelink accesses` against clang's syntax tree, at -O0 and at -O2.

The unit is (function, struct, scalar field, read or write), for the structs of a C program that have a tag. Only fields
that the source names somewhere count, and copies of whole structs and addresses do not.
"""

import argparse
import json
import shlex
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Node = dict[str, Any]
Fact = tuple[str, str, str, str]
ARITHMETIC = {"_Bool", "char", "double", "enum", "float", "int", "long", "short"}


@dataclass
class Unit:
    """What one walk over a file's syntax tree finds."""

    fields: dict[str, tuple[str, str]] = field(default_factory=dict)
    touches: dict[str, set[tuple[str, str]]] = field(default_factory=dict)
    mentions: dict[str, set[str]] = field(default_factory=dict)

    def note_fields(self, record: Node) -> None:
        for member in record.get("inner", []):
            if member["kind"] != "FieldDecl" or "name" not in member:
                continue
            spelling = member["type"].get("desugaredQualType", member["type"]["qualType"])
            if spelling[-1] != "]" and ("*" in spelling or ARITHMETIC & set(spelling.split())):
                self.fields[member["id"]] = record["name"], member["name"]

    def walk(self, owner: str, root: Node) -> None:
        pending = [(root, "", True)]
        while pending:
            node, use, evaluated = pending.pop()
            kind = node.get("kind")
            if kind == "RecordDecl" and node.get("tagUsed") == "struct" and node.get("name"):
                self.note_fields(node)
            elif kind == "MemberExpr" and evaluated:
                self.touches.setdefault(owner, set()).update((node["referencedMemberDecl"], how) for how in use.split())
            elif "name" in node.get("referencedDecl", {}):
                self.mentions.setdefault(owner, set()).add(node["referencedDecl"]["name"])
            evaluated &= kind != "UnaryExprOrTypeTraitExpr"
            pending += [(child, "" if position else use_of_operand(node, use), evaluated)
                        for position, child in enumerate(node.get("inner", []))]


def use_of_operand(node: Node, own_use: str) -> str:
    if node.get("kind") == "CompoundAssignOperator" or node.get("opcode") in ("++", "--"):
        return "read write"
    if node.get("opcode") == "=":
        return "write"
    if node.get("castKind") == "LValueToRValue":
        return "read"
    return own_use if node.get("kind") == "ParenExpr" else ""


def command_of(entry: Node, clang: str, *flags: str) -> list[str]:
    words = entry.get("arguments") or shlex.split(entry["command"])
    if "-o" in words:
        words = words[:words.index("-o")] + words[words.index("-o") + 2:]
    return [clang, *words[1:], "-w", *flags]


def stated(entry: Node, clang: str, level: str) -> set[Fact]:
    """The accesses in the functions that the file emits."""
    dump = subprocess.check_output(command_of(entry, clang, level, "-fsyntax-only", "-Xclang", "-ast-dump=json"),
                                   cwd=entry["directory"])
    unit, exported, private = Unit(), {""}, set[str]()
    for node in json.loads(dump)["inner"]:
        name = node["name"] if node["kind"] == "FunctionDecl" else ""
        unit.walk(name, node)
        (private if name and (node.get("inline") or node.get("storageClass") == "static") else exported).add(name)
    emitted, reached = set[str](), exported - private
    while reached:
        emitted |= reached
        reached = {callee for name in reached for callee in unit.mentions.get(name, ())} - emitted
    return {(name, *unit.fields[member], how) for name in emitted - {""}
            for member, how in unit.touches.get(name, ()) if member in unit.fields}


def compile_to(bitcode: Path, entry: Node, clang: str, level: str) -> None:
    subprocess.run(command_of(entry, clang, level, "-g", "-emit-llvm", "-o", str(bitcode)), cwd=entry["directory"], check=True)


def reported(client: Path, folder: str) -> set[Fact]:
    command = [str(client), "--index", f"{folder}/index", "--json"]
    query = ("SELECT function, name, field, access FROM accesses JOIN types ON id = type_id "
             "WHERE access != 'address' AND NOT whole")
    try:
        subprocess.run([*command, "add", folder], check=True, stdout=subprocess.DEVNULL)
        return {(a, b, c, d) for a, b, c, d in json.loads(subprocess.check_output([*command, "sql", query]))["rows"]}
    finally:
        subprocess.run([*command, "stop"], stdout=subprocess.DEVNULL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", type=Path)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--clang", default="clang-19")
    options = parser.parse_args()
    entries = json.loads(options.commands.read_text())
    for level in "-O0", "-O2":
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
            same = [options.clang] * len(entries), [level] * len(entries)
            truth = set[Fact]().union(*pool.map(stated, entries, *same))
            list(pool.map(compile_to, [Path(folder, f"{number}.bc") for number in range(len(entries))], entries, *same))
            named = {fact[1:3] for fact in truth}
            found = {fact for fact in reported(options.build / "typelink", folder) if fact[1:3] in named}
        right = len(truth & found)
        print(f"{level}: recall {right / len(truth):.3f}, precision {right / len(found):.3f}, of {len(truth)} accesses")


if __name__ == "__main__":
    main()
