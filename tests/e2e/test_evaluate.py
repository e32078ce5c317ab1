"""The installed `fewcam evaluate`."""

import json
import shutil

import pytest

from fewcam.core import open_project
from helpers.command import fewcam, json_lines
from helpers.data import class_folders, in_a_place, photographs, write_video

ODD = "<b>Lime & co"


@pytest.fixture(scope="module")
def project(tmp_path_factory, fast_model):
    project = open_project(tmp_path_factory.mktemp("evaluate") / "p.fewcam", model="fast", crops=2)
    project.teach("Banana", *photographs("Banana")[:5])
    project.teach(ODD, *photographs("Lime")[:5])
    return project.path


def test_its_figures_are_those_of_predict_and_the_report_shows_the_mistakes(project, tmp_path):
    new = class_folders(tmp_path / "new", ["Banana", "Lime", "Oatly-Oat-Milk"], slice(5, None))
    (new / "Lime").rename(new / ODD)
    misfiled = shutil.copyfile(photographs("Lime")[0], new / "Banana" / "misfiled.jpg")
    (new / "Banana" / "bad.jpg").write_text("no picture")
    before = project.read_bytes()

    done = fewcam("evaluate", project, new, "--json", "--report", tmp_path / "r.html")

    found = json.loads(done.stdout)
    assert (done.returncode, "bad.jpg" in done.stderr, found["pictures"]) == (1, True, 16)
    lines = [
        (line["source"].split("/")[-2], line) for line in json_lines(fewcam("predict", project, new, "--json").stdout)
    ]
    for key, answer in (("accuracy", "best"), ("label_accuracy", "label")):
        assert found[key] == pytest.approx(100 * sum(line[answer] == truth for truth, line in lines) / 11)
    assert found["unknown_rejected"] == 20 * sum(line["label"] is None for truth, line in lines if "Oat" in truth)
    matrix = found["confusion"]
    assert (matrix["labels"], list(map(sum, matrix["counts"]))) == (["Banana", ODD, None], [6, 5, 5])
    assert (found["mistakes"][0]["source"], found["mistakes"][0]["label"]) == (str(misfiled), ODD)
    page = (tmp_path / "r.html").read_text()
    assert (page.count("<img"), ODD in page, "misfiled.jpg" in page) == (len(found["mistakes"]), False, True)
    assert project.read_bytes() == before


def test_without_data_it_leaves_each_file_out_and_warns_of_one_place_and_one_burst(tmp_path, fast_model):
    project = open_project(tmp_path / "p.fewcam", model="fast", crops=1)
    for name in ("Banana", "Lime"):
        project.teach(name, *(in_a_place(file, "Garlic") for file in photographs(name)[:4]))
    project.teach("Milk", write_video(tmp_path / "v.avi", photographs("Oatly-Oat-Milk")[:1], 5))
    text = fewcam("evaluate", project.path).stdout
    assert all(
        words in text for words in ("on 8 pictures", "from one place", "“Milk” come from one key press", "Confusion")
    )


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["loose"], 2, "does not say what class"),
        (["absent"], 1, "no such file or folder"),
        (["--report", "r.txt"], 2, "ends in .html"),
        (["--report", "absent/r.html"], 1, "there is no folder"),
    ],
)
def test_a_mistake_is_named(project, tmp_path, arguments, status, message):
    shutil.copytree(photographs("Lime")[0].parent, tmp_path / "loose")
    done = fewcam("evaluate", project, *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, message in done.stderr) == (status, "", True)
