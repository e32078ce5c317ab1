"""Finding pictures and videos in folders."""

import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from ..errors import PictureError
from ..text import CLUTTER

PICTURE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
    | {".pbm", ".pgm", ".ppm"}
)
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".m4v", ".mjpeg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv", ".webm", ".wmv"}
)
LESSON_SUFFIXES = PICTURE_SUFFIXES | VIDEO_SUFFIXES
ARCHIVE_SUFFIXES = frozenset({".tm", ".zip"})

Skip = Callable[[PictureError], None]
"""Told of each input that cannot be read, while the rest go on."""


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def is_archive(path: Path) -> bool:
    return path.suffix.lower() in ARCHIVE_SUFFIXES and not path.is_dir()


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in CLUTTER


def natural_order(name: str) -> tuple[str, str]:
    """A file manager's: 2 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name


def entries(folder: Path) -> list[Path]:
    """What a person put in the folder, in natural order, without the system's clutter."""
    try:
        found = [path for path in folder.iterdir() if not is_clutter(path.name)]
    except OSError as error:
        raise PictureError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    return sorted(found, key=lambda path: natural_order(path.name))


def walk(folder: Path, suffixes: Collection[str], skip: Skip) -> list[Path]:
    """Files with one of the suffixes, at any depth."""
    seen: set[Path] = set()

    def visit(parent: Path) -> Iterator[Path]:
        if parent.resolve() in seen:  # A link may lead back up the tree.
            return
        seen.add(parent.resolve())
        try:
            for path in entries(parent):
                if path.is_dir():
                    yield from visit(path)
                elif path.suffix.lower() in suffixes:
                    yield path
        except PictureError as error:
            skip(error)

    return list(visit(folder))
