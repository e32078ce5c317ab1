"""The Source menu."""

from PyQt6.QtWidgets import QWidget

from ....core.pictures.region import Region
from ...live import events
from ...live.pipeline import Pipeline
from .. import dialogs
from ..preview import Preview
from .menu import Choice, Menu

_STREAM_QUESTION = "Its address, such as rtsp://user:password@192.168.1.20/stream\nThe password is not stored."


class SourceMenu(Menu):
    def __init__(self, owner: QWidget, pipeline: Pipeline, preview: Preview) -> None:
        super().__init__("&Source", owner)
        self._pipeline, self._preview = pipeline, preview
        self._address = ""
        self._cameras = self.submenu("&Camera")
        self.command("&Network Stream…", lambda: self._choose(dialogs.ask_text(owner, "Stream", _STREAM_QUESTION)))
        self.command("&Video File…", lambda: self._choose(dialogs.ask_video(owner)))
        self.command("Picture &Folder…", lambda: self._choose(dialogs.ask_folder(owner, "Show a Folder of Pictures")))
        self.command("&Demo Scene", lambda: self._choose("demo"))
        self.addSeparator()
        self._pause = self.switch("&Pause", self._set_paused, "Space")
        region = self.submenu("&Region")
        region.command("Move Region &Left", lambda: preview.nudge_region(right=-1), "Ctrl+Left", repeats=True)
        region.command("Move Region &Right", lambda: preview.nudge_region(right=1), "Ctrl+Right", repeats=True)
        region.command("Move Region &Up", lambda: preview.nudge_region(down=-1), "Ctrl+Up", repeats=True)
        region.command("Move Region &Down", lambda: preview.nudge_region(down=1), "Ctrl+Down", repeats=True)
        region.command("&Enlarge Region", lambda: preview.nudge_region(larger=1), "Ctrl++", "Ctrl+=", repeats=True)
        region.command("&Shrink Region", lambda: preview.nudge_region(larger=-1), "Ctrl+-", repeats=True)
        region.command("Rese&t Region", lambda: preview.move_region(Region()))
        self.aboutToShow.connect(pipeline.find_cameras)

    def handle(self, event: events.Event) -> None:
        match event:
            case events.CamerasFound(cameras):
                self._cameras.clear()
                titles = {camera.address: camera.name for camera in cameras}
                self._camera = Choice(self._cameras, titles, self._choose)
                self._camera.mark(self._address)
                if not cameras:
                    self._cameras.command("No Camera Found", lambda: None).setEnabled(False)
            case events.SourceState(address):
                self._address = address
                self._pause.setChecked(False)

    def _choose(self, source: str) -> None:
        if source:
            self._pipeline.choose_source(source)

    def _set_paused(self, paused: bool) -> None:
        self._pipeline.pause(paused)
        self._preview.set_paused(paused)
