"""The Zones submenu."""

from functools import partial

from PyQt6.QtWidgets import QInputDialog, QWidget

from ....core.project.settings import MAX_HOLD
from ...session import zone_commands
from ..bridge import Bridge
from ..zones.layer import ZoneLayer
from .menu import Menu


class ZonesMenu(Menu):
    def __init__(self, owner: QWidget, bridge: Bridge, layer: ZoneLayer) -> None:
        super().__init__("&Zones", owner)
        self._bridge, self._layer = bridge, layer
        self.command("Draw a &Rectangular Zone", partial(layer.start, "rectangle"), "Z")
        self.command("Draw a &Polygonal Zone", partial(layer.start, "polygon"), "Shift+Z")
        self.addSeparator()
        self._of_any = [
            self.command("Select &Next Zone", partial(layer.select_next, 1), "PgDown", repeats=True),
            self.command("Select Pre&vious Zone", partial(layer.select_next, -1), "PgUp", repeats=True),
            self.command("Select &All Zones", lambda: layer.select(zone.name for zone in layer.zones)),
        ]
        self._of_selected = [
            self.command("Name and &Classes…", layer.edit),
            self.command("Re&move Zone\tDelete", layer.remove),
        ]
        self.addSeparator()
        expect = partial(bridge.submit, zone_commands.expect_present_states)
        self._of_any.append(self.command("&Expect What They Show Now", expect))
        self.command("&Hold Time…", self._ask_hold)
        self.only_for(lambda task: task.has_states, *self.actions(), self.menuAction())
        layer.changed.connect(self._enable)

    def _enable(self) -> None:
        for actions, zones in (self._of_any, self._layer.zones), (self._of_selected, self._layer.selected):
            for action in actions:
                action.setEnabled(bool(zones))

    def _ask_hold(self) -> None:
        question, now = "Seconds that a new state must last before it counts:", self._bridge.session.snapshot.hold
        seconds, accepted = QInputDialog.getDouble(self.owner, "Hold Time", question, now, 0, MAX_HOLD, 1)
        if accepted:
            self._bridge.submit(zone_commands.choose_hold, seconds)
