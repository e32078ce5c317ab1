"""Projects that detect or inspect, in the real window."""

import shutil

import numpy as np
import pytest
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QContextMenuEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication

from fewcam.app.gui import dialogs
from fewcam.app.gui.insight.evaluation import EvaluationDialog
from fewcam.app.session import events
from fewcam.core.tasks.catalogue import TASKS
from fewcam.core.workflow.project import Project
from helpers.scenes import SIZE, lay, part, scene, table, write_coco, write_frames, write_parts
from helpers.window import LEFT_BUTTON, NO_MODIFIER

pytestmark = pytest.mark.usefixtures("taught_size_only")

LIMES = [(left, 180, 120, 120) for left in (40, 260, 480)]


def at(ui, x, y):
    return ui.window.preview.shares_to_screen().map(QPointF(x / SIZE[0], y / SIZE[1])).toPoint()


def drag(ui, start, end):
    preview = ui.window.preview
    QTest.mousePress(preview, LEFT_BUTTON, NO_MODIFIER, at(ui, *start))
    QTest.mouseMove(preview, at(ui, *end))
    QTest.mouseRelease(preview, LEFT_BUTTON, NO_MODIFIER, at(ui, *end))
    ui.settle()


def stored(ui):
    with Project(ui.path) as project:
        boxes = [box for each in project.contents().scenes for box in each.boxes]
    return [(box.label, np.multiply(box.corners, SIZE * 2).round().tolist()) for box in boxes]


def counting(ui, counts):
    return ui.next(events.Answer, lambda answer: not answer.held and answer.prediction.counts == counts)


@pytest.fixture
def shelf(tmp_path):
    picture = table(0)
    for box in LIMES:
        lay(picture, "Lime", 2, box)
    return str(write_frames(tmp_path / "shelf.avi", [picture] * 10))


@pytest.fixture
def blank(open_window, shelf):
    ui = open_window(source=shelf, task="detect", crops=None)
    ui.next(events.Answer)
    return ui


@pytest.fixture
def taught(open_window, shelf, fruit_project, tmp_path):
    shutil.copy(fruit_project, tmp_path / "p.fewcam")
    ui = open_window(source=shelf, crops=None)
    counting(ui, {"lime": 3, "tomato": 0})
    return ui


@pytest.mark.parametrize("mirrored", [False, True])
def test_one_box_and_its_key_propose_the_others_and_enter_accepts_them(blank, mirrored):
    ui, editor = blank, blank.window.boxes.editor
    assert "Press Space" in ui.window.preview.caption
    ui.press(*["M"] * mirrored, "Space")
    drag(ui, (40, 180), (160, 300))
    assert stored(ui) == []
    ui.press("1")
    assert stored(ui) == [(1, pytest.approx([40, 180, 160, 300], abs=2))]
    ui.wait(lambda: len(editor.proposals) == 2 and editor.left_out is not None and editor.left_out.any())
    assert "Enter accepts 2" in ui.window.preview.caption
    ui.press("Return", "Space")
    assert (len(stored(ui)), ui.card(1).count.text()) == (3, "3 boxes")
    counting(ui, {"Class 1": 3})
    assert ui.card(1).in_view.text() == "3 in view"


def test_boxes_are_drawn_moved_resized_deleted_and_undone_by_keys_and_by_mouse(blank):
    ui = blank
    ui.press("D", "2")
    first = stored(ui)
    ui.press("Right", "Right", "Shift+Down")
    assert (first, stored(ui)) == ([(2, [256, 192, 384, 288])], [(2, [262, 192, 390, 290])])
    drag(ui, (320, 240), (220, 240))
    drag(ui, (290, 290), (340, 390))
    assert stored(ui) == [(2, pytest.approx([162, 192, 340, 390], abs=3))]
    ui.press("Delete", "Delete")
    assert (stored(ui), list(ui.window.panel.cards)) == ([], [2])
    ui.press(*["Ctrl+Z"] * 4)
    assert (stored(ui), len(ui.window.boxes.editor.boxes)) == (first, 1)


def test_a_live_box_is_corrected_in_one_step_and_a_click_and_x_reject_one(taught):
    ui, before = taught, len(stored(taught))
    QApplication.sendEvent(ui.window.preview, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at(ui, 100, 240)))
    menu = QApplication.activePopupWidget()
    QTest.mouseClick(menu, LEFT_BUTTON, pos=menu.actionGeometry(menu.actions()[1]).center())
    ui.settle()
    assert ([label for label, _ in stored(ui)[before:]], ui.window.boxes.editor.frame) == ([2], None)
    ui.window.activateWindow()  # With no window manager, nothing hands the keyboard back after a menu.
    ui.wait(QApplication.focusWidget)
    ui.press("Ctrl+Z")
    counting(ui, {"lime": 3, "tomato": 0})
    drag(ui, (540, 240), (540, 240))
    ui.press("X")
    assert stored(ui)[before:] == [(None, pytest.approx([480, 180, 600, 300], abs=15))]


def test_every_adjusted_proposal_is_taught_and_a_dismissed_one_is_not(taught):
    ui, editor, before = taught, taught.window.boxes.editor, len(stored(taught))
    ui.press("Space")
    ui.next(events.Answer, lambda answer: answer.held)
    first, second, _ = sorted(np.multiply(place.corners, SIZE * 2).tolist() for place in editor.proposals)
    drag(ui, (100, 240), (100, 140))
    drag(ui, (320, 240), (320, 240))
    ui.press(*["Down"] * 5)
    drag(ui, (540, 240), (540, 240))
    ui.press("Delete")
    assert "Enter accepts 2" in ui.window.preview.caption
    ui.press("Return")
    assert stored(ui)[before:] == [
        (1, pytest.approx(np.add(first, [0, -100] * 2), abs=2)),
        (1, pytest.approx(np.add(second, [0, 12] * 2), abs=2)),
    ]
    drag(ui, (320, 250), (320, 250))
    ui.press("Delete", "Return")
    assert (len(stored(ui)), editor.proposals) == (before + 1, []), "a removed box is not proposed again"


