import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from fewcam.core.errors import ProjectError
from fewcam.core.pictures.region import Region
from fewcam.core.project.file import Burst
from fewcam.core.workflow.project import Project
from helpers.data import plain


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "p.fewcam", write=True) as project:
        yield project


def counts(project):
    return {entry.name: len(entry.shots) for entry in project.contents().classes}


def test_the_one_file_holds_everything(project, tmp_path):
    project.add_shot(3, plain((200, 30, 30), 2048, 1024), Burst("key"))
    project.change_settings(head="ncm", crops=3, region=Region(0.4, 0.6, 0.5))
    project.close()
    assert [path.name for path in tmp_path.iterdir()] == ["p.fewcam"]
    with Project(
        shutil.copy(project.path, tmp_path / ("a #%é.fewcam" if os.name == "nt" else "a ?#%é.fewcam"))
    ) as copy:
        assert (copy.settings, counts(copy)) == (project.settings, {"Class 3": 1})
        assert copy.picture(*copy.contents().shot_ids).shape == (512, 1024, 3)


def test_a_number_outlives_renames_and_the_removal_of_others(project):
    for number in (1, 2):
        project.add_class(number)
    project.rename_class(2, "key")
    project.remove_class(1)
    assert [(entry.number, entry.name) for entry in project.contents().classes] == [(2, "key")]


@pytest.mark.parametrize(("name", "message"), [("cafe\u0301 ", "already a class called “café”"), (" \n", "needs a")])
def test_a_name_must_be_new_and_not_blank(project, name, message):
    project.add_shot("café", plain(0), Burst("file"))
    project.add_class(2)
    with pytest.raises(ProjectError, match=message):
        project.rename_class(2, name)
    assert counts(project) == {"café": 1, "Class 2": 0}


def test_one_undo_takes_back_a_whole_burst(project):
    for burst in (Burst("key"), Burst("key")):
        for shade in range(3):
            project.add_shot(1, plain(shade), burst)
    project.undo()
    assert counts(project) == {"Class 1": 3}


def test_a_second_writer_is_refused_and_a_reader_is_not(project):
    project.add_class(1)
    for _ in range(2):  # A refused writer must not take the lock away.
        with pytest.raises(ProjectError, match="open in another fewcam"):
            Project(project.path, write=True)
    with Project(project.path) as reader:
        assert counts(reader) == {"Class 1": 0}


@pytest.mark.parametrize(
    ("tampering", "message"),
    [
        ("PRAGMA application_id = 7", "not a fewcam project"),
        ("PRAGMA user_version = 99", "newer fewcam"),
        ("CREATE TRIGGER t AFTER INSERT ON classes BEGIN DELETE FROM shots; END", "holds SQL code"),
        ("INSERT INTO settings VALUES ('crops', '-1')", "the setting crops is -1"),
        ("INSERT INTO settings VALUES ('strictness', 'NaN')", "the setting strictness is NaN"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_and_left_alone(project, tampering, message):
    project.close()
    with closing(sqlite3.connect(project.path)) as connection:
        connection.executescript(tampering)
    before = project.path.read_bytes()
    with pytest.raises(ProjectError, match=message):
        Project(project.path, write=True)
    assert project.path.read_bytes() == before


def test_undo_passes_over_adopted_shots_and_can_still_take_their_class(project):
    project.add_shot(1, plain(0), Burst("key"))
    project.adopt("Class 1", plain(9))
    assert (project.contents().undo, project.contents().adopted_ids) == ("capture", [2])
    project.undo()
    assert project.contents().classes == ()
