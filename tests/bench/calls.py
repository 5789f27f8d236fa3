"""Scores the call graph and `dead-code` of a program against a traced run of it, at -O0 and at -O2.

Recall is the part of the run's calls through pointers and vtables that the `calls` table has. Share is the number of
such caller-callee pairs in the table, over the number that matching by LLVM function type gives.
"""

import argparse
import bisect
import json
import os
import re
import shlex
import struct
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from accuracy import command_of, compile_to

Pair = tuple[str, str]
OUTSIDE = ""
WORKLOADS = Path(__file__).resolve().with_name("workloads")
SYMBOL = r'[-\w.$]+|"[^"]*"'
TYPE = r"void|ptr|i\d+|half|float|double|x86_fp80|fp128|\{[^}]*\}|<\d+ x \w+>|\[\d+ x \w+\]"
HEAD = re.compile(rf"(^define|\bcall|\binvoke) .*?({TYPE}) (?:\([^@%]*\) )?([@%])({SYMBOL})\((.*)\)")


def function_type(result: str, parameters: str) -> tuple[str, ...]:
    without_attributes = re.sub(r"\((?:[^()]|\([^()]*\))*\)", "", parameters.split(") #")[0])
    return result, *re.findall(rf"(?:^|, )({TYPE})", without_attributes)


def baseline(modules: list[Path], opt: str) -> tuple[set[Pair], set[Pair]]:
    """The direct calls, and each call through a pointer paired with every address-taken function of its type."""
    direct, sites, taken, typed = set[Pair](), set[tuple[str, tuple[str, ...]]](), set[str](), defaultdict(set)
    for module in modules:
        caller = ""
        for line in subprocess.check_output([opt, "-S", "-strip-debug", module], text=True, errors="replace").splitlines():
            head = HEAD.search(line) if " asm " not in line else None
            if head and head[1] == "define":
                caller = head[4]
                typed[function_type(head[2], head[5])].add(caller)
            elif not line.startswith(("declare", "!", "@llvm.", "@__UNIQUE_ID___addressable")):
                taken.update(re.findall(f"@({SYMBOL})", head[5] if head else line))
                if head and head[3] == "@":
                    direct.add((caller, head[4]))
                elif head:
                    sites.add((caller, function_type(head[2], head[5])))
    return direct, {(caller, callee) for caller, kind in sites for callee in typed[kind] & taken}


def code_symbols(*files: Path) -> list[tuple[int, int, str]]:
    rows = map(str.split, subprocess.check_output(["nm", "--defined-only", "-P", *files], text=True).splitlines())
    return [(int(row[2], 16), int(row[3], 16), row[0]) for row in rows if len(row) == 4 and row[1] in "tTwW"]


def traced_calls(entries: list[Any], options: argparse.Namespace, level: str, folder: Path) -> list[set[Pair]]:
    """Each call of a run, under all the names that its two ends have."""
    objects, program = [folder / f"{number}.o" for number in range(len(entries))], folder / "program"
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda entry, output: subprocess.run(
            command_of(entry, options.clang, level, "-g0", "-finstrument-functions-after-inlining", "-o", str(output)),
            cwd=entry["directory"], check=True), entries, objects))
    rest = [*objects, f"-Wl,--version-script={WORKLOADS}/export-nothing.map", "-x", "c", WORKLOADS / "trace.c", "-o", program]
    subprocess.run(f"{options.clang} -w -no-pie {options.link} {shlex.join(map(str, rest))} -lm", shell=True, check=True)
    subprocess.run(options.run, shell=True, cwd=folder, check=True, stdout=subprocess.DEVNULL,
                   env=os.environ | {"CALL_TRACE": str(folder / "trace"), "PROGRAM": str(program), "WORKLOADS": str(WORKLOADS)})
    own = {name for _, _, name in code_symbols(*objects)} - ({"main"} if options.library else set())
    names = defaultdict[tuple[int, int], list[str]](list)
    for start, size, name in code_symbols(program):
        names[start, start + size] += [name] if name in own else []
    spans = sorted(names)

    def at(address: int) -> tuple[int, int]:
        return spans[bisect.bisect_left(spans, (address + 1, 0)) - 1]

    ends = {(at(site - 1), at(callee)) for site, callee in struct.iter_unpack("QQ", (folder / "trace").read_bytes())
            if site <= at(site - 1)[1]}
    return [{(a, b) for a in names[caller] or [OUTSIDE] for b in names[callee]} for caller, callee in ends if names[callee]]


def score(modules: list[Path], run: list[set[Pair]], options: argparse.Namespace, folder: Path) -> str:
    def ask(*arguments: str | Path) -> Any:
        return json.loads(subprocess.check_output([options.build / "typelink", "--index", folder / "index", "--json", *arguments]))

    callees = {callee for call in run for _, callee in call}
    entries = {callee for call in run for caller, callee in call if caller == OUTSIDE}
    run = [call for call in run if min(call)[0] != OUTSIDE]
    try:
        ask("add", *modules)
        rows = ask("sql", "SELECT DISTINCT caller_symbol, callee_symbol, kind FROM calls "
                          "WHERE kind != 'address' AND callee_symbol IS NOT NULL")["rows"]
        roots = [f"--root={name}" for name in sorted(entries)] if options.library else []
        dead = {each["symbol"] for each in ask("dead-code", *roots)["functions"]}
    finally:
        ask("stop")
    direct, by_type = baseline(modules, options.opt)
    listed = {(caller, callee) for caller, callee, _ in rows}
    through = [call for call in run if not call & direct]
    share = len({(caller, callee) for caller, callee, kind in rows if kind != "direct"}) / max(1, len(by_type))
    if not run:
        return f"share {share:.3f}"
    recall = sum(bool(call & listed) for call in through) / max(1, len(through))
    return (f"recall {recall:.3f} of {len(through)}, share {share:.3f}, "
            f"{sum(not call & listed for call in run if call & direct)} direct calls missed, "
            f"{len(dead & callees)} entered functions among {len(dead)} dead ones")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path, help="compile_commands.json; or a list of modules, which gives the share alone")
    parser.add_argument("--run", default='"$PROGRAM"', help="the shell command that runs $PROGRAM, in a scratch folder")
    parser.add_argument("--link", default="", help="further sources and flags for the link")
    parser.add_argument("--library", action="store_true", help="main comes from --link, and what it calls counts as roots")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--clang", default="clang-19")
    parser.add_argument("--opt", default="opt-22")
    options = parser.parse_args()
    if options.input.suffix != ".json":
        with tempfile.TemporaryDirectory() as scratch:
            print(score(list(map(Path, options.input.read_text().splitlines())), [], options, Path(scratch)))
        return
    entries = json.loads(options.input.read_text())
    for level in "-O0", "-O2":
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
            modules = [Path(scratch, f"{number}.bc") for number in range(len(entries))]
            list(pool.map(lambda module, entry: compile_to(module, entry, options.clang, level), modules, entries))
            print(f"{level}: {score(modules, traced_calls(entries, options, level, Path(scratch)), options, Path(scratch))}")


if __name__ == "__main__":
    main()
