"""The check that `make lint` runs on the folders fails on what it should."""

import sys

import pytest

from harness import ROOT


@pytest.mark.parametrize("files, says", [
    ({"model/a.c": '#include "store/b.h"'}, "model/ may not include store/b.h"),
    ({"daemon/a.c": "#include <llvm-c/Core.h>"}, "daemon/ may not use the library"),
    ({"model/a.c": '#include "../store/b.h"'}, "from the top of the tree"),
    ({"daemon/x/a.h": '#include "daemon/y/b.h"', "daemon/y/b.h": '#include "daemon/x/c.h"', "daemon/x/c.h": ""}, "each other"),
    ({"model/a.c": "struct piece {", "client/b.h": "struct piece {"}, "'piece' has a meaning in each"),
    ({"store/a.c": '#include "model/b.h"\n#include <sqlite3.h>', "model/b.h": ""}, None),
])
def test_structure(project, files, says):
    for name, text in files.items():
        project.write(name, text)
    done = project.spawn(sys.executable, ROOT / "scripts" / "check_structure.py")
    assert (done.returncode, says in done.stderr) == (1, True) if says else (done.returncode, done.stderr) == (0, "")
