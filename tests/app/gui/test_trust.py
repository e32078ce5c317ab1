"""None of these, the pane that explains, and learning by watching."""

import shutil

import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QFileDialog

from fewcam.app.gui.insight.evaluation import EvaluationDialog
from fewcam.app.session import events
from fewcam.app.session.jobs import pseudo_labeler
from fewcam.core.pictures.stills import read_picture
from fewcam.core.project.file import Burst
from fewcam.core.workflow.project import Project
from helpers.data import class_folders, photographs, write_video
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
    best = ui.window.preview.prediction.best
    key = 1 if best == "Lime" else 2
    assert ui.window.preview.advice == f"Looks most like {best}: press {key} to teach it, or 3 if it is new"
    assert [(card.score.percent, bool(card.property("winning"))) for card in ui.window.panel.cards.values()] == [
        (None, False)
    ] * 2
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


def test_check_opens_by_its_button_without_a_complaint_and_enter_moves_a_suspect(shop):
    ui = shop("Banana", 0, misplaced=True)
    page = ui.window.insight.check
    assert "changed" not in page.summary.text()
    assert [(bool(card.property("selected")), bool(card.property("winning"))) for card in (ui.card(1), ui.card(2))] == [
        (True, False),
        (False, True),
    ]
    ui.click("Check")
    ui.wait(page.suspects.count)
    assert not page.warning.isVisible()
    page.suspects.setFocus()
    page.suspects.setCurrentRow(0)
    assert page.move_button.text() == "Move to Lime"
    ui.press("Return")
    assert ui.classes == {"Lime": 5, "Banana": 4}


def test_check_warns_of_shots_from_one_press_and_one_place(ui):
    ui.press("1", "2", "C")
    ui.wait(ui.window.insight.check.warning.isVisible)
    assert all(words in ui.window.insight.check.warning.text() for words in ("one key press", "one place"))


def test_the_gallery_shows_shots_large_and_moves_or_removes_several(shop):
    ui = shop("Lime", 0)
    gallery = ui.window.gallery
    ui.click("Gallery")
    ui.wait(lambda: any(isinstance(event, events.PicturesRead) and 1 in event.pictures for event in ui.events))
    assert gallery.view.iconSize().width() > 3 * ui.card(1).shots.height() * 0.8

    def select(*rows):
        for row in rows:
            place = gallery.view.visualRect(gallery.view.model().index(row)).center()
            QTest.mouseClick(gallery.view.viewport(), LEFT_BUTTON, Qt.KeyboardModifier.ControlModifier, place)

    select(0, 1)
    gallery.destinations.actions()[1].trigger()
    ui.settle()
    assert ui.classes == {"Lime": 2, "Banana": 6}
    select(0, 2, 3)
    ui.click("Remove")
    assert (ui.classes, gallery.view.model().rowCount()) == ({"Lime": 1, "Banana": 4}, 5)


def test_a_folder_of_new_pictures_gives_accuracy_a_matrix_and_the_mistakes(shop, tmp_path, monkeypatch):
    ui = shop("Lime", 0, strictness=0)
    new = class_folders(tmp_path / "new", ["Banana", "Lime"], slice(2))
    shutil.copy(photographs("Lime")[2], new / "Banana")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(new))
    ui.choose("View", "Test on New Pictures")
    ui.wait(lambda: ui.window.findChild(EvaluationDialog))
    dialog = ui.window.findChild(EvaluationDialog)
    assert "right for 80.0%" in dialog.summary.text()
    assert (dialog.matrix.item(1, 0).text(), dialog.mistakes.count()) == ("1", 1)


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
        ui.next(
            events.Answer, lambda answer: len(answer.result.workings.view_weights) == 1
        ).result.workings.view_weights[0][0]
        == "ResNet-18"
    )
    ui.press("Esc")
    assert (
        ui.next(events.Answer, lambda answer: len(answer.result.workings.view_weights) == 2).result.workings.place
        is None
    )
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
