"""Changing project, model, source and output while the window runs, and what goes wrong on the way."""

import shutil

import pytest
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QFileDialog

from fewcam.app.session import commands, events
from fewcam.core.backbones.catalogue import BUNDLED_FOLDER
from fewcam.core.project.file import Burst
from fewcam.core.workflow.project import Project
from helpers.cameras import plug_in
from helpers.certificates import Certificate
from helpers.data import plain
from helpers.manual import write_manual_head
from helpers.servers import model_hub, network_camera
from helpers.session import stored_classes
from helpers.window import LEFT_BUTTON


@pytest.fixture
def pick(monkeypatch):
    """Answer the next file dialog."""

    def pick(path):
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_, **__: (str(path), ""))

    return pick


def showing(ui, source):
    ui.wait(lambda: ui.window.preview.frame and ui.window.preview.frame.source == source)


def test_a_new_project_starts_empty_and_the_old_one_is_among_the_recent(ui, pick, tmp_path):
    ui.press("1")
    pick(tmp_path / "second")
    ui.choose("File", "New Project")
    ui.click("Name Things")
    assert (ui.window.windowTitle(), ui.window.panel.cards) == ("second – fewcam", {})
    assert ui.next(events.Answer).prediction.best is None
    ui.choose("File", "Open Recent", str(ui.path))
    assert ui.classes == {"Class 1": 1}
    ui.next(events.Answer, lambda answer: answer.prediction.best == "Class 1")


@pytest.mark.parametrize(
    ("entry", "message"), [("Open Project", "not a fewcam project"), ("New Project", "is there already")]
)
def test_a_file_that_is_no_project_is_left_alone_and_the_open_one_stays(ui, pick, tmp_path, entry, message):
    (tmp_path / "essay.fewcam").write_text("My essay.")
    pick(tmp_path / "essay.fewcam")
    ui.choose("File", entry)
    if entry == "New Project":
        ui.click("Name Things")
    ui.notice(message)
    ui.press("1")
    assert (ui.classes, (tmp_path / "essay.fewcam").read_text()) == ({"Class 1": 1}, "My essay.")


@pytest.mark.usefixtures("default_model")
def test_a_change_of_model_and_crops_keeps_every_shot(ui):
    ui.press("1", "2")
    ui.choose("Model", "Default")
    answer = ui.next(events.Answer, lambda answer: len(answer.result.workings.view_weights) == 2)
    assert list(answer.prediction.scores) == ["Class 1", "Class 2"]
    assert sum(weight for _, weight in answer.result.workings.view_weights) == pytest.approx(1)
    ui.choose("Model", "Crops", "4")
    ui.wait(lambda: (ui.settings.model, ui.settings.crops) == ("default", 4))


@pytest.mark.usefixtures("default_model")
def test_re_embedding_shows_progress_while_the_old_model_answers_and_can_be_cancelled(open_window, tmp_path):
    with Project(tmp_path / "p.fewcam", write=True) as project:
        for shade in range(60):
            project.add_shot(1, plain(shade), Burst("key"))
    ui = open_window(source="demo", crops=1)
    ui.next(events.Answer)
    ui.choose("Model", "Default")
    ui.next(events.Working, lambda working: working.progress and working.progress.total == 60)
    assert len(ui.next(events.Answer).result.workings.view_weights) == 1
    ui.click("Cancel")
    assert not ui.window.status.jobs["model"].isVisible()
    assert (len(ui.next(events.Answer).result.workings.view_weights), ui.settings.model) == (1, "fast")


