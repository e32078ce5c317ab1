"""None of these, the pane that explains, and learning by watching."""

import pytest
from PyQt6.QtTest import QTest

from fewcam.app.session import events
from fewcam.app.session.jobs import pseudo_labeler
from fewcam.core.pictures.stills import read_picture
from fewcam.core.project.project import Burst, Project
from helpers.data import photographs, write_video
from helpers.window import LEFT_BUTTON


@pytest.fixture
def shop(open_window, tmp_path):
    """Limes and bananas, before a camera that shows one photograph. The last of the bananas is a lime."""

    def shop(product, at, *, misplaced=False, **flags):
        shots = [(name, photographs(name)[n]) for name in ("Lime", "Banana") for n in range(4)]
        with Project(tmp_path / "p.fewcam", write=True) as project:
            for name, file in shots + [("Banana", photographs("Lime")[4])] * misplaced:
                project.add_shot(name, read_picture(file), Burst("file"))
        ui = open_window(source=str(write_video(tmp_path / "v.avi", [photographs(product)[at]], 38)), **flags)
        ui.wait(lambda: events.Backlog(0) in ui.events)
        ui.next(events.Answer)
        return ui

    return shop


def test_a_stranger_is_none_of_these_until_strictness_is_off(shop):
    ui = shop("Oatly-Oat-Milk", 0)
    ui.wait(lambda: ui.window.preview.accessibleDescription() == "None of these")
    ui.press(*"[" * 10)
    assert (ui.settings.strictness, ui.window.panel.strictness.figure.text()) == (0, "Off")
    ui.wait(lambda: ui.window.preview.prediction.label)


def test_a_class_can_be_made_background_and_undo_takes_that_back(shop):
    ui = shop("Lime", 0)
    ui.press("B")
    assert ui.card(1).count.text() == "background · 4 shots"
    assert ui.next(events.Answer, lambda answer: not answer.prediction.label).prediction.best == "Lime"
    ui.press("Ctrl+Z")
    ui.wait(lambda: ui.window.preview.prediction.label == "Lime")


def test_a_key_shows_the_nearest_shots_and_a_heat_map(shop):
    ui = shop("Banana", 2)
    why = ui.window.insight.why
    ui.press("E")
    ui.wait(lambda: not why.heat.image.isNull())
    assert "speak for “Banana”" in why.verdict.text()
    why.nearest.setFocus()
    ui.press("Down", "Up")
    assert ui.window.panel.selected_shots == [7]
    ui.press("Esc", "Esc")
    assert not why.isVisible()


def test_the_check_finds_a_misplaced_shot_and_delete_removes_it(shop):
    ui = shop("Lime", 0, misplaced=True)
    page = ui.window.insight.check
    ui.press("C")
    ui.wait(page.suspects.count)
    assert page.classes.item(1).text() == "Banana: 80% of 5"
    assert "“Banana” was taken for “Lime” 1 time." in page.confusions.text()
    page.suspects.setFocus()
    page.suspects.setCurrentRow(0)
    assert ui.window.panel.selected_shots == [9]
    ui.press("Delete", "Delete")
    assert ui.classes == {"Lime": 4, "Banana": 4}
    assert "changed" in page.summary.text()


def test_the_map_follows_the_query_and_its_switches_end_with_it(shop):
    ui = shop("Lime", 0, model="default")
    page = ui.window.insight.map
    ui.press("A")
    ui.wait(lambda: page.plot.trail)
    to_means = ((page.plot.feature_map.means - page.plot.trail[-1]) ** 2).sum(axis=1)
    assert to_means.argmin() == 0
    for box in (page.backbones[0], page.crops):
        QTest.mouseClick(box, LEFT_BUTTON, pos=box.rect().adjusted(6, 6, 0, 0).topLeft())
    assert not page.backbones[1].isEnabled()
    ui.wait(lambda: page.plot.feature_map.support.crops is None)
    assert (
        ui.next(events.Answer, lambda answer: len(answer.result.view_weights) == 1).result.view_weights[0][0]
        == "ResNet-18"
    )
    ui.press("Esc")
    assert ui.next(events.Answer, lambda answer: len(answer.result.view_weights) == 2).result.place is None
    assert ui.settings.crops == 2


def test_every_page_opens_with_nothing_taught(ui):
    insight = ui.window.insight
    ui.press("E", "A", "C")
    ui.wait(lambda: "needs two classes" in insight.check.summary.text())
    ui.press("1", "A")
    ui.wait(lambda: ui.window.preview.prediction.best)
    ui.press("E")
    ui.wait(lambda: not insight.why.heat.image.isNull())
    assert not ui.window.banner.rows


def test_watching_is_opt_in_and_what_it_adopts_is_apart_and_goes_in_one_step(shop, monkeypatch):
    monkeypatch.setattr(pseudo_labeler, "SECONDS_APART", 0)
    ui = shop("Lime", 6)
    for _ in range(20):
        ui.next(events.Answer)
    assert not ui.card(1).adopted.count()
    ui.press("L")
    ui.wait(ui.card(1).adopted.isVisible)
    ui.press("L")
    assert "waiting" in ui.card(1).adopted_count.text()
    assert ui.classes == {"Lime": 4, "Banana": 4}
    ui.choose("Edit", "Remove Adopted")
    assert not ui.card(1).adopted.isVisible()
