import pytest

from fewcam.app.sources.cameras import list_cameras
from fewcam.app.sources.source import parse_source
from fewcam.core.errors import SourceError
from fewcam.core.pictures.opencv import cv2
from helpers.cameras import plug_in


def frames(text):
    return parse_source(text, pytest.fail).frames()


@pytest.mark.parametrize("wanted", ["2", "Logi C270", "logi"])
def test_a_camera_is_found_by_index_or_name_and_gives_settled_rgb(monkeypatch, wanted):
    cameras = plug_in(monkeypatch, {0: "Built-in", 2: "Logi C270"})
    cameras.busy = {0}
    frame = next(frames(f"camera:{wanted}"))
    assert (frame.index, frame.pixels[0, 0].tolist()) == (0, [0, 0, 200])
    assert cameras.settings[cv2.CAP_PROP_FOURCC] == cv2.VideoWriter.fourcc(*"MJPG")


def test_a_missing_camera_and_a_busy_one_are_told_apart(monkeypatch):
    plug_in(monkeypatch, {0: "Built-in"}).busy = {0}
    with pytest.raises(SourceError, match=r"There is no camera 3\. The cameras here are 0 \(Built-in\)"):
        next(frames("camera:3"))
    with pytest.raises(SourceError, match=r"Built-in gives no picture\. Close any other program"):
        next(frames("camera:0"))


def test_cameras_of_one_name_are_addressed_by_index(monkeypatch):
    plug_in(monkeypatch, {0: "Built-in", 2: "USB", 4: "USB"})
    assert [camera.address for camera in list_cameras()] == ["camera:Built-in", "camera:2", "camera:4"]
