"""Many clients, clients that misbehave, and how a daemon comes and goes."""

import os
import select
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, suppress

import pytest

from faults import (LIMIT, NO_DAEMON, add_module, copy_programs, daemon_of, freeze_worker, has_ended, is_gone, kill,
                    line, outcome, request, resident_mb, sizes, start_client, start_slow_add, unsanitized,
                    write_module)
from harness import CLIENT, DAEMON, Rpc, wait_until


@pytest.mark.parametrize("depth", [0, 30])
def test_64_first_clients_share_one_daemon(project, depth):
    project.index = project.folder.joinpath(*["deep-dir"] * depth, ".typelink")
    project.env["TYPELINK_INDEX"] = str(project.index)
    project.index.mkdir(parents=True)
    clients = [start_client(project, "status") for _ in range(64)]
    assert len({outcome(client)["pid"] for client in clients}) == 1


def test_no_add_is_lost_to_a_daemon_that_is_leaving(project):
    paths = [write_module(project, f"m{number}") for number in range(32)]
    clients = []
    for number, path in enumerate(paths):
        clients.append(start_client(project, "add", path))
        if number % 8 == 7:
            assert outcome(clients.pop(-4))["added"] == 1
            project("stop", "--wait")
    assert all(outcome(client)["added"] == 1 for client in clients)
    assert len(sizes(project)) == len(paths)


def test_an_idle_daemon_leaves_and_clients_of_that_moment_are_served(project):
    project.env["TYPELINK_IDLE_SECONDS"] = "1"
    add_module(project, "kept")
    pid, address = daemon_of(project)
    wait_until(lambda: not os.path.exists(address))
    answers = [outcome(client) for client in [start_client(project, "status") for _ in range(16)]]
    assert is_gone(pid) and {answer["modules"] for answer in answers} == {1}


def test_a_request_that_a_leaving_daemon_never_read_goes_to_the_next(project):
    _, address = daemon_of(project)
    version = project("status")["version"]
    project.stop()
    with socket.socket(socket.AF_UNIX) as leaving:
        leaving.bind(address)
        leaving.listen()
        client = start_client(project, "add", write_module(project, "late"))
        with leaving.accept()[0] as connection:
            connection.recv(4096)
            connection.sendall(b'{"jsonrpc":"2.0","id":1,"result":{"version":"%s"}}\n' % version.encode())
            assert select.select([connection], [], [], 30)[0]
            os.unlink(address)
    assert outcome(client)["added"] == 1


def flood(rpc, text):
    """Sends until the daemon stops taking more, and returns how much it took."""
    rpc.socket.settimeout(0.3)
    sent = 0
    with suppress(TimeoutError):
        while sent < 1 << 26:
            rpc.socket.sendall(text)
            sent += len(text)
    return sent


def test_stalled_clients_block_nobody_and_do_not_keep_the_daemon(project):
    add_module(project, "wide", 200)
    pid, address = daemon_of(project)
    with Rpc(address) as deaf, Rpc(address) as halfway, Rpc(address) as subscriber:
        subscriber.send(request("subscribe"))
        halfway.send(b'{"jsonrpc":"2.0","id":')
        assert flood(deaf, line(request("show", type="wide")) * 100) < 1 << 21
        with Rpc(address) as hasty:
            hasty.send(line(request("show", type="wide")) * 100)
        assert add_module(project, "other")["added"] == 1
        halfway.send(b'5,"method":"version"}\n')
        assert halfway.receive()["id"] == 5
        project("stop")
        assert is_gone(pid)


@unsanitized
def test_clients_that_hold_half_a_large_line_share_one_budget(project):
    project.env["TYPELINK_MAX_REQUEST_MB"] = "4"
    pid, address = daemon_of(project)
    before = resident_mb(pid)
    with ExitStack() as stack:
        holders = [stack.enter_context(Rpc(address)) for _ in range(60)]
        for holder in holders:
            holder.send(b" " * (3 << 20))
        assert resident_mb(pid) - before < 60, "they sent 180 MB"
        assert holders[0].receive()["error"]["code"] == LIMIT
        holders[0].send(b"the rest is skipped\n")
        assert "result" in holders[0].call("version")
        assert "result" in holders[-1].call("version"), "the most recent line is kept"


