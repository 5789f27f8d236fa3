"""opcodes."""

import re
from collections import Counter

import pytest

from harness import place

SHARED = "inline unsigned ratio(unsigned a, unsigned b) { return a / b; }\n"
SOURCES = {
    "ratio.h": SHARED,
    "a.cpp": """
        #include "ratio.h"
        void risky();
        namespace n { unsigned twice(unsigned a, unsigned b) { return ratio(a, b) + b / a / a; } }
        int guarded(int *p, double d) {
            try { risky(); } catch (...) { return -d; }
            switch (*p) { case 1: risky(); break; case 7: __sync_fetch_and_add(p, 2); }
            return __sync_val_compare_and_swap(p, 1, 2);
        }
        """,
    "b.cpp": '#include "ratio.h"\nunsigned once(unsigned a) { return ratio(100, a); }',
}


@pytest.mark.parametrize("level, inlined_copies", [("-O0", 1), ("-O2", 2)])
def test_census_agrees_with_llvm_dis(project, level, inlined_copies):
    modules = project.add(SOURCES, ("-g", level))
    project.tool("llvm-link-22", *modules, "-o", "all.bc")
    listing = project.tool("llvm-dis-22", "all.bc", "-o", "-")
    expected = Counter(re.findall(r"^  (?:%\S+ = )?(?:\w*tail )?([a-z_]+)\b", listing, re.MULTILINE))
    rows = project("opcodes")["opcodes"]
    assert {row["opcode"]: row["count"] for row in rows} == expected and expected["cmpxchg"] == 1
    assert rows == sorted(rows, key=lambda row: (-row["count"], row["opcode"]))
    found = {row["function"]: (row["count"], place(row["location"])) for row in project("opcodes", "udiv")["functions"]}
    assert found == {"n::twice": (2, "a.cpp:3"), "ratio": (inlined_copies, "ratio.h:1")}
    assert "n::twice" in project.text("opcodes", "udiv")


def test_without_debug_info_and_with_odd_opcodes(project):
    project.add(SOURCES, ())
    assert [(row["function"], row["symbol"]) for row in project("opcodes", "udiv")["functions"]] == [
        ("n::twice", "_ZN1n5twiceEjj"), ("ratio", "_Z5ratiojj")]
    assert project("opcodes", "frem")["functions"] == []
    assert "udiv" in project("opcodes", "udvi", status=1)["error"]["data"]["suggestions"]
