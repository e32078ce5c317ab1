"""Turning the files and folders that a user hands over into labelled pictures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..arrays import Picture
from ..errors import PictureError, UsageError
from .folders import PICTURE_SUFFIXES, VIDEO_SUFFIXES, Skip, entries, is_video, walk
from .region import Region
from .stills import read_picture
from .video import video_frames

SECONDS_BETWEEN_VIDEO_SHOTS = 0.5
_SUFFIXES = PICTURE_SUFFIXES | VIDEO_SUFFIXES


@dataclass(frozen=True)
class Lesson:
    """One file, and the class that it shows."""

    label: int | str
    """The class's number, or its name."""
    path: Path

    def pictures(self, region: Region) -> Iterator[Picture]:
        """A still whole, or a video's region twice a second: nearer frames only repeat each other."""
        if not is_video(self.path):
            yield read_picture(self.path)
            return
        for index, frame in enumerate(video_frames(self.path)):
            if index % max(1, round(SECONDS_BETWEEN_VIDEO_SHOTS / frame.seconds)) == 0:
                yield frame.within(region)


def lessons_of_class(label: int | str, inputs: Sequence[Path], skip: Skip) -> list[Lesson]:
    """Every file among the inputs, and every picture or video in the folders among them."""
    lessons = []
    for path in inputs:
        if not path.exists():
            skip(PictureError(f"Cannot read {path}: No such file or directory."))
            continue
        files = walk(path, _SUFFIXES, skip) if path.is_dir() else [path]
        if not files:
            skip(PictureError(f"The folder {path} holds no pictures or videos."))
        lessons += [Lesson(label, file) for file in files]
    return lessons


def class_folders(folder: Path) -> list[Path]:
    return [path for path in entries(folder) if path.is_dir()] if folder.is_dir() else []


def lessons_of_class_folders(folder: Path, skip: Skip) -> list[Lesson]:
    """Each subfolder is a class of that name."""
    if not folder.exists():
        skip(PictureError(f"Cannot read {folder}: there is no such folder."))
        return []
    classes = class_folders(folder)
    if not classes:
        raise UsageError(f"{folder} is not a folder of class folders. Name its class with --label.")
    for path in entries(folder):
        if path.is_file() and path.suffix.lower() in _SUFFIXES:
            skip(PictureError(f"{path} is in no class folder. Move it into one."))
    return [lesson for path in classes for lesson in lessons_of_class(path.name, [path], skip)]