def test_clients_that_leave_large_answers_unread_share_one_budget(project):
    project.env["TYPELINK_MAX_REQUEST_MB"] = "1"
    _, address = daemon_of(project)
    with ExitStack() as stack:
        deaf = [stack.enter_context(Rpc(address)) for _ in range(6)]
        watcher = select.poll()
        for each in deaf:
            each.send(request("version", id="x" * 900_000))
            watcher.register(each.socket, select.POLLHUP)
        wait_until(lambda: len(watcher.poll(0)) == 4)
        assert sum(each.stream.readline().endswith(b"}\n") for each in deaf) == 2


def test_ctrl_c_cancels_a_long_request(project):
    pid, worker = freeze_worker(project)
    client = start_slow_add(project, write_module(project, "slow"))
    assert list(sizes(project)) == ["first"], "queries go on meanwhile"
    client.send_signal(signal.SIGINT)
    client.communicate(timeout=30)
    wait_until(lambda: is_gone(worker))
    assert add_module(project, "next")["added"] == 1
    assert sorted(sizes(project)) == ["first", "next"] and daemon_of(project)[0] == pid


def test_the_daemon_keeps_nothing_of_the_build_that_started_it(project):
    reading, writing = os.pipe()
    subprocess.run([CLIENT, "add", write_module(project, "one")], cwd=project.folder, env=project.env, check=True,
                   stdin=writing, stdout=writing, stderr=writing, pass_fds=[writing])
    os.close(writing)
    watcher = select.poll()
    watcher.register(reading, select.POLLHUP)
    assert watcher.poll(0)
    os.close(reading)
    pid, _ = daemon_of(project)
    assert os.getsid(pid) == pid and os.readlink(f"/proc/{pid}/cwd") == "/"


def test_the_daemon_leaves_when_its_index_is_deleted(project):
    add_module(project, "old")
    pid, address = daemon_of(project)
    with Rpc(address) as connected:
        shutil.rmtree(project.index)
        add_module(project, "new")
        wait_until(lambda: is_gone(pid))
        assert has_ended(connected)
    assert list(sizes(project)) == ["new"] and not os.path.exists(address)


def test_a_daemon_whose_socket_was_cleaned_away_makes_room(project):
    add_module(project, "kept")
    pid, address = daemon_of(project)
    os.unlink(address)
    assert list(sizes(project)) == ["kept"] and daemon_of(project)[0] != pid


def test_a_foreground_daemon_is_the_only_one_and_ends_on_sigterm(project):
    _, address = daemon_of(project)
    second = project.spawn(DAEMON, "--index", project.index)
    assert second.returncode == 2 and "another daemon" in second.stderr
    project.stop()
    with subprocess.Popen([DAEMON, "--index", project.index], env=project.env) as daemon:
        wait_until(lambda: os.path.exists(address))
        assert daemon_of(project)[0] == daemon.pid
        daemon.terminate()
    assert daemon.returncode == 0 and not os.path.exists(address)


def test_versions_hand_over_in_both_directions(project):
    other = copy_programs(project.folder / "other", major="9")
    add_module(project, "kept")
    own = project("status")
    newer = outcome(start_client(project, "status", client=other))
    assert newer["version"].startswith("9.") and newer["modules"] == 1 and is_gone(own["pid"])
    again = project("status")
    assert (again["version"], again["modules"]) == (own["version"], 1) and is_gone(newer["pid"])


def test_a_hand_over_lets_running_requests_finish(project):
    other = copy_programs(project.folder / "other", major="9")
    _, worker = freeze_worker(project)
    _, address = daemon_of(project)
    adder = start_slow_add(project, write_module(project, "slow"))
    newer = start_client(project, "status", client=other)
    wait_until(lambda: not os.path.exists(address))
    kill(worker, using=signal.SIGCONT)
    assert outcome(adder)["added"] == 1 and outcome(newer)["modules"] == 2


def test_a_client_beside_the_wrong_daemon_says_so(project):
    other = copy_programs(project.folder / "other", major="9")
    shutil.copy(DAEMON, other.parent)
    project.index.mkdir()
    error = outcome(start_client(project, "status", client=other), status=2)["error"]
    assert error["code"] == NO_DAEMON and "install both from one release" in error["message"]
