"""The installed window on a real X server, driven by real key events."""

import shutil
import subprocess

import numpy as np
import pytest
from PIL import ImageGrab

from fewcam.core.pictures.stills import read_picture
from fewcam.core.project.file import Burst
from fewcam.core.workflow.project import Project
from helpers.command import wait_for
from helpers.data import need, photographs, plain
from helpers.screen import App, virtual_screen
from helpers.servers import network_camera
from helpers.session import stored_classes

pytestmark = pytest.mark.usefixtures("default_model")
MAGENTA, CYAN = (255, 0, 255), (0, 255, 255)


@pytest.fixture
def screen():
    with virtual_screen() as environment:
        yield environment


def show(app, camera, photograph):
    """Gives an answer for it, once it has been in view for a second."""
    camera.picture = read_picture(photograph)
    settled = camera.sent + 30
    return app.next_answer(lambda answer: answer["frame"] > settled)


def test_two_things_are_taught_by_key_recognised_and_kept_through_a_kill(screen, tmp_path):
    bananas, milk = photographs("Banana"), photographs("Arla-Standard-Milk")
    project, names = tmp_path / "shop.fewcam", ["bananas 4 u", "Class 2"]

    with network_camera(read_picture(bananas[0])) as camera:
        with App(screen, tmp_path / "out.jsonl", project, "--source", f"http://{camera.address}/") as app:
            assert show(app, camera, bananas[0])["label"] is None
            app.xdotool("key", "1", "sleep", 0.1, "key", "1", "F2", "type", names[0])
            app.xdotool("key", "Return")
            wait_for(lambda: stored_classes(project) == {names[0]: 2})
            show(app, camera, milk[0])
            app.xdotool("key", "2")
            app.next_answer(lambda answer: answer["label"] == names[1])
            assert [show(app, camera, each[1])["label"] for each in (bananas, milk)] == names
            app.xdotool("key", "2")
            wait_for(lambda: stored_classes(project)["Class 2"] == 2)
        assert app.process.returncode == -9

        # With no project and no source named, the last ones come back.
        with App(screen, tmp_path / "again.jsonl", PYTHONPROFILEIMPORTTIME="1") as app:
            app.next_answer(lambda answer: answer["label"])
            assert [show(app, camera, each[0])["label"] for each in (bananas, milk)] == names
            app.xdotool("key", "ctrl+q")
            assert app.process.wait(30) == 0
    assert stored_classes(project) == {"bananas 4 u": 2, "Class 2": 2}
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in app.messages.splitlines()}
    assert "onnxruntime" in imported
    assert "torch" not in imported


def test_a_held_key_takes_five_a_second_in_one_burst_and_a_held_n_adds_one_class(screen, tmp_path):
    project = tmp_path / "p.fewcam"
    with App(screen, tmp_path / "out.jsonl", project, "--source", "demo") as app:
        app.next_answer()
        app.xdotool("keydown", "3", "sleep", 2, "keyup", "3", "keydown", "n", "sleep", 1.5, "keyup", "n", "key", "0")
        wait_for(lambda: "Class 10" in stored_classes(project))
        held = stored_classes(project)
        app.xdotool("key", "ctrl+z", "ctrl+z", "ctrl+z")
        wait_for(lambda: not stored_classes(project))
    assert 5 <= held.pop("Class 3") <= 12
    assert held == {"Class 1": 0, "Class 10": 1}


def test_the_digit_row_of_a_french_keyboard_captures_without_shift(screen, tmp_path):
    need(shutil.which("setxkbmap"), "setxkbmap")
    subprocess.run(["setxkbmap", "-display", screen["DISPLAY"], "fr"], check=True)
    project = tmp_path / "p.fewcam"
    with App(screen, tmp_path / "out.jsonl", project, "--source", "demo") as app:
        app.next_answer()
        app.xdotool("key", "ampersand", "eacute", "agrave")
        app.next_answer(lambda answer: len(answer["scores"]) == 3)
    assert stored_classes(project) == {"Class 1": 1, "Class 2": 1, "Class 10": 1}


def test_a_shot_is_dragged_to_another_class(screen, tmp_path):
    project = tmp_path / "p.fewcam"
    with Project(project, write=True) as opened:
        for number, colour in ((1, MAGENTA), (2, CYAN)):
            opened.add_shot(number, plain(colour), Burst("key"))

    def thumbnail(colour):
        pixels = np.asarray(ImageGrab.grab(xdisplay=screen["DISPLAY"]), dtype=int)
        places = np.argwhere(np.abs(pixels - colour).max(axis=-1) < 8)
        return places.mean(axis=0).round().astype(int).tolist()[::-1] if len(places) else None

    with App(screen, tmp_path / "out.jsonl", project, "--source", "demo") as app:
        app.next_answer()
        start, end = (wait_for(lambda colour=colour: thumbnail(colour)) for colour in (MAGENTA, CYAN))
        app.xdotool("mousemove", *start, "mousedown", 1)
        for x, y in np.linspace(start, end, 12, dtype=int):
            app.xdotool("mousemove", x, y, "sleep", 0.05)
        app.xdotool("mouseup", 1)
        wait_for(lambda: stored_classes(project) == {"Class 1": 0, "Class 2": 2}, 20)


def test_a_request_to_quit_is_an_orderly_close(screen, tmp_path):
    with App(screen, tmp_path / "out.jsonl", "p.fewcam", "--source", "demo") as app:
        app.next_answer()
        app.process.terminate()
        assert app.process.wait(30) == 0
    assert sorted(path.name for path in tmp_path.glob("p.*")) == ["p.fewcam"]
    assert "Traceback" not in app.messages
