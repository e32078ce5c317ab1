"""What a copy of an open project holds after a removal."""

import random
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from fewcam.core.boxes import Box
from fewcam.core.project.actions import Actions
from fewcam.core.project.file import Burst, SceneDraft
from fewcam.core.tasks.catalogue import TASKS
from fewcam.core.workflow.project import Project
from helpers.data import plain

BOX = Box(1, (0, 0, 0.5, 0.5))


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "p.fewcam", write=True) as project:
        yield project


def noise(seed, side=64):
    return np.random.default_rng(seed).integers(256, size=(side, side, 3), dtype=np.uint8)


def traces(project, shot, size=5000):
    """Gives the shot features, and returns pieces of those, its picture and its thumbnail."""
    features = random.Random(shot).randbytes(size)
    with project.database.writing() as sql:
        sql.execute("INSERT INTO features VALUES (?, 'net', 1, ?)", (shot, features))
        (thumbnail,) = sql.execute("SELECT thumbnail FROM shots WHERE id = ?", (shot,)).fetchone()
    blobs = features, *(jpeg.partition(b"\xff\xda")[2][16:] for jpeg in (project.jpeg(shot), thumbnail))
    return {blob[at : at + 24] for blob in blobs for at in range(0, len(blob) - 24, 100)}


def found(project, pieces):
    copy = b"".join(path.read_bytes() for path in project.path.parent.iterdir() if path.suffix != ".lock")
    return sum(piece in copy for piece in pieces)


def rows(project):
    with closing(sqlite3.connect(project.path)) as sql:
        return sorted(sql.iterdump())


@pytest.mark.parametrize("task", ["classify", "detect"])
@pytest.mark.parametrize("way", ["shots", "class", "clear", "undo"])
def test_a_removed_picture_leaves_the_file_at_once_and_comes_back_whole(project, task, way):
    project.choose_task(TASKS[task])
    project.add_shot(1, noise(0), Burst("key")) if task == "classify" else project.set_boxes(
        SceneDraft(noise(0)), [BOX]
    )
    pieces, before = traces(project, 1), rows(project)
    assert found(project, pieces) > 0.9 * len(pieces)
    ways = {"shots": lambda: project.remove_shots([1]), "class": lambda: project.remove_class(1)}
    (ways | {"clear": project.clear_shots, "undo": project.undo})[way]()
    back, again = (project.redo, project.undo) if way == "undo" else (project.undo, project.redo)
    for _ in range(2):
        assert found(project, pieces) == 0
        back()
        assert (rows(project), project.contents().shot_ids) == (before, [1])
        again()


@pytest.mark.parametrize("seed", range(3))
def test_no_piece_stays_behind_when_rows_move_between_pages(project, seed):
    chance, pieces = random.Random(seed), {}
    for shot in range(1, 61):
        project.add_shot(1, noise(shot, chance.choice([4, 8, 16, 40])), Burst("key"))
        pieces[shot] = traces(project, shot, chance.randrange(200, 3000))
    for _ in range(40):
        shots = chance.sample(sorted(pieces), 3)
        project.undo() if chance.random() < 0.3 else project.remove_shots(shots)
        kept = set(project.contents().shot_ids)
        assert found(project, {piece for shot in pieces.keys() - kept for piece in pieces[shot]}) == 0


def test_adopted_shots_leave_with_their_class(project):
    project.add_shot(1, plain(0), Burst("key"))
    project.adopt("Class 1", noise(0))
    pieces = traces(project, 2)
    project.undo()
    assert found(project, pieces) == 0


def test_an_actions_picture_is_in_the_file_only_while_it_is_used(project):
    project.add_class(1)
    name = project.add_media(data := random.Random(0).randbytes(100))
    assert (found(project, [data]), project.media(name)) == (0, data)
    steps = lambda: project.set_actions(1, Actions(picture=name)), lambda: project.remove_class(1), project.undo
    assert [step() or found(project, [data]) for step in steps] == [1, 0, 1]


def test_what_an_earlier_release_kept_for_undo_goes_when_the_file_is_opened_for_writing(project):
    project.add_shot(1, noise(0), Burst("key"))
    pieces = traces(project, 1)
    with project.database.writing() as sql:
        sql.execute("UPDATE shots SET class = NULL")
    project.close()
    with Project(project.path, write=True):
        assert found(project, pieces) == 0


def test_a_reader_follows_a_shot_that_comes_back(project):
    for shade in (0, 9):
        project.add_shot(1, plain(shade), Burst("key"))
    project.remove_shots([1])
    with Project(project.path) as reader:
        assert reader.contents().shot_ids == [2]
        project.undo()
        assert reader.contents().shot_ids == [1, 2]
