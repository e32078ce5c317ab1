"""Pressing keys in whichever program has the focus."""

import ctypes
import os
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from ...core.errors import FewcamError
from ...core.project.actions import keys_of
from ..notices import Notify, report_failure
from .key_drivers import Touch, pynput_keys, x11_keys

TAP_SECONDS = 0.06
"""Scratch and many games look at the keys only 30 times a second."""
ECHO_SECONDS = 0.25


def obstacle() -> str | None:
    """Why this system lets no program press keys, and what to do."""
    if sys.platform == "darwin":
        services = ctypes.CDLL("/System/Library/Frameworks/ApplicationServices.framework/ApplicationServices")
        services.AXIsProcessTrusted.restype = ctypes.c_bool
        if not services.AXIsProcessTrusted():
            return (
                "macOS does not let fewcam press keys. In System Settings > Privacy & Security > Accessibility, "
                "switch on fewcam, or the terminal that started it, and start fewcam again."
            )
    elif sys.platform == "linux":
        if os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland":
            return "Wayland does not let a program press keys in others. Log out, and choose an X11 (Xorg) session."
        if not os.environ.get("DISPLAY"):
            return "There is no screen to press keys on. Start fewcam from the desktop, or set DISPLAY."
    return None


class Keyboard:
    """Any thread may call it, and only `close` waits."""

    def __init__(self, notify: Notify) -> None:
        self._notify, self._thread = notify, ThreadPoolExecutor(1, "keys")
        self._touch: Touch | None = None
        self._down = Counter[str]()
        """How many classes hold each key."""
        self._active_at = -ECHO_SECONDS
        # pynput reads the keyboard's layout as it starts, which macOS allows only on the main thread.
        if sys.platform == "darwin" and threading.current_thread() is threading.main_thread() and not obstacle():
            self._driver()

    @property
    def busy(self) -> bool:
        """Whether a key that arrives now may be one of these."""
        return any(list(self._down.values())) or time.monotonic() < self._active_at + ECHO_SECONDS

    def press(self, text: str) -> None:
        report_failure(self._notify, self._thread.submit(self._change, text, 1))

    def release(self, text: str) -> None:
        self._thread.submit(self._change, text, -1)

    def tap(self, text: str) -> None:
        self.press(text)
        self._thread.submit(time.sleep, TAP_SECONDS)
        self.release(text)

    def close(self) -> None:
        self._thread.shutdown()

    def _driver(self) -> Touch:
        if self._touch is None:
            if reason := obstacle():
                raise FewcamError(reason)
            self._touch = x11_keys() if sys.platform == "linux" else pynput_keys()
        return self._touch

    def _change(self, text: str, step: int) -> None:
        touch = self._driver()
        for name in keys_of(text)[::step]:
            self._active_at, before = time.monotonic(), self._down[name]
            self._down[name] = max(before + step, 0)
            if bool(before) != bool(self._down[name]):
                touch(name, step > 0)
