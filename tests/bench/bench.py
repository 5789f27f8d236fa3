"""Times typelink beside its peers on one list of modules, and prints each figure with its ratio."""

import argparse
import json
import shutil
import socket
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import cost_of_command, cost_under, seconds

Figures = dict[str, float]
QUERY_SAMPLE = 200
LARGE_ANSWERS = ["types --layout", "conflicts", "dead-fields", "symbols", "snapshot -o layouts.json",
                 "diff layouts.json", "report -o report.html"]
# Each figure that has a peer, and that peer.
PEERS = {
    "add, s": "only parsing, s", "link, s": "llvm-link, s", "relink after one edit, s": "llvm-link, s",
    "link, MB of memory": "llvm-link, MB of memory", "link, MB of output": "llvm-link, MB of output",
    "add again unchanged, s": "add, s", "replace one module, s": "add, s", "add and list types, s": "pahole, s",
}


@dataclass(frozen=True)
class Bench:
    build: Path
    llvm: Path
    scratch: Path
    modules: list[Path]
    objects: list[Path]
    link: bool

    def run(self, *arguments: str | Path) -> bytes:
        done = subprocess.run([self.build / "typelink", "--index", self.scratch / "index", "--json", *arguments],
                              cwd=self.scratch, stdout=subprocess.PIPE)
        if done.returncode and arguments[0] != "conflicts":
            raise SystemExit(f"typelink {arguments[0]} failed with status {done.returncode}")
        return done.stdout

    def ask(self, *arguments: str) -> Any:
        return json.loads(self.run(*arguments))

    def peers(self) -> Figures:
        figures = {"only parsing, s": cost_of_command([self.build / "parse_only", *self.modules]).seconds}
        if self.link:
            output = self.scratch / "peer.bc"
            cost = cost_of_command([self.llvm / "llvm-link", *self.modules, "-o", output])
            figures |= {"llvm-link, s": cost.seconds, "llvm-link, MB of memory": cost.megabytes,
                        "llvm-link, MB of output": output.stat().st_size / 2**20}
        if self.objects:
            figures["pahole, s"] = cost_of_command(["pahole", "--sizes", *self.objects]).seconds
        return figures

    def changes(self, pid: int) -> Figures:
        original = self.modules[len(self.modules) // 2]
        edited, listing, output = (self.scratch / name for name in ("edited.bc", "modules.txt", "linked.bc"))
        shutil.copy(original, edited)
        listing.write_text("".join(f"{edited if module == original else module}\n" for module in self.modules))
        added = cost_under(pid, lambda: self.run("add", f"@{listing}"))
        figures = {"add, s": added.seconds, "add, MB of memory": added.megabytes,
                   "add and list types, s": added.seconds + seconds(lambda: self.run("types"))}
        if self.link:
            linked = cost_under(pid, lambda: self.run("link", "-o", output))
            figures |= {"link, s": linked.seconds, "link, MB of memory": linked.megabytes,
                        "link, MB of output": output.stat().st_size / 2**20}
        figures["add again unchanged, s"] = seconds(lambda: self.run("add", f"@{listing}"))
        # Naming the values changes the bytes and not the program.
        subprocess.run([self.llvm / "opt", "-passes=instnamer", original, "-o", edited], check=True)
        figures["replace one module, s"] = seconds(lambda: self.run("add", edited))
        if self.link:
            figures["relink after one edit, s"] = seconds(lambda: self.run("link", "-o", output))
        return figures

    def queries(self, socket_path: str) -> Figures:
        types = self.ask("types", "--sort", "modules")["types"]
        sample = types[::max(1, len(types) // QUERY_SAMPLE)]
        figures: Figures = {}
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as answers:
            connection.connect(socket_path)

            def call(method: str, type_id: str) -> None:
                request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {"type": type_id}}
                connection.sendall(json.dumps(request).encode() + b"\n")
                if b'"result"' not in answers.readline()[:64]:
                    raise SystemExit(f"{method} {type_id} failed")

            for method in "show", "where", "uses", "accesses":
                times = [1000 * seconds(lambda: call(method, each["id"])) for each in sample]
                figures |= {f"{method}, median ms": statistics.median(times), f"{method}, slowest ms": max(times)}
        return figures | {f"{line.split(' -o')[0]}, s": seconds(lambda: self.run(*line.split())) for line in LARGE_ANSWERS}

    def one_round(self) -> Figures:
        figures = self.peers()
        (self.scratch / "index").mkdir()
        try:
            status = self.ask("status")
            return figures | self.changes(status["pid"]) | self.queries(status["socket"])
        finally:
            self.run("stop")
            shutil.rmtree(self.scratch / "index")


def read_list(path: Path | None) -> list[Path]:
    lines = path.read_text(encoding="utf-8-sig").splitlines() if path else []
    return [Path(line.strip()).resolve() for line in lines if line.strip()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", type=Path, help="a file that lists the bitcode of one program, in link order")
    parser.add_argument("--objects", type=Path, help="a file that lists the same program's native objects, for pahole")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--llvm", type=Path, required=True, help="the folder of llvm-link and opt")
    parser.add_argument("--runs", type=int, default=3, help="each figure is the best of so many")
    parser.add_argument("--no-link", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.build.resolve(), options.llvm, Path(scratch), read_list(options.modules),
                      read_list(options.objects), not options.no_link)
        rounds = [bench.one_round() for _ in range(options.runs)]
    best = {name: min(figures[name] for figures in rounds) for name in rounds[0]}
    print(f"{len(bench.modules)} modules, best of {options.runs}")
    for name, value in best.items():
        peer = PEERS.get(name, "")
        ratio = f"  {value / best[peer]:6.3f} of {peer.split(',')[0]}" if best.get(peer) else ""
        print(f"{name:28}{value:10.3f}{ratio}")


if __name__ == "__main__":
    main()
