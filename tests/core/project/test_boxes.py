import shutil

import pytest

from fewcam.core.boxes import Box
from fewcam.core.errors import ProjectError, UsageError
from fewcam.core.project.file import Burst, SceneDraft
from fewcam.core.tasks.catalogue import TASKS
from fewcam.core.workflow.project import Project
from helpers.data import plain
from helpers.interface import RELEASE

FIRST, SECOND, REJECTED = Box(1, (0, 0, 0.5, 0.5)), Box(2, (0.5, 0.5, 1, 1)), Box(None, (0.1, 0.6, 0.2, 0.7))


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "p.fewcam", write=True) as project:
        project.choose_task(TASKS["detect"])
        yield project


def stored(project):
    with Project(project.path) as reader:
        contents = reader.contents()
    return [scene.boxes for scene in contents.scenes], {entry.name: entry.boxes for entry in contents.classes}


def test_each_edit_of_boxes_is_on_disk_and_can_be_undone_and_redone(project):
    draft, states = SceneDraft(plain(9)), [stored(project)]
    for edit in (
        lambda: project.set_boxes(draft, [FIRST]),
        lambda: project.set_boxes(draft, [FIRST, SECOND, REJECTED]),
        lambda: project.set_boxes(SceneDraft(plain(99)), [SECOND]),
        lambda: project.remove_class(2),
        lambda: project.set_boxes(draft, []),
    ):
        edit()
        states.append(stored(project))
    assert states[3:] == [
        ([(FIRST, SECOND, REJECTED), (SECOND,)], {"Class 1": 1, "Class 2": 2}),
        ([(FIRST, REJECTED)], {"Class 1": 1}),
        ([], {"Class 1": 0}),
    ]
    assert [project.undo() or stored(project) for _ in range(5)] == states[-2::-1]
    assert [project.redo() or stored(project) for _ in range(5)] == states[1:]


def test_a_removed_picture_leaves_the_file_and_the_others_stay(project):
    drafts = SceneDraft(plain(9)), SceneDraft(plain(99))
    for draft in drafts:
        project.set_boxes(draft, [FIRST])
    project.remove_shots([drafts[0].shot])
    with Project(project.path) as reader, reader.database.reading() as sql:
        assert sql.execute("SELECT shot FROM pictures").fetchall() == [(drafts[1].shot,)]


def test_a_picture_imported_again_gains_its_new_boxes(project):
    named = [Box("fig", FIRST.corners), Box("date", SECOND.corners)]
    assert [project.import_scene(plain(9), boxes, None, None) for boxes in (named[:1], named[:1], named)] == [1, 0, 1]
    assert stored(project) == ([(FIRST, SECOND)], {"fig": 1, "date": 1})


def test_a_project_with_shots_keeps_its_task_and_refuses_the_other_kind_of_shot(project, tmp_path):
    project.set_boxes(SceneDraft(plain(9)), [FIRST])
    with pytest.raises(ProjectError, match="taught with boxes"):
        project.add_shot(1, plain(0), Burst("key"))
    with Project(shutil.copyfile(RELEASE / "project.fewcam", tmp_path / "old.fewcam"), write=True) as old:
        before = old.contents()
        with pytest.raises(UsageError, match="Start a new project"):
            old.choose_task(TASKS["detect"])
        with pytest.raises(ProjectError, match="takes no boxes"):
            old.set_boxes(SceneDraft(plain(9)), [FIRST])
        assert old.contents() == before


def test_a_project_that_inspects_has_only_good_and_faulty(project):
    project.choose_task(TASKS["inspect"])
    for edit in (lambda: project.add_shot(3, plain(0), Burst("key")), lambda: project.rename_class(1, "ok")):
        with pytest.raises(ProjectError, match="has fixed classes"):
            edit()
    assert (stored(project)[1], project.contents().shot_ids) == ({"good": 0, "faulty": 0}, [])
