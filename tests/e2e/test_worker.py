"""The worker is a program of its own, and the only one with LLVM."""

import json

import pytest

from faults import NO_DAEMON, compiled, copy_programs, daemon_of, process_field, sizes, unsanitized, write_module
from harness import CLIENT, DAEMON, WORKER


@unsanitized
def test_only_the_worker_links_llvm_and_mimalloc(project):
    for program in CLIENT, DAEMON, WORKER:
        libraries = project.tool("ldd", program)
        assert ("libLLVM" in libraries, "libmimalloc" in libraries) == (program == WORKER,) * 2


@pytest.mark.parametrize("fault, says", [("missing", "No such file"), ("foreign", "does not start as a worker"),
                                         ("other build", "install both from one release")])
def test_a_wrong_worker_is_blamed_and_not_the_input(project, fault, says):
    client = copy_programs(project.folder / "programs")
    worker = client.with_name("typelink-worker")
    if fault == "other build":
        own = project.tool(worker, "--version").split()[1].rstrip(",").encode()
        worker.write_bytes(worker.read_bytes().replace(own, own[:-1] + b"x"))
    elif fault == "foreign":
        worker.write_text("#!/bin/sh\n")
    else:
        worker.unlink()
    done = project.spawn(client, "--json", "add", write_module(project, "one"))
    error = json.loads(done.stdout)["error"]
    assert (done.returncode, error["code"]) == (2, NO_DAEMON)
    assert says in error["message"] and str(worker) in error["message"]


@unsanitized
@pytest.mark.parametrize("name", ["big.o", "libbig.a"])
def test_a_large_object_is_not_read_into_the_daemon(project, name):
    project.env["TYPELINK_MAX_MODULE_MB"] = "10"
    project.write("a.bc", compiled("struct a {int x;} a;"))
    for object, fill in ("small.o", 0), ("big.o", 150 << 20):
        project.write("a.s", f'.section .llvmbc,"e"\n.incbin "a.bc"\n.zero {fill}\n')
        project.tool("as", "a.s", "-o", object)
    project.tool("ar", "rcS", "libbig.a", "big.o")
    project.write("made.c", "int made;")
    project.tool(CLIENT, "cc", "gcc", "-c", "made.c")  # from now on, objects are known by their hash
    (refusal,) = project("add", "small.o", name, status=1)["refused"]
    assert "TYPELINK_MAX_MODULE_MB" in refusal["message"] and sizes(project) == {"a": 4}
    assert int(process_field(daemon_of(project)[0], "VmHWM")) < 75 << 10


def test_an_archive_that_changes_is_listed_again(project):
    project.env["TYPELINK_JOBS"] = "1"
    for fields in 1, 300:
        project.tool("ar", "rcS", "lib.a", *(write_module(project, name, fields) for name in ("first", "second")))
        project("add", "lib.a")
        assert sizes(project) == {"first": 4 * fields, "second": 4 * fields}