@pytest.mark.usefixtures("default_model")
def test_with_no_network_a_new_project_starts_on_easy_and_can_change_later(open_window, tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        for name in ("HF_HOME", "HF_HUB_CACHE", "FEWCAM_CACHE"):
            patch.setenv(name, str(tmp_path / name))
        ui = open_window(source="demo", model=None)
        showing(ui, "demo")
        ui.press("1")
        ui.notice("This project starts on it")
        ui.wait(lambda: ui.window.preview.prediction.best == "Class 1" and ui.settings.model == "easy")
    ui.click("Try Again")
    ui.wait(lambda: ui.settings.model == "default")


def test_a_project_whose_trained_model_has_moved_opens_whole_and_takes_it_again(open_window, tmp_path, monkeypatch):
    with Project(tmp_path / "p.fewcam", write=True) as project:
        project.add_shot(1, plain(9), Burst("key"))
        project.change_settings(model=str(tmp_path / "gone"), crops=1)
    ui = open_window(source="demo", model=None)
    ui.notice("There is no model at")
    assert ui.classes == {"Class 1": 1}
    moved = str(shutil.copytree(BUNDLED_FOLDER, tmp_path / "moved"))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: moved)
    ui.choose("Model", "Trained Model")
    ui.wait(lambda: ui.window.preview.prediction.best == "Class 1" and ui.settings.model == moved)


@pytest.mark.parametrize(
    ("fault", "message"), [("cut", "Could not download ResNet-18"), ("stall", "No model is loaded")]
)
def test_a_first_download_that_fails_or_is_cancelled_keeps_the_shots_and_can_be_tried_again(
    open_window, tmp_path, fault, message
):
    with model_hub(b"weights", "0" * 40) as hub, pytest.MonkeyPatch.context() as patch:
        hub.fault = fault
        patch.setenv("HF_ENDPOINT", f"http://{hub.address}")
        patch.setenv("NO_PROXY", "127.0.0.1")
        for name in ("HF_HOME", "HF_HUB_CACHE", "FEWCAM_CACHE"):
            patch.setenv(name, str(tmp_path / name))
        ui = open_window(source="demo")
        showing(ui, "demo")
        ui.press("1")
        if fault == "stall":
            ui.wait(ui.window.status.jobs["model"].isVisible)
            ui.click("Cancel")
        ui.notice(message)
    ui.click("Try Again")
    ui.wait(lambda: ui.window.preview.prediction.best == "Class 1")


def test_with_no_camera_it_opens_on_the_demo_says_so_and_takes_a_camera_next_time(open_window, monkeypatch):
    ui = open_window()
    ui.notice("No camera was found")
    showing(ui, "demo")
    ui.window.close()
    plug_in(monkeypatch, {0: "Built-in"})
    showing(open_window(), "camera:Built-in")


def test_a_busy_camera_is_named_and_taken_up_once_it_is_free(ui, monkeypatch):
    cameras = plug_in(monkeypatch, {0: "Built-in", 2: "R&D camera"})
    cameras.busy = {2}
    ui.choose("Source", "Camera", "R&D camera")
    ui.wait(lambda: any("R&D camera gives no picture" in (getattr(e, "trouble", "") or "") for e in ui.events))
    ui.press("1")
    assert (ui.classes, ui.settings.source) == ({}, "demo")
    cameras.busy = set()
    showing(ui, "camera:R&D camera")
    ui.wait(lambda: ui.settings.source == "camera:R&D camera")


def test_a_stream_that_drops_comes_back_and_its_password_is_not_in_the_project(ui):
    with network_camera(plain(90, 320, 240), login="admin:hunter2") as camera:
        ui.window.bridge.submit(commands.choose_source, f"http://admin:hunter2@{camera.address}/video")
        showing(ui, f"http://{camera.address}/video")
        camera.on = False
        ui.next(events.SourceState, lambda state: state.trouble)
        ui.wait(lambda: ui.window.preview.frame is None)
        camera.on = True
        showing(ui, f"http://{camera.address}/video")
        ui.window.close()
    assert ui.settings.source == f"http://{camera.address}/video"
    assert b"hunter2" not in ui.path.read_bytes()


def test_a_camera_that_signs_its_own_certificate_is_asked_about_once(open_window, tmp_path):
    own = Certificate(tmp_path / "own.pem")
    with network_camera(plain(90, 320, 240), "admin:hunter2", certificate=own) as camera:
        ui = open_window(source=f"https://admin:hunter2@{camera.address}/video")
        ui.notice(own.fingerprint)
        assert camera.visits == 0
        ui.click("Trust")
        ui.wait(lambda: ui.settings.source)
        ui.window.close()
        showing(ui := open_window(), f"https://{camera.address}/video")
        assert not ui.window.banner.rows
        ui.window.close()


