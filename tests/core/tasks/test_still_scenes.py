"""A scene that does not change runs no network, and the first change is answered at once."""

import numpy as np
import pytest

from fewcam.core import open_project
from fewcam.core.backbones.runtimes.cpu_runtime import CpuRuntime
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.region import Region
from fewcam.core.pictures.stills import read_picture
from fewcam.core.workflow.fitting import FitContext, Overrides, fit
from fewcam.core.workflow.project import Project
from helpers.data import photographs
from helpers.scenes import part, scene


@pytest.fixture
def runs(monkeypatch):
    """Gains an entry whenever a network is run."""
    calls = []
    for name in ("embed", "run_patches"):
        real = getattr(CpuRuntime, name)
        monkeypatch.setattr(CpuRuntime, name, lambda *given, real=real: calls.append(real) or real(*given))
    return calls


def camera(path):
    """Returns a function that shows a picture for some frames, with a sensor's noise, and gives the last answer."""
    with Project(path) as project:
        stream = fit(project, Overrides(), FitContext(pytest.fail)).task.open_stream()
    random, indexes = np.random.default_rng(0), iter(range(1000))

    def show(picture, frames=1):
        for _ in range(frames):
            noisy = (np.asarray(picture) + random.integers(-4, 5, np.shape(picture))).clip(0, 255).astype(np.uint8)
            result = stream.update(Frame(noisy, "camera:0", index := next(indexes), 0.1), Region(sides=(1, 1)))
        assert result.frame == index
        return result.prediction

    return show


def test_classifying(tmp_path, runs):
    banana, lime = (read_picture(photographs(name)[0]) for name in ("Banana", "Lime"))
    project = open_project(tmp_path / "p.fewcam", model="fast")
    project.teach("Banana", banana)
    project.teach("Lime", lime)
    show = camera(tmp_path / "p.fewcam")
    show(banana, 12)
    runs.clear()
    assert (show(banana, 30).best, runs) == ("Banana", [])
    assert show(lime).best == "Lime"


def test_detecting(fruit_project, runs):
    show, lime = camera(fruit_project), scene(["lime"], 20)[0]
    show(lime, 20)
    runs.clear()
    assert (show(lime, 30).counts, runs) == ({"lime": 1, "tomato": 0}, [])
    assert show(scene(["lime", "tomato"], 20)[0], 3).counts["tomato"] == 1


def test_inspecting(tag_project, runs):
    show, good = camera(tag_project), part(30)[0]
    show(good, 40)
    runs.clear()
    before = show(good, 30)
    assert (before.label, runs) == ("good", [])
    assert show(part(30, "stain")[0], 2).label == "faulty"
