"""The main window: it holds the parts together."""

from PyQt6.QtCore import QEvent, QSize, Qt
from PyQt6.QtGui import QCloseEvent, QContextMenuEvent, QDropEvent, QResizeEvent
from PyQt6.QtWidgets import QApplication, QGridLayout, QMainWindow, QMenu, QMenuBar, QWidget

from ...core.pictures.video import Frame
from ...core.project.project import Burst
from ..session import events
from ..session.launch import Launch
from ..session.session import Pipeline
from .banner import Banner
from .bridge import Bridge
from .capture_keys import CaptureKeys
from .class_panel import ClassPanel
from .head_strip import HeadStrip
from .insight.pane import InsightPane
from .menus.editing import ClassMenu, EditMenu
from .menus.file import FileMenu
from .menus.model import ModelMenu
from .menus.source import SourceMenu
from .menus.view import HelpMenu, ViewMenu
from .parts import dropped_paths
from .preview import Preview
from .shutter import Shutter
from .status_bar import StatusBar
from .theme import em


class Window(QMainWindow):
    def __init__(self, launch: Launch) -> None:
        super().__init__()
        self.bridge = Bridge()
        self.pipeline = pipeline = Pipeline(launch, self.bridge.publish)
        self.preview = Preview(lambda: pipeline.frame)
        self.shutter = Shutter(lambda: self.preview.frame, self)
        self.panel = ClassPanel(pipeline, self.shutter)
        self.insight = InsightPane(pipeline)
        self.heads, self.banner, self.status = HeadStrip(), Banner(), StatusBar(pipeline.cancel)
        self._bar = QMenuBar()
        self._class_menu = ClassMenu(self, pipeline, self.panel, self.shutter, self._mention)
        self._view_menu = ViewMenu(self, pipeline, self.preview, self.insight, self._present, self._escape)
        self._menus = [
            FileMenu(self, pipeline),
            EditMenu(self, pipeline, self._mention),
            self._class_menu,
            SourceMenu(self, pipeline, self.preview),
            ModelMenu(self, pipeline, self.panel.strictness),
            self._view_menu,
            HelpMenu(self),
        ]
        self._keys = CaptureKeys(self, self.shutter, lambda: self.panel.capture_target)
        self._open = True
        self._lay_out()
        self._connect()

    def closeEvent(self, a0: QCloseEvent | None) -> None:
        if self._open:
            self._open = False
            self.preview.setFocus()  # Keeps a name that was being typed.
            self.shutter.cancel()
            if application := QApplication.instance():
                application.removeEventFilter(self._keys)
            self.pipeline.close()
            self.bridge.close()

    def event(self, event: QEvent | None) -> bool:
        match event and event.type():
            case QEvent.Type.WindowDeactivate:
                self.shutter.release()  # The key's release will go to another window.
            case QEvent.Type.WindowUnblocked:
                self.activateWindow()  # A kiosk has no window manager to hand the keyboard back after a dialog.
        return super().event(event)

    def resizeEvent(self, a0: QResizeEvent | None) -> None:
        self._size_head_strip()

    def contextMenuEvent(self, event: QContextMenuEvent | None) -> None:
        """Every menu, for a presentation, which has no menu bar."""
        if event:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction(self._view_menu.presenting)
            menu.addSeparator()
            menu.addActions(self._bar.actions())
            menu.popup(event.globalPos())

    def dragEnterEvent(self, a0: QDropEvent | None) -> None:
        if a0 and dropped_paths(a0.mimeData()):
            a0.setDropAction(Qt.DropAction.CopyAction)
            a0.accept()

    def dropEvent(self, a0: QDropEvent | None) -> None:
        """Outside any class, a project is opened, and anything else makes new classes."""
        if a0 and (paths := dropped_paths(a0.mimeData())):
            self.dragEnterEvent(a0)
            if paths[0].suffix.lower() == ".fewcam":
                self.pipeline.open_project(paths[0])
            else:
                self.pipeline.add_files(paths, None)

    def _handle(self, event: events.Event) -> None:
        if isinstance(event, events.ProjectOpened):
            self.shutter.cancel()
            # Qt takes [*] for the mark of unsaved changes, unless it is doubled.
            self.setWindowTitle(f"{event.path.stem.replace('[*]', '[*][*]')} – fewcam")

    def _capture(self, number: int, frame: Frame, burst: Burst) -> None:
        self.pipeline.capture(number, frame, burst)
        self.panel.expect(number)

    def _mention(self, text: str) -> None:
        self.status.handle(events.Notice(text, passing=True))

    def _present(self, presenting: bool) -> None:
        for widget in (self._bar, self.panel, self.status):
            widget.setVisible(not presenting)
        if presenting:
            self.banner.clear(offers=False)
        self.preview.set_presenting(presenting)
        self.preview.setFocus()
        full = Qt.WindowState.WindowFullScreen
        self.setWindowState(self.windowState() | full if presenting else self.windowState() & ~full)
        self._size_head_strip()

    def _size_head_strip(self) -> None:
        presenting = self._view_menu.presenting.isChecked()
        self.heads.set_height(min(self.height() // 4, self.width() // 6) if presenting else 0)

    def _escape(self) -> None:
        """One thing at a time, the most passing first."""
        if self.shutter.counting_down:
            self.shutter.cancel()
        elif self.panel.selected and self.panel.selected_shots:
            self.panel.selected.shots.clearSelection()
        elif self.banner.rows:
            self.banner.clear()
        elif self.insight.isVisible():
            self.insight.dismiss()
        else:
            self._view_menu.presenting.setChecked(False)
        self.preview.setFocus()

    def _connect(self) -> None:
        parts = (self.preview, self.panel, self.insight, self.heads, self.banner, self.status, *self._menus)
        self.bridge.listen(self._handle, *(part.handle for part in parts))
        self.preview.region_changed.connect(lambda region, done: self.pipeline.look_at(region, store=done))
        self.heads.chosen.connect(self.pipeline.choose_head)
        self.panel.menu_wanted.connect(self._class_menu.popup)
        self.insight.shot_picked.connect(self.panel.reveal_shot)
        self.panel.finished.connect(self.preview.setFocus)
        self.shutter.fired.connect(self._capture)
        self.shutter.counting.connect(self.preview.set_countdown)
        self.shutter.missed.connect(lambda: self._mention("There is no picture to capture yet."))
        if application := QApplication.instance():
            application.installEventFilter(self._keys)

    def _lay_out(self) -> None:
        centre = QWidget()
        grid = QGridLayout(centre)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.addWidget(self.banner, 0, 0, 1, 3)
        grid.addWidget(self.insight, 1, 0, 2, 1)
        grid.addWidget(self.preview, 1, 1)
        grid.addWidget(self.heads, 2, 1)
        grid.addWidget(self.panel, 1, 2, 2, 1)
        grid.setRowStretch(1, 1)
        grid.setColumnStretch(1, 1)
        for menu in self._menus:
            self._bar.addMenu(menu)
        self.setMenuBar(self._bar)
        self.setCentralWidget(centre)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setWindowTitle("fewcam")
        self.preview.setFocus()
        wanted = QSize(em(self, 84), em(self, 48))
        screen = self.screen()
        self.resize(wanted.boundedTo(screen.availableSize() * 0.94) if screen else wanted)
