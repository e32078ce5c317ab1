"""The Source menu."""

from dataclasses import replace
from functools import partial

from PyQt6.QtWidgets import QWidget

from ...session import commands, events
from ...sources.camera_settings import LOCKS, CameraSettings, parse_camera
from .. import dialogs
from ..bridge import Bridge
from ..preview import Preview
from .menu import Choice, Menu
from .region import RegionMenu

_STREAM_QUESTION = "Its address, such as rtsp://user:password@192.168.1.20/stream\nThe project gets no password."
_SIZES = ((640, 480), (1280, 720), (1920, 1080), (3840, 2160))


class SourceMenu(Menu):
    def __init__(self, owner: QWidget, bridge: Bridge, preview: Preview) -> None:
        super().__init__("&Source", owner)
        self._bridge, self._preview = bridge, preview
        self._settings: CameraSettings | None = None
        self._cameras = self.submenu("&Camera")
        self.command("&Network Stream…", lambda: self._choose(dialogs.ask_text(owner, "Stream", _STREAM_QUESTION)))
        self.command("&Video File…", lambda: self._choose(dialogs.ask_video(owner)))
        self.command("Picture &Folder…", lambda: self._choose(dialogs.ask_folder(owner, "Show a Folder of Pictures")))
        self.command("Camera of a &Browser", lambda: self._choose("browser"))
        self.command("&Demo Scene", lambda: self._choose("demo"))
        self.addSeparator()
        self._camera_settings = self.submenu("Camera &Settings")
        self._size = Choice(self._camera_settings, {size: "{} × {}".format(*size) for size in _SIZES}, self._resize)
        self._camera_settings.addSeparator()
        self._locks = {
            name: self._camera_settings.command(f"Lock {name.replace('-', ' ').title()}", partial(self._lock, name))
            for name in LOCKS
        }
        self.pause = self.switch("&Pause", self._set_paused, "Space")
        self._region = RegionMenu(owner, preview)
        self.addMenu(self._region)
        self.aboutToShow.connect(partial(bridge.submit, commands.find_cameras))

    def handle(self, event: events.Event) -> None:
        self._region.handle(event)
        match event:
            case events.CamerasFound(cameras):
                self._cameras.clear()
                titles = {camera.address: camera.name for camera in cameras}
                self._camera = Choice(self._cameras, titles, self._choose)
                self._camera.mark(self._settings and f"camera:{self._settings.wanted}")
                if not cameras:
                    self._cameras.command("No Camera Found", lambda: None).setEnabled(False)
            case events.SourceState(address, live=live):
                self._settings = parse_camera(address) if address.startswith("camera:") else None
                self._camera_settings.setEnabled(self._settings is not None)
                self._size.mark(self._settings and self._settings.size)
                for name, action in self._locks.items():
                    action.setCheckable(True)
                    action.setChecked(self._settings is not None and name in self._settings.locks)
                if not live:
                    self.pause.setChecked(False)

    def _choose(self, source: str) -> None:
        if source:
            self._bridge.submit(commands.choose_source, source)

    def _resize(self, size: tuple[int, int]) -> None:
        if self._settings:
            self._choose(replace(self._settings, size=size).address)

    def _lock(self, name: str) -> None:
        if self._settings:
            self._choose(self._settings.locking(name, name not in self._settings.locks).address)

    def _set_paused(self, paused: bool) -> None:
        self._bridge.session.pause(paused)
        self._preview.set_paused(paused)