def test_a_strangers_project_connects_and_writes_only_once_allowed(open_window, tmp_path):
    with network_camera(plain(90, 320, 240)) as camera:
        address, output = f"http://{camera.address}/video", tmp_path / "theirs.jsonl"
        with Project(tmp_path / "p.fewcam", write=True) as project:
            project.change_settings(source=address, outputs=(str(output),))
        ui = open_window()
        ui.next(events.Answer)
        assert (camera.visits, output.exists()) == (0, False)
        ui.click("Connect")
        ui.click("Allow")
        ui.wait(lambda: address in output.read_text())
        ui.window.close()

        again = open_window()
        showing(again, address)
        assert not again.window.banner.rows


def test_a_video_that_has_gone_is_named_and_the_setting_is_kept(open_window, tmp_path):
    with Project(tmp_path / "p.fewcam", write=True) as project:
        project.change_settings(source=str(tmp_path / "gone.mp4"))
    ui = open_window()
    ui.notice("There is no video or folder at")
    showing(ui, "demo")
    assert ui.settings.source == str(tmp_path / "gone.mp4")


def test_a_head_file_answers_beside_the_others_and_is_never_stored(open_window, tmp_path):
    ui = open_window(source="demo", head=str(write_manual_head(tmp_path)))
    showing(ui, "demo")
    ui.press("1", "2")
    answer = ui.next(events.Answer, lambda answer: len(answer.prediction.scores) == 2)
    assert (answer.prediction is answer.result.workings.predictions["my_head.py"], ui.settings.head) == (True, "fusion")
    assert ui.window.heads.tiles["my_head.py"].prediction.best
    ui.press("H")
    assert (
        list(
            ui.next(
                events.Answer, lambda answer: answer.prediction is answer.result.workings.predictions["ncm"]
            ).result.workings.predictions
        )[-1]
        == "my_head.py"
    )


def test_a_head_that_fails_is_set_aside_and_the_answers_go_on(ui, pick, tmp_path):
    (tmp_path / "bad.py").write_text("class Bad:\n    transductive = False\n    def fit(self, *_):\n        1 / 0\n")
    pick(tmp_path / "bad.py")
    ui.choose("Model", "Head from File")
    ui.press("1")
    ui.notice("failed at line 4")
    ui.wait(lambda: ui.window.preview.prediction.best == "Class 1")
    assert list(ui.window.heads.tiles) == ["ncm", "soft-kmeans", "fusion"]


def test_a_name_that_is_being_typed_when_the_project_changes_does_not_rename_the_next_ones_class(ui, tmp_path):
    with Project(tmp_path / "next.fewcam", write=True) as project:
        project.add_class(1)
    ui.press("1", "F2")
    ui.type("mug")
    ui.drop(ui.window, tmp_path / "next.fewcam")
    ui.next(events.ProjectOpened)
    ui.settle()
    assert stored_classes(tmp_path / "next.fewcam") == {"Class 1": 0}


def test_closing_during_an_import_keeps_the_window_until_that_is_over(ui, long_import):
    ui.drop(ui.window, long_import)
    ui.wait(lambda: ui.window.panel.cards)
    ui.press("Ctrl+Q")
    ui.notice("will close when")
    assert ui.window.isVisible()
    QTest.mouseClick(ui.window.status.jobs["import"].cancel, LEFT_BUTTON)
    ui.wait(lambda: not ui.window.isVisible())
    assert 0 < sum(stored_classes(ui.path).values()) < 1000


def test_a_new_project_can_be_of_hands_and_the_next_of_things_again(ui, pick, tmp_path, default_model):
    for kind, model in (("Read Hand Signs", "hands"), ("Name Things", "default")):
        pick(tmp_path / kind)
        ui.choose("File", "New Project")
        ui.click(kind)
        ui.wait(lambda model=model: (in_use := ui.window.bridge.session.snapshot.model) and in_use.name == model)
        assert ui.next(events.Answer).prediction.hands == (() if model == "hands" else None)
