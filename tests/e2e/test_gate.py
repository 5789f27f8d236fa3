"""The CI gate of docs/guarding.md, run as it is written there."""

import re
import textwrap

from harness import BUILD, ROOT

MANUAL = (ROOT / "docs" / "guarding.md").read_text()
SETUP, GATE = re.findall(r"```sh\n(.*?)```", MANUAL, re.S)
HEADER = "struct item {\n    long key;\n#ifdef TRACE\n    const char *origin;\n#endif\n    int count;\n};\n"


def shown(command):
    """What the manual gives as the command's output."""
    return textwrap.dedent(re.search(rf"    \$ {command}\n((?:    .*\n|\n(?=    ))*)", MANUAL).group(1))


def test_gate(project):
    def run_gate(flags):
        project.write("Makefile", f"app: a.o b.o c.o\n\t$(CC) -o $@ $^\na.o b.o c.o: Makefile\n{flags}\n")
        project.tool("rm", "-f", "a.o", "b.o", "c.o")
        return project.spawn("sh", "-c", GATE)

    project.env["PATH"] = f"{BUILD.resolve()}:{project.env['PATH']}"
    project.write("item.h", HEADER)
    project.write("a.c", '#include "item.h"\nint main(void) { return 0; }')
    for name in "bc":
        project.write(f"{name}.c", f'#include "item.h"\nint {name}(struct item *it) {{ return it->count; }}')
    project.write("Makefile", "app: a.o b.o c.o\n\t$(CC) -o $@ $^\n")
    project.tool("sh", "-ec", SETUP)
    assert (project.folder / "types.json").read_text() == re.search(r"```json\n(.*?)```", MANUAL, re.S).group(1)
    assert run_gate("").returncode == 0

    one_file = run_gate("b.o: CPPFLAGS = -DTRACE")
    assert one_file.returncode == 1 and "error: item has 2 layouts in app" in one_file.stdout
    every_file = run_gate("CPPFLAGS = -DTRACE")
    assert every_file.returncode == 1 and every_file.stdout.endswith(shown("typelink diff types.json"))
    project.tool("sh", "-ec", SETUP)
    assert run_gate("CPPFLAGS = -DTRACE").returncode == 0
