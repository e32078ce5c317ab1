import itertools
import sys
from types import SimpleNamespace

import pytest

from fewcam.app.sources import camera_source
from fewcam.app.sources.cameras import camera_backend
from fewcam.app.sources.grabber import FrameGrabber
from fewcam.app.sources.source import parse_source
from fewcam.core.errors import SourceError, UsageError
from fewcam.core.pictures.opencv import cv2
from helpers.cameras import BUILT_IN, plug_in
from helpers.command import wait_for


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


def test_a_repeated_frame_is_a_still_picture_until_the_camera_leaves_the_list(monkeypatch):
    camera = plug_in(monkeypatch, {0: "OBS Virtual Camera"})
    frames = parse_source("camera:0", pytest.fail).frames()
    assert len(list(itertools.islice(frames, 5))) == 5
    camera.frozen = True
    assert len(list(itertools.islice(frames, 25))) == 25
    camera.names = {}
    with pytest.raises(SourceError, match="Camera stopped"):
        list(itertools.islice(frames, 60))


@pytest.mark.parametrize("system", BUILT_IN)
def test_each_systems_camera_opens_in_mjpg_and_outlasts_failed_reads(monkeypatch, system):
    camera = plug_in(monkeypatch, {0: "Logi"}, system)
    camera.faults = ["timeout"] * 20
    frames = parse_source("camera:0?white-balance=4500", pytest.fail).frames()
    next(frames)
    camera.faults = ["empty", "timeout", None, "empty"]
    assert [frame.pixels[0, 0].tolist() for frame in itertools.islice(frames, 3)] == [[0, 0, 200]] * 3
    assert camera.settings[cv2.CAP_PROP_FOURCC] == cv2.VideoWriter.fourcc(*"MJPG")
    frames.close()


def test_a_camera_is_closed_before_it_is_opened_again_even_if_a_read_hangs(monkeypatch):
    camera, seen = plug_in(monkeypatch, {0: "Logi"}, "win32"), []

    def grabber(address):
        sink = SimpleNamespace(put_frame=seen.append, put_state=lambda state: None)
        started = FrameGrabber(parse_source(address, pytest.fail), sink)
        started.start()
        return started

    old = grabber("camera:0")
    wait_for(lambda: any(seen))
    camera.faults = [1.5]
    wait_for(lambda: not camera.faults)
    old.stop()
    new = grabber("camera:0?size=640x480")
    wait_for(lambda: seen[-1] and seen[-1].pixels.shape == (480, 640, 3))
    new.stop()
    assert camera.most_open == 1


def test_this_opencv_has_a_back_end_and_one_without_says_so(monkeypatch):
    assert camera_backend() == BUILT_IN[sys.platform]
    monkeypatch.setattr(cv2.videoio_registry, "hasBackend", lambda backend: False)
    with pytest.raises(SourceError, match="This build of OpenCV cannot open cameras"):
        next(parse_source("camera:0", pytest.fail).frames())


@pytest.mark.parametrize("option", ["size=big", "zoom=2", "focus=nan"])
def test_a_wrong_option_is_named(option):
    with pytest.raises(UsageError, match=f"cannot take {option}"):
        parse_source(f"camera:0?{option}", pytest.fail)
