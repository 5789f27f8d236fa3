"""Whenever a caller that was built against the old library misbehaves with the new one, `diff` says breaking.

A library has many independent parts, each with one change, so that one build tries them all. The caller passes known
values to a part, and both sides print what they see."""

import copy
import random
from dataclasses import dataclass, field

import pytest

from harness import CLIENT, Project

SCALARS = ["signed char", "short", "int", "long", "float", "double", "unsigned"]
PARTS = 40


@dataclass
class Part:
    members: list  # [type, name, the value that the caller gives it]
    parameters: list  # the same; "own" stands for the part's struct
    result: str
    variable: str
    enumerators: list
    virtuals: list
    tag: str = "record"
    extras: str = ""  # more declarations in the struct
    exported: bool = True
    names: dict = field(default_factory=dict)


def some_part(rng, is_cpp):
    members = [[rng.choice(SCALARS), f"m{i}", 11 + i] for i in range(rng.randint(2, 4))]
    parameters = [[rng.choice(SCALARS), f"p{i}", 21 + i] for i in range(rng.randint(1, 3))]
    parameters.insert(rng.randint(0, len(parameters)), [rng.choice(["own", "own *"]), "record", None])
    return Part(members, parameters, rng.choice(SCALARS), rng.choice(SCALARS), ["A", "B", "C"],
                ["v0", "v1", "v2"] if is_cpp else [])


def retype(rng, entries):
    entry = rng.choice([each for each in entries if each[2]])
    entry[0] = rng.choice([each for each in SCALARS if each != entry[0]])


def rotate(items):
    items.append(items.pop(0))


CHANGES = [
    lambda rng, part: retype(rng, part.members),
    lambda rng, part: retype(rng, part.parameters),
    lambda rng, part: rotate(part.members),
    lambda rng, part: rotate(part.enumerators),
    lambda rng, part: part.members.insert(rng.randint(0, len(part.members)), [rng.choice(SCALARS), "added", None]),
    lambda rng, part: part.members.pop(rng.randrange(len(part.members))),
    lambda rng, part: part.parameters.insert(0, [rng.choice(SCALARS), "added", None]),
    lambda rng, part: part.enumerators.insert(rng.randint(0, 3), "ADDED"),
    lambda rng, part: setattr(part, "result", rng.choice(SCALARS)),
    lambda rng, part: setattr(part, "variable", rng.choice(SCALARS)),
    lambda rng, part: setattr(part, "exported", False),
    lambda rng, part: (setattr(part, "tag", "renamed"), retype(rng, part.members)),
]
CPP_CHANGES = [
    lambda rng, part: rotate(part.virtuals),
    lambda rng, part: part.virtuals.insert(rng.randint(0, 3), "added"),
    lambda rng, part: part.virtuals.pop(rng.randrange(3)),
    lambda rng, part: setattr(part, "extras", "~TAG() {}"),
    lambda rng, part: setattr(part, "extras", "virtual void added() {}"),
]
HARMLESS = [
    lambda rng, part: setattr(part, "tag", "renamed"),
    lambda rng, part: part.names.update(m0="other"),
    lambda rng, part: part.enumerators.append("ADDED"),
    lambda rng, part: part.parameters[0].__setitem__(0, "const " + part.parameters[0][0]),
]


def declarations(part, n):
    tag = f"{part.tag}_{n}"
    members = "".join(f"{kind} {part.names.get(name, name)}; " for kind, name, _ in part.members)
    parameters = ", ".join(f"{kind.replace('own', 'struct ' + tag)} {name}" for kind, name, _ in part.parameters)
    text = f"struct {tag} {{ {members}{part.extras.replace('TAG', tag)} }};\n"
    text += f"enum mode_{n} {{ {', '.join(f'{each}_{n}' for each in part.enumerators)} }};\n"
    if part.virtuals:
        text += f"struct object_{n} {{ {''.join(f'virtual int {each}() = 0; ' for each in part.virtuals)}}};\n"
        text += f"extern object_{n} *instance_{n};\n"
    return text + f"extern {part.variable} variable_{n};\n", f"{part.result} run_{n}({parameters}, enum mode_{n} mode)"


# Without these, a class whose vtable the library does not emit is only declared in its DWARF.
ALL_CLASSES = {"g++": ["-femit-class-debug-always"], "clang++-22": ["-fstandalone-debug"]}


