import csv
import shutil

import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFileDialog

from fewcam.app.gui.history.days import HistoryDialog
from fewcam.app.gui.history.review import ReviewDialog
from fewcam.app.session import events
from fewcam.core import open_project
from fewcam.core.history.database import history_path
from helpers.data import class_folders, photographs


@pytest.fixture
def shop(open_window, tmp_path):
    shots = class_folders(tmp_path / "shots", ("Arla-Standard-Milk", "Banana"), slice(3))
    open_project(tmp_path / "p.fewcam", model="fast", crops=2).teach_classes(shots)
    ui = open_window(source=str(photographs("Banana")[0]))
    ui.next(events.Answer)
    return ui


def rows(table):
    items = map(table.topLevelItem, range(table.topLevelItemCount()))
    return [(item.text(2), item.text(3)) for item in items]


def test_history_is_switched_on_shown_corrected_and_exported(shop, tmp_path, monkeypatch):
    shop.press("Y")
    dialog = shop.window.findChild(HistoryDialog)
    shop.wait(dialog.entries.hasFocus)
    assert not history_path(shop.path).exists()
    dialog.recording.click()
    shop.wait(lambda: rows(dialog.days) == rows(dialog.hours) == [("Banana", "1")])
    assert "keeping a history" in shop.window.status.activity.text()
    dialog.entries.setCurrentItem(dialog.entries.topLevelItem(0))
    shop.wait(lambda: not dialog.picture.picture.isNull())
    dialog.recording.click()
    shop.press("1")
    shop.wait(lambda: rows(dialog.days) == [("Arla-Standard-Milk", "1")])
    assert shop.classes == {"Arla-Standard-Milk": 4, "Banana": 3}
    shop.press("Ctrl+Z")
    shop.wait(lambda: rows(dialog.days) == [("Banana", "1")])

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "day.csv"), ""))
    dialog.tabs.setCurrentWidget(dialog.days)
    shop.click("Export…")
    (row,) = csv.DictReader((tmp_path / "day.csv").read_text("utf-8-sig").splitlines())
    assert (row["label"], row["count"]) == ("Banana", "1")


def test_unsure_pictures_of_a_sort_are_labelled_in_review_and_sorted_again(shop, tmp_path, monkeypatch):
    (tmp_path / "photos").mkdir()
    for photograph in (*photographs("Vine-Tomato")[:3], photographs("Banana")[0]):
        shutil.copy(photograph, tmp_path / "photos")
    folders = [str(tmp_path / "photos")] * 2
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: folders.pop())
    shop.choose("File", "Sort a Folder")
    shop.click("Review the Unsure Ones")
    out, dialog = tmp_path / "photos" / "sorted", shop.window.findChild(ReviewDialog)
    assert len(list((out / "_unsure").iterdir())) == 3
    shop.wait(lambda: dialog.view.count() and dialog.view.hasFocus())
    last = dialog.view.visualItemRect(dialog.view.item(dialog.view.count() - 1))
    assert dialog.view.viewport().rect().contains(last)
    for at in range(1, dialog.view.count()):
        dialog.view.item(at).setCheckState(Qt.CheckState.Unchecked)
    shop.press("3")
    assert shop.classes["Class 3"] == 1
    while shop.wait(lambda: "Learning" not in dialog.heading.text()) or dialog.view.count():
        shop.press("3")
    shop.click("Sort Again")
    shop.wait(lambda: len(list(out.glob("Class 3/*"))) == 3)
    assert list((out / "_unsure").iterdir()) == []
