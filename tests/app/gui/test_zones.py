import shutil

import numpy as np
import pytest
from PIL import Image
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QInputDialog

from fewcam.app.session import events
from fewcam.core.pictures.zone import Zone
from fewcam.core.workflow.project import Project
from helpers.scenes import write_frames
from helpers.shelf import shelf, write_shelves
from helpers.window import LEFT_BUTTON, NO_MODIFIER


@pytest.fixture
def before_shelf(open_window, tmp_path):
    def before_shelf(**flags):
        video = write_frames(tmp_path / "a.avi", [Image.fromarray(shelf("lime", "milk"))] * 5)
        ui = open_window(source=str(video), **flags)
        ui.wait(lambda: ui.window.preview.frame)
        return ui

    return before_shelf


def at(ui, x, y):
    return ui.window.preview.shares_to_screen().map(QPointF(x, y)).toPoint()


def click(ui, x, y, modifier=NO_MODIFIER):
    QTest.mouseClick(ui.window.preview, LEFT_BUTTON, modifier, at(ui, x, y))
    ui.settle()


def drag(ui, start, end):
    QTest.mousePress(ui.window.preview, LEFT_BUTTON, pos=at(ui, *start))
    QTest.mouseMove(ui.window.preview, at(ui, *end))
    QTest.mouseRelease(ui.window.preview, LEFT_BUTTON, pos=at(ui, *end))
    ui.settle()


def zones(ui):
    """The window and the file must agree."""
    with Project(ui.path) as project:
        assert ui.window.zones.zones == project.zones()
        return {zone.name: zone for zone in project.zones()}


def near(*numbers):
    return pytest.approx(numbers, abs=0.01)


@pytest.mark.parametrize("mirrored", [False, True])
def test_zones_are_drawn_moved_reshaped_and_removed(before_shelf, mirrored):
    ui = before_shelf()
    ui.window.preview.set_mirrored(mirrored)
    ui.press("Z")
    drag(ui, (0.4, 0.6), (0.1, 0.2))
    assert (zones(ui)["Zone 1"].corners, ui.window.preview.has_region) == (near(0.1, 0.2, 0.4, 0.6), False)
    drag(ui, (0.4, 0.6), (0.45, 0.9))
    drag(ui, (0.3, 0.5), (0.0, 0.5))
    assert (zones(ui)["Zone 1"].corners, zones(ui)["Zone 1"].is_rectangle) == (near(0, 0.2, 0.35, 0.9), True)

    ui.press("Shift+Z")
    for corner in (0.6, 0.1), (0.9, 0.1), (0.7, 0.4):
        click(ui, *corner)
    ui.press("Backspace")
    for corner in (0.9, 0.9), (0.6, 0.1):
        click(ui, *corner)
    drag(ui, (0.9, 0.9), (0.8, 0.8))
    assert tuple(np.ravel(zones(ui)["Zone 2"].points)) == near(0.6, 0.1, 0.9, 0.1, 0.8, 0.8)

    ui.press("1", "Delete", "Delete")
    assert (list(zones(ui)), ui.classes) == (["Zone 1"], {"Class 1": 1})
    click(ui, 0.2, 0.5)  # A click is no edit.
    ui.press("Ctrl+Z")
    assert list(zones(ui)) == ["Zone 1", "Zone 2"]


def test_the_keyboard_alone_makes_a_zone_and_escape_makes_none(before_shelf):
    ui = before_shelf()
    ui.press("Shift+Z", "Esc")
    assert (zones(ui), ui.window.preview.has_region) == ({}, True)
    ui.press("Z", "Return", *["Left"] * 4, *["Shift+Down"] * 4)
    assert (zones(ui)["Zone 1"].corners, ui.classes) == (pytest.approx((0.38, 0.4, 0.58, 0.62)), {})
    ui.press("Ctrl+Z")
    assert zones(ui)["Zone 1"].corners == pytest.approx((0.4, 0.4, 0.6, 0.6))


def test_a_kit_is_taught_zone_by_zone_and_gets_a_verdict(before_shelf):
    halves = Zone.of_percentages("left", (0, 0, 50, 100)), Zone.of_percentages("right", (50, 0, 50, 100))
    ui = before_shelf(zones=halves)
    ui.press("1")
    assert ui.classes == {}
    ui.press("PgDown", "1", "PgDown", "2")
    ui.next(events.Answer, lambda answer: answer.prediction.summary == "left: Class 1; right: Class 2")
    ui.press("E")
    ui.wait(lambda: "Class 2" in ui.window.insight.why.verdict.text())
    ui.choose("Source", "Zones", "Expect")
    ui.next(events.Answer, lambda answer: answer.prediction.label == "pass")

    QTest.mouseDClick(ui.window.preview, LEFT_BUTTON, pos=at(ui, 0.7, 0.5))
    ui.wait(QApplication.activeModalWidget)
    dialog = QApplication.activeModalWidget()
    dialog.name.setText("left")
    dialog.accept()
    assert "Two zones are called" in dialog.trouble.text()
    dialog.name.setText("<b>lid")
    dialog.classes.item(1).setCheckState(Qt.CheckState.Checked)
    dialog.expected.setCurrentIndex(1)
    dialog.accept()
    ui.next(events.Answer, lambda answer: answer.prediction.failed == ("<b>lid",))
    assert (zones(ui)["<b>lid"].classes, ui.window.zones.selected) == ({2}, [zones(ui)["<b>lid"]])


def test_dropped_shapes_teach_a_project_with_zones_and_the_hold_time_is_kept(
    before_shelf, shelf_project, tmp_path, monkeypatch
):
    shutil.copyfile(shelf_project, tmp_path / "p.fewcam")
    ui = before_shelf()
    ui.drop(ui.window, write_shelves(tmp_path / "more", [("lime", "milk")], 4))
    monkeypatch.setattr(QInputDialog, "getDouble", lambda *_: (2.5, True))
    ui.choose("Source", "Zones", "Hold Time")
    ui.next(events.Answer, lambda _: not ui.window.bridge.session.snapshot.jobs)
    ui.settle()
    assert (ui.classes, ui.settings.hold) == ({"lime": 4, "tomato": 3, "milk": 4}, 2.5)


def test_where_objects_are_found_a_zone_is_held_by_its_outline(before_shelf):
    ui = before_shelf(task="detect", model=None, crops=None, zones=(Zone.of_percentages("bay", (20, 20, 40, 60)),))
    drag(ui, (0.2, 0.5), (0.3, 0.5))
    assert (zones(ui)["bay"].corners, ui.window.boxes.editor.frame) == (near(0.3, 0.2, 0.7, 0.8), None)
    drag(ui, (0.45, 0.4), (0.55, 0.6))
    assert (zones(ui)["bay"].corners, bool(ui.window.boxes.editor.selected)) == (near(0.3, 0.2, 0.7, 0.8), True)
