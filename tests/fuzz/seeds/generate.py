"""Writes each fuzz target's first inputs to BUILD/corpus, most of them made from tests/cases."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

BUILD = Path(sys.argv[1]).resolve()
CASES = Path(__file__).resolve().parents[2] / "cases"

REQUESTS = [
    {"jsonrpc": "2.0", "id": 12345678901234567890, "method": "version"},
    {"jsonrpc": "2.0", "id": "é\n", "method": "stop", "params": {"wait": True, "cwd": "/a", "program": None}},
    [{"jsonrpc": "2.0", "method": "subscribe", "params": []}, {"id": -1.5e-7}, 3],
]
SELECTORS = ["struct Table", "::a::B<c::D, 3>", '%"class.a::B.12"', "src/a.h:12", "a.h:enum class E", "0badf00d",
             "W<(lambda at w.h:1:5)>", "(anonymous namespace)::f::T"]
COMMANDS = [
    "ccache gcc -c -O2 -DX=1 -I inc -MD -MF a.d -Wp,-MMD,b.d -include x.h -o a.o a.c",
    "clang++ -x c++ a.in -xnone b.cpp c.o -L. -lm -Wl,-z,now -Xlinker -s -shared -oout.so",
    "clang -emit-llvm -S -Xclang -load -mllvm -x --target=arm --sysroot /s -flto=thin - -- a.m",
    "cc -E -M -fsyntax-only --version -### --output=x",
]
HEADERS = ["Content-Length: 2\r\n\r\n{}", "content-length:0\nContent-Type: a/b; charset=utf-8\n\n"]


def keep(target, seeds):
    folder = BUILD / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed if isinstance(seed, bytes) else seed.encode())


def run(*command):
    done = subprocess.run([str(word) for word in command], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def compile_to(output, source, *flags):
    run("clang-22", "-w", "-c", *flags, source, "-o", output)
    return output


def archives(work):
    source = work / "tiny.c"
    source.write_text("int tiny;")
    members = [compile_to(work / "a_name_of_more_than_sixteen_bytes.o", source, "-fembed-bitcode"),
               compile_to(work / "fat.o", source, "-flto", "-ffat-lto-objects", "--target=i386-linux-gnu")]
    yield from (member.read_bytes() for member in members)
    for number, kind in enumerate(["--format=gnu", "--format=bsd", "--thin"]):
        for contents in (members, [source, source]):
            archive = work / f"{number}.a"
            run("llvm-ar-22", kind, "qcs", archive, *contents)
            yield archive.read_bytes()
            archive.unlink()


def snapshots(work, modules):
    """Each with the next, so that some share names."""
    texts = []
    client = [BUILD / "typelink", "--index", work / "index"]
    for module in modules:
        run(*client, "add", shutil.copy(module, work / "one.bc"))
        run(*client, "snapshot", "-o", work / "types.json")
        texts.append((work / "types.json").read_bytes())
    run(*client, "stop")
    return [old + b"\f" + new for old, following in zip(texts, texts[1:]) for new in (old, following)]


def main():
    keep("rpc", [json.dumps(request) + "\n" for request in REQUESTS])
    keep("selector", SELECTORS)
    keep("compiler_arguments", [command.replace(" ", "\n") for command in COMMANDS])
    keep("lsp_framing", HEADERS)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        sources = sorted(path for path in CASES.glob("*/*") if path.suffix in (".c", ".cpp"))
        modules = [compile_to(work / f"{number}.bc", source, "-g", "-emit-llvm", f"-O{number % 2}")
                   for number, source in enumerate(sources)]
        keep("facts", [run(BUILD / "fuzzers" / "print_facts", BUILD / "typelink-worker", module) for module in modules])
        keep("archive", archives(work))
        keep("snapshot", snapshots(work, modules))


main()
