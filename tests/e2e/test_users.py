"""An index, its daemon and its socket belong to one user."""

import os
import socket
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from faults import NOBODY, STORAGE, add_module, copy_programs, daemon_of, needs_root, sizes, write_module
from harness import Project

AS_NOBODY = {"user": NOBODY, "group": NOBODY, "extra_groups": []}


class Guest(Project):
    """The same folder, as a second user."""

    def __init__(self, folder):
        super().__init__(folder)
        self.folder.chmod(0o777)
        self.client = copy_programs(self.folder / "programs")
        self.env["TYPELINK_SOCKET_DIR"] = str(self.folder / "guest-sockets")

    def run(self, *arguments, **options):
        return self.spawn(self.client, *arguments, **AS_NOBODY, **options)


@pytest.fixture
def guest(project):
    made = Guest(project.folder)
    yield made
    made.stop()


@pytest.fixture
def sockets(project):
    project.env["TYPELINK_SOCKET_DIR"] = str(project.folder / "sockets")
    return project.folder / "sockets"


def test_the_socket_is_private_whatever_the_umask(project, sockets):
    project("add", write_module(project, "one"), umask=0)
    assert [stat.S_IMODE(os.stat(path).st_mode) for path in (sockets, daemon_of(project)[1])] == [0o700, 0o600]


@pytest.mark.parametrize("fault", ["open to all", "a link", pytest.param("another's", marks=needs_root)])
def test_a_socket_folder_that_others_control_is_not_used(project, sockets, fault):
    sockets.symlink_to(project.folder) if fault == "a link" else sockets.mkdir()
    if fault == "open to all":
        sockets.chmod(0o777)
    if fault == "another's":
        os.chown(sockets, NOBODY, NOBODY)
    done = project.run("add", write_module(project, "one"))
    assert done.returncode == 2 and "only you can write" in done.stderr


ASK = """
import socket, sys
connection = socket.socket(socket.AF_UNIX)
connection.connect(sys.argv[1])
try:
    connection.sendall(b'{"jsonrpc":"2.0","id":1,"method":"status"}\\n')
    print(len(connection.recv(4096)))
except ConnectionError:
    print(0)
"""


@needs_root
def test_the_daemon_answers_no_other_user_who_reaches_its_socket(project, sockets):
    _, address = daemon_of(project)
    for path, mode in ((project.folder, 0o755), (sockets, 0o755), (Path(address), 0o777)):
        path.chmod(mode)
    assert int(project.tool(sys.executable, "-c", ASK, address)) > 0
    assert int(project.tool(sys.executable, "-c", ASK, address, **AS_NOBODY)) == 0


@needs_root
def test_another_users_socket_is_told_nothing(project, sockets):
    _, address = daemon_of(project)
    project.stop()
    with socket.socket(socket.AF_UNIX) as planted:
        planted.bind(address)
        listen = f"import socket; socket.socket(fileno={planted.fileno()}).listen()"
        subprocess.run([sys.executable, "-c", listen], pass_fds=[planted.fileno()], check=True, cwd="/", **AS_NOBODY)
        done = project.run("status")
        assert done.returncode == 2 and "another user listens" in done.stderr
        with planted.accept()[0] as connection:
            assert connection.recv(4096) == b""


@needs_root
def test_another_users_index_can_be_read_but_not_changed(project, guest):
    add_module(guest, "theirs")
    assert "belongs to another user" in project("types", status=2)["error"]["message"]
    guest.stop()
    assert sizes(project) == {"theirs": 4}
    error = project("add", write_module(project, "mine"), status=2)["error"]
    assert error["code"] == STORAGE and "belongs to another user" in error["message"]
    project.stop()
    assert {path.stat().st_uid for path in project.index.rglob("*")} == {NOBODY}
    assert add_module(guest, "more")["added"] == 1


@needs_root
def test_an_index_without_write_permission_still_answers(guest):
    add_module(guest, "kept")
    guest.stop()
    guest.tool("chmod", "-R", "a-w", guest.index)
    assert sizes(guest) == {"kept": 4}
    assert "Permission denied" in guest("remove", "kept.ll", status=2)["error"]["message"]
