import itertools
import os
import signal

import pytest
from PIL import Image

from fewcam.core import open_project
from fewcam.core.backbones.model import load_model
from helpers import shelf
from helpers.data import CHECKOUT, PRODUCTS, mirrored_too, photographs
from helpers.scenes import scene, write_coco, write_parts

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ.setdefault("FEWCAM_WEIGHTS", str(CHECKOUT / ".venv" / "weights"))
# A shell's background job ignores Ctrl+C, and would pass that on to the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own projects or preferences. The model cache is shared, to download only once."""
    monkeypatch.setenv("FEWCAM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def default_model():
    return load_model("default", "cpu")


@pytest.fixture(scope="session")
def fast_model():
    return load_model("fast", "cpu")


@pytest.fixture(scope="session")
def six_classes(tmp_path_factory):
    """Small pictures to train on. No test may change them."""
    return mirrored_too(tmp_path_factory.mktemp("small") / "six", PRODUCTS[:6], 32)


@pytest.fixture(scope="session")
def fruit_project(tmp_path_factory):
    """It detects limes and tomatoes. No test may change it."""
    folder = tmp_path_factory.mktemp("fruit")
    shots = write_coco(folder / "shots", [scene(["lime", "tomato"] * 2, seed) for seed in range(3)])
    open_project(folder / "fruit.fewcam").teach_classes(shots)
    return folder / "fruit.fewcam"


@pytest.fixture
def taught_size_only(monkeypatch):
    """For tests of what is done with a detector's boxes. The search at other sizes takes most of its time."""
    monkeypatch.setattr("fewcam.core.tasks.detect.scales.STEPS", (1.0,))


@pytest.fixture(scope="session")
def tag_project(tmp_path_factory):
    """It inspects printed tags. No test may change it."""
    folder = tmp_path_factory.mktemp("tags")
    open_project(folder / "tags.fewcam", task="inspect").teach("good", write_parts(folder / "shots", range(8)))
    return folder / "tags.fewcam"


@pytest.fixture(autouse=True)
def faults(caplog):
    """fewcam's threads log unexpected errors and go on, which must not pass for success.

    A test that causes some takes their types by calling this.
    """
    taken = []

    def logged():
        records = caplog.get_records("call")
        return [record for record in records if record.name == "fewcam" and record.exc_info and record not in taken]

    def take():
        taken.extend(new := logged())
        return [record.exc_info[0] for record in new]

    yield take
    assert [record.exc_text for record in logged()] == []


@pytest.fixture(scope="session")
def long_import(tmp_path_factory):
    """Class folders that take seconds to add: a thousand different pictures in ten classes."""
    folder = tmp_path_factory.mktemp("long")
    for product in PRODUCTS:
        (folder / product).mkdir()
        for index, (photograph, angle) in enumerate(itertools.product(photographs(product), range(10))):
            Image.open(photograph).rotate(angle).save(folder / product / f"{index:03}.jpg")
    return folder


@pytest.fixture(scope="session")
def shelf_project(tmp_path_factory):
    """It has the zones left and right, and the classes lime, tomato and milk. No test may change it."""
    project = open_project(tmp_path_factory.mktemp("shelf") / "shelf.fewcam", model="fast", crops=2, zones=shelf.ZONES)
    with pytest.warns(UserWarning, match="close-up"):
        for name in shelf.PRODUCTS:
            project.teach(name, *(shelf.thing(name, index) for index in range(3)))
    return project.path
