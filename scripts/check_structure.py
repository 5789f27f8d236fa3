"""check_structure.py [ROOT]: keeps the sources to the table in docs/architecture.md.

It fails on an include against the arrows, on a circle between folders, and on a struct or enum whose
name means two things.
"""

import re
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Iterator

MAY_USE: dict[str, set[str]] = {
    "common": set(),
    "toolchain": {"common"},
    "model": {"common"},
    "store": {"model", "common"},
    "worker": {"model", "toolchain", "common"},
    "daemon": {"store", "model", "toolchain", "common"},
    "client": {"model", "toolchain", "common"},
}
# The start of a library's headers, and the folders that may include them.
LIBRARIES: dict[str, set[str]] = {
    "llvm": {"worker"},
    "elfutils/": {"worker"},
    "dwarf.h": {"worker"},
    "libelf.h": {"toolchain", "worker"},
    "gelf.h": {"toolchain", "worker"},
    "sqlite3": {"store"},
    "uv.h": {"daemon"},
}

Sources = dict[Path, str]


def includes(text: str, openers: str = '<"') -> list[str]:
    return re.findall(rf'^\s*#\s*include\s*[{openers}](.+)[">]', text, re.M)


def against_the_arrows(sources: Sources) -> Iterator[str]:
    for path, text in sources.items():
        own = path.parts[0]
        for header in includes(text):
            other = header.split("/")[0]
            if other in (".", "..") or (other not in (*MAY_USE, "tests") and header in includes(text, '"')):
                yield f"{path}: name {header} from the top of the tree"
            elif other in (*MAY_USE, "tests") and other != own and other not in MAY_USE[own]:
                yield f"{path}: {own}/ may not include {header}"
            elif any(header.startswith(start) and own not in users for start, users in LIBRARIES.items()):
                yield f"{path}: {own}/ may not use the library of {header}"


def circles(sources: Sources) -> Iterator[str]:
    uses: dict[Path, set[Path]] = defaultdict(set)
    for path, text in sources.items():
        uses[path.parent] |= {Path(header).parent for header in includes(text) if Path(header) in sources} - {path.parent}
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        yield "these folders include each other: " + " -> ".join(map(str, reversed(error.args[1])))


def namesakes(sources: Sources) -> Iterator[str]:
    places = defaultdict(list)
    for path, text in sources.items():
        for tag in re.findall(r"^(?:typedef )?(?:struct|enum) (\w+) \{", text, re.M):
            places[tag].append(str(path))
    for tag, paths in places.items():
        if len(paths) > 1:
            yield f"'{tag}' has a meaning in each of {', '.join(paths)}"


def main(root: Path) -> int:
    paths = sorted(path for folder in MAY_USE for path in (root / folder).rglob("*") if path.suffix in (".c", ".h", ".cpp"))
    sources = {path.relative_to(root): path.read_text() for path in paths}
    faults = [*against_the_arrows(sources), *circles(sources), *namesakes(sources)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults or not sources else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if len(sys.argv) > 1 else ".")))
