"""Wall time and peak memory of a piece of work."""

import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def anonymous_megabytes(pid: int) -> float:
    """Of a process and all its descendants."""
    total = 0.0
    with suppress(OSError):  # any of them may end meanwhile
        status = Path(f"/proc/{pid}/status").read_text().splitlines()
        total += sum(int(line.split()[1]) / 1024 for line in status if line.startswith("RssAnon"))
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(anonymous_megabytes(int(child)) for child in children.read_text().split())
    return total


def cost_under(pid: int, work: Callable[[], object]) -> Cost:
    peak, finished = 0.0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not finished.wait(SAMPLE_SECONDS):
            peak = max(peak, anonymous_megabytes(pid))

    threading.Thread(target=watch, daemon=True).start()
    elapsed = seconds(work)
    finished.set()
    return Cost(elapsed, peak)


def cost_of_command(command: Sequence[str | Path]) -> Cost:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        messages: list[str] = []
        cost = cost_under(process.pid, lambda: messages.append(process.communicate()[1]))
    if process.returncode:
        raise SystemExit(f"{command[0]} failed with status {process.returncode}:\n{messages[0]}")
    return cost
