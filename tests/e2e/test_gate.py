"""The CI gates of docs/guarding.md, run as it is written there."""

import re
import textwrap

from harness import BUILD, CLIENT, ROOT

MANUAL = (ROOT / "docs" / "guarding.md").read_text()
SETUP, GATE, RELEASE, RELEASE_GATE = re.findall(r"```sh\n(.*?)```", MANUAL, re.S)
HEADER = "struct item {\n    long key;\n#ifdef TRACE\n    const char *origin;\n#endif\n    int count;\n};\n"


def shown(command, position=0):
    """What the manual gives as the command's output."""
    return textwrap.dedent(re.findall(rf"    \$ {command}\n((?:    .*\n|\n(?=    ))*)", MANUAL)[position])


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


def test_declaration(project):
    project.write("scale.c", "int scale(double by) { return 2 * by; }")
    project.write("main.c", "int scale(int); int main(void) { return scale(1); }")
    project.tool(CLIENT, "cc", "cc", "-c", "scale.c", "main.c")
    project.tool(CLIENT, "cc", "cc", "scale.o", "main.o", "-o", "app")
    assert project.text("conflicts", status=1) == shown("typelink conflicts", 1)


def test_release_check(project):
    def run(script, point, shape, area):
        project.write("include/geo.h", f"struct point {{ int {point}; }};\nstruct shape;")
        project.write("geo.c", f"""
            #include "include/geo.h"
            struct shape {{ long {shape}; }};
            {area} long geo_area(struct shape *s) {{ return s->area; }}
            struct shape *geo_at(struct point *p) {{ return 0; }}""")
        project.tool("rm", "-f", "libgeo.so")
        return project.spawn("sh", "-c", script)

    project.env["PATH"] = f"{BUILD.resolve()}:{project.env['PATH']}"
    project.write("Makefile", "libgeo.so: geo.c\n\t$(CC) -shared -fPIC -o $@ $^\n")
    assert run(RELEASE, "x, y", "area", "").returncode == 0
    assert run(RELEASE_GATE, "x, y", "cache, area", "").returncode == 0
    broken = run(RELEASE_GATE, "x, z, y", "area", "static")
    assert broken.returncode == 1 and broken.stdout.endswith(shown("typelink diff abi.json"))
    project.write("abi.ignore", "geo_area\npoint\n")
    assert run(RELEASE_GATE, "x, z, y", "area", "static").returncode == 0
