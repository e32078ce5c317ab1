import pytest

from fewcam.app.gui.window import Window
from fewcam.app.session import events
from fewcam.app.session.launch import Flags, Launch, open_for_window
from fewcam.app.session.preferences import read_preferences
from helpers.cameras import plug_in
from helpers.window import Driver


@pytest.fixture(autouse=True)
def cameras(monkeypatch):
    """None, even on a computer that has one."""
    return plug_in(monkeypatch, {})


@pytest.fixture
def open_window(qtbot, tmp_path, fast_model):
    """The real window with its real threads, on the fast model."""
    windows = []

    def open_window(name="p.fewcam", **flags):
        flags = Flags(**{"model": "fast", "crops": 2} | flags)
        window = Window(Launch(open_for_window(tmp_path / name, flags), read_preferences(), flags, "cpu"))
        windows.append(window)
        return Driver(window, qtbot, tmp_path / name)

    yield open_window
    for window in windows:
        window.shut_down()
        window.close()
        window.deleteLater()


@pytest.fixture
def ui(open_window):
    """On the demo scene, and answering."""
    driver = open_window(source="demo")
    driver.next(events.Answer)
    driver.wait(lambda: driver.window.preview.frame)  # The window may hear of a frame's answer before the frame.
    return driver
