"""The three pages, of which one at most is shown."""

from functools import partial

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QTabWidget, QWidget

from ...session import commands, events
from ..bridge import Bridge
from ..parts import button
from ..theme import em
from .check import CheckPage
from .map import MapPage
from .why import WhyPage


class InsightPane(QTabWidget):
    shot_picked = pyqtSignal(int)

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self.why, self.map, self.check = (
            WhyPage(partial(bridge.submit, commands.explain)),
            MapPage(),
            CheckPage(bridge),
        )
        self._bridge = bridge
        for page, title in ((self.why, "Why"), (self.map, "Map"), (self.check, "Check")):
            self.addTab(page, title)
        self.setCornerWidget(button("×", self.dismiss, "Close the pane"))
        self.setAccessibleName("Insight")
        self.setDocumentMode(True)
        self.setFixedWidth(em(self, 18))
        self.hide()
        if bar := self.tabBar():
            bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.currentChanged.connect(self._fill)
        self.map.switched.connect(self._show_map)
        for shots in (self.why.nearest, self.check.suspects):
            shots.picked.connect(self.shot_picked)

    def open(self, page: QWidget) -> None:
        """A page that is open already is worked out afresh."""
        self.show()
        if page is self.currentWidget():
            self._fill()
        self.setCurrentWidget(page)

    def dismiss(self) -> None:
        if not self.isHidden():
            self.hide()
            self._bridge.submit(commands.cancel, "insight")
            self._leave_map()

    def handle(self, event: events.Event) -> None:
        if isinstance(event, events.ProjectOpened):
            self.dismiss()
        for page in (self.why, self.map, self.check):
            page.handle(event)

    def _fill(self) -> None:
        if self.currentWidget() is self.map:
            self._show_map()
        else:
            self._leave_map()
            if self.currentWidget() is self.why:
                self._bridge.submit(commands.explain)
            else:
                self.check.start()

    def _show_map(self) -> None:
        if not self.isHidden() and self.currentWidget() is self.map:
            self._bridge.submit(commands.show_map, self.map.ablation)

    def _leave_map(self) -> None:
        """No part of the method stays off where the user cannot see that it is."""
        self.map.switch_all_on()
        self._bridge.submit(commands.show_map, None)
