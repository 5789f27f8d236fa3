"""verify, and the same hints from add."""

import random

import pytest

from faults import expect_llvm_to_crash
from harness import Project, scratch_project

GOOD = "define i32 @f(i32 %p) {\n  %x = add i32 %p, 1\n  ret i32 %x\n}\n"
DEBUG = """\
define void @f() !dbg !0 {
  ret void, !dbg !3
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!9}
!0 = distinct !DISubprogram(name: "f", unit: !1, file: !2, line: 3, spFlags: DISPFlagDefinition, retainedNodes: !4)
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.c", directory: "/src")
!3 = !DILocation(line: 4, column: 2, scope: !0)
!4 = !{}
!5 = distinct !DISubprogram(name: "g", unit: !1, file: !2, line: 8, spFlags: DISPFlagDefinition)
!9 = !{i32 2, !"Debug Info Version", i32 3}
"""
USE_BEFORE_DEFINITION = "  %a = add i32 %b, 1, !dbg !3\n  %b = add i32 1, 1\n  ret void"

# name: (text, function, line, column, part of the message, parts of the hint)
BROKEN = {
    "temporary": (DEBUG.replace("!4 = !{}", "!4 = <temporary!> !{}"), None, 10, 6,
                  'retainedNodes of !0 (DISubprogram "f") on line 6', ["DIBuilder::finalize()", "finalizeSubprogram"]),
    "inline-temporary": (DEBUG.replace("retainedNodes: !4", "retainedNodes: <0x55d0c8>"), None, 6, None,
                         "Expected no forward declarations!", ["DIBuilder::finalize()"]),
    "opcode": (GOOD.replace("add", "addd"), "f", 2, 8, "'addd'", ["did you mean add", "custom opcode", "intrinsic"]),
    "no-terminator": (GOOD.replace("  ret i32 %x\n", ""), "f", 3, 1, "expected instruction", ["terminator"]),
    "old-load": ("define i32 @f(i32* %p) {\n  %x = load i32* %p\n  ret i32 %x\n}\n", "f", 2, 18, "comma",
                 ["old LLVM", "load i32, ptr"]),
    "old-metadata": ("!0 = metadata !{i32 1}\n", None, 1, 6, "metadata", ["old LLVM"]),
    "old-constant": ("@a = global i32 0\n@b = global i64 mul (i64 ptrtoint (ptr @a to i64), i64 2)\n", None, 2, 17,
                     "mul constexprs", ["old LLVM"]),
    "newer": (GOOD.replace("i32 %p)", "i32 shiny %p)") + '!llvm.ident = !{!0}\n!0 = !{!"clang version 31.0.1"}\n',
              "f", 1, 19, "expected", ["LLVM 31.0.1, which is newer"]),
    "dominance": (GOOD + DEBUG.replace("@f", "@_Z1hv").replace("  ret void", USE_BEFORE_DEFINITION), "h", 6, 3,
                  "does not dominate", ["phi"]),
    "undefined": (GOOD.replace("ret i32 %x", "ret i32 %y"), "f", 3, 11, "'%y'", ["define or declare"]),
    "source": ("#include <stdio.h>\nint main(void) { return 0; }\n", None, None, None, "source code", ["-emit-llvm"]),
    "list": ("a.bc\nb.bc\n", None, None, None, "not LLVM bitcode", ["write @"]),
}


@pytest.fixture(scope="module")
def shared():
    with scratch_project() as made:
        made.index.mkdir()
        yield made


def refusal_matches(project: Project, path):
    """The file's one problem, whose hint add must give too."""
    (problem,) = project("verify", path, status=1)["problems"]
    (refused,) = project("add", path, status=1)["refused"]
    assert problem["path"] == refused["path"] == str(path)
    assert problem["message"] in refused["message"] and problem["hint"] in refused["message"]
    return problem


