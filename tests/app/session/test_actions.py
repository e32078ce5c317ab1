import contextlib
import http.server
import json
import os
import shutil
import subprocess
import sys
import threading
import wave
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from fewcam.app.actions import keyboard
from fewcam.app.actions.keyboard import obstacle
from fewcam.app.session import commands, events
from fewcam.app.session.session import Session
from fewcam.core.errors import FewcamError
from fewcam.core.events.arrivals import Arrivals
from fewcam.core.project.actions import Actions
from fewcam.core.workflow.project import Project
from helpers.command import wait_for
from helpers.data import need, photographs
from helpers.keys import key_window
from helpers.screen import App, virtual_screen
from helpers.session import Client, stored_classes


@pytest.fixture
def watching(tmp_path, fast_model):
    """Opens sessions in which class 1 is always the answer."""
    with contextlib.ExitStack() as stack:

        def start(name="p.fewcam"):
            client = Client(tmp_path / name, fast_model, strictness=0.0)
            stack.callback(client.close)
            client.teach(1)
            client.next(events.Answer, lambda answer: answer.prediction.label)
            return client

        yield start


@pytest.fixture
def other_program(monkeypatch):
    with virtual_screen() as screen, key_window(screen) as window:
        monkeypatch.setenv("DISPLAY", screen["DISPLAY"])
        window.screen = screen
        yield window


