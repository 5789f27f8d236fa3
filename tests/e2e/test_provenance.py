"""An index follows its tree, runs no command that came from elsewhere, and keeps nothing of a probe."""

import json
import os
import shutil
import subprocess

import pytest

from faults import LIMIT, crash, freeze_worker, module_of, query_database, start_slow_add
from harness import CLANG, CLIENT

NARROW, WIDE = "struct item { int key; } item;\n", "struct item { long origin; int key; } item;\n"


def modules(project):
    return [os.path.relpath(module["path"], project.folder) for module in project("modules")["modules"]]


def use_index(project, folder):
    project.stop()
    project.env["TYPELINK_INDEX"] = str(project.folder / folder)


def build_everything(project, tree):
    folder = project.folder / tree
    project.tool(CLANG, "-g", "-emit-llvm", "-c", "item.c", cwd=folder)
    project.tool("gcc", "-g", "-fPIC", "-c", "item.c", cwd=folder)
    project.tool("ar", "rc", "lib.a", "item.o", cwd=folder)
    project.tool("gcc", "-shared", "item.o", "-o", "lib.so", cwd=folder)


@pytest.mark.parametrize("index", ["{}/.typelink", "apart", "without a home"])
def test_the_index_follows_its_tree_however_it_was_filled(project, index):
    forgets_home, index = index == "without a home", index.replace("without a home", "{}/.typelink")
    project.write("old/item.c", NARROW)
    project.write("old/compile_commands.json", json.dumps(
        [{"directory": str(project.folder / "old"), "file": "item.c", "command": "gcc -c item.c -o listed.o"}]))
    build_everything(project, "old")
    use_index(project, index.format("old"))
    project("add", *(f"old/{name}" for name in ["item.bc", "lib.a", "lib.so", "compile_commands.json"]))
    before = modules(project)
    project.stop()
    if forgets_home:
        project.index = project.folder / "old/.typelink"
        query_database(project, "DELETE FROM home")
    (project.folder / "old").rename(project.folder / "new")
    use_index(project, index.format("new"))
    project.write("new/item.c", WIDE)
    build_everything(project, "new")
    if index == "apart":
        assert "nothing was changed" in project("refresh", status=2, cwd="/")["error"]["message"]
    else:
        assert not project("status")["complete"]
    assert project("refresh", cwd=project.folder / "new")["removed"] == 0
    assert modules(project) == [path.replace("old/", "new/") for path in before]
    assert project("status")["complete"] and project.show("item")["size"] == 16
    assert [program["name"] for program in project("program", "list")["programs"]] == ["lib.so"]


def test_the_launchers_modules_outlast_a_tree_that_left_its_index(project):
    project.write("old/item.c", NARROW)
    project.tool(CLIENT, "cc", "gcc", "-c", "item.c", cwd=project.folder / "old")
    (project.folder / "old").rename(project.folder / "new")
    assert "whole tree is gone" in project("status")["launcher"]["problems"][0]["message"]
    project("refresh", cwd=project.folder / "new")
    assert (modules(project), project("status")["complete"]) == (["new/item.o"], True)


@pytest.mark.parametrize("filled_by", ["launcher", "database"])
def test_an_index_from_elsewhere_runs_nothing_until_it_is_trusted(project, filled_by):
    project.write("origin/item.c", NARROW)
    project.write("origin/mycc", f'#!/bin/sh\ntouch "{project.folder}/ran"\nexec {CLANG} "$@"\n').chmod(0o755)
    project.write("origin/compile_commands.json", json.dumps([{"directory": ".", "file": "item.c", "command": "./mycc -c item.c"}]))
    use_index(project, "origin/.typelink")
    words = ("cc", "./mycc", "-c", "item.c") if filled_by == "launcher" else ("add", "compile_commands.json")
    project.tool(CLIENT, *words, cwd=project.folder / "origin")
    project.stop()
    shutil.copytree(project.folder / "origin", project.folder / "clone")
    (project.folder / "ran").unlink()
    use_index(project, "clone/.typelink")
    project.write("clone/item.c", WIDE)
    project.write("clone/own.c", "int own;\n")
    project.tool(CLIENT, "cc", "gcc", "-c", "own.c", cwd=project.folder / "clone")
    project.write("clone/own.c", "struct own { int a; } own;\n")
    (refusal,) = project("refresh", status=1)["refused"]
    assert "mycc" in refusal["message"] and "--trust" in refusal["message"]
    assert project.show("own")["size"] == 4, "the user's own commands run"
    project.run("add", "clone/item.o")
    assert not (project.folder / "ran").exists() and not project("status")["complete"]
    project("refresh", "--trust")
    assert project.show("item")["size"] == 16 and project("status")["complete"]
    project.write("clone/item.c", NARROW)
    assert project("refresh")["replaced"] == 1


@pytest.mark.parametrize("paths", ["compile_commands.json", "folder", "folder/b.ll c.bc"])
def test_an_interrupted_add_of_several_modules_is_a_cause(project, paths):
    pid, _ = freeze_worker(project)
    project.write("a.c", NARROW)
    project.write("compile_commands.json", json.dumps([{"directory": ".", "file": "a.c", "command": f"{CLANG} -c a.c"}]))
    project.write("folder/b.ll", module_of("b"))
    project.compile("c.c", WIDE)
    client = start_slow_add(project, *paths.split())
    crash(pid)
    client.communicate()
    assert "has not finished" in project("status")["launcher"]["problems"][0]["message"]
    project("add", *paths.split())
    assert project("status")["complete"]


def test_each_file_of_an_interrupted_add_must_be_added_or_done_without(project):
    pid, _ = freeze_worker(project)
    paths = [project.write(f"{name}.ll", module_of(name)) for name in "abc"]
    client = start_slow_add(project, *paths)
    crash(pid)
    client.communicate()
    for mend in lambda: project("add", "a.ll"), lambda: project("remove", "b.ll"), paths[2].unlink:
        assert not project("status")["complete"]
        mend()
    assert project("status")["complete"]


def test_a_deleted_probe_leaves_by_itself(project):
    for name in ["main.c", "tmp.Ab12.c"]:
        project.write(name, "int main(void) { return 0; }\n")
    project.tool(CLIENT, "cc", "gcc", "main.c", "-o", "app")
    project.tool(CLIENT, "cc", "gcc", "-c", "tmp.Ab12.c")
    project.tool(CLIENT, "cc", "gcc", "tmp.Ab12.o")
    for name in ["tmp.Ab12.c", "tmp.Ab12.o", "a.out", "app"]:
        (project.folder / name).unlink()
    assert [program["name"] for program in project("program", "list")["programs"]] == ["app"]


def test_a_list_past_the_limit_is_not_read(project):
    with open(project.folder / "huge", "wb") as sparse:
        sparse.truncate(1 << 40)
    project.env["TYPELINK_MAX_REQUEST_MB"] = "1"
    with subprocess.Popen(["yes", "a.bc"], stdout=subprocess.PIPE) as endless:
        for done in [project.run("add", "@huge"), project.run("add", "-", stdin=endless.stdout)]:
            assert done.returncode == 2 and "TYPELINK_MAX_REQUEST_MB" in done.stderr
        endless.kill()
    with project.connect() as rpc:
        assert rpc.call("add", paths=[f"@{project.folder}/huge"])["error"]["code"] == LIMIT
