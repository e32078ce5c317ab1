import shutil

import pytest

from fewcam.app.cli import qt_needs


@pytest.mark.parametrize(
    ("installer", "line"),
    [
        ("apt-get", "sudo apt-get install libxcb-cursor0"),
        ("dnf", "sudo dnf install xcb-util-cursor"),
        ("pacman", "sudo pacman -S xcb-util-cursor"),
        ("another", "hold libxcb-cursor.so.0."),
    ],
)
def test_a_missing_library_gets_the_line_that_installs_it(monkeypatch, installer, line):
    def load(name):
        if name == "libxcb-cursor.so.0":
            raise OSError(name)

    monkeypatch.setattr(qt_needs.ctypes, "CDLL", load)
    monkeypatch.setattr(shutil, "which", lambda name: name == installer)
    assert qt_needs.missing_libraries(x11=True).endswith(line)
    assert qt_needs.missing_libraries(x11=False) is None
