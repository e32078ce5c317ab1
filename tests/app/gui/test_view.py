"""What the window shows."""

import re
import runpy
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from PIL import Image
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel, QWidget

from fewcam.app.gui.preview import Preview
from fewcam.app.session import commands, events
from fewcam.core import open_project
from fewcam.core.pictures.frame import Frame
from fewcam.core.results import Prediction, Result
from fewcam.core.tasks.catalogue import TASKS
from fewcam.core.workflow.project import Project
from helpers.data import CHECKOUT, photographs, plain
from helpers.window import LEFT_BUTTON


def drag(widget, start, end):
    QTest.mousePress(widget, LEFT_BUTTON, pos=start)
    QTest.mouseMove(widget, end)
    QTest.mouseRelease(widget, LEFT_BUTTON, pos=end)


def test_a_picture_of_odd_width_is_shown_unsheared_in_its_own_colours_and_m_mirrors_it(open_window, tmp_path):
    pixels = np.zeros((201, 333, 3), np.uint8)
    pixels[:, :166, 0] = pixels[:, 166:, 2] = 255
    Image.fromarray(pixels).save(tmp_path / "flag.png")
    ui = open_window(source=str(tmp_path / "flag.png"))
    ui.wait(lambda: ui.window.preview.frame)

    def halves():
        image = ui.window.preview.grab().toImage()
        rows = range(image.height() * 2 // 5, image.height() * 3 // 5)
        return [{image.pixelColor(image.width() * x // 5, y).name() for y in rows} for x in (2, 3)]

    assert halves() == [{"#ff0000"}, {"#0000ff"}]
    ui.press("M")
    assert halves() == [{"#0000ff"}, {"#ff0000"}]


def test_a_scene_at_rest_is_not_painted_at_every_frame_but_a_change_is(qtbot, monkeypatch):
    now, frames, updates = [0.0], [], []
    monkeypatch.setattr("fewcam.app.gui.preview.time", SimpleNamespace(monotonic=lambda: now[0]))
    qtbot.addWidget(preview := Preview(lambda: frames[-1]))
    monkeypatch.setattr(preview, "update", lambda: updates.append(preview.frame))

    def painted(shade, count):
        updates.clear()
        for _ in range(count):
            now[0] += 1 / 32
            frames.append(Frame(plain(shade), "camera", len(frames)))
            preview.handle(events.NewFrame())
            assert preview.frame is frames[-1]  # A key press captures this one.
        return len(updates)

    painted(90, 96)
    assert (painted(90, 32), painted(120, 32)) == (4, 32)
    painted(120, 96)
    preview.handle(events.Answer(Result("camera", 0, Prediction("mug", "mug")), 1.0))
    assert painted(120, 32) == 32


def test_the_mouse_resizes_the_region_by_a_corner_and_moves_it_by_its_middle(ui):
    preview = ui.window.preview
    centre, half = preview.rect().center(), round(0.85 * min(preview.height(), preview.width() * 9 / 16) / 2)
    drag(preview, centre + QPoint(half, half), centre)
    assert preview.region.size == pytest.approx(0.425, abs=0.01)
    drag(preview, centre - QPoint(half // 2, half // 2), QPoint(5000, 5000))
    ui.settle()
    left, top, width, height = ui.settings.region.box(1280, 720)
    assert (left + width, top + height) == (1280, 720)


def test_an_edge_or_a_key_makes_the_region_a_rectangle_which_stills_can_use(open_window, tmp_path):
    Image.new("RGB", (800, 400), "red").save(tmp_path / "wide.png")
    ui = open_window(source=str(tmp_path / "wide.png"))
    preview = ui.window.preview
    ui.wait(lambda: preview.frame)
    ui.press("1")
    ui.choose("Source", "Region", "Use Region on Still")
    centre, half = preview.rect().center(), round(0.85 * min(preview.height(), preview.width() / 2) / 2)
    drag(preview, centre - QPoint(half, 0), QPoint(-500, centre.y() + 40))
    assert preview.region.box(800, 400) == (0, 30, 570, 340)
    ui.press("Ctrl+Shift+Down", "2")
    with Project(ui.path) as project:
        assert project.settings.region == preview.region
        assert [project.picture(shot).shape[:2] for shot in (1, 2)] == [(400, 800), (324, 570)]


def test_the_strip_compares_the_heads_and_h_changes_the_one_that_answers(ui):
    ui.press("1")
    first = ui.window.preview.frame
    ui.wait(lambda: ui.window.preview.frame is not first)  # With one picture in both classes, every head says 50%.
    ui.press("2")
    ui.next(events.Answer, lambda answer: len(answer.prediction.scores) == 2)
    tiles = ui.window.heads.tiles
    assert len({tile.prediction.score for tile in tiles.values()}) == 3
    assert all(tile.isVisible() and 30 < tile.height() < 70 for tile in tiles.values())
    assert tiles["fusion"].detail == "ResNet-18 100%"
    ui.press("H")
    assert (tiles["ncm"].isChecked(), ui.settings.head) == (True, "ncm")
    QTest.mouseClick(tiles["soft-kmeans"], LEFT_BUTTON)
    ui.next(events.Answer, lambda answer: answer.prediction is answer.result.workings.predictions["soft-kmeans"])


def test_the_status_bar_names_device_backbones_crops_and_milliseconds(ui):
    assert re.fullmatch(r"CPU · ResNet-18 · 2 crops · \d+ ms", ui.window.status.model.text())


def test_space_holds_the_picture_and_a_held_picture_still_learns(ui, qtbot):
    ui.press("Space")
    qtbot.wait(200)
    held = ui.window.preview.frame
    ui.press("1")
    ui.wait(lambda: ui.window.preview.prediction.label == "Class 1")
    qtbot.wait(200)
    assert ui.window.preview.frame is held
    ui.press("Space")
    ui.wait(lambda: ui.window.preview.frame is not held)


def test_presenting_hides_the_panels_and_keeps_the_keys(ui):
    window, low = ui.window, ui.window.heads.height()
    ui.press("F11", "1", "H")
    assert window.isFullScreen()
    assert not any(part.isVisible() for part in (window.panel, window.status, window.menuBar()))
    assert window.heads.height() > low
    assert (ui.classes, ui.settings.head) == ({"Class 1": 1}, "ncm")
    ui.press("Esc")
    assert (window.isFullScreen(), window.panel.isVisible()) == (False, True)


def test_the_question_mark_lists_the_keys(ui):
    ui.press("?")
    (shown,) = (dialog for dialog in ui.window.findChildren(QDialog) if dialog.isVisible())
    listed = {label.text() for label in shown.findChildren(QLabel)}
    assert listed >= {"1 to 9, 0", "Enter", "N", "F2", "Space", "H", "M", "F11", "Rename", "Undo"}


def test_no_key_has_two_meanings(ui):
    keys = [key.toString() for action in ui.window.actions() for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 20


def test_every_control_has_an_accessible_name(ui):
    ui.press("1", "F2")
    widgets = [widget for widget in ui.window.centralWidget().findChildren(QWidget) if widget.isVisible()]
    controls = [w for w in widgets if isinstance(w, QAbstractButton) or w.focusPolicy() != Qt.FocusPolicy.NoFocus]
    assert len(controls) >= 9
    assert [control for control in controls if not control.accessibleName()] == []


def test_long_names_and_messages_fit_a_small_screen(ui):
    ui.press("1", "F2")
    ui.type("W" * 200)
    ui.press("Return")
    ui.window.bridge.submit(commands.choose_source, "x" * 200)
    ui.notice("There is no video")
    needed = ui.window.minimumSizeHint()
    assert needed.width() <= 1024
    assert needed.height() <= 700
    assert ui.card(1).more.mapTo(ui.window, ui.card(1).more.rect().topRight()).x() < ui.window.width()


def test_the_theme_and_the_mirror_are_remembered(ui, open_window):
    ui.choose("View", "Theme", "Dark")
    ui.press("M")
    ui.choose("View", "Theme", "Light")
    assert QApplication.palette().window().color().lightness() > 200
    ui.choose("View", "Theme", "Dark")
    ui.window.close()
    again = open_window(source="demo")
    assert again.window.grab().toImage().pixelColor(again.window.width() - 3, 3).lightness() < 60
    assert again.window.bridge.session.preferences.mirror


def test_the_window_paints_the_shapes_of_a_task_that_it_has_never_heard_of(open_window, tmp_path):
    with mock.patch.dict(TASKS):
        runpy.run_path(str(CHECKOUT / "tests" / "toy_task" / "sitecustomize.py"))
        open_project(tmp_path / "toy.fewcam", task="meter").teach("lime", photographs("Lime")[0])
        ui = open_window(source="demo")
        ui.window.bridge.submit(commands.open_project, tmp_path / "toy.fewcam").result(60)
        ui.next(events.Answer, lambda answer: answer.prediction.values)

        def painted():
            image = ui.window.preview.grab().toImage()
            colours = (image.pixelColor(x, image.height() // 2) for x in range(image.width()))
            return any(min(each.red(), each.blue()) > each.green() + 120 for each in colours)

        ui.wait(painted)
