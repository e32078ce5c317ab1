"""What `start.py` installs, and fewcam with no more than that."""

import runpy
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from fewcam.core.backbones.catalogue import BUNDLED_FOLDER
from helpers.command import json_lines
from helpers.data import CHECKOUT, class_folders, need, photographs


def with_dependencies(requirements):
    found, waiting = {}, list(requirements)
    while waiting:
        wanted = Requirement(waiting.pop())
        if not wanted.marker or wanted.marker.evaluate({"extra": ""}):
            package = metadata.distribution(wanted.name)
            waiting += (package.requires or []) if package.name not in found else []
            found[package.name] = package
    return found


@pytest.fixture(scope="module")
def light():
    return with_dependencies(runpy.run_path(str(CHECKOUT / "start.py"))["requirements"](full=False))


@pytest.fixture
def run_lightly(light, tmp_path, monkeypatch):
    """In an environment that links to the light packages alone, with a cache that is empty."""
    need(sys.platform == "linux", "symbolic links")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    (packages,), ours = tmp_path.glob("venv/lib/*/site-packages"), Path(sysconfig.get_path("purelib"))
    files = (file for package in (*light.values(), metadata.distribution("fewcam")) for file in package.files)
    for name in {file.parts[0] for file in files} - {"..", "__pycache__"}:
        (packages / name).symlink_to(ours / name)
    monkeypatch.setenv("FEWCAM_CACHE", str(tmp_path / "cache"))

    def run(*arguments):
        command = [tmp_path / "venv/bin/python", "-P", "-m", "fewcam.app", *arguments]
        return subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=tmp_path)

    return run


def test_the_light_installation_has_no_pytorch_and_is_under_a_gigabyte(light):
    paths = [Path(package.locate_file(file)) for package in light.values() for file in package.files]
    assert not {"torch", "torchvision", "timm"} & light.keys()
    assert sum(path.stat().st_size for path in paths if path.is_file()) < 10**9


def test_every_built_in_model_and_a_trained_one_run_without_pytorch(run_lightly, tmp_path):
    fruit = class_folders(tmp_path / "fruit", ["Banana", "Lime"], slice(2))
    done = run_lightly("teach", "p.fewcam", fruit, "--crops", 1)
    assert done.returncode == 0, done.stderr
    for model in ("default", "accurate", "hands", "easy", shutil.copytree(BUNDLED_FOLDER, tmp_path / "trained")):
        done = run_lightly("predict", "p.fewcam", photographs("Lime")[0], "--json", "--model", model)
        assert [answer["best"] for answer in json_lines(done.stdout)] == ["Lime"], done.stderr
    assert run_lightly("export", "p.fewcam", "p.onnx").returncode == 0
    done = run_lightly("train", fruit, "--recipe", "smoke", "--out", "m")
    assert (done.returncode, "start.py --full" in done.stderr) == (1, True)
