"""Stand-ins for camera hardware, which no test machine has. They behave as the source of OpenCV's back ends says."""

import time
from types import SimpleNamespace

import cv2_enumerate_cameras

from fewcam.app.sources import camera_source, cameras
from fewcam.core.pictures.opencv import cv2

from .data import plain

BUILT_IN = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION, "linux": cv2.CAP_V4L2}
"""The camera back end of each system's headless wheel."""

LISTED = {"win32": (cv2.CAP_MSMF, cv2.CAP_DSHOW), "darwin": (cv2.CAP_AVFOUNDATION,), "linux": (cv2.CAP_V4L2,)}
"""Those that cv2-enumerate-cameras knows."""

JUNK = (1, 2, 3)


def plug_in(monkeypatch, names, system="linux"):
    """Returns the state of the cameras, which have 640x480 and 1280x720.

    That is their `names`, the `busy` indexes, the `settings`, those that the driver is `lacking`, whether it is
    `frozen` on its last frame, and how many captures are `open`, now and at `most_open`. The next reads meet the
    `faults`: a "timeout", an "empty" buffer, or a number of seconds to hang.
    """
    state = SimpleNamespace(names=names, busy=set(), settings={}, lacking=set(), frozen=False, faults=[])
    state.open = state.most_open = 0
    real_capture, real_has_backend = cv2.VideoCapture, cv2.videoio_registry.hasBackend
    direct_show = system == "win32"

    class Capture:
        def __init__(self, index, backend):
            self._index, self._reads, self._fault = index, 0, None
            self._opened = backend == BUILT_IN[system] and index in state.names and index not in state.busy
            state.open += self._opened
            state.most_open = max(state.most_open, state.open)

        def isOpened(self):
            return self._opened

        def get(self, name):
            return state.settings.get(name, 0)

        def set(self, name, value):
            if direct_show and name == cv2.CAP_PROP_WB_TEMPERATURE:
                return False
            if direct_show and name in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT):
                state.settings.pop(cv2.CAP_PROP_FOURCC, None)
            state.settings[name] = value
            return self._opened and name not in state.lacking and self._index not in state.busy

        def grab(self):
            self._fault = state.faults.pop(0) if state.faults else None
            time.sleep(self._fault if isinstance(self._fault, float) else 1 / 30)
            return self._opened and self._index not in state.busy and (direct_show or self._fault != "timeout")

        def retrieve(self):
            if self._fault == "empty":
                raise cv2.error("(-215:Assertion failed) !buf.empty() in function 'imdecode_'")
            self._reads += 1
            size = (640, 480) if self.get(cv2.CAP_PROP_FRAME_WIDTH) <= 640 else (1280, 720)
            if self._fault == "timeout":
                return False, plain(JUNK, *size)
            bgr = plain((0, 0, 0) if self._reads < 4 else (200, 0, 0), *size)
            bgr[8, 8] = 0 if state.frozen else self._reads % 256  # A sensor's noise.
            return True, bgr

        def read(self):
            return (True, self.retrieve()[1]) if self.grab() else (False, None)

        def release(self):
            state.open -= self._opened
            self._opened = False

    def capture(what, *rest):
        return Capture(what, *rest) if isinstance(what, int) else real_capture(what, *rest)

    def has_backend(backend):
        of_cameras = any(backend in some for some in LISTED.values())
        return backend == BUILT_IN[system] if of_cameras else real_has_backend(backend)

    def enumerate_cameras(backend):
        if backend not in LISTED[system]:
            raise NotImplementedError(f"Unsupported backend: {backend}!")
        return [SimpleNamespace(index=index, name=name) for index, name in state.names.items()]

    monkeypatch.setattr(cv2_enumerate_cameras, "enumerate_cameras", enumerate_cameras)
    monkeypatch.setattr(cv2, "VideoCapture", capture)
    monkeypatch.setattr(cv2.videoio_registry, "hasBackend", has_backend)
    monkeypatch.setattr(cameras, "SYSTEM", system)
    monkeypatch.setattr(camera_source, "GAP_SECONDS", 0.5)
    return state
