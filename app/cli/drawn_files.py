"""The annotated pictures and videos of `predict --draw`."""

import itertools
from pathlib import Path

from PIL import Image

from ...core.drawing import annotated
from ...core.errors import FewcamError
from ...core.pictures.frame import Frame
from ...core.pictures.opencv import cv2
from ...core.results import Result
from ...core.text import as_file_name

CAMERA_RATE = 10
"""A camera's frames come unevenly, and are repeated or dropped to keep this rate."""


class DrawnFiles:
    """It replaces no file, so the folder may be that of the inputs."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._video: cv2.VideoWriter | None = None
        self._first: Frame | None = None
        self._written = 0
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FewcamError(f"Cannot make the folder {folder}: {error.strerror}.") from error

    def add(self, frame: Frame, result: Result) -> None:
        picture, first = annotated(frame, result), self._first
        if frame.still:
            try:
                Image.fromarray(picture).save(self._new_path(frame, ".jpg"), quality=90)
            except OSError as error:
                raise FewcamError(f"Cannot write to {self._folder}: {error.strerror or error}.") from error
            return
        if not (self._video and first and (first.source, first.size) == (frame.source, frame.size) and frame.index):
            self.close()
            path, rate = self._new_path(frame, ".mp4"), 1 / frame.seconds if frame.seconds else CAMERA_RATE
            self._video = cv2.VideoWriter(str(path.absolute()), cv2.VideoWriter.fourcc(*"mp4v"), rate, frame.size)
            self._first = first = frame
            if not self._video.isOpened():
                raise FewcamError(f"Cannot write {path}.")
        due = self._written + 1 if frame.seconds else int((frame.time - first.time) * CAMERA_RATE) + 1
        for _ in range(self._written, due):
            self._video.write(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
        self._written = max(due, self._written)

    def close(self) -> None:
        if self._video:
            self._video.release()
        self._video, self._written = None, 0

    def _new_path(self, frame: Frame, suffix: str) -> Path:
        stem = as_file_name(Path(frame.source).stem[:60] or "stream")
        names = itertools.chain([stem], (f"{stem} ({again})" for again in itertools.count(2)))
        return next(path for name in names if not (path := self._folder / f"{name}{suffix}").exists())
