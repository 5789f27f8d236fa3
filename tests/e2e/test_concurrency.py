"""Writers, readers and subscribers at once. `make test-tsan` runs these under ThreadSanitizer."""

import threading
from concurrent.futures import ThreadPoolExecutor

from faults import daemon_of, kept_files, module_of, result_of, sizes, write_module
from harness import Rpc

WRITERS, ROUNDS = 4, 12


def test_readers_see_whole_modules_while_writers_replace_them(project):
    project.env["TYPELINK_JOBS"] = "3"
    for fields in (1, 2, 3):
        module_of("warm", fields)
    _, address = daemon_of(project)
    finished = threading.Event()

    def write(name):
        with Rpc(address) as rpc:
            for step in range(ROUNDS):
                path = str(write_module(project, name, step % 3 + 1))
                result_of(rpc, "add", paths=[path])
                assert result_of(rpc, "show", type=name)["types"][0]["size"] == 4 * (step % 3 + 1)
                if step % 4 == 1:
                    assert result_of(rpc, "remove", paths=[path])["removed"] == 1

    def read():
        while not finished.wait(0.005):
            with Rpc(address) as rpc:
                found = result_of(rpc, "types", layout=True)["types"]
                assert len({each["name"] for each in found}) == len(found)
                assert all(each["size"] == 4 * len(each["members"]) for each in found)
                result_of(rpc, "status")

    with Rpc(address) as subscriber, ThreadPoolExecutor(WRITERS + 2) as pool:
        result_of(subscriber, "subscribe")
        readers = [pool.submit(read) for _ in range(2)]
        try:
            list(pool.map(write, [f"w{number}" for number in range(WRITERS)]))
        finally:
            finished.set()
        for reader in readers:
            reader.result()
        assert subscriber.receive()["method"] == "changed"
    assert sizes(project) == {f"w{number}": 12 for number in range(WRITERS)}
    project.stop()
    assert len(kept_files(project)) == WRITERS


def test_many_adds_of_the_same_files_store_each_once(project):
    paths = [str(write_module(project, f"m{number}")) for number in range(10)]
    _, address = daemon_of(project)

    def add(_):
        with Rpc(address) as rpc:
            return result_of(rpc, "add", paths=paths)["added"]

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(add, range(6))) == len(paths)
    assert sorted(module["path"] for module in project("modules")["modules"]) == paths
