from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QToolButton

from fewcam.app.session import events
from fewcam.app.time_left import TimeLeft
from fewcam.core.progress import Progress
from fewcam.core.results import Prediction
from helpers.window import LEFT_BUTTON


def tool(ui, title):
    return next(each for each in ui.window.toolbar.findChildren(QToolButton) if each.text() == title)


def test_an_empty_project_offers_the_other_jobs_and_one_click_starts_one(ui, tmp_path):
    welcome = ui.window.panel.welcome
    assert welcome.isVisible() and welcome.width() < ui.window.panel.width()
    (taken := tmp_path / "Spot Faults.fewcam").write_text("mine")

    ui.click("Start: Spot Faults")

    opened = [event for event in ui.events if isinstance(event, events.ProjectOpened)][-1]
    assert (opened.path.name, opened.task.name, taken.read_text()) == ("Spot Faults 2.fewcam", "inspect", "mine")


def test_the_toolbar_does_what_the_keys_do_and_leaves_them_working(ui):
    ui.press("1")
    assert not ui.window.panel.welcome.isVisible()

    QTest.mouseClick(tool(ui, "Undo"), LEFT_BUTTON)
    QTest.mouseClick(tool(ui, "Pause"), LEFT_BUTTON)
    ui.settle()
    assert ui.classes == {} and tool(ui, "Pause").isChecked()

    ui.press("Space")
    assert not tool(ui, "Pause").isChecked()
    ui.press("F11")
    assert not ui.window.toolbar.isVisible()


def test_a_wait_says_the_time_left_or_else_the_time_so_far():
    left = TimeLeft()
    steps = [
        ("Downloading", 0, 0, 0),
        ("Downloading", 0, 0, 7),
        ("Downloading", 10, 100, 8),
        ("Downloading", 40, 100, 11),
    ]
    steps += [("Adding", 0, 900, 12), ("Adding", 10, 900, 14)]
    said = [left(Progress(*step[:3]), step[3]) for step in steps]
    assert said == ["", "7 s so far", "", "about 6 s left", "", "about 3 min left"]


def test_the_picture_says_why_two_taught_classes_get_no_answer_yet(ui):
    ui.press("1", "2")
    preview = ui.window.preview
    ui.wait(lambda: preview.caption is None)
    preview.prediction = Prediction()
    preview.handle(events.Working("model", Progress("Downloading")))
    assert preview.caption.startswith("Getting ready")
