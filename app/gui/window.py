"""The main window: it holds the parts together."""

from functools import partial

from PyQt6.QtCore import QEvent, QSize, Qt, QTimer
from PyQt6.QtGui import QCloseEvent, QContextMenuEvent, QDropEvent, QResizeEvent
from PyQt6.QtWidgets import QApplication, QDialog, QGridLayout, QMainWindow, QMenu, QMenuBar, QWidget

from ...core.pictures.clip import Clip
from ...core.pictures.frame import Frame
from ...core.project.file import Burst
from ...core.tasks.task import Task
from ..session import commands, events, zone_commands
from ..session.launch import Launch
from ..session.session import Session
from .action_player import ActionPlayer
from .banner import Banner
from .boxes.editor import UNNAMED
from .boxes.layer import BoxLayer
from .bridge import Bridge
from .capture_keys import CaptureKeys
from .class_panel import ClassPanel
from .gallery import Gallery
from .head_strip import HeadStrip
from .insight.evaluation import EvaluationDialog
from .insight.pane import InsightPane
from .menus.boxes import BoxesMenu
from .menus.editing import ClassMenu, EditMenu
from .menus.file import FileMenu
from .menus.model import ModelMenu
from .menus.source import SourceMenu
from .menus.view import HelpMenu, ViewMenu
from .menus.zones import ZonesMenu
from .parts import button, dropped_paths
from .preview import Preview
from .recorder import Recorder
from .shutter import Shutter
from .status_bar import StatusBar
from .tally import Tally
from .theme import em
from .toolbar import Toolbar
from .zones.layer import ZoneLayer

_MUST_FINISH = frozenset({"import", "export"})


