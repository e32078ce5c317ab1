"""The actions that need a loudspeaker or a screen."""

import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PyQt6.QtCore import Qt, QTimer, QUrl
from PyQt6.QtGui import QPixmap
from PyQt6.QtWidgets import QLabel, QWidget

from ..session import events

PICTURE_MS = 3000


class ActionPlayer(QLabel):
    """It is the picture that lies over the preview. Qt's sound and speech are loaded only once an action has them."""

    def __init__(self, preview: QWidget, notify: Callable[[events.Notice], None]) -> None:
        super().__init__(preview)
        self.sounds: dict[bytes, Any] = {}
        self.speech: Any = None
        self._preview, self._notify = preview, notify
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.hide)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def handle(self, event: events.Event) -> None:
        if not isinstance(event, events.ActionFired):
            return
        if event.picture:
            self._show(event.picture, event.name)
        try:
            if event.sound:
                self._play(event.sound)
            if event.actions.say:
                self._say(event.name)
        except ImportError as error:
            self._notify(events.Notice(f"There is no sound ({error}). On Debian or Ubuntu, install libpulse0.", True))

    def _show(self, jpeg: bytes, name: str) -> None:
        picture = QPixmap()
        if picture.loadFromData(jpeg, "JPEG"):
            fitting = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            self.setPixmap(picture.scaled(self._preview.size() * 0.6, *fitting))
            self.setAccessibleName(f"The picture of {name}")
            self.adjustSize()
            self.move(self._preview.rect().center() - self.rect().center())
            self.show()
            self._timer.start(PICTURE_MS)

    def _play(self, wav: bytes) -> None:
        from PyQt6.QtMultimedia import QMediaDevices, QSoundEffect

        if wav not in self.sounds:
            if QMediaDevices.defaultAudioOutput().isNull():
                self._notify(events.Notice("The sound was not played, because no loudspeaker was found.", True))
                return
            self._folder = self._folder or tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            (file := Path(self._folder.name, f"{hashlib.sha256(wav).hexdigest()}.wav")).write_bytes(wav)
            self.sounds[wav] = QSoundEffect(self)
            self.sounds[wav].setSource(QUrl.fromLocalFile(str(file)))
        self.sounds[wav].play()

    def _say(self, name: str) -> None:
        from PyQt6.QtTextToSpeech import QTextToSpeech

        self.speech = self.speech or QTextToSpeech(self)
        if self.speech.engine() in ("", "mock") or self.speech.state() == QTextToSpeech.State.Error:
            self.speech, cure = None, "On Debian or Ubuntu, install speech-dispatcher."
            self._notify(events.Notice(f"The name was not said, because this system has no voice. {cure}", True))
        else:
            self.speech.say(name)
