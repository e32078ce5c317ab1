"""The Region submenu."""

from dataclasses import replace
from functools import partial

from PyQt6.QtWidgets import QWidget

from ....core.pictures.region import Region
from ...session import events
from ..preview import Preview
from .menu import Menu

_NUDGES = (
    ("Move Region &Left", {"right": -1}, "Ctrl+Left"),
    ("Move Region &Right", {"right": 1}, "Ctrl+Right"),
    ("Move Region &Up", {"down": -1}, "Ctrl+Up"),
    ("Move Region &Down", {"down": 1}, "Ctrl+Down"),
    ("&Enlarge Region", {"larger": 1}, "Ctrl++", "Ctrl+="),
    ("&Shrink Region", {"larger": -1}, "Ctrl+-"),
    ("Make Region &Wider", {"wider": 1}, "Ctrl+Shift+Right"),
    ("Make Region &Narrower", {"wider": -1}, "Ctrl+Shift+Left"),
    ("Make Region T&aller", {"taller": 1}, "Ctrl+Shift+Up"),
    ("Make Region S&horter", {"taller": -1}, "Ctrl+Shift+Down"),
)


class RegionMenu(Menu):
    def __init__(self, owner: QWidget, preview: Preview) -> None:
        super().__init__("&Region", owner)
        self._preview = preview
        for title, steps, *keys in _NUDGES:
            self.command(title, partial(preview.nudge_region, **steps), *keys, repeats=True)
        self.addSeparator()
        self.command("Whole &Frame", lambda: preview.move_region(Region(sides=(1, 1), stills=preview.region.stills)))
        self.command("Rese&t Region", lambda: preview.move_region(Region(stills=preview.region.stills)))
        self._stills = self.switch("Use Region on Still &Pictures", self._apply_to_stills)

    def handle(self, event: events.Event) -> None:
        if isinstance(event, events.ProjectOpened):
            self._stills.setChecked(event.region.stills)

    def _apply_to_stills(self, stills: bool) -> None:
        if stills != self._preview.region.stills:
            self._preview.move_region(replace(self._preview.region, stills=stills))