class Window(QMainWindow):
    def __init__(self, launch: Launch) -> None:
        super().__init__()
        self.bridge = bridge = Bridge(Session(launch.project, launch.device, launch.preferences))
        self.preview = Preview(lambda: bridge.session.frame)
        recorder = Recorder(lambda: self.preview.frame, lambda: self.preview.region, self)
        self.shutter = Shutter(lambda: self.preview.frame, recorder, self)
        self.panel = ClassPanel(bridge, self.shutter)
        self.insight = InsightPane(bridge)
        self.heads, self.banner, self.status = (
            HeadStrip(),
            Banner(bridge.submit),
            StatusBar(partial(bridge.submit, commands.cancel)),
        )
        self.gallery = Gallery(self, bridge)
        self.tally, self.player = Tally(bridge), ActionPlayer(self.preview, self.banner.handle)
        self._bar, self._file_menu = QMenuBar(), FileMenu(self, bridge)
        self._class_menu = ClassMenu(self, bridge, self.panel, self.shutter, self._mention)
        self._view_menu = ViewMenu(
            self,
            bridge,
            self.preview,
            self.insight,
            self.gallery,
            self._file_menu.history,
            self.tally.ask,
            self._present,
            self._escape,
        )
        self.boxes, self._source_menu = BoxLayer(self.preview, bridge), SourceMenu(self, bridge, self.preview)
        self.zones = ZoneLayer(self.preview, bridge, self._mention)  # It is made last, and so has the mouse first.
        self._zones_menu = ZonesMenu(self, bridge, self.zones)
        self._source_menu.addMenu(self._zones_menu)
        self._tools: dict[QWidget, bool] = {self.heads: True}
        """Whether each is for the tasks with heads, or for the others."""
        self._menus = [
            self._file_menu,
            edit_menu := EditMenu(self, bridge, self._mention),
            self._class_menu,
            BoxesMenu(self, bridge, self.boxes),
            self._source_menu,
            ModelMenu(self, bridge, self.panel.strictness),
            self._view_menu,
            HelpMenu(self),
        ]
        files, view = self._file_menu, self._view_menu
        self.toolbar = Toolbar(
            [("New", files.new), ("Open", files.open), ("Import", files.import_files), ("Undo", edit_menu.undo)],
            [("Camera", self._source_menu), ("Pause", self._source_menu.pause), ("Zones", self._zones_menu)],
            [("History", view.history), ("Review", view.review), ("Share", files.share), ("Present", view.presenting)],
        )
        self._keys = CaptureKeys(self, self.shutter, lambda: self.panel.capture_target, self._intercept)
        self._open, self._closing = True, False
        self._lay_out()
        self._connect()
        self._show_task(launch.project.task)
        bridge.submit(commands.start, launch.flags, launch.remark)

    def closeEvent(self, a0: QCloseEvent | None) -> None:
        """The window stays, and can cancel the work, until any import or export has finished."""
        if a0 and self._open and self.bridge.session.snapshot.jobs & _MUST_FINISH:
            self._closing = True
            self.banner.handle(events.Notice("fewcam will close when the work below has finished or is cancelled."))
            a0.ignore()
        else:
            self.shut_down()

    def shut_down(self) -> None:
        """Returns when everything asked for is on disk."""
        if self._open:
            self._open = False
            self.preview.setFocus()  # Keeps a name that was being typed.
            self.shutter.cancel()
            if application := QApplication.instance():
                application.removeEventFilter(self._keys)
            self._file_menu.sharing.stop()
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
                self.bridge.submit(commands.open_project, paths[0])
            else:
                self.bridge.submit(commands.add_files, paths, None)

    def _handle(self, event: events.Event) -> None:
        if self._closing and self._open and not self.bridge.session.snapshot.jobs & _MUST_FINISH:
            self._closing = False
            QTimer.singleShot(0, self.close)
        if isinstance(event, events.Evaluated):
            EvaluationDialog(self, event.evaluation).open()
        if isinstance(event, events.ProjectOpened):
            self.shutter.cancel()
            self._show_task(event.task)
            if isinstance(dialog := QApplication.activeModalWidget(), QDialog):
                dialog.reject()  # Its question was about the last project.
            # Qt takes [*] for the mark of unsaved changes, unless it is doubled.
            self.setWindowTitle(f"{event.path.stem.replace('[*]', '[*][*]')} – fewcam")

    def _show_task(self, task: Task) -> None:
        self.shutter.takes_clips = task.rules.clips
        for menu in (*self._menus, self._zones_menu):
            menu.show_task(task)
        for widget, with_heads in self._tools.items():
            widget.setVisible(task.has_heads == with_heads)

    def _intercept(self, number: int | None) -> bool:
        return (number is None and self.zones.finish()) or self._name_box(number)

    def _name_box(self, number: int | None) -> bool:
        """What a class's key, or Enter, does in a project that detects. Returns whether this is one."""
        editor = self.boxes.editor
        if not self.boxes.active:
            return False
        if number is None and editor.selected and editor.selected.label == UNNAMED:
            number = self.panel.capture_target
        if number is None and editor.frame:
            editor.accept_proposals()
        elif number and editor.name(number):
            self.panel.expect(number)
        else:
            self._mention("Drag a box around an object first, or click one, and then press its class's key.")
        return True

    def _capture(self, number: int, frame: Frame, burst: Burst) -> None:
        if self._name_box(number):
            return
        if not self.zones.zones:
            self.bridge.submit(commands.add_shot, number, frame.within(self.preview.region), burst)
        elif names := [zone.name for zone in self.zones.to_teach]:
            self.bridge.submit(zone_commands.teach_zones, number, frame, names, burst)
        else:
            return self._mention("Click the zone to teach first. Ctrl+click adds another.")
        self.panel.expect(number)

    def _add_take(self, number: int, clip: Clip) -> None:
        self.bridge.submit(commands.add_shot, number, clip, Burst("key"))
        self.panel.expect(number)

    def _mention(self, text: str) -> None:
        self.status.handle(events.Notice(text, transient=True))

    def _present(self, presenting: bool) -> None:
        for widget in (self._bar, self.toolbar, self.panel, self.status):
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
        self.heads.set_height(min(self.height() // 7, self.width() // 14) if presenting else 0)

    def _escape(self) -> None:
        """One thing at a time, the most short-lived first."""
        if self.shutter.counting_down:
            self.shutter.cancel()
        elif self.zones.dismiss() or self.boxes.dismiss():
            pass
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
        parts = (
            self.preview,
            self.boxes,
            self.zones,
            self.player,
            self.tally,
            self.gallery,
            self.banner,
            self.status,
            *self._menus,
        )
        self.bridge.listen(self._handle, *(part.handle for part in parts))
        for part in self.panel, self.insight, self.heads:
            self.bridge.listen(lambda event, part=part: part.handle(self.zones.focused(event)))
        self.preview.region_changed.connect(partial(self.bridge.submit, commands.set_region))
        self._source_menu.pause.toggled.connect(self.boxes.set_paused)
        self.boxes.pause_wanted.connect(self._source_menu.pause.setChecked)
        self.heads.chosen.connect(partial(self.bridge.submit, commands.choose_head))
        self.panel.menu_wanted.connect(self._class_menu.popup)
        self.panel.welcome.job_chosen.connect(self._file_menu.start_job)
        self.insight.shot_picked.connect(self.panel.reveal_shot)
        self.panel.finished.connect(self.preview.setFocus)
        self.shutter.fired.connect(self._capture)
        self.shutter.recorder.recorded.connect(self._add_take)
        self.shutter.recorder.captioned.connect(self.preview.set_recording)
        self.shutter.recorder.missed.connect(lambda: self._mention("A take needs a camera or a video that is playing."))
        self.shutter.counting.connect(self.preview.set_countdown)
        self.shutter.missed.connect(lambda: self._mention("There is no picture to capture yet."))
        self._keys.is_echo = lambda: self.bridge.session.actions.keyboard.busy
        if isinstance(application := QApplication.instance(), QApplication):
            application.installEventFilter(self._keys)
            application.focusWindowChanged.connect(self._follow_focus)

    def _follow_focus(self, focused: object) -> None:
        self.bridge.session.actions.suspend_keys("fewcam has the focus", focused is not None)

    def _lay_out(self) -> None:
        centre = QWidget()
        grid = QGridLayout(centre)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.addWidget(self.banner, 0, 0, 1, 3)
        grid.addWidget(self.insight, 1, 0, 3, 1)
        grid.addWidget(self.preview, 1, 1)
        grid.addWidget(self.tally, 2, 1)
        grid.addWidget(self.heads, 3, 1)
        grid.addWidget(self.panel, 1, 2, 3, 1)
        grid.setRowStretch(1, 1)
        grid.setColumnStretch(1, 1)
        for title, run, meaning, with_heads in (
            ("Why", lambda: self.insight.open(self.insight.why), "Explain this frame (E)", True),
            ("Check", lambda: self.insight.open(self.insight.check), "Look for mislabelled shots (C)", True),
            ("Test", self.insight.check.evaluate, "Measure the project on new pictures", False),
            ("Gallery", self.gallery.browse, "See, move and remove shots (G)", None),
            ("Outputs", self._file_menu.choose_outputs, "Send the answers to a file, a board or a program", None),
        ):
            self.panel.tools.addWidget(tool := button(title, run))
            tool.setToolTip(meaning)
            if with_heads is not None:
                self._tools[tool] = with_heads
        for menu in self._menus:
            self._bar.addMenu(menu)
        self.setMenuBar(self._bar)
        self.addToolBar(self.toolbar)
        self.setCentralWidget(centre)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setWindowTitle("fewcam")
        self.preview.setFocus()
        wanted = QSize(em(self, 84), em(self, 48))
        screen = self.screen()
        self.resize(wanted.boundedTo(screen.availableSize() * 0.94) if screen else wanted)
