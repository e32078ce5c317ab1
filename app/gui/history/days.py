"""One day of the history: its timeline, its events with their pictures, and the totals."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QDate, QItemSelectionModel, QSignalBlocker, Qt, QTimer
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDateEdit,
    QFileDialog,
    QHBoxLayout,
    QTabWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ....core.history.entries import Entry, HistorySettings
from ....core.history.totals import Total
from ...session import events
from ...session.history import commands
from ..bridge import Bridge
from ..overlay import UNKNOWN
from ..parts import Label
from ..theme import em
from .charts import EventPicture, Timeline
from .labelling import LabellingDialog
from .limits import LimitsDialog

REFRESH_MS = 2000
_ID = Qt.ItemDataRole.UserRole


class HistoryDialog(LabellingDialog):
    def __init__(self, owner: QWidget, bridge: Bridge) -> None:
        self.entries = _table("Time", "Zone", "Label", "Score")
        super().__init__(owner, bridge, "History", self.entries)
        self.hours, self.days = _table("Hour", "Zone", "Label", "Count"), _table("Day", "Zone", "Label", "Count")
        self.recording, self.date, self.filter = QCheckBox("Keep a history, with pictures"), QDateEdit(), QComboBox()
        self.timeline, self.picture, self.tabs = Timeline(), EventPicture(), QTabWidget()
        self.details, self._timer = Label(role="muted", wrap=True), QTimer(self)
        self._settings, self._day, self._project = HistorySettings(), commands.Day(date.min), Path()
        self._lay_out()
        self.recording.clicked.connect(lambda on: bridge.submit(commands.change_history, recording=on))
        self.date.dateChanged.connect(lambda: self._choose_hour(None))
        self.timeline.picked.connect(lambda hour: self._choose_hour(None if hour == self.timeline.hour else hour))
        self.filter.activated.connect(self._refresh)
        self.entries.itemSelectionChanged.connect(self._show_selected)
        self.tabs.currentChanged.connect(lambda tab: self.labels.setEnabled(not tab))
        self._timer.timeout.connect(self._refresh)
        self.finished.connect(self._timer.stop)

    @property
    def selected(self) -> list[Entry]:
        chosen = {item.data(0, _ID) for item in self.entries.selectedItems()}
        return [entry for entry in self._day.entries if entry.id in chosen]

    def browse(self) -> None:
        self.date.setDate(QDate.currentDate())
        super().browse()
        self._refresh()
        self._timer.start(REFRESH_MS)

    def handle(self, event: events.Event) -> None:
        super().handle(event)
        match event:
            case events.ProjectOpened(path):
                self._project = path.absolute()
                self._show_day(commands.Day(date.today()))
            case events.HistoryChanged(settings):
                self._settings = settings
                self.recording.setChecked(settings.recording)
                self._refresh()
            case events.ContentsChanged():
                self._refresh()

    def label(self, target: int | str | None) -> None:
        if chosen := [entry.id for entry in self.selected]:
            self.trouble.hide()
            self.bridge.submit(commands.correct_events, chosen, target)

    def _choose_hour(self, hour: int | None) -> None:
        self.timeline.hour = hour
        self.timeline.update()
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            asked = self.date.date().toPyDate(), self.filter.currentData(), self.timeline.hour
            self.when_done(self.bridge.submit(commands.read_day, *asked), self._show_day)

    def _show_day(self, day: commands.Day) -> None:
        if day == self._day:
            return
        chosen, self._day = {entry.id for entry in self.selected}, day
        with QSignalBlocker(self.entries):
            rows = [(f"{e.time:%H:%M:%S}", e.zone, _label(e), e.score and f"{e.score:.0%}") for e in day.entries]
            for item, entry in zip(_fill(self.entries, rows), day.entries, strict=True):
                item.setData(0, _ID, entry.id)
                if entry.id in chosen:
                    self.entries.setCurrentItem(item, 0, QItemSelectionModel.SelectionFlag.NoUpdate)
                    item.setSelected(True)
        _fill(self.hours, [(f"{t.start:%H:%M}", t.zone, _label(t), t.count) for t in day.hours])
        _fill(self.days, [(t.start, t.zone, _label(t), t.count) for t in sorted(day.days, key=_age)])
        self.timeline.show_day(day.day, day.hours, {entry.name: entry.number for entry in self.contents.classes})
        for label in {each.label for each in (*day.days, *day.entries)}:
            if self.filter.findData(label or "") < 0:
                self.filter.addItem(label or UNKNOWN, label or "")
        self._show_selected()

    def _show_selected(self) -> None:
        if not (selected := self.selected):
            self.picture.show_picture(None)
            older = f"These are the last {commands.MAX_ENTRIES:,} events. Click an hour for earlier ones. "
            self.details.setText(f"{older * (len(self._day.entries) == commands.MAX_ENTRIES)}Click an event to see it.")
            return
        entry = selected[0]
        figures = [f"{name} {value:.2f}" for name, value in entry.values.items() if isinstance(value, float)]
        words = [f"{name} {', '.join(v)}" for name, v in entry.values.items() if _is_words(v)]
        corrected = [f"corrected from {entry.recorded or UNKNOWN}"] * (entry.recorded != entry.label)
        parts = " · ".join([Path(entry.answer.get("source", "")).name, *figures, *words, *corrected])
        self.details.setText(f"{parts}\nIf it is wrong, press the right class's key, or Delete for “{UNKNOWN}”.")
        reading = self.bridge.submit(commands.read_event_picture, entry.id)
        self.when_done(reading, partial(self.picture.show_picture, boxes=entry.boxes))

    def _export(self) -> None:
        """What the open tab shows, for all days."""
        by = (None, "hour", "day")[self.tabs.currentIndex()]
        proposal = self._project.with_name(f"{self._project.stem} {f'by {by}' if by else 'events'}.csv")
        if name := QFileDialog.getSaveFileName(self, "Export for a Spreadsheet", str(proposal), "CSV (*.csv)")[0]:
            self.bridge.submit(commands.export_history, Path(name), by)

    def _lay_out(self) -> None:
        self.entries.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.date.setCalendarPopup(True)
        self.date.setMinimumDate(QDate(2000, 1, 1))
        self.date.setMaximumDate(QDate(2999, 1, 1))
        self.date.setDisplayFormat("ddd yyyy-MM-dd")
        self.date.setAccessibleName("Day")
        self.filter.addItem("All labels")
        self.filter.setAccessibleName("Label to show")
        self.filter.setFixedWidth(em(self, 10))
        for table, title in ((self.entries, "Events"), (self.hours, "By Hour"), (self.days, "By Day")):
            self.tabs.addTab(table, title)
        self.tool("Export…", self._export)
        self.tool("Limits…", lambda: LimitsDialog(self, self.bridge, self._settings).open())
        top, middle, side = QHBoxLayout(), QHBoxLayout(), QVBoxLayout()
        for widget in (self.recording, self.date, self.filter):
            top.addWidget(widget)
        top.addStretch()
        top.addLayout(self.tools)
        side.addWidget(self.picture, 1)
        side.addWidget(self.details)
        middle.addWidget(self.tabs, 1)
        middle.addLayout(side, 1)
        self.lay_out(top, self.timeline, middle)


def _table(*titles: str) -> QTreeWidget:
    table = QTreeWidget()
    table.setHeaderLabels(titles)
    table.setRootIsDecorated(False)
    table.setUniformRowHeights(True)
    table.setColumnWidth(3, em(table, 3))
    return table


def _fill(table: QTreeWidget, rows: Sequence[Sequence[object]]) -> list[QTreeWidgetItem]:
    """It stays scrolled to where it was. The column of zones shows only if there are any."""
    bar, items = table.verticalScrollBar(), [QTreeWidgetItem([str(cell or "") for cell in row]) for row in rows]
    scrolled = bar.value() if bar else 0
    table.clear()
    table.addTopLevelItems(items)
    table.setColumnHidden(1, not any(row[1] for row in rows))
    for column in range(table.columnCount() - 1):  # Long names must leave the last column in view.
        table.setColumnWidth(column, min(table.sizeHintForColumn(column) + em(table, 1.5), table.width() // 3))
    table.executeDelayedItemsLayout()
    if bar:
        bar.setValue(scrolled)
    return items


def _label(row: Entry | Total) -> str:
    return ", ".join(filter(None, (row.label or UNKNOWN, row.direction)))


def _age(total: Total) -> int:
    return -total.start.toordinal()


def _is_words(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, str) for each in value)
