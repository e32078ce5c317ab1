"""Driving the window as a person does, inside the test's own process."""

from PyQt6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PyQt6.QtGui import QAction, QDragEnterEvent, QDropEvent, QKeySequence
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QMenu, QPushButton

from fewcam.core.workflow.project import Project

LEFT_BUTTON = Qt.MouseButton.LeftButton
NO_MODIFIER = Qt.KeyboardModifier.NoModifier


def _due_switch(workspace):
    """A switch waits for a gap between commands, so a later command that has ended says nothing about it."""
    if workspace._switch and not (workspace.importer.busy or workspace.exporter.busy):
        return workspace._switch.done
    return None


class Driver:
    def __init__(self, window, qtbot, path):
        self.window, self.path, self._qtbot = window, path, qtbot
        self.events = []
        window.bridge.listen(self.events.append)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()

    def wait(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def next(self, kind, wanted=lambda event: True):
        """The first such event from now on."""
        seen = len(self.events)

        def found():
            return next((event for event in self.events[seen:] if isinstance(event, kind) and wanted(event)), None)

        self.wait(found)
        return found()

    def settle(self):
        """Until every command given so far has been run, with any switch of project, and the window has heard of it."""
        for _ in range(2):  # What the window hears may make it give further commands.
            self.wait(self.window.bridge.session.submit(_due_switch).done)
            QApplication.sendPostedEvents()
            QApplication.processEvents()

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(QApplication.focusWidget(), combination.key(), combination.keyboardModifiers())
            self.settle()

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)

    def click(self, name):
        def shown():
            buttons = self.window.findChildren(QPushButton)
            return [each for each in buttons if each.isVisible() and each.accessibleName() == name]

        self.wait(shown)  # Qt shows a widget one turn of its loop after it joins a layout.
        (button,) = shown()
        QTest.mouseClick(button, LEFT_BUTTON)
        self.settle()

    def choose(self, *titles):
        """A menu entry, by the titles that lead to it."""
        menu = self.window.menuBar()
        for title in titles:
            if isinstance(menu, QMenu):
                menu.aboutToShow.emit()
                self.settle()
            action: QAction = next(each for each in menu.actions() if each.iconText().startswith(title))
            assert action.isEnabled()
            menu = action.menu()
        action.trigger()
        self.settle()

    def drop(self, widget, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        rest = (
            Qt.DropAction.MoveAction | Qt.DropAction.CopyAction,
            data,
            LEFT_BUTTON,
            Qt.KeyboardModifier.ShiftModifier,
        )
        for event in (QDragEnterEvent(QPoint(5, 5), *rest), QDropEvent(QPointF(5, 5), *rest)):
            QApplication.sendEvent(widget, event)
            assert event.isAccepted()
            assert event.dropAction() == Qt.DropAction.CopyAction

    def notice(self, words):
        self.wait(lambda: any(words in notice.text for notice in self.window.banner.rows))

    def card(self, number):
        return self.window.panel.cards[number]

    @property
    def classes(self):
        """Each class's number of shots. The panel and the file must agree."""
        shown = {card.name.text(): card.shots.count() for card in self.window.panel.cards.values()}
        with Project(self.path) as project:
            assert shown == {entry.name: len(entry.shots) for entry in project.contents().classes}
        return shown

    @property
    def settings(self):
        with Project(self.path) as project:
            return project.settings
