"""Finding pictures and videos in folders."""

import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from ..errors import PictureError

PICTURE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
    | {".pbm", ".pgm", ".ppm"}
)
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".m4v", ".mjpeg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv", ".webm", ".wmv"}
)

Skip = Callable[[PictureError], None]
"""Told of each input that cannot be read, while the rest go on."""

_CLUTTER = {"__MACOSX", "__pycache__", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def entries(folder: Path) -> list[Path]:
    """What a person put in the folder, in a file manager's order (2 before 10), without the system's clutter."""
    try:
        found = [path for path in folder.iterdir() if not path.name.startswith(".") and path.name not in _CLUTTER]
    except OSError as error:
        raise PictureError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    return sorted(found, key=lambda path: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name), path.name))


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
