"""A link that the launcher has not seen leaves the index incomplete, unless it plainly took the same inputs."""

import os
import shutil

import pytest

from test_completeness import FILES, WIDER, make, problems


def build(project, link_flags=""):
    for name, text in FILES.items():
        project.write(name, text.replace("$^", "$^ $(LDFLAGS)"))
    project.env["LDFLAGS"] = link_flags
    make(project)
    assert problems(project) == {}


def make_plainly(project, *words):
    (project.folder / "app").unlink()
    project.tool("make", "CC=gcc", *words)


def assert_foreign(project):
    project("refresh")
    assert "linked again without 'typelink cc'" in problems(project)["app"]
    project("conflicts", status=2)
    (project.folder / "app").unlink()
    make(project, "-B")
    assert problems(project) == {}


@pytest.mark.parametrize("flags", ["", "-fuse-ld=lld -Wl,--build-id=none", "-s"])
def test_a_link_with_other_units(project, flags):
    build(project, flags)
    (project.folder / "legacy.c").unlink()
    make_plainly(project)
    assert_foreign(project)
    project.write("extra.c", "int extra(void) { return 1; }\n")
    project.write("item.h", WIDER)
    make_plainly(project)
    assert_foreign(project)


def test_a_link_with_other_options(project):
    build(project)
    make_plainly(project, "LDFLAGS=-Wl,--gc-sections")
    assert_foreign(project)
    make_plainly(project, "LDFLAGS=-no-pie")
    assert_foreign(project)


def test_lto_hides_which_units_a_link_took(project):
    project.env["CFLAGS"] = "-flto"
    build(project, "-flto")
    project.write("extra.c", "int extra(void) { return 7; }\n")
    project.write("main.c", "int extra(void);\nint main(void) { return extra(); }\n")
    make_plainly(project)
    assert_foreign(project)


def test_it_concerns_only_that_program(project):
    build(project)
    project.text("cc", "gcc", "main.o", "-o", "other")
    project.tool("gcc", "main.o", "-o", "app")
    assert (list(problems(project, "--program", "app")), problems(project, "--program", "other")) == (["app"], {})


@pytest.mark.parametrize("flags", ["", "-Wl,--build-id=none"])
def test_what_builds_do_to_their_outputs_is_no_cause(project, flags):
    build(project, flags)
    app = project.folder / "app"
    make_plainly(project)
    assert problems(project) == {}, "the same link"
    project.tool("strip", "app", "-o", "stripped")
    (project.folder / "stripped").replace(app)
    assert problems(project) == {}, "a stripped copy"

    make(project, "-B")
    project.tool("objcopy", "-O", "binary", "-j", ".data", "app", "data")
    (project.folder / "data").write_bytes(b"\xaa" * (project.folder / "data").stat().st_size)
    project.tool("objcopy", "--update-section", ".data=data", "app", "patched")
    shutil.copyfile(project.folder / "patched", app)
    assert problems(project) == {}, "a checksum that is patched in"

    app.rename(project.folder / "app.real")
    project.write("app", '#!/bin/sh\nexec "$0.real"\n')
    assert problems(project) == {}, "a wrapper"


def test_libtool_puts_the_first_output_back_after_it_has_linked_one_to_install(project):
    build(project)
    first = (project.folder / "app").rename(project.folder / "appU")
    os.utime(first, (1e9, 1e9))
    make(project, "LDFLAGS=-Wl,-rpath," + "/far" * 2000)
    first.replace(project.folder / "app")
    assert problems(project) == {}
