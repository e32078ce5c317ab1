"""Ways in and out of the window."""

import zipfile

from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QFileDialog

from fewcam.app.gui.outputs_dialog import OutputsDialog
from fewcam.app.session import events
from fewcam.core.pictures.opencv import cv2
from helpers.cameras import plug_in
from helpers.command import json_lines
from helpers.data import photographs, plain
from helpers.exported import exported_answers
from helpers.receivers import board, broker, listening
from helpers.servers import network_camera


def add_output(ui, kind, place, mode=0):
    ui.choose("File", "Send Answers")
    dialog = ui.window.findChild(OutputsDialog)
    dialog.kind.setCurrentText(kind)
    dialog.mode.setCurrentIndex(mode)
    dialog.place.setEditText(str(place))
    QTest.keyClick(dialog.place, Qt.Key.Key_Return)
    ui.settle()
    return dialog


def close(ui, dialog):
    dialog.reject()
    ui.window.activateWindow()
    ui.wait(ui.window.isActiveWindow)


def test_a_file_chosen_in_the_dialog_is_named_when_it_fails_and_taken_up_again(ui, tmp_path):
    (tmp_path / "stick").mkdir()
    assert "an output is FILE.jsonl" in add_output(ui, "File", "stick/out.txt").hint.text()
    close(ui, add_output(ui, "File", "stick/out.jsonl"))
    ui.wait(lambda: json_lines((tmp_path / "stick" / "out.jsonl").read_text()))
    (tmp_path / "stick").rename(tmp_path / "pulled")
    ui.notice("Cannot write answers to")
    ui.press("1")
    ui.wait(lambda: ui.window.preview.prediction.best == "Class 1")
    (tmp_path / "pulled").rename(tmp_path / "stick")
    ui.wait(lambda: not ui.window.banner.rows)
    ui.choose("File", "Send Answers")
    ui.click("Remove")
    assert ui.settings.outputs == ()


def test_a_key_or_a_board_asks_for_one_answer_and_hears_of_a_lost_camera(open_window, tmp_path):
    with network_camera(plain(90, 320, 240)) as camera, board(tmp_path) as port:
        ui = open_window(source=f"http://{camera.address}/")
        ui.next(events.Answer)
        ui.press("3")
        ui.wait(lambda: ui.window.preview.prediction.label)
        with broker(tmp_path, ("me", "hunter2")) as mqtt, listening(mqtt) as heard:
            add_output(ui, "MQTT", f"me:hunter2@{mqtt.address}/t", 2)
            close(ui, add_output(ui, "Serial port", f"{tmp_path / 'port'}?wait=0", 2))
            ui.press("R")
            assert (port.take(), heard.take()[0]["class"]) == (["3,1.00,Class 3"], 3)
            camera.on = False
            ui.next(events.SourceState, lambda state: state.trouble)
            port.write(b"?")
            assert (port.take(), heard.take()[0]["class"]) == (["-1,0.00,"], -1)
            ui.window.close()
    assert len(ui.settings.outputs) == 2
    assert b"hunter2" not in ui.path.read_bytes()


def test_archives_are_imported_once_by_menu_or_by_dropping(ui, tmp_path, monkeypatch):
    samples, count = tmp_path / "Class 2-samples.zip", 3
    with zipfile.ZipFile(samples, "w") as archive:
        for index, photograph in enumerate(photographs("Banana")[:count]):
            archive.write(photograph, f"{index}.jpg")
    with zipfile.ZipFile(tmp_path / "p.tm", "w") as archive:
        archive.write(photographs("Lime")[0], "<b>R&D-!-0.jpg")
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(samples)], ""))
    ui.choose("File", "Import")
    ui.drop(ui.window, samples, tmp_path / "p.tm")
    ui.wait(lambda: len(ui.window.panel.cards) == 2)
    ui.drop(ui.card(1), tmp_path / "p.tm")
    ui.wait(lambda: ui.card(1).shots.count() > count)
    assert ui.classes == {"Class 2": count + 1, "<b>R&D": 0}  # Dropped on another class, its picture moves.


def test_the_exports(ui, tmp_path, monkeypatch):
    ui.press("1", "2")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), ""))
    for entry in ("As an ONNX", "As Folders"):
        ui.choose("File", "Export", entry)
    ui.wait(lambda: sum(isinstance(e, events.Notice) and e.text.startswith("Wrote") for e in ui.events) == 2)
    pictures = sorted(tmp_path.glob("out/*/*.jpg"))
    assert [scores.shape for scores, _ in exported_answers(tmp_path / "out.onnx", pictures)] == [(2,), (2,)]
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "page"), ""))
    ui.choose("File", "Export", "As a Web Page")
    ui.wait(lambda: (tmp_path / "page" / "project.json").exists())


def test_the_menu_sets_a_cameras_size_and_locks_and_a_pause_lets_the_camera_go(open_window, monkeypatch):
    camera = plug_in(monkeypatch, {0: "Logi"})
    camera.settings[cv2.CAP_PROP_EXPOSURE] = 156
    ui = open_window()
    ui.next(events.Answer)
    ui.choose("Source", "Camera Settings", "640")
    ui.choose("Source", "Camera Settings", "Lock Exposure")
    ui.wait(lambda: ui.settings.source == "camera:Logi?size=640x480&exposure=156")
    ui.wait(lambda: ui.window.preview.frame and ui.window.preview.frame.pixels.shape == (480, 640, 3))
    ui.press("Space")
    ui.wait(lambda: camera.open == 0)
    ui.press("Space")
    ui.wait(lambda: camera.open == 1)
