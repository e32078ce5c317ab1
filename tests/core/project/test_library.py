import numpy as np
import pytest
from PIL import Image

from fewcam.core import FewcamError, open_project
from fewcam.core.workflow.project import Project
from helpers.data import photographs, write_turned


@pytest.fixture
def project(tmp_path, fast_model):
    project = open_project(tmp_path / "p.fewcam", model="fast", crops=2)
    assert project.teach("banana", *photographs("Banana")[:2]) + project.teach("lime", str(photographs("Lime")[0])) == 3
    return project


def test_a_path_an_image_and_an_array_are_the_same_picture(project):
    file = photographs("Lime")[0]
    forms = file, Image.open(file), np.asarray(Image.open(file)), np.asarray(Image.open(file).convert("RGBA"))
    assert all(project.predict(form) == project.predict(file) for form in forms)
    assert (project.predict(file).label, project.teach("lime", *forms)) == ("lime", 0)


def test_an_image_is_turned_upright_and_left_as_it_was(project, tmp_path):
    file = write_turned(tmp_path / "turned.jpg", photographs("Lime")[1], 6)
    image = Image.open(file)
    size = image.size
    assert project.predict(image).scores == pytest.approx(project.predict(file).scores, abs=0.01)
    assert image.size == size


def test_it_predicts_beside_a_writer_and_follows_its_edits(project):
    lime = photographs("Lime")[0]
    assert project.predict(lime).best == "lime"
    with Project(project.path, write=True) as window:
        window.rename_class(2, "green")
        assert project.predict(lime).best == "green"
        assert project.teach("x", photographs("Garlic")[0]) == 1
        assert window.catch_up()
        assert "x" in window.names().values()


def test_what_can_be_read_is_taught_before_the_rest_is_raised(project, tmp_path):
    with pytest.raises(FewcamError, match=r"absent\.jpg.*Shots added: 1"):
        project.teach("lime", tmp_path / "absent.jpg", photographs("Lime")[1])
    assert project.classes == {"banana": 2, "lime": 2}


@pytest.mark.parametrize(
    "picture", [np.zeros((9, 9, 3)), np.zeros((3, 9, 9), np.uint8), np.zeros((0, 9, 3), np.uint8), None, b"x"]
)
def test_what_is_no_picture_is_refused(project, picture):
    with pytest.raises(FewcamError, match="picture"):
        project.predict(picture)


@pytest.mark.parametrize(
    "option", [{"model": "best"}, {"head": "knn"}, {"crops": 0}, {"strictness": 2}, {"device": ""}]
)
def test_a_wrong_option_is_refused_at_once(tmp_path, option):
    with pytest.raises(FewcamError, match=next(iter(option))):
        open_project(tmp_path / "p.fewcam", **option)
