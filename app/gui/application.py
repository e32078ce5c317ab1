"""Starting Qt, and running the window until it is closed."""

import signal
import sys
from collections.abc import Callable
from importlib.resources import files

from PyQt6.QtCore import QTimer
from PyQt6.QtGui import QIcon
from PyQt6.QtWidgets import QApplication

from ... import assets
from ..log import log_fault
from ..session import commands, events
from ..session.launch import Launch
from .theme import fit_font_to_screen
from .window import Window


def make_application() -> QApplication:
    application = QApplication(["fewcam"])
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(files(assets) / "icon.svg")))
    fit_font_to_screen()
    return application


def run_window(launch: Launch, say: Callable[[str], None]) -> int:
    """`say` gets every message that the window shows, for the terminal."""
    # With Python's own hook in place, PyQt aborts at any exception, and shots on their way to the disk are lost.
    sys.excepthook = lambda _, error, __: say(log_fault(error))
    application = make_application()
    window = Window(launch)

    def log(event: events.Event) -> None:
        match event:
            case events.Notice(text=text) | events.SourceState(trouble=str() as text) if text:
                say(text)

    window.bridge.listen(log)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, lambda: application.exit(0)))
    heartbeat = QTimer()  # Python sees a signal only while it is running.
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start(250)
    window.show()
    window.activateWindow()  # On a kiosk with no window manager, nothing else would give it the keyboard.
    try:
        return application.exec()
    finally:
        window.bridge.submit(commands.cancel, "import")  # One is under way only after a signal, which means now.
        window.shut_down()
