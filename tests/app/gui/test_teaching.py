"""Keys, buttons and drops that change the project."""

import threading

import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest

from fewcam.app.session import commands, events, model_loader
from fewcam.core.workflow.project import Project
from helpers.data import class_folders, photographs
from helpers.window import LEFT_BUTTON


def test_the_window_says_what_to_press_until_two_classes_are_taught(ui):
    preview = ui.window.preview
    assert preview.caption == "Hold something up, and press 1"
    ui.press("1")
    assert preview.caption == "Class 1: 1 shot"
    ui.wait(lambda: preview.caption == "Now show something else, and press 2")
    ui.press("2")
    ui.wait(lambda: preview.caption is None)


def test_digits_capture_in_any_order_and_a_tap_takes_one(ui, qtbot):
    ui.press("7", "0", "7")
    qtbot.wait(700)
    assert ui.classes == {"Class 7": 2, "Class 10": 1}


def test_ten_is_no_limit(ui):
    ui.press(*["N"] * 12, "Return", "Up", "Enter")
    assert len(ui.classes) == 12
    assert [name for name, shots in ui.classes.items() if shots] == ["Class 11", "Class 12"]


def test_keys_faster_than_the_project_reach_the_right_classes(ui):
    ui.type("n\rn\r\r")
    ui.settle()
    assert ui.classes == {"Class 1": 1, "Class 2": 2}


def test_a_shot_is_the_region_on_screen_and_is_never_mirrored(ui):
    ui.press("Space", "M", "Ctrl+Left", "Ctrl+-", "1")
    preview = ui.window.preview
    with Project(ui.path) as project:
        assert project.settings.region == preview.region
        assert preview.region.x > 0.5  # Left in a mirror.
        assert np.abs(project.picture(1).astype(int) - preview.region.cut(preview.frame.pixels)).mean() < 1


def test_a_shot_taken_while_the_model_loads_is_kept_and_counts(open_window, monkeypatch):
    ready, load = threading.Event(), model_loader.load_model
    monkeypatch.setattr(model_loader, "load_model", lambda *given, **named: ready.wait(60) and load(*given, **named))
    ui = open_window(source="demo")
    ui.wait(lambda: ui.window.preview.frame)
    ui.press("4")
    assert ui.classes == {"Class 4": 1}
    ready.set()
    assert ui.next(events.Answer).prediction.best == "Class 4"


def test_closing_straight_after_many_keys_loses_none(ui):
    ui.type("12" * 15)
    ui.window.close()
    with Project(ui.path) as project:
        assert len(project.contents().shot_ids) == 30


def test_a_countdown_captures_at_its_end_and_escape_stops_it(ui):
    ui.choose("Class", "Countdown", "3")
    ui.press("1", "Esc")
    assert not ui.window.shutter.counting_down
    ui.press("2")
    assert ui.classes == {}
    ui.next(events.ShotStored)
    assert ui.classes == {"Class 2": 1}


def test_keys_typed_into_a_name_do_nothing_else_and_the_name_stays_text(ui):
    ui.press("1", "F2")
    ui.type("<b>2 n&m h?")
    ui.press("Return")
    assert ui.classes == {"<b>2 n&m h?": 1}
    assert ui.card(1).name.textFormat() == Qt.TextFormat.PlainText
    ui.press("2", "S")
    ui.choose("Class", "Move Shots To", "<b>2 n&m h?")
    assert ui.classes == {"<b>2 n&m h?": 2, "Class 2": 0}


def test_a_name_that_is_taken_or_abandoned_changes_nothing(ui):
    ui.press("N", "N", "F2")
    ui.type("mug")
    ui.press("Esc", "F2")
    ui.type("Class 1")
    ui.press("Return")
    ui.notice("already a class called “Class 1”")
    assert ui.classes == {"Class 1": 0, "Class 2": 0}


def test_delete_takes_the_selected_shots_or_else_the_class(ui):
    ui.press("1", "2", "2", "2", "S", "Shift+Right", "Delete")
    assert ui.classes == {"Class 1": 1, "Class 2": 1}
    ui.press("Esc", "Delete")
    assert ui.classes == {"Class 1": 1}


def test_undo_and_redo_cover_clearing_all_shots(ui):
    ui.press("1", "2")
    ui.choose("Edit", "Clear All Shots")
    assert ui.classes == {"Class 1": 0, "Class 2": 0}
    ui.next(events.Answer, lambda answer: answer.prediction.best is None)
    ui.press("Ctrl+Z")
    assert ui.classes == {"Class 1": 1, "Class 2": 1}
    ui.next(events.Answer, lambda answer: len(answer.prediction.scores) == 2)
    ui.press("Ctrl+Shift+Z")
    assert ui.classes == {"Class 1": 0, "Class 2": 0}


def test_the_mouse_alone_can_teach(ui):
    ui.click("Add Class")
    ui.click("Add Class")
    ui.click("Capture a shot of Class 1")
    QTest.mouseClick(ui.card(2), LEFT_BUTTON)
    ui.choose("Class", "Capture a Shot")
    ui.choose("Class", "Capture Into", "Class 5")
    assert ui.classes == {"Class 1": 1, "Class 2": 1, "Class 5": 1}


def test_space_and_enter_press_a_button_that_has_the_focus(ui):
    ui.window.panel.add_button.setFocus()
    ui.press("Space", "Return")
    assert ui.classes == {"Class 1": 0, "Class 2": 0}


def test_files_dropped_on_a_class_join_it_and_an_unreadable_one_is_named(ui, tmp_path):
    (tmp_path / "bad.jpg").write_text("no picture")
    ui.press("N")
    folder = class_folders(tmp_path / "fruit", ["Lime"], slice(3))
    ui.drop(ui.card(1), tmp_path / "bad.jpg", folder, photographs("Lime")[5])
    ui.notice("bad.jpg: it is not a picture")
    ui.settle()
    assert ui.classes == {"Class 1": 4}
    ui.press("Ctrl+Z")
    assert ui.classes == {"Class 1": 0}


def test_class_folders_dropped_on_the_window_become_classes_that_are_recognised(ui, tmp_path):
    ui.drop(ui.window, class_folders(tmp_path / "fruit", ["Banana", "Lime"], slice(2)))
    ui.window.bridge.submit(commands.choose_source, str(tmp_path / "fruit" / "Lime"))
    ui.next(events.Answer, lambda answer: len(answer.prediction.scores) == 2 and answer.prediction.label == "Lime")
    assert ui.classes == {"Banana": 2, "Lime": 2}
    assert ui.card(2).score.percent > ui.card(1).score.percent


def test_a_long_import_shows_progress_and_can_be_cancelled(ui, long_import):
    ui.drop(ui.window, long_import)
    ui.wait(lambda: ui.window.status.jobs["import"].isVisible() and ui.window.panel.cards)
    ui.next(events.NewFrame)
    ui.click("Cancel")
    assert not ui.window.status.jobs["import"].isVisible()
    assert 0 < sum(ui.classes.values()) < 1000
