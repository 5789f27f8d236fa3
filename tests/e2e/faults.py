"""What the tests of faults share: ready modules, the daemon's processes, and ways to make trouble."""

import functools
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import pytest

from harness import CLANG, CLIENT, DAEMON, WORKER, Project, Rpc, wait_until

REPORTS = os.environ.get("TYPELINK_REPORTS")
NOBODY = 65534
NOT_FOUND, STORAGE, LIMIT, CANCELLED, NO_DAEMON = 1, 4, 5, 6, 7

unsanitized = pytest.mark.skipif(bool(REPORTS), reason="a sanitizer has its own use of memory")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as a second user")


@functools.cache
def compiled(source, *flags):
    return subprocess.run([CLANG, "-w", "-g", "-emit-llvm", "-c", "-xc", *flags, "-", "-o", "-"], cwd="/",
                          input=source.encode(), stdout=subprocess.PIPE, check=True).stdout


def module_of(name, fields=1):
    """A module, as text IR, that defines `struct name` with that many ints."""
    members = "".join(f"int f{number};" for number in range(fields))
    source = f"struct NAME {{{members}}}; int get_NAME(struct NAME *p) {{return p->f0;}}"
    return compiled(source, "-S").replace(b"NAME", name.encode())


def write_module(project, name, fields=1):
    return project.write(f"{name}.ll", module_of(name, fields))


def add_module(project, name, fields=1):
    return project("add", write_module(project, name, fields))


def sizes(project):
    return {found["name"]: found["size"] for found in project("types")["types"]}


def request(method, id=1, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def notification(method, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params}


def line(message):
    return json.dumps(message).encode() + b"\n"


def has_ended(rpc):
    try:
        return rpc.stream.readline() == b""
    except ConnectionResetError:
        return True


def daemon_of(project):
    """The pid and socket of the daemon, which this starts if need be."""
    project.index.mkdir(exist_ok=True)
    status = project("status")
    return status["pid"], status["socket"]


def result_of(rpc: Rpc, method, **params):
    answer = rpc.call(method, **params)
    assert "result" in answer, answer
    return answer["result"]


def start_client(project, *arguments, client=CLIENT):
    """It heeds Ctrl-C even where the tests run in a shell's background, which ignores that."""
    return subprocess.Popen(["env", "--default-signal=INT", client, "--json", *arguments], cwd=project.folder,
                            env=project.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def outcome(client, status=0):
    output, errors = client.communicate(timeout=120)
    assert client.returncode == status, errors
    return json.loads(output)


def process_field(pid, name):
    with suppress(FileNotFoundError, ProcessLookupError):
        found = re.search(rf"^{name}:\s*(\S+)", Path(f"/proc/{pid}/status").read_text(), re.M)
        return found and found[1]


def is_gone(pid):
    return process_field(pid, "State") in (None, "Z") and process_field(pid, "Threads") in (None, "1")


def resident_mb(pid):
    return int(process_field(pid, "VmRSS")) / 1024


def workers_of(pid):
    everyone = (int(name) for name in os.listdir("/proc") if name.isdigit())
    return [other for other in everyone if other > 1 and process_field(other, "PPid") == str(pid)]


def kill(*pids, using=signal.SIGKILL):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, using)


def crash(pid):
    kill(pid)
    wait_until(lambda: is_gone(pid))


def freeze_worker(project):
    """Starts a daemon with one worker, adds `first`, and makes the next file wait. Returns both pids."""
    project.env["TYPELINK_JOBS"] = "1"
    pid, _ = daemon_of(project)
    add_module(project, "first")
    worker = min(workers_of(pid))
    kill(worker, using=signal.SIGSTOP)
    wait_until(lambda: process_field(worker, "State") == "T")
    return pid, worker


def start_slow_add(project, *paths):
    """A client whose request the daemon has begun. Use it after freeze_worker()."""
    client = start_client(project, "add", *paths)
    pid, _ = daemon_of(project)
    wait_until(lambda: is_waiting_for_worker(pid))
    return client


def is_waiting_for_worker(pid):
    """Whether a thread sleeps in a read of a socket, which only a worker's channel makes it do."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return any("unix_stream" in path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/wchan"))


def files_of(project):
    return {path: path.read_bytes() for path in project.index.rglob("*") if path.is_file()}


class SmallDisk(Project):
    """A project whose index is on a small disk, mounted where only its own commands see it."""

    def __init__(self, folder, holder):
        super().__init__(folder)
        self.inside = ["nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials"]
        self.env["TYPELINK_SOCKET_DIR"] = str(self.folder / "sockets")
        self.index.mkdir()
        self.tool(*self.inside, "mount", "-t", "tmpfs", "-o", "size=3m", "small", self.index)
        self.mount_point, self.index = self.index, Path(f"/proc/{holder}/root{self.index}")

    def run(self, *arguments, **options):
        return self.spawn(*self.inside, CLIENT, *arguments, **options)

    def remount(self, mode):
        self.tool(*self.inside, "mount", "-o", f"remount,bind,{mode}", self.mount_point)

    def fill(self, leaving=0):
        with open(self.index / "filler", "wb", buffering=0) as filler:
            filler.truncate(filler.write(bytes(4 << 20)) - leaving)


def kept_files(project):
    return sorted((project.index / "bitcode").glob("*"))


def query_database(project, sql):
    """The first value that a statement gives. The daemon must not be running."""
    with closing(sqlite3.connect(project.index / "index.db", isolation_level=None)) as database:
        rows = database.execute(sql).fetchall()
    return rows[0][0] if rows else None


def expect_llvm_to_crash(project: Project):
    """Tells scripts/collect_reports.py that this project's daemon is fed damaged bitcode."""
    if REPORTS:
        project.env["ASAN_OPTIONS"] += f":log_path={REPORTS}/damaged:symbolize=0"


def copy_programs(folder, major=None):
    """Returns the path of a copy of the client, with the others beside it; optionally of another major version."""
    folder.mkdir(parents=True)
    own = subprocess.check_output([CLIENT, "--version"]).split()[1]
    for program in (CLIENT, DAEMON, WORKER):
        copy = Path(shutil.copy(program, folder))
        if major:  # the rest stays, since the linker lets other strings share it
            copy.write_bytes(copy.read_bytes().replace(own + b"\0", major.encode() + own[1:] + b"\0"))
    return folder / "typelink"
