"""The View and Help menus."""

from collections.abc import Callable

from PyQt6.QtGui import QAction, QGuiApplication, QKeySequence
from PyQt6.QtWidgets import QWidget

from ...session import commands
from .. import dialogs
from ..bridge import Bridge
from ..gallery import Gallery
from ..history.tools import HistoryTools
from ..insight.pane import InsightPane
from ..preview import Preview
from ..theme import THEMES, apply_theme
from .menu import Choice, Menu


class ViewMenu(Menu):
    def __init__(
        self,
        owner: QWidget,
        bridge: Bridge,
        preview: Preview,
        insight: InsightPane,
        gallery: Gallery,
        history: HistoryTools,
        tally: Callable[[bool], None],
        present: Callable[[bool], None],
        escape: Callable[[], None],
    ) -> None:
        super().__init__("&View", owner)
        self._bridge, self._preview, self._heat = bridge, preview, insight.why.heat
        self.command("&Explain This Frame", lambda: insight.open(insight.why), "E")
        self.command("M&ap of the Shots", lambda: insight.open(insight.map), "A")
        self.command("&Check the Shots", lambda: insight.open(insight.check), "C")
        self.only_for(lambda task: task.has_heads, *self.actions())
        self.command("Test on &New Pictures…", insight.check.evaluate)
        self.command("&Gallery of All Shots", gallery.browse, "G")
        self.switch("Ta&lly of Objects", tally, "T")
        self.history = self.command("Histor&y", history.history.browse, "Y")
        self.review = self.command("Re&view the Doubtful", history.review.browse, "V")
        self.addSeparator()
        self.presenting = self.switch("&Present", present, "F11")
        self.switch("&Mirror", self._mirror, "M").setChecked(bridge.session.preferences.mirror)
        self._themes = Choice(self.submenu("&Theme"), {theme: theme.title() for theme in THEMES}, self._choose_theme)
        self.command("&Dismiss", escape, "Esc")
        self._theme = bridge.session.preferences.theme
        self._show_theme()
        if hints := QGuiApplication.styleHints():
            hints.colorSchemeChanged.connect(self._show_theme)

    def _mirror(self, mirrored: bool) -> None:
        self._preview.set_mirrored(mirrored)
        self._heat.set_mirrored(mirrored)
        self._bridge.submit(commands.prefer, mirror=mirrored)

    def _choose_theme(self, theme: str) -> None:
        self._theme = theme
        self._show_theme()
        self._bridge.submit(commands.prefer, theme=theme)

    def _show_theme(self) -> None:
        self._themes.mark(self._theme)
        apply_theme(self.owner, self._theme)


class HelpMenu(Menu):
    def __init__(self, owner: QWidget) -> None:
        super().__init__("&Help", owner)
        self.command("&Keys", self._show_keys, "?", "F1")
        self.command("&About fewcam", lambda: dialogs.show_about(owner))

    def _show_keys(self) -> None:
        """Read from the menus, so that the list cannot fall behind them."""
        keys = [("1 to 9, 0", "Capture (hold for more)"), ("Enter", "Capture into Selected Class")]
        for action in filter(QAction.isVisible, self.owner.actions()):
            keys.append((action.shortcut().toString(QKeySequence.SequenceFormat.NativeText), action.data()))
        dialogs.show_keys(self.owner, sorted(keys, key=lambda entry: "+" in entry[0] or "⌘" in entry[0]))