@pytest.mark.parametrize("name", BROKEN)
def test_broken_text_has_a_place_and_a_remedy(shared, name):
    text, function, line, column, message, hints = BROKEN[name]
    problem = refusal_matches(shared, shared.write(f"{name}.ll", text))
    assert (problem["function"], problem["line"]) == (function, line)
    assert column is None or problem["column"] == column
    assert message in problem["message"]
    assert [hint for hint in hints if hint not in problem["hint"]] == []
    windows = shared.write("wïn dows.ll", b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    (same,) = shared("verify", windows, status=1)["problems"]
    assert {**same, "path": 0, "file": 0} == {**problem, "path": 0, "file": 0}


def test_text_from_windows_is_sound(shared):
    path = shared.write("windows.ll", b"\xef\xbb\xbf" + DEBUG.replace("\n", "\r\n").encode())
    assert shared("verify", path)["problems"] == []
    assert shared("add", path)["warnings"] == []


@pytest.mark.parametrize("old, new, message, hint, function", [
    ("scope: !0)", "scope: !5)", "wrong subprogram", "only the debug info is invalid", "f"),
    ("!llvm.module.flags = !{!9}\n", "", '"Debug Info Version" is missing', "addModuleFlag", None),
])
def test_bad_debug_info_in_sound_code_is_only_a_warning_to_add(shared, old, new, message, hint, function):
    path = shared.write("debug.ll", DEBUG.replace(old, new))
    (problem,) = shared("verify", path, status=1)["problems"]
    assert message in problem["message"] and hint in problem["hint"] and problem["function"] == function
    (warning,) = shared("add", path)["warnings"]
    assert problem["hint"] in warning["message"]


def test_invalid_bitcode_is_placed_in_its_source(shared):
    shared.write("invalid.ll", DEBUG.replace("  ret void", USE_BEFORE_DEFINITION))
    shared.tool("llvm-as-22", "-disable-verify", "-disable-auto-upgrade-debug-info", "invalid.ll")
    problem = refusal_matches(shared, shared.folder / "invalid.bc")
    assert [problem[key] for key in ("function", "file", "line", "column")] == ["f", "/src/a.c", 4, 2]


def test_each_broken_function_is_reported(shared):
    bad = "define void @NAME() {\n  %a = add i32 %a, 1\n  ret void\n}\n"
    path = shared.write("two.ll", bad.replace("NAME", "g") + GOOD + bad.replace("NAME", "h"))
    problems = shared("verify", path, status=1)["problems"]
    assert {(problem["function"], problem["line"]) for problem in problems} == {("g", 2), ("h", 10)}
    assert "two.ll:10:3: in h: " in shared.text("verify", path, status=1)


def with_producer_major(bitcode, digits):
    """The identification block spells "LLVM22" in six-bit characters."""
    def spelled(text):
        alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
        return sum(alphabet.index(letter) << 6 * i for i, letter in enumerate(text))
    bits = int.from_bytes(bitcode[:32], "little")
    (at,) = [at for at in range(200) if bits >> at & (1 << 36) - 1 == spelled("LLVM22")]
    return (bits ^ (spelled("LLVM22") ^ spelled("LLVM" + digits)) << at).to_bytes(32, "little") + bitcode[32:]


def test_unreadable_bitcode_names_its_cause(shared):
    bitcode = shared.compile("whole.c", "int f(int x) { return x; }").read_bytes()
    unreadable = bitcode[:40] + b"\xff" * 64 + bitcode[104:]
    assert "cut short" in refusal_matches(shared, shared.write("short.bc", bitcode[:600]))["message"]
    damaged = refusal_matches(shared, shared.write("damaged.bc", unreadable))
    assert "damaged" in damaged["message"] and "newer" not in damaged["hint"]
    newer = refusal_matches(shared, shared.write("newer.bc", with_producer_major(unreadable, "31")))
    assert "LLVM 31." in newer["hint"] and "newer" in newer["hint"]
    split = shared.compile("split.cpp", "struct A { virtual int f() { return 1; } } a;",
                           ("-flto=thin", "-fsplit-lto-unit"))
    assert "-fno-split-lto-unit" in refusal_matches(shared, split)["hint"]
    for path in (shared.folder / "missing.bc", shared.write("empty.bc", b"")):
        (problem,) = shared("verify", path, status=1)["problems"]
        assert problem["path"] == str(path) and problem["hint"]


def test_damage_never_stops_the_other_files(project):
    expect_llvm_to_crash(project)
    project.index.mkdir()
    bitcode = project.compile("victim.c", "struct s { int a; } v; int f(struct s *p) { return p->a; }",
                              ("-g", "-fdebug-compilation-dir=.")).read_bytes()
    chance = random.Random(5)
    for i in range(30):
        at = chance.randrange(40, len(bitcode))
        project.write(f"many/{i:02}.bc", bitcode[:at] + bytes([chance.randrange(256)]) + bitcode[at + 1:])
    last = project.write("many/last.ll", BROKEN["opcode"][0])
    result = project("verify", "many", status=1)
    assert result["modules"] == 31 and result["problems"][-1]["path"] == str(last)
    assert all(problem["message"] and problem["hint"] for problem in result["problems"])


def test_files_need_no_index(project):
    assert "no problems in 1 module" in project.text("verify", project.write("good.ll", GOOD))
    assert not project.index.exists()


def test_without_paths_it_checks_the_linked_program(project):
    project.add({"a.c": "int f(void) { return 1; }", "b.c": "int g(void) { return 2; }"})
    assert project("verify") == {"problems": [], "modules": 2}
    project.add({"c.c": "int g(void) { return 3; }"})
    (problem,) = project("verify", status=1)["problems"]
    assert problem["path"] is None and "b.bc" in problem["message"]


def test_unrelated_refusals_share_no_hint(project):
    project.index.mkdir()
    paths = ["missing.bc", project.write("empty.bc", b""), project.write("picture.bc", b"\x89PNG\0\0\0\0")]
    hints = [problem["hint"] for problem in project("verify", *paths, status=1)["problems"]]
    assert len(hints) == 3 and len(set(filter(None, hints))) == len(list(filter(None, hints))) > 0
    assert "(null)" not in project.text("verify", *paths, status=1)
