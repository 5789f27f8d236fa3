"""Each limit is above what users bring, can be set, and is named when it is passed."""

import json
import os
from contextlib import ExitStack, suppress

import pytest

from faults import (LIMIT, add_module, daemon_of, freeze_worker, has_ended, is_gone, request, result_of, sizes,
                    unsanitized, write_module)
from harness import Rpc, wait_until


def assert_refused(answer, variable):
    assert answer["error"]["code"] == LIMIT and variable in answer["error"]["message"]


def test_a_long_line_is_refused_before_it_ends(project):
    project.env["TYPELINK_MAX_REQUEST_MB"] = "1"
    with project.connect() as rpc:
        rpc.send(json.dumps(request("version")).encode().ljust(1 << 20) + b"\n")
        assert "result" in rpc.receive()
        rpc.send(b"x" * ((1 << 20) + 1))
        assert_refused(rpc.receive(), "TYPELINK_MAX_REQUEST_MB")
        rpc.send(b"x" * (3 << 20) + b"\n")
        assert "result" in rpc.call("version")
        rpc.send(b"[" + b"0," * 100_000 + b"0]\n")  # little text, but much memory
        assert_refused(rpc.receive(), "TYPELINK_MAX_REQUEST_MB")


def test_the_client_reports_a_request_that_is_too_long(project):
    project.env["TYPELINK_MAX_REQUEST_MB"] = "1"
    paths = "".join(f"/absent/{number:0100}.bc\n" for number in range(20_000))
    assert_refused(project("add", "-", input=paths, status=2), "TYPELINK_MAX_REQUEST_MB")


def test_by_default_a_request_can_name_a_hundred_thousand_files(project):
    with project.connect() as rpc:
        answer = rpc.call("nothing", paths=[f"/{number:0200}.bc" for number in range(100_000)])
        assert answer["error"]["code"] == -32601


@pytest.mark.parametrize("depth, code", [(64, -32600), (65, LIMIT), (1_000_000, LIMIT)])
def test_nesting(project, depth, code):
    with project.connect() as rpc:
        rpc.send(b'{"a":' * depth + b"0" + b"}" * depth + b"\n")
        assert rpc.receive()["error"]["code"] == code


def served_connection(address):
    """None while the daemon has not yet seen an earlier client leave."""
    rpc = Rpc(address)
    with suppress(OSError, ValueError):
        if "result" in rpc.call("version"):
            return rpc
    rpc.close()


def test_a_full_daemon_turns_clients_away_and_can_be_stopped(project):
    project.env["TYPELINK_MAX_CONNECTIONS"] = "3"
    pid, address = daemon_of(project)
    with ExitStack() as stack:
        served = [stack.enter_context(wait_until(lambda: served_connection(address))) for _ in range(3)]
        with Rpc(address) as extra:
            assert_refused(extra.receive(), "TYPELINK_MAX_CONNECTIONS")
            assert has_ended(extra)
        assert_refused(project("status", status=2), "TYPELINK_MAX_CONNECTIONS")
        assert result_of(served[0], "status")["pid"] == pid
        served.pop().close()
        wait_until(lambda: project.run("status").returncode == 0)
        stack.enter_context(Rpc(address))
        project("stop")
        assert is_gone(pid)


def test_module_size(project):
    project.env["TYPELINK_MAX_MODULE_MB"] = "1"
    huge = project.write("huge.bc", b"BC\xc0\xde")
    os.truncate(huge, 1 << 33)
    report = project("add", huge, write_module(project, "small"), status=1)
    assert report["added"] == 1 and "TYPELINK_MAX_MODULE_MB" in report["refused"][0]["message"]


def test_worker_time(project):
    project.env["TYPELINK_WORKER_SECONDS"] = "3"
    _, worker = freeze_worker(project)
    report = project("add", write_module(project, "first", 2), write_module(project, "next"), status=1)
    assert "TYPELINK_WORKER_SECONDS" in report["refused"][0]["message"]
    assert sizes(project) == {"first": 4, "next": 4} and is_gone(worker)


@unsanitized
def test_worker_memory(project):
    project.env["TYPELINK_WORKER_MB"] = "128"
    huge = project.write("huge.bc", b"BC\xc0\xde")
    os.truncate(huge, 256 << 20)
    report = project("add", huge, write_module(project, "small"), status=1)
    assert report["added"] == 1 and "TYPELINK_WORKER_MB" in report["refused"][0]["message"]


@pytest.mark.parametrize("value", ["0", "-1", "1.5", "lots"])
def test_a_limit_that_makes_no_sense_is_an_error(project, value):
    done = project.run("add", write_module(project, "one"), env={**project.env, "TYPELINK_WORKER_MB": value})
    assert done.returncode == 2 and f"TYPELINK_WORKER_MB must be a positive whole number, not '{value}'" in done.stderr
    assert add_module(project, "one")["added"] == 1
