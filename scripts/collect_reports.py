"""Runs a command, and fails if any sanitized process below it makes a report.

The daemon and its workers have no standard error, and a worker's death is only a refused file, so
a passing test proves nothing about them. Their reports go to files, which are read at the end.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

SUPPRESSIONS = Path(__file__).resolve().parents[1] / "tests" / "tsan.supp"

# Tests that damage bitcode on purpose send their reports to files of this name.
DAMAGED = "damaged"


def environment(folder: Path) -> dict[str, str]:
    common = f"log_path={folder}/report:handle_abort=1:handle_sigtrap=1:allocator_may_return_null=1"
    return {
        **os.environ,
        "TYPELINK_REPORTS": str(folder),
        "ASAN_OPTIONS": f"{common}:detect_leaks=1:max_allocation_size_mb=4096:{os.environ.get('ASAN_OPTIONS', '')}",
        "UBSAN_OPTIONS": "print_stacktrace=1",
        "TSAN_OPTIONS": f"{common}:atexit_sleep_ms=0:suppressions='{SUPPRESSIONS}'",
        "G_SLICE": "always-malloc",
        "G_DEBUG": "gc-friendly,fatal-criticals",
    }


def is_excused(name: str, report: str) -> bool:
    """Whether it is a crash inside LLVM, on input that a test damaged."""
    if not name.startswith(DAMAGED) or "LeakSanitizer" in report:
        return False
    if "    #0 " not in report:
        return "failed to allocate" in report and "ERROR" not in report and "runtime error" not in report
    first_stack = report[report.index("    #0 "):].split("\n\n")[0]
    return "libLLVM" in first_stack


def main(command: list[str]) -> int:
    with tempfile.TemporaryDirectory(prefix="typelink-reports-") as name:
        folder = Path(name)
        folder.chmod(0o1777)  # some tests run as a second user
        status = subprocess.call(command, env=environment(folder), close_fds=False)
        reports = {path.name: path.read_text(errors="replace") for path in sorted(folder.iterdir())}
    faults = [report for name, report in reports.items() if report and not is_excused(name, report)]
    for report in faults:
        print(report, file=sys.stderr)
    print(f"sanitizer reports: {len(faults)}, besides {len(reports) - len(faults)} of LLVM on damaged input")
    return status or int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
