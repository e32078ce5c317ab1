import itertools

import pytest

from fewcam.app.live import camera_source
from fewcam.app.live.sources import parse_source
from fewcam.core.errors import SourceError, UsageError
from fewcam.core.pictures.opencv import cv2
from helpers.cameras import plug_in


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    for name in ("SETTLING_SECONDS", "FOCUSING_SECONDS", "FROZEN_SECONDS"):
        monkeypatch.setattr(camera_source, name, 0.2)


def test_size_and_locks_come_back_with_a_camera_that_returns_under_another_index(monkeypatch):
    camera = plug_in(monkeypatch, {0: "Logi"})
    camera.settings[cv2.CAP_PROP_FOCUS] = 35
    source = parse_source("camera:0?size=640x480&focus=lock&white-balance=4500", pytest.fail)
    frames = source.frames()
    assert next(frames).pixels.shape == (480, 640, 3)
    assert source.address == "camera:0?size=640x480&focus=35&white-balance=4500"
    camera.busy = {0}
    with pytest.raises(SourceError, match="Logi stopped"):
        next(frames)

    camera = plug_in(monkeypatch, {0: "Built-in", 2: "Logi"})
    camera.busy = {0}
    frames = source.frames()
    next(frames)
    held = cv2.CAP_PROP_AUTOFOCUS, cv2.CAP_PROP_FOCUS, cv2.CAP_PROP_AUTO_WB, cv2.CAP_PROP_WB_TEMPERATURE
    assert [camera.settings[name] for name in held] == [0, 35, 0, 4500]
    frames.close()
    assert [camera.settings[name] for name in held[::2]] == [1, 1]


def test_what_the_driver_lacks_is_named_once_and_the_picture_comes(monkeypatch):
    plug_in(monkeypatch, {0: "Logi"}).lacking = {cv2.CAP_PROP_AUTOFOCUS}
    skipped = []
    source = parse_source("camera:Logi?size=3840x2160&focus=lock&exposure=150", skipped.append)
    for _ in range(2):
        next(source.frames())
    assert [str(error).rpartition("Logi ")[2] for error in skipped] == [
        "has no 3840x2160, so it gives 1280x720.",
        "cannot lock its focus.",
    ]
    assert source.address == "camera:Logi?exposure=150"


def test_a_repeated_frame_is_a_lost_camera_unless_it_never_changed(monkeypatch):
    camera = plug_in(monkeypatch, {0: "Logi"})
    frames = parse_source("camera:0", pytest.fail).frames()
    assert len(list(itertools.islice(frames, 12))) == 12
    camera.frozen = True
    with pytest.raises(SourceError, match="Logi stopped"):
        list(itertools.islice(frames, 60))
    assert len(list(itertools.islice(parse_source("camera:0", pytest.fail).frames(), 12))) == 12


@pytest.mark.parametrize("option", ["size=big", "zoom=2", "focus=nan"])
def test_a_wrong_option_is_named(option):
    with pytest.raises(UsageError, match=f"cannot take {option}"):
        parse_source(f"camera:0?{option}", pytest.fail)
