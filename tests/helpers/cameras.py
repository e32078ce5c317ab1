"""Stand-ins for camera hardware, which no test machine has."""

import time
from types import SimpleNamespace

import cv2_enumerate_cameras

from fewcam.core.pictures.opencv import cv2

from .data import plain


def plug_in(monkeypatch, names):
    """Returns the state of the cameras: the set of `busy` indexes, and the `settings` that were asked for."""
    state = SimpleNamespace(busy=set(), settings={})
    real_capture = cv2.VideoCapture

    class Capture:
        def __init__(self, index):
            self._index, self._reads = index, 0

        def set(self, name, value):
            state.settings[name] = value

        def read(self):
            time.sleep(1 / 30)
            self._reads += 1
            blue_in_bgr = (0, 0, 0) if self._reads < 4 else (200, 0, 0)
            return (False, None) if self._index in state.busy else (True, plain(blue_in_bgr))

        def release(self):
            pass

    def capture(what, *rest):
        return Capture(what) if isinstance(what, int) else real_capture(what, *rest)

    listing = [SimpleNamespace(index=index, name=name) for index, name in names.items()]
    monkeypatch.setattr(cv2_enumerate_cameras, "enumerate_cameras", lambda backend: listing)
    monkeypatch.setattr(cv2, "VideoCapture", capture)
    return state
