#!/usr/bin/env python3
"""Times a build through `typelink cc` against the same build without it.

Each run is in a fresh copy of the source folder. The shell commands see CC and CXX, which include the launcher when it is
on, and LAUNCHER, which is its path or empty. Prints the median times and their ratio, for a first build and, with
--clean, for a rebuild of the unchanged sources.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUILD = Path(os.environ.get("TYPELINK_BUILD", Path(__file__).resolve().parents[2] / "build")).resolve()


def run(command: str, folder: Path, env: dict[str, str]) -> None:
    done = subprocess.run(command, shell=True, cwd=folder, env=env, capture_output=True, text=True, errors="replace")
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


def check_index(env: dict[str, str]) -> None:
    """A launcher that indexed nothing would look cheap."""
    status = json.loads(subprocess.check_output([BUILD / "typelink", "--json", "status"], env=env))
    if not status["modules"] or status["launcher"]["problems"]:
        sys.exit(f"the index is incomplete: {status}")


def is_no_source(path: Path) -> bool:
    return path.name in (".git", ".typelink") or path.resolve() == BUILD


def time_build(options: argparse.Namespace, launcher: str) -> list[float]:
    with tempfile.TemporaryDirectory(prefix="typelink-bench-") as scratch:
        folder = Path(shutil.copytree(options.source, Path(scratch) / "source", symlinks=True,
                                      ignore=lambda at, names: [name for name in names if is_no_source(Path(at, name))]))
        env = {**os.environ, "TYPELINK_INDEX": f"{scratch}/index", "CCACHE_DISABLE": "1", "LAUNCHER": launcher,
               "CC": f"{launcher} {options.cc}".strip(), "CXX": f"{launcher} {options.cxx}".strip()}
        try:
            run(options.setup, folder, env)
            seconds = []
            for before in [":", options.clean] if options.clean else [":"]:
                run(before, folder, env)
                start = time.monotonic()
                run(options.build, folder, env)
                seconds.append(time.monotonic() - start)
            if launcher:
                check_index(env)
            return seconds
        finally:
            subprocess.run([BUILD / "typelink", "stop"], env=env, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("build", help="the shell command to time")
    parser.add_argument("--setup", default=":", help="a shell command to run first, untimed")
    parser.add_argument("--clean", help="a shell command that removes what the build has made")
    parser.add_argument("--cc", default="gcc")
    parser.add_argument("--cxx", default="g++")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    pairs = [(time_build(options, ""), time_build(options, str(BUILD / "typelink-cc"))) for _ in range(options.runs)]
    for i, name in enumerate(["first build", "rebuild"][:len(pairs[0][0])]):
        plain, launched = (statistics.median(each[i] for each in times) for times in zip(*pairs))
        print(f"{name}: plain {plain:.2f} s, launcher {launched:.2f} s, ratio {launched / plain:.2f}")


if __name__ == "__main__":
    main()
