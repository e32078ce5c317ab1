"""Stand-ins for camera hardware, which no test machine has."""

import time
from types import SimpleNamespace

import cv2_enumerate_cameras

from fewcam.core.pictures.opencv import cv2

from .data import plain


def plug_in(monkeypatch, names):
    """Returns the state of the cameras, which have 640x480 and 1280x720.

    That is the `busy` indexes, the `settings`, those that the driver is `lacking`, whether it is `frozen` on its last
    frame, and how many captures are `open`.
    """
    state = SimpleNamespace(busy=set(), settings={}, lacking=set(), frozen=False, open=0)
    real_capture = cv2.VideoCapture

    class Capture:
        def __init__(self, index):
            self._index, self._reads = index, 0
            state.open += 1

        def get(self, name):
            return state.settings.get(name, 0)

        def set(self, name, value):
            state.settings[name] = value
            return name not in state.lacking and self._index not in state.busy

        def read(self):
            time.sleep(1 / 30)
            self._reads += 1
            size = (640, 480) if self.get(cv2.CAP_PROP_FRAME_WIDTH) <= 640 else (1280, 720)
            bgr = plain((0, 0, 0) if self._reads < 4 else (200, 0, 0), *size)
            bgr[8, 8] = 0 if state.frozen else self._reads % 256  # A sensor's noise.
            return (False, None) if self._index in state.busy else (True, bgr)

        def release(self):
            state.open -= 1

    def capture(what, *rest):
        return Capture(what) if isinstance(what, int) else real_capture(what, *rest)

    listing = [SimpleNamespace(index=index, name=name) for index, name in names.items()]
    monkeypatch.setattr(cv2_enumerate_cameras, "enumerate_cameras", lambda backend: listing)
    monkeypatch.setattr(cv2, "VideoCapture", capture)
    return state
