"""kill -9 of the daemon or a worker, and what a power cut leaves."""

import os
import signal

import pytest

from faults import (NO_DAEMON, add_module, crash, daemon_of, freeze_worker, is_gone, kept_files, kill, outcome,
                    query_database, request, sizes, start_slow_add, workers_of, write_module)
from harness import Rpc, wait_until


def test_what_add_confirmed_survives(project):
    add_module(project, "kept", 3)
    before = project("types", "--layout")
    pid, _ = daemon_of(project)
    crash(pid)
    assert project("types", "--layout") == before and daemon_of(project)[0] != pid


@pytest.mark.parametrize("moment", [1, 140, 300])
def test_a_crash_in_a_large_add_leaves_only_whole_modules(project, moment):
    names = [f"m{number}" for number in range(300)]
    add_module(project, "m0", 1)
    paths = [str(write_module(project, name, 2)) for name in names]
    pid, address = daemon_of(project)
    with Rpc(address) as rpc:
        rpc.send(request("add", paths=paths, progress=True))
        while rpc.receive()["params"]["done"] < moment:
            pass
        workers = workers_of(pid)
        crash(pid)
    wait_until(lambda: all(map(is_gone, workers)))
    stored = project("types", "--layout")["types"]
    modules = project("modules")["modules"]
    assert sorted(f"{found['name']}.ll" for found in stored) == sorted(os.path.basename(m["path"]) for m in modules)
    assert "m0" in sizes(project) and all(found["size"] == 4 * len(found["members"]) for found in stored)
    assert len(kept_files(project)) == len(modules)
    assert project("add", *paths)["refused"] == []
    assert sizes(project) == dict.fromkeys(names, 8)
    project.stop()
    assert query_database(project, "PRAGMA integrity_check") == "ok"


def test_a_stuck_worker_dies_with_the_daemon_and_the_client_is_told(project):
    pid, worker = freeze_worker(project)
    client = start_slow_add(project, write_module(project, "slow"))
    crash(pid)
    assert outcome(client, status=2)["error"]["code"] == NO_DAEMON
    wait_until(lambda: is_gone(worker))
    assert list(sizes(project)) == ["first"]


@pytest.mark.parametrize("using, says", [(signal.SIGKILL, "was killed"), (signal.SIGSYS, "crashed")])
def test_a_worker_that_dies_costs_one_file(project, using, says):
    pid, worker = freeze_worker(project)
    paths = [write_module(project, "first", 5), write_module(project, "second")]
    client = start_slow_add(project, *paths)
    kill(worker, using=using)
    kill(worker, using=signal.SIGCONT)
    (refusal,) = outcome(client, status=1)["refused"]
    assert refusal["path"] == str(paths[0]) and says in refusal["message"]
    assert sizes(project) == {"first": 4, "second": 4} and daemon_of(project)[0] == pid


def test_a_worker_that_dies_while_idle_costs_nothing(project):
    _, worker = freeze_worker(project)
    crash(worker)
    assert add_module(project, "second")["added"] == 1


def test_the_next_daemon_finishes_a_sweep(project):
    pid, _ = freeze_worker(project)
    client = start_slow_add(project, write_module(project, "slow"))  # nothing is swept during an add
    project("remove", "first.ll")
    assert len(kept_files(project)) == 1
    crash(pid)
    client.communicate()
    assert sizes(project) == {} and kept_files(project) == []
    project.stop()
    assert query_database(project, "SELECT count(*) FROM type") == 0


def test_stray_copies_are_reclaimed_but_not_the_users_files(project):
    users = project.write(".typelink/bitcode/mine.bc", b"BC")
    add_module(project, "kept")
    project.stop()
    before = kept_files(project)
    for name in ("0" * 32, "0" * 32 + ".AbC123", ".typelink-0badf00d"):
        project.write(f".typelink/bitcode/{name}", b"BC")
    daemon_of(project)
    assert kept_files(project) == before and users in before


@pytest.mark.parametrize("length", [None, 0, 100])
@pytest.mark.parametrize("command", [("add", "cut.ll"), ("refresh",)])
def test_adding_again_repairs_a_copy_that_a_power_cut_spoiled(project, length, command):
    add_module(project, "cut")
    (copy,) = kept_files(project)
    whole = copy.read_bytes()
    crash(daemon_of(project)[0])
    if length is None:
        copy.unlink()
    else:
        copy.write_bytes(whole[:length])
    assert sizes(project) == {"cut": 4}
    (project.folder / "cut.ll").rename(project.folder / "away")  # or the link would read that
    assert "cut.ll" in project.run("link", "-o", "out.bc").stderr and not (project.folder / "out.bc").exists()
    (project.folder / "away").rename(project.folder / "cut.ll")
    assert project(*command)["replaced"] == 1
    assert copy.read_bytes() == whole and project("link", "-o", "out.bc")["modules"] == 1
    assert project(*command)["unchanged"] == 1


def test_a_power_cut_that_tears_the_log_loses_only_the_last_changes(project):
    add_module(project, "early")
    log = project.index / "index.db-wal"
    synced = log.stat().st_size
    add_module(project, "late")
    crash(daemon_of(project)[0])
    os.truncate(log, synced + 5000)
    (project.index / "index.db-shm").unlink()
    assert sizes(project) == {"early": 4} and len(kept_files(project)) == 1
    assert project("add", "late.ll")["added"] == 1
