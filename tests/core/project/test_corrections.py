"""Teaching a picture again, with other labels."""

import numpy as np
import pytest

from fewcam.core import open_project
from fewcam.core.boxes import Box
from fewcam.core.data.annotations.annotated import AnnotatedPicture
from fewcam.core.data.annotations.entry import Annotation
from fewcam.core.data.examples import Example
from fewcam.core.project.file import Burst, SceneDraft
from fewcam.core.project.importing import Import
from fewcam.core.tasks.catalogue import TASKS
from fewcam.core.workflow.project import Project
from helpers.data import photographs, plain

LEFT, MIDDLE, RIGHT = (0, 0, 50, 50), (100, 100, 200, 200), (300, 0, 400, 50)


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "p.fewcam", write=True) as project:
        yield project


def teach(project, *examples):
    work, notes = Import(project), []
    list(work.steps(examples, notes.append))
    return " ".join([work.summary, *map(str, notes)])


def scene(*boxes):
    annotations = [Annotation.around(name, corners, "a box") for name, corners in boxes]
    return AnnotatedPicture(plain(9, 400, 400), annotations, (400, 400), pytest.fail)


def boxes_of(project):
    (only,) = project.contents().scenes
    return {(project.names().get(box.label), tuple(np.multiply(box.corners, 400).round())) for box in only.boxes}


def shots_of(project):
    return {entry.name: [shot.id for shot in entry.shots] for entry in project.contents().classes}


@pytest.mark.parametrize(
    ("boxes", "words"),
    [
        ([("fig", LEFT), ("fig", MIDDLE)], "1 box from “date” to “fig”"),
        ([("date", LEFT)], "1 box of “fig” removed"),
        ([("date", LEFT), ("fig", (100, 100, 200, 204))], "1 box of “fig” adjusted"),
        ([("date", LEFT), ("fig", MIDDLE), ("nut", RIGHT)], "1 box of “nut” added"),
        ([], "1 box of “date” removed, 1 box of “fig” removed"),
    ],
)
def test_boxes_are_corrected_and_one_undo_takes_that_back(project, boxes, words):
    project.choose_task(TASKS["detect"])
    teach(project, scene(("date", LEFT), ("fig", MIDDLE)))
    assert teach(project, scene(*boxes)) == f"Added 0 shots. Corrected 1 picture: {words}."
    assert boxes_of(project) == set(boxes)
    assert teach(project, scene(*boxes[::-1])) == "Added 0 shots. Left out 1 picture already there."
    project.undo()
    assert (boxes_of(project), len(project.names())) == ({("date", LEFT), ("fig", MIDDLE)}, 2)


def test_rounding_is_no_correction_and_not_this_stays_unless_a_box_takes_its_place(project):
    project.choose_task(TASKS["detect"])
    drawn = (1, LEFT), (None, MIDDLE), (None, RIGHT)
    project.set_boxes(SceneDraft(plain(9, 400, 400)), [Box(n, tuple(np.divide(at, 400))) for n, at in drawn])
    assert "Corrected" not in teach(project, scene(("Class 1", (1, 0, 50, 51))))
    assert "1 box from “not this” to “fig”" in teach(project, scene(("Class 1", LEFT), ("fig", RIGHT)))
    assert boxes_of(project) == {("Class 1", LEFT), (None, MIDDLE), ("fig", RIGHT)}


def test_a_picture_that_comes_twice_in_one_import_gets_the_boxes_of_both(project):
    project.choose_task(TASKS["detect"])
    halves = scene(("date", LEFT)), scene(("fig", MIDDLE))
    assert "joined: 1 box of “fig” added" in teach(project, *halves)
    assert "Corrected" not in teach(project, *halves)
    assert boxes_of(project) == {("date", LEFT), ("fig", MIDDLE)}


@pytest.mark.parametrize("task", ["classify", "inspect"])
def test_a_shot_moves_to_the_class_that_it_is_now_given(project, task):
    project.choose_task(TASKS[task])
    teach(project, Example("good", plain(0)), Example("good", plain(50)))
    before, words = shots_of(project), teach(project, Example("faulty", plain(50)), Example("faulty", plain(99)))
    assert words == "Added 1 shot. Corrected 1 picture: 1 shot from “good” to “faulty”."
    assert shots_of(project) == {"good": [1], "faulty": [2, 3]}
    project.undo()
    assert shots_of(project) == before


def test_an_exported_shot_moves_too(project, tmp_path):
    teach(project, Example("a", photographs("Lime")[0]))
    (tmp_path / "1.jpg").write_bytes(project.jpeg(1))
    teach(project, Example("b", tmp_path / "1.jpg"))
    assert shots_of(project) == {"a": [], "b": [1]}


def test_a_picture_given_two_classes_at_once_is_named_and_can_be_settled_later(project):
    for _ in range(2):
        words = teach(project, Example("a", plain(0)), Example("b", plain(0)))
        assert ("same picture in different classes" in words, "Corrected" in words) == (True, False)
        assert shots_of(project) == {"a": [1], "b": [2]}
    assert "1 shot removed from “a”" in teach(project, Example("b", plain(0)))
    assert shots_of(project) == {"a": [], "b": [2]}


def test_a_key_press_corrects_nothing(project):
    for number in (1, 2):
        project.add_shot(number, plain(0), Burst("key"))
    assert shots_of(project) == {"Class 1": [1], "Class 2": [2]}


def test_python_is_told_what_changed(tmp_path, fast_model):
    project, lime = open_project(tmp_path / "p.fewcam", model="fast", crops=1), photographs("Lime")[0]
    project.teach("banana", lime)
    with pytest.warns(UserWarning, match=f"{lime.name}: 1 shot from “banana” to “lime”"):
        assert project.teach("lime", lime) == 1
    assert project.classes == {"banana": 0, "lime": 1}