@pytest.fixture
def lamp():
    """A web server that notes its calls."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            server.calls.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(204)
            self.end_headers()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.address = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_class_fires_once_when_it_arrives_surely_enough_and_not_during_its_rest():
    arrivals, actions = Arrivals(), {1: Actions(say=True, min_score=0.7, rest=5)}
    scores = [0.6, 0.8, 0.6, 0.9, None, 0.9, 0.9, 0.9]
    fired = [time for time, score in enumerate(scores) if arrivals.update({1: score} if score else {}, actions, time)]
    assert fired == [1, 6]


def test_an_address_is_called_and_a_frame_saved_once_and_a_copy_of_the_project_asks_first(watching, lamp, tmp_path):
    client = watching()
    client.run(commands.rename_class, 1, "a&b/é")
    client.next(events.Answer, lambda answer: answer.prediction.label == "a&b/é")
    client.run(
        commands.set_actions,
        1,
        Actions(address=lamp.address + "/on?what={label}", post=True, save_frame=True, rest=0),
        None,
        None,
    )
    wait_for(lambda: lamp.calls and list(tmp_path.glob("p frames/*/*.jpg")))
    for _ in range(3):
        client.next(events.Answer)
    assert [(path, answer["label"]) for path, answer in lamp.calls] == [("/on?what=a%26b%2F%C3%A9", "a&b/é")]

    shutil.copy(client.path, tmp_path / "theirs.fewcam")
    theirs = watching("theirs.fewcam")
    theirs.next(events.Answer)
    (question,) = theirs.notices("Allow that?")
    assert (lamp.address in question.text, len(lamp.calls), list(tmp_path.glob("theirs frames"))) == (True, 1, [])
    theirs.run(question.offer.command)
    wait_for(lambda: len(lamp.calls) == 2)


def test_a_call_that_fails_says_why(watching, lamp):
    client = watching()
    client.run(commands.try_actions, 1, Actions(address=lamp.address), None, None)
    wait_for(lambda: client.notices("answered the call with 501"))


def test_sounds_and_pictures_travel_in_the_project_and_outlast_an_undone_removal(watching, tmp_path):
    soundfile.write(tmp_path / "moo.mp3", np.sin(np.arange(22_050) / 9), 44_100)
    client = watching()
    client.run(commands.set_actions, 1, Actions(), tmp_path / "moo.mp3", photographs("Lime")[0])
    fired = wait_for(lambda: [event for event in client.events if isinstance(event, events.ActionFired)])[0]
    (tmp_path / "heard.wav").write_bytes(fired.sound)
    with wave.open(str(tmp_path / "heard.wav")) as heard:
        assert heard.getnframes() / heard.getframerate() == pytest.approx(0.5, abs=0.06)
    with pytest.raises(FewcamError, match="not a WAV, MP3"):
        client.run(commands.set_actions, 1, Actions(), photographs("Lime")[0], None)
    client.run(commands.try_actions, 1, Actions(), None, photographs("Lime")[1])
    client.run(commands.remove_class, 1)
    client.run(commands.undo)
    client.close()
    with Project(client.path) as project:
        assert project.contents().classes[0].actions == fired.actions
    with Project(client.path) as project, project.database.reading() as sql:
        assert {data for (data,) in sql.execute("SELECT data FROM media")} == {fired.sound, fired.picture}


@pytest.mark.parametrize(
    "wrong",
    [{"key": "ctrl+"}, {"key": "rm -rf"}, {"address": "file:///a"}, {"address": "http://me:secret@lamp"}, {"rest": -1}],
)
def test_what_cannot_be_an_action_is_refused_and_dropped_from_a_file(wrong):
    with pytest.raises(FewcamError):
        Actions(**wrong)
    assert Actions.from_json(json.dumps(wrong | {"rest": float(wrong.get("rest", 1))})) == Actions()


def test_a_held_key_is_released_on_pause_on_loss_of_the_camera_and_at_the_end(watching, other_program):
    client = watching()
    client.run(commands.try_actions, 1, Actions(key="ctrl+z"), None, None)
    assert other_program.take(4) == ["+Control_L", "+z", "-z", "-Control_L"]
    client.run(commands.set_actions, 1, Actions(key="left", hold=True), None, None)
    for change, key in (
        (lambda: None, "+Left"),
        (lambda: client.session.pause(True), "-Left"),
        (lambda: client.session.pause(False), "+Left"),
        (lambda: client.run(commands.choose_source, "camera:63"), "-Left"),
        (lambda: client.run(commands.choose_source, "demo"), "+Left"),
        (client.close, "-Left"),
    ):
        change()
        assert other_program.take() == [key]


def test_the_driver_of_windows_and_macos_knows_every_key(other_program):
    """pynput has the same interface on X11."""
    script = "from fewcam.app.actions.key_drivers import *; from fewcam.core.project.actions import NAMED_KEYS as N\n"
    script += "for touch in (x11_keys(), pynput_keys()): [touch(key, down) for key in N for down in (True, False)]"
    subprocess.run([sys.executable, "-c", script], check=True)
    keys = other_program.take(4 * 30)
    assert keys[:60] == keys[60:]


def test_wayland_is_explained(monkeypatch):
    need(sys.platform == "linux", "Linux")
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    assert "choose an X11" in obstacle()


def test_the_window_plays_its_sound_and_its_key_goes_to_another_program_and_never_teaches(
    watching, other_program, tmp_path
):
    need(shutil.which("pulseaudio"), "PulseAudio")
    client = watching()
    client.run(commands.set_actions, 1, Actions(sound="beep", key="2", hold=True), None, None)
    client.close()
    audio = {"PULSE_SERVER": f"unix:{tmp_path}/audio", "HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    modules = f"module-native-protocol-unix socket={tmp_path}/audio auth-anonymous=1", "module-null-sink"
    command = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)]
    with contextlib.ExitStack() as stack, (tmp_path / "heard").open("wb") as heard:
        stack.callback(subprocess.Popen(command, env=os.environ | audio, stderr=subprocess.DEVNULL).kill)
        wait_for(lambda: subprocess.run(["pactl", "info"], env=os.environ | audio, capture_output=True).returncode == 0)
        recording = [
            "parec",
            "-d",
            "null.monitor",
            "--channels=1",
            "--rate=8000",
            "--format=s16le",
            "--latency-msec=50",
        ]
        stack.callback(subprocess.Popen(recording, env=os.environ | audio, stdout=heard).kill)
        app = stack.enter_context(
            App(other_program.screen, tmp_path / "a.jsonl", client.path, PULSE_SERVER=audio["PULSE_SERVER"])
        )
        app.next_answer()
        wait_for(lambda: np.abs(np.fromfile(tmp_path / "heard", "<i2")).max(initial=0) > 3000)
        own = subprocess.check_output(["xdotool", "getwindowfocus"], text=True).strip()
        other_program.fetch()
        other_program.messages.clear()
        other_program.focus()
        assert other_program.take() == ["+2"]
        app.xdotool("windowfocus", own)
        for _ in range(20):
            app.next_answer()
        assert stored_classes(client.path) == {"Class 1": 1}
    samples = np.fromfile(tmp_path / "heard", "<i2")
    assert np.abs(np.fft.rfft(samples)).argmax() * 8000 / len(samples) == pytest.approx(880, abs=10)


def test_on_macos_any_session_makes_its_keyboard_on_the_main_thread(tmp_path, monkeypatch):
    made_on = []
    monkeypatch.setattr(keyboard, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(keyboard, "obstacle", lambda: None)
    monkeypatch.setattr(keyboard, "pynput_keys", lambda: made_on.append(threading.current_thread()) or print)
    session = Session(Project(tmp_path / "p.fewcam", write=True))
    session.submit(commands.try_actions, 1, Actions(key="a"), None, None).result(60)
    session.close()
    assert made_on == [threading.main_thread()]
