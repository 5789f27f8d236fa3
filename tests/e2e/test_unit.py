"""Runs the C unit tests, one program for each file of tests/unit."""

import subprocess

import pytest

from harness import BUILD, ROOT


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "tests" / "unit").glob("*.c")))
def test_unit(name):
    done = subprocess.run([BUILD / "unit" / name], capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
