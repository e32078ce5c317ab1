"""Projects and model folders that the first release wrote."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from fewcam.core import open_project
from fewcam.core.workflow.project import Project
from helpers.command import fewcam, json_lines
from helpers.data import SAMPLES, class_folders, data, photographs
from helpers.interface import RELEASE

OPTIONS = "model", "head", "crops", "strictness"


@pytest.fixture(params=["sample", "reference"])
def release(request, tmp_path, default_model):
    """A copy of a project, the answers that the release gave, and the folder that their paths start from."""
    if request.param == "sample":
        project, answers, folder = RELEASE / "project.fewcam", RELEASE / "answers.jsonl", SAMPLES
    else:
        project, answers, folder = data("released", "format-1.fewcam"), data("released", "format-1.jsonl"), data()
    return shutil.copyfile(project, tmp_path / "old.fewcam"), json_lines(answers.read_text()), folder


def answers(path, released, folder):
    sources = [answer["source"] for answer in released]
    return json_lines(fewcam("predict", path, *sources, "--json", "--precision", "float32", cwd=folder).stdout)


def assert_same_answers(path, released, folder):
    """The scores may improve, but what was recognised stays so."""
    for ours, theirs in zip(answers(path, released, folder), released, strict=True):
        assert ours.keys() >= theirs.keys()
        assert theirs["label"] in (None, ours["label"])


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


def test_an_old_project_answers_as_a_new_one_that_is_taught_its_pictures(release, tmp_path):
    old, released, folder = release
    with Project(old) as project:
        settings, classes = project.settings, project.contents().classes
    open_project(old).export(tmp_path / "pictures")
    new = open_project(tmp_path / "new.fewcam", **{name: getattr(settings, name) for name in OPTIONS})
    for entry in classes:
        new.teach(entry.name, tmp_path / "pictures" / entry.name, background=entry.background)
    for path in (old, new.path):  # Cached features may have been made in another precision.
        with closing(sqlite3.connect(path)) as sql, sql:
            sql.execute("DELETE FROM features")
    for ours, theirs in zip(answers(old, released, folder), answers(new.path, released, folder), strict=True):
        assert ours["label"] == theirs["label"]
        assert ours["scores"] == pytest.approx(theirs["scores"], abs=0.01)  # Teaching compresses them again.
        assert ours["familiarity"] == pytest.approx(theirs["familiarity"], abs=0.01)


def test_a_trained_model_folder_still_recognises(tmp_path):
    project = open_project(tmp_path / "p.fewcam", model=str(data("released", "model-1")), device="cpu")
    project.teach_classes(class_folders(tmp_path / "fruit", ["Banana", "Lime"], slice(3)))
    assert [project.predict(photographs(name)[3]).label for name in ("Banana", "Lime")] == ["Banana", "Lime"]
