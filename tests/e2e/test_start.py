"""Which Python `start.py` installs with."""

import importlib.util
import os
import subprocess
import sys

import pytest

from helpers.data import CHECKOUT, need


@pytest.fixture
def start(tmp_path, monkeypatch):
    """The script, to which the Python that runs it is too new."""
    need(os.name == "posix", "a shell")
    spec = importlib.util.spec_from_file_location("start", CHECKOUT / "start.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.MINORS, module.VENV = [sys.version_info.minor - 1], tmp_path / ".venv"
    module.PYTHON, module.STAMP = module.VENV / "bin/python", module.VENV / "requirements.txt"
    monkeypatch.setenv("PATH", str(tmp_path))
    return module


def test_with_no_suitable_python_it_says_which_to_get_and_installs_nothing(start):
    with pytest.raises(SystemExit, match=f"Get Python 3.{start.MINORS[0]} at"):
        start.install(full=False)
    assert not start.VENV.exists()


def test_another_python_is_used_and_replaces_what_the_unsuitable_one_left(start, tmp_path):
    other = tmp_path / f"python3.{start.MINORS[0]}"
    script = f'[ "$1" = -c ] && echo "(3, {start.MINORS[0]}) True False" && exit\necho "$@" > {tmp_path}/asked; exit 1'
    other.write_text(f"#!/bin/sh\n{script}\n")
    other.chmod(0o755)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", start.VENV], check=True)
    with pytest.raises(SystemExit, match="installation failed"):
        start.install(full=False)
    assert (tmp_path / "asked").read_text().split() == ["-m", "venv", "--clear", str(start.VENV)]


def test_the_python_of_the_tests_is_suitable(start):
    start.MINORS = [sys.version_info.minor]
    assert start.suitable_python() == [sys.executable]