def test_a_box_that_is_drawn_over_a_proposal_takes_its_place(taught):
    ui, before = taught, len(stored(taught))
    ui.press("Space")
    drag(ui, (278, 198), (330, 250))
    ui.press("2", "Return")
    drawn, *accepted = stored(ui)[before:]
    assert drawn == (2, pytest.approx([278, 198, 330, 250], abs=2))
    assert sorted(box[0] for _, box in accepted) == pytest.approx([40, 480], abs=15)


def test_correcting_a_live_box_teaches_nothing_about_its_neighbours(taught):
    ui = taught
    drag(ui, (540, 240), (540, 240))
    ui.press("2", "Space")
    with Project(ui.path) as project:
        *others, corrected = project.contents().scenes
        picture = project.picture(corrected.shot.id).astype(int)
    bare = np.asarray(table(0).resize(picture.shape[1::-1]))
    differences = [np.abs(part).mean() for part in np.array_split(picture - bare, 3, axis=1)]
    assert (len(others), [box.label for box in corrected.boxes]) == (3, [2])
    assert max(differences[:2]) < 3 < differences[2]
    ui.press("Ctrl+Z")
    assert len(stored(ui)) == 12


def test_a_taught_picture_opens_for_editing_and_a_drawn_line_is_kept(taught):
    ui, strip = taught, taught.card(1).shots
    place = strip.visualItemRect(strip.item(0)).center()
    for click in (QTest.mouseClick, QTest.mouseDClick):
        click(strip.viewport(), LEFT_BUTTON, pos=place)
    ui.wait(lambda: len(ui.window.boxes.editor.boxes) == 4)
    ui.press(".", "Delete")
    assert len(stored(ui)) == 11
    ui.choose("Boxes", "Counting Line", "Draw")
    drag(ui, (200, 20), (220, 460))
    assert ui.settings.line == pytest.approx((200 / 640, 20 / 480, 220 / 640, 460 / 480), abs=0.01)
    assert ui.next(events.Answer, lambda answer: answer.prediction.crossings).prediction.crossings["lime"] == {
        "left": 0,
        "right": 0,
    }


def test_annotated_data_dropped_on_an_empty_project_makes_it_one_that_detects(ui, tmp_path):
    ui.drop(ui.window, write_coco(tmp_path / "set", [scene(["lime", "tomato"], 0)]))
    ui.next(events.Answer, lambda answer: len(answer.prediction.counts or ()) == 2)
    assert (ui.settings.task, ui.classes, ui.window.heads.isVisible()) == ("detect", {"lime": 1, "tomato": 1}, False)


def test_a_false_alarm_is_put_right_with_one_key(open_window, tag_project, tmp_path):
    shutil.copy(tag_project, tmp_path / "p.fewcam")
    ui = open_window(
        source=str(write_frames(tmp_path / "bench.avi", [part(30, "stain")[0]] * 5)), model=None, crops=None
    )
    ui.next(events.Answer, lambda answer: answer.prediction.label == "faulty")
    assert ui.window.preview.accessibleDescription() == "faulty"
    assert not ui.window.preview.grab().isNull()
    ui.press("1")
    ui.next(events.Answer, lambda answer: answer.prediction.label == "good")
    ui.press("3")
    ui.notice("has fixed classes")
    QTest.keyClick(ui.window.preview, Qt.Key.Key_Delete)
    ui.settle()
    assert ui.classes == {"good": 9, "faulty": 0}


@pytest.mark.parametrize(
    ("choice", "task", "hint"), [("Find and Count", "detect", "drag a box"), ("Spot Faults", "inspect", "good part")]
)
def test_new_project_offers_the_task_and_shows_only_what_it_needs(ui, monkeypatch, tmp_path, choice, task, hint):
    monkeypatch.setattr(dialogs, "ask_new_project", lambda *_: tmp_path / "new.fewcam")
    ui.choose("File", "New Project")
    ui.click(choice)
    ui.next(events.Answer, lambda answer: answer.prediction.form is TASKS[task].form or task == "classify")
    menus = [action.iconText() for action in ui.window.menuBar().actions() if action.isVisible()]
    assert (hint in ui.window.preview.caption, "Boxes" in menus) == (True, task == "detect")
    ui.window.activateWindow()
    ui.wait(QApplication.focusWidget)
    ui.press("E")
    assert not ui.window.insight.isVisible()


def test_folders_of_good_and_faulty_parts_can_be_dropped_and_tested_on(open_window, monkeypatch, tmp_path):
    ui = open_window(source="demo", task="inspect", model=None, crops=None)
    write_parts(tmp_path / "parts/good", range(3))
    write_parts(tmp_path / "parts/stained", [30], "stain")
    ui.drop(ui.window, tmp_path / "parts")
    ui.next(events.Backlog, lambda backlog: not backlog.shots and ui.card(2).shots.count())
    monkeypatch.setattr(dialogs, "ask_folder", lambda *_: str(tmp_path / "parts"))
    ui.click("Test")
    ui.wait(lambda: ui.window.findChild(EvaluationDialog))
    assert (ui.classes, "AUROC on 4 pictures" in ui.window.findChild(EvaluationDialog).summary.text()) == (
        {"good": 3, "faulty": 1},
        True,
    )
