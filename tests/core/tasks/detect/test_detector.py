import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from fewcam.core import open_project
from fewcam.core.boxes import Box
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.region import Region
from fewcam.core.project.file import SceneDraft
from fewcam.core.tasks.detect.augmentations import PLAIN_COPIES, SHEETS, Copy
from fewcam.core.workflow.fitting import FitContext, Overrides, fit
from fewcam.core.workflow.project import Project
from helpers.scenes import SIZE, lay, overlap, scene, table


def test_new_things_are_found_named_and_counted_in_the_pictures_own_pixels(fruit_project):
    picture, boxes = scene(["lime", "lime", "lime", "tomato"], 50, size=(2000, 1500))
    answer = open_project(fruit_project).predict(picture)
    assert (answer.counts, answer.label, answer.familiarity) == (
        {"lime": 3, "tomato": 1},
        answer.objects[0].label,
        answer.objects[0].score,
    )
    assert all(
        any(found.label == name and overlap(found.box, box) > 0.7 for found in answer.objects) for name, box in boxes
    )
    empty = open_project(fruit_project).predict(table(1))
    assert (empty.label, empty.objects, empty.counts) == (None, (), {"lime": 0, "tomato": 0})


def test_a_region_leaves_the_boxes_in_the_whole_pictures_pixels(fruit_project):
    picture = table(3)
    for left in (40, 440):  # Each takes as much of the region's width as the taught ones did of their pictures'.
        lay(picture, "Lime", 4, (left, 200, 80, 80))
    (found,) = open_project(fruit_project, region=(35, 10, 65, 80)).predict(picture).objects
    assert overlap(found.box, (440, 200, 80, 80)) > 0.7


def test_one_box_is_enough_since_the_unboxed_others_are_not_taught_as_background(tmp_path):
    picture, boxes = table(0), [(left, top, 110, 110) for left in (40, 260, 470) for top in (60, 290)]
    for box in boxes:
        lay(picture, "Lime", 2, box)
    project = open_project(tmp_path / "p.fewcam")
    project.teach_boxes(picture, [("lime", boxes[0])])
    assert project.predict(picture).counts == {"lime": 6}


def test_a_box_marked_not_this_goes_and_the_others_stay(fruit_project, tmp_path):
    path, picture = shutil.copy(fruit_project, tmp_path), table(9)
    lay(picture, "Lime", 1, (60, 80, 120, 120))
    lay(picture, "Cantaloupe", 1, (400, 240, 120, 120))
    assert len(open_project(path).predict(picture).objects) == 2
    with Project(tmp_path / "fruit.fewcam", write=True) as project:
        project.set_boxes(
            SceneDraft(np.asarray(picture)), [Box(None, tuple(np.divide((400, 240, 520, 360), SIZE * 2)))]
        )
    (found,) = open_project(path).predict(picture).objects
    assert overlap(found.box, (60, 80, 120, 120)) > 0.7


def test_taking_a_picture_out_and_back_in_gives_the_fit_that_was_there(fruit_project):
    with Project(fruit_project) as project:
        fitted = fit(project, Overrides(), FitContext(pytest.fail))
        less = fitted.refit(replace(fitted.contents, scenes=fitted.contents.scenes[1:]))
        again = fitted.refit(fitted.contents)
    assert not np.allclose(less.locator.weights, fitted.task.locator.weights, atol=1e-2)
    assert np.allclose(again.locator.weights, fitted.task.locator.weights, atol=1e-4)


def test_a_damaged_cache_is_made_again(fruit_project, tmp_path):
    with closing(sqlite3.connect(path := shutil.copy(fruit_project, tmp_path))) as sql, sql:
        sql.execute("UPDATE features SET data = substr(data, 1, 100) WHERE rowid % 7 = 1")
    assert open_project(path).predict(scene(["lime", "tomato"], 51)[0]).counts == {"lime": 1, "tomato": 1}


@pytest.mark.parametrize("copy", [*PLAIN_COPIES, *SHEETS, Copy(1, True, window=(0.05, 0.0, 0.85, 0.5))])
def test_boxes_turn_with_their_picture(copy):
    picture = np.zeros((10, 20, 3), np.uint8)
    picture[1:4, 2:12] = 1
    turned, (corners, seen) = copy.of(picture), copy.placed(np.array([[0.1, 0.1, 0.6, 0.4]]))
    painted = np.zeros_like(turned)
    for left, top, right, bottom in (corners * (turned.shape[1::-1] * 2)).round().astype(int):
        painted[top:bottom, left:right] = 1
    assert (np.array_equal(painted, turned), seen.tolist()) == (True, [0] * copy.repeats**2)


def test_objects_keep_their_numbers_through_a_gap_and_are_counted_once_in_each_direction(fruit_project):
    stream = open_project(fruit_project, line=(50, 0, 50, 100)).stream()
    tracks = {"lime": set(), "tomato": set()}
    for index, left in enumerate([20, 90, 160, 255, 265, 255, 265, 330, 400, 470]):
        picture = table(index)
        lay(picture, "Lime", 3, (left, 40, 120, 120))
        if index not in (2, 3):
            lay(picture, "Vine-Tomato", 3, (500 - 50 * index, 300, 120, 120))
        answer = stream.update(picture, time=0.2 * index)
        for found in answer.objects:
            tracks[found.label].add(found.track)
    assert sorted(map(sorted, tracks.values())) == [[1], [2]]
    assert answer.crossings == {"lime": {"left": 0, "right": 1}, "tomato": {"left": 1, "right": 0}}


@pytest.mark.parametrize("kept", [((1,), (1, 2)), ((1, 2), (2,)), ((1,), (2,)), ((1, 2), ())])
def test_an_object_that_leaves_as_the_classes_change_is_not_named_by_the_old_ones(fruit_project, tmp_path, kept):
    def fitted(numbers, name, model=None):
        with Project(Path(shutil.copy(fruit_project, tmp_path / name)), write=True) as project:
            for number in {1, 2} - set(numbers):
                project.remove_class(number)
            return fit(project, Overrides(), FitContext(pytest.fail, loaded_model=model))

    old, whole = fitted(kept[0], "old.fewcam"), Region(sides=(1, 1))
    stream, picture = old.task.open_stream(), np.asarray(scene(["lime", "tomato"], 50)[0])
    for index in range(4):
        assert stream.update(Frame(picture, "bench", index, 0.2), whole).prediction.counts["lime"] == 1
    assert fitted(kept[1], "new.fewcam", old.model).task.open_stream(stream) is stream
    assert stream.update(Frame(np.asarray(table(50)), "bench", 4, 0.2), whole).prediction.objects == ()
