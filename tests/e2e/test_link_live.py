"""link --live gives the program of a fresh link, after any edit."""

import os
import re
import signal
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from harness import CLANG, rounds, scratch_project, wait_until
from test_link_equivalence import modules, write_modules

SOURCES = {
    "shared.h": "struct job { int id; }; template <class T> T twice(T n) { return n + n; } int one(job *), two();",
    "a.cpp": '#include "shared.h"\nstatic int helper() { return 1; } int one(job *j) { return helper() + j->id; }',
    "b.cpp": '#include "shared.h"\nstatic int helper() { return 20; } int two() { job j{}; return twice(helper()) + j.id; }',
    "main.cpp": '#include "shared.h"\nextern "C" int printf(const char *, ...);\n'
                'int main() { job j{}; printf("%d\\n", one(&j) + two()); }',
}
EDITS = [
    ("int one(job *) { return 5; }", "45"),
    ("static int helper() { return 3; } int more() { return 4; } int one(job *) { return helper() + more(); }", "47"),
    ('struct Early { int n; Early() : n(9) {} } early; int one(job *) { return early.n; } asm("# a comment");', "49"),
    ("int one(job *) { return twice(3L); }", "46"),
    ("int one(job *) { return twice(4); }", "48"),
    ("int one(job *) { return 0; }", "40"),
]


def output_of(project, bitcode):
    project.tool("clang++-22", bitcode, "-o", "linked")
    return project.tool("./linked").strip()


def workers(project):
    tasks = Path(f"/proc/{project('status')['pid']}/task")
    return [int(pid) for children in tasks.glob("*/children") for pid in children.read_text().split()]


@pytest.mark.parametrize("flags", [("-g",), ("-g", "-flto")])
def test_everyday_edits_are_patched(project, flags):
    project.add(SOURCES, flags)
    assert project("link", "--live", "-o", "live.bc")["patched"] is None
    assert project("link", "--live", "-o", "live.bc")["patched"] == 0
    for source, printed in EDITS:
        project.add({"a.cpp": f'#include "shared.h"\n{source}'}, flags)
        result = project("link", "--live", "-o", "live.bc")
        assert (result["patched"], output_of(project, "live.bc")) == (1, printed), result
    text = project.tool("llvm-dis-22", "live.bc", "-o", "-")
    assert (text.count("!DICompileUnit("), text.count('name: "job"')) == (3, 1)
    assert not re.search(r"Early|a comment|global_ctors|!\{.*typelink", text)


def test_a_changed_shared_type_is_linked_anew(project):
    project.add({"a.c": "struct impl { int n; }; int get(struct impl *p) { return p->n; }",
                 "b.c": "struct impl *handle; int main(void) { return 0; }"})
    project("link", "--live", "-o", "live.bc")
    project.add({"a.c": "struct impl { long wide, n; }; int get(struct impl *p) { return p->n; }"})
    result = project("link", "--live", "-o", "live.bc")
    assert result["patched"] is None and "type" in result["notes"][0]
    project.tool(CLANG, "live.bc", "-o", "linked")
    assert "long wide" in project.tool("gdb", "-batch", "-ex", "ptype handle", "linked")


def test_another_winner_is_linked_anew(project):
    project.add({"a.c": "__attribute__((weak)) int f(void) { return 1; } int main(void) { return f(); }", "b.c": "int b;"})
    project("link", "--live", "-o", "live.bc")
    project.add({"b.c": "int f(void) { return 0; }"})
    assert project("link", "--live", "-o", "live.bc")["patched"] is None
    assert output_of(project, "live.bc") == ""


def test_a_killed_worker_costs_only_time_and_an_idle_one_leaves(project):
    project.env["TYPELINK_LIVE_SECONDS"] = "2"
    project.add(SOURCES)
    project("link", "--live", "-o", "live.bc")
    for pid in workers(project):
        os.kill(pid, signal.SIGKILL)
    assert project("link", "--live", "-o", "live.bc")["patched"] is None
    assert output_of(project, "live.bc") == "41"
    wait_until(lambda: not workers(project))


def living(project, bitcode):
    """What the entries and constructors reach, and the assembly; without the numeric suffixes of statics.
    A body that is only there for inlining equals the real one, so any copy of it will do."""
    text = project.tool("opt-22", "-passes=globaldce", "-S", bitcode)
    bodies = dict(re.findall(r"(?ms)^define (?!available_externally)[^@]*@([\w.]+)(.*?^})", text))

    def unfold(name, depth):
        body = bodies.get(name, "")
        return re.sub(r"@([\w.]+)", lambda found: unfold(found[1], depth - 1) if depth else "", body) + name.split(".")[0]

    return ({name: unfold(name, 3) for name in bodies if name.startswith("entry")},
            re.findall(r"(?m)^(?:module asm|@llvm.global_ctors).*", text))


@settings(max_examples=rounds(6))
@given(st.lists(modules(), min_size=3, max_size=5), st.lists(st.tuples(st.integers(0, 4), modules()), min_size=2, max_size=5),
       st.sampled_from(["4", ""]))
def test_a_series_of_edits_against_llvm_link(descriptions, edits, run_kilobytes):
    with scratch_project() as project:
        project.env["TYPELINK_LINK_RUN_KB"] = run_kilobytes
        for position, module in [(0, descriptions[0]), *edits]:
            descriptions[position % len(descriptions)] = module | {"pic": 2}
            paths = write_modules(project, descriptions)
            project("add", *paths)
            peer = project.spawn("llvm-link-22", *paths, "-o", "peer.bc")
            project("link", "--live", "-o", "live.bc", status=1 if peer.returncode else 0)
            assert peer.returncode or living(project, "live.bc") == living(project, "peer.bc")


@settings(max_examples=rounds(4))
@given(st.lists(modules(), min_size=3, max_size=6), st.integers(0, 2))
def test_slices_against_llvm_link(descriptions, root):
    with scratch_project() as project:
        paths = write_modules(project, descriptions)
        project("add", *paths)
        if project.spawn("llvm-link-22", *paths, "-o", "peer.bc").returncode == 0:
            project("link", "--root", f"entry{root}", "-o", "slice.bc")
            assert living(project, "slice.bc")[0] == {f"entry{root}": living(project, "peer.bc")[0][f"entry{root}"]}