def library_part(part, n):
    text, signature = declarations(part, n)
    reach = "->" if any(kind.endswith("own *") for kind, _, _ in part.parameters) else "."
    seen = {name: f"record{reach}{part.names.get(name, name)}" for _, name, value in part.members if value}
    seen |= {name: name for _, name, value in part.parameters if value}
    prints = "".join(f'printf("{name}=%g ", (double){seen[name]}); ' for name in sorted(seen))
    if part.virtuals:
        bodies = "".join(f"int {each}() {{ return {sum(each.encode())}; }} " for each in part.virtuals)
        text += f"namespace {{ struct : object_{n} {{ {bodies}}} made_{n}; }} object_{n} *instance_{n} = &made_{n};\n"
    return (f"{text}{part.variable} variable_{n} = 33;\n{'' if part.exported else 'static '}{signature} "
            f'{{ {prints}printf("%d ", mode == B_{n}); return 44; }}\n')


def caller_part(part, n):
    text, signature = declarations(part, n)
    passed = ", ".join(str(value or ("&record" if "*" in kind else "record")) for kind, _, value in part.parameters)
    calls = "".join(f'printf("%d ", instance_{n}->{each}()); ' for each in part.virtuals)
    return (f"{text}{signature};\nstatic void call_{n}(void) {{ "
            f"struct record_{n} record = {{ {', '.join(str(value) for _, _, value in part.members)} }}; "
            f'printf("%g %g ", (double)run_{n}({passed}, B_{n}), (double)variable_{n}); {calls}}}\n')


def whole(parts, write, is_cpp):
    body = "".join(write(part, n) for n, part in enumerate(parts))
    return "#include <stdio.h>\n#include <stdlib.h>\n" + (f'extern "C" {{\n{body}}}\n' if is_cpp else body)


@pytest.mark.parametrize("seed, compiler, name", [(1, "gcc", "lib.c"), (2, "clang-22", "lib.c"), (3, "g++", "lib.cpp"),
                                                  (4, "clang++-22", "lib.cpp")])
def test_a_caller_that_misbehaves_was_foretold(project, seed, compiler, name):
    rng, is_cpp = random.Random(seed), name.endswith(".cpp")
    old = [some_part(rng, is_cpp) for _ in range(PARTS)]
    new, changes = copy.deepcopy(old), HARMLESS + CHANGES + (CPP_CHANGES if is_cpp else [])
    for n, part in enumerate(new):
        changes[n % len(changes)](rng, part)
    for folder, parts in (("old", old), ("new", new)):
        project.write(f"{folder}/{name}", whole(parts, library_part, is_cpp))
        side = Project(project.folder / folder)
        side.tool(CLIENT, "cc", compiler, "-w", "-g", *ALL_CLASSES.get(compiler, []), "-shared", "-fPIC", name, "-o", "lib.so")
        side("snapshot", "--exported", "-o", "abi.json")
        side.stop()
    table = ", ".join(f"call_{n}" for n in range(PARTS))
    project.write("call" + name, whole(old, caller_part, is_cpp) + f"static void (*calls[])(void) = {{ {table} }};"
                  "int main(int count, char **words) { calls[atoi(words[1])](); }")
    project.tool(compiler, "-w", "call" + name, "-Lold", "-l:lib.so", "-Wl,-z,lazy", "-o", "caller")

    def output(folder, n):
        return project.spawn("./caller", n, env={"LD_LIBRARY_PATH": folder}).stdout

    misbehaving = {n for n in range(PARTS) if output("old", n) != output("new", n)}
    harmless = {n for n in range(PARTS) if n % len(changes) < len(HARMLESS)}
    assert len(misbehaving) > PARTS // 3 and not misbehaving & harmless
    for file in ("abi.json", "lib.so"):
        changed = project("diff", f"old/{file}", f"new/{file}", status=1)["changed"]
        foretold = {int(each["name"].split("::")[0].split("_")[-1]) for each in changed if each["breaking"]}
        assert misbehaving - foretold == set() and harmless & foretold == set(), file


def test_a_class_that_the_new_library_only_declares_is_named(project):
    for side, virtual in ("old", ""), ("new", "virtual void f();"):
        project.write("lib.cpp", f"struct box {{ {virtual} int n; }}; int get(box *b) {{ return b->n; }}")
        project.tool("g++", "-g", "-shared", "-fPIC", "lib.cpp", "-o", f"{side}.so")
    done = project.run("diff", "old.so", "new.so")
    assert "'box'" in done.stderr and "-femit-class-debug-always" in done.stderr
