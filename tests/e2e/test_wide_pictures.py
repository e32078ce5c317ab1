"""Stills in which only a strip at the edge differs, such as a gate that is open or shut."""

import numpy as np
import pytest
from PIL import Image

from fewcam.core import open_project
from fewcam.core.workflow.project import Project
from helpers.command import fewcam, json_lines
from helpers.data import photographs
from helpers.exported import exported_answers


@pytest.fixture(scope="module")
def yard(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("yard"), np.random.default_rng(0)
    scene = Image.open(photographs("Floury-Potato")[0]).resize((1280, 720))
    for state, at in np.ndindex(2, 11):
        picture = scene.copy()
        if state:
            picture.paste(Image.open(photographs("Banana")[3]).resize((256, 500)), (0, 150))
        pixels = np.asarray(picture) * chance.uniform(0.7, 1.1) + chance.normal(0, 4, (720, 1280, 1))
        path = folder / ("shots" if at < 5 else "new") / ("open", "shut")[state] / f"{at}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path)
    return folder


def test_a_wide_picture_counts_from_edge_to_edge(yard, tmp_path, default_model):
    project = open_project(tmp_path / "p.fewcam")
    project.teach_classes(yard / "shots")
    assert [path for path in yard.glob("new/*/*") if project.predict(path).best != path.parent.name] == []


def test_a_region_from_the_command_line_is_stored_and_cuts_stills(yard, tmp_path, fast_model):
    path = tmp_path / "p.fewcam"
    done = fewcam("teach", path, yard / "shots", "--model", "fast", "--region", "0,0,20,100")
    assert done.stdout.splitlines()[1:] == ["     5  open", "     5  shut"]
    with Project(path) as project:
        assert project.picture(1).shape == (576, 205, 3)
    answers = json_lines(fewcam("predict", path, yard / "new", "--json").stdout)
    assert [answer["best"] for answer in answers] == ["open"] * 6 + ["shut"] * 6
    assert open_project(path).predict(answers[-1]["source"]).scores == pytest.approx(answers[-1]["scores"])
    assert open_project(path, region=(80, 0, 20, 100)).predict(answers[-1]["source"]).label != "shut"


@pytest.mark.parametrize("region", ["0,0,20", "0,0,0,50", "90,0,20,100", "a,b,c,d", "nan,0,5,5", "0,0,640,480"])
def test_a_region_that_cannot_be_is_refused(tmp_path, region):
    done = fewcam("predict", tmp_path / "p.fewcam", "demo", "--region", region)
    assert (done.returncode, "in percent" in done.stderr) == (2, True)


def test_an_exported_file_crops_a_wide_picture_as_its_project_does(yard, tmp_path):
    project = open_project(tmp_path / "p.fewcam", model="easy", device="cpu", precision="float32")
    project.teach_classes(yard / "shots")
    project.export(tmp_path / "p.onnx")
    files = sorted(yard.glob("new/*/*"))[::4]
    for file, (scores, familiarity) in zip(files, exported_answers(tmp_path / "p.onnx", files), strict=True):
        expected = project.predict(file)
        assert [*scores, familiarity] == pytest.approx([*expected.scores.values(), expected.familiarity], abs=0.02)
