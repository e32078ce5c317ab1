"""Projects and model folders that the first release wrote."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from fewcam.core import open_project
from fewcam.core.backbones.crops import SQUARES
from fewcam.core.project.project import Project
from fewcam.core.tasks.classify.familiarity import FIRST_RULE
from helpers.command import fewcam, json_lines
from helpers.data import SAMPLES, class_folders, data, photographs
from helpers.interface import RELEASE


@pytest.fixture(params=["sample", "reference"])
def release(request, tmp_path, default_model):
    """A copy of a project, the answers that the release gave, and the folder that their paths start from."""
    if request.param == "sample":
        project, answers, folder = RELEASE / "project.fewcam", RELEASE / "answers.jsonl", SAMPLES
    else:
        project, answers, folder = data("released", "format-1.fewcam"), data("released", "format-1.jsonl"), data()
    return shutil.copyfile(project, tmp_path / "old.fewcam"), json_lines(answers.read_text()), folder


def assert_same_answers(path, expected, folder):
    sources = [answer["source"] for answer in expected]
    done = fewcam("predict", path, *sources, "--json", "--precision", "float32", cwd=folder)
    for ours, theirs in zip(json_lines(done.stdout), expected, strict=True):
        for key, value in theirs.items():
            assert ours[key] == (pytest.approx(value, abs=1e-3) if key in ("scores", "familiarity") else value)


def test_a_project_gives_its_answers_and_reading_it_changes_nothing(release):
    before = release[0].read_bytes()
    assert_same_answers(*release)
    assert release[0].read_bytes() == before


def test_a_project_opens_whole_and_keeps_its_answers_once_written_to(release):
    with closing(sqlite3.connect(release[0])) as sql:
        settings = {name: json.loads(value) for name, value in sql.execute("SELECT name, value FROM settings")}
        shots = sql.execute(
            "SELECT number, name, background, id, jpeg FROM classes, shots, pictures WHERE number = class AND id = shot"
        ).fetchall()

    with Project(release[0], write=True) as project:
        project.change_settings(outputs=())
        for name in ("model", "head", "crops", "strictness", "source"):
            assert getattr(project.settings, name) == settings[name]
        assert sorted(shots) == [
            (entry.number, entry.name, entry.background, shot.id, project.jpeg(shot.id))
            for entry in project.contents().classes
            for shot in entry.shots
        ]
    assert_same_answers(*release)


def test_its_pictures_alone_give_the_same_answers_as_the_features_that_the_release_cached(tmp_path, fast_model):
    path = shutil.copyfile(RELEASE / "project.fewcam", tmp_path / "old.fewcam")
    with Project(path, write=True) as project, project.database.writing() as sql:
        assert sql.execute("DELETE FROM features").rowcount == 4
    assert_same_answers(path, json_lines((RELEASE / "answers.jsonl").read_text()), SAMPLES)


def test_a_trained_model_folder_gives_the_answer_that_it_gave_in_the_release(tmp_path):
    project = open_project(tmp_path / "p.fewcam", model=str(data("released", "model-1")), device="cpu")
    with Project(project.path, write=True) as created:
        created.change_settings(crop_layout=SQUARES, threshold_rule=FIRST_RULE)
    project.teach_classes(class_folders(tmp_path / "fruit", ["Banana", "Lime"], slice(3)))
    answer = project.predict(photographs("Lime")[3])
    assert (answer.scores["Lime"], answer.familiarity) == pytest.approx((0.9736, 0.7316), abs=1e-3)
