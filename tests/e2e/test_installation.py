"""Built and installed the way that users get it, and run away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig

import pytest

from helpers.command import json_lines
from helpers.data import CHECKOUT, class_folders, photographs
from helpers.screen import App, virtual_screen


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def repository(tmp_path):
    """A git repository of the files as they are now, committed or not."""
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).splitlines():
        if (CHECKOUT / name).exists():
            (tmp_path / "repository" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, tmp_path / "repository" / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "test"]):
        run("git", *arguments, cwd=tmp_path / "repository")
    return tmp_path / "repository"


@pytest.mark.usefixtures("fast_model")
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_it_teaches_predicts_and_opens_its_window(way, repository, tmp_path, monkeypatch):
    pip, options = [sys.executable, "-m", "pip"], ["--no-deps", "--no-build-isolation", "--no-index"]
    package = f"git+{repository.as_uri()}"
    if way == "wheel":
        run(*pip, "wheel", *options, repository, cwd=tmp_path)
        (package,) = tmp_path.glob("fewcam-*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    python, command = tmp_path / "venv/bin/python", tmp_path / "venv/bin/fewcam"
    # The libraries are borrowed. A folder named in a .pth file does not bring its own .pth files, so not the checkout.
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    run(python, "-m", "pip", "install", *options, "--ignore-installed", package, cwd=tmp_path)
    shutil.rmtree(repository)
    monkeypatch.delenv("PYTHONPATH", raising=False)

    installed = {path.relative_to(packages / "fewcam") for path in (packages / "fewcam").rglob("*")}
    sources = [path for name in ("app", "assets", "core", "trainer") for path in (CHECKOUT / name).rglob("*.*")]
    assert {path.relative_to(CHECKOUT) for path in sources if path.suffix != ".pyc"} <= installed
    assert str(packages) in run(python, "-c", "import fewcam.core; print(fewcam.core.__file__)", cwd=tmp_path)

    fruit = class_folders(tmp_path / "fruit", ["Banana", "Lime"], slice(2))
    run(command, "teach", "p.fewcam", fruit, "--model", "fast", cwd=tmp_path)
    lime = photographs("Lime")[0]
    assert json_lines(run(command, "predict", "p.fewcam", lime, "--json", cwd=tmp_path))[0]["label"] == "Lime"
    with (
        virtual_screen() as screen,
        App(screen, tmp_path / "o.jsonl", "p.fewcam", "--source", lime, command=[command]) as app,
    ):
        assert app.next_answer()["label"] == "Lime"
