import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest

from fewcam.app.gui import dialogs, recorder
from fewcam.app.session import commands, events
from fewcam.core.project.actions import Actions
from fewcam.core.workflow.project import Project
from helpers.data import data


@pytest.fixture
def player(open_window):
    """Before a video of one swipe, which plays round and round."""
    ui = open_window(task="moves", model="hands", crops=None, source=str(data("moves", "finger", "left", "005.mp4")))
    ui.next(events.Answer)
    ui.wait(lambda: ui.window.preview.frame)
    return ui


def takes_of(ui):
    with Project(ui.path) as project:
        return [project.taught(shot) for shot in project.contents().shot_ids]


def test_held_key_records_one_take_which_plays_fires_and_outlives_the_model(player):
    ui, preview = player, player.window.preview
    ui.wait(lambda: preview.frame.index > 30)
    ui.wait(lambda: preview.frame.index < 8)
    QTest.keyPress(preview, Qt.Key.Key_1)
    ui.wait(lambda: preview.frame.index > 34)
    assert "let go" in preview.caption
    QTest.keyRelease(preview, Qt.Key.Key_1)
    ui.next(events.ShotStored)
    assert ui.card(1).count.text() == "1 take"
    strip = ui.card(1).shots
    first = strip.grab().toImage()
    ui.wait(lambda: strip.grab().toImage() != first)

    ui.window.bridge.submit(commands.set_actions, 1, Actions(sound="beep", rest=3600), None, None)
    for _ in range(2):  # The rest time would allow only one.
        ui.next(events.ActionFired)
    ui.wait(lambda: "× Class 1" in ui.window.tally.text.text() and ui.card(1).in_view.text() != "0 so far")

    before = takes_of(ui)
    ui.choose("Model", "Body")
    ui.wait(lambda: ui.settings.model == "body")
    assert takes_of(ui) == before


def test_countdown_records_by_itself_and_escape_cancels(player, monkeypatch):
    monkeypatch.setattr(recorder, "TIMED_SECONDS", 60)
    player.window.shutter.countdown = 1
    player.press("1")
    player.wait(lambda: "Move now" in player.window.preview.caption)
    player.press("Esc")
    assert (player.window.shutter.recorder.running, takes_of(player)) == (False, [])
    monkeypatch.setattr(recorder, "TIMED_SECONDS", 1)
    player.press("2")
    player.next(events.ShotStored)
    assert player.classes == {"Class 2": 1}


def test_new_project_offers_poses_and_movements(ui, tmp_path, monkeypatch):
    kinds = {
        "Read Body Poses": ("classify", "body"),
        "Hand Movements": ("moves", "hands"),
        "Body Movements": ("moves", "body"),
    }
    for title, expected in kinds.items():
        ui.path = tmp_path / f"{title}.fewcam"
        monkeypatch.setattr(dialogs, "ask_new_project", lambda *_: ui.path)
        ui.choose("File", "New Project")
        ui.click(title)
        assert (ui.settings.task, ui.settings.model) == expected
