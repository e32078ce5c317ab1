"""Finding pictures and videos in folders."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path, PurePath

from ..errors import InputNote, PictureError
from ..text import CLUTTER, counted, listed, natural_order
from .stills import is_picture

PICTURE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jpe", ".jpeg", ".jpg", ".png", ".tif", ".tiff"}
    | {".webp", ".pnm", ".pbm", ".pgm", ".ppm"}
)
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".m4v", ".mjpeg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv", ".webm", ".wmv"}
)
EXAMPLE_SUFFIXES = PICTURE_SUFFIXES | VIDEO_SUFFIXES
ARCHIVE_SUFFIXES = frozenset({".tm", ".zip"})
_DOCUMENT_SUFFIXES = (".txt", ".md", ".json", ".xml", ".yaml", ".csv", ".jsonl", ".html", ".py", ".aae", ".xmp")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "icon\r")

Skip = Callable[[PictureError], None]
"""Told of each input that cannot be read, while the rest go on, and of each `InputNote`."""


def is_video(path: PurePath) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def is_archive(path: Path) -> bool:
    return path.suffix.lower() in ARCHIVE_SUFFIXES and not path.is_dir()


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in CLUTTER or name.lower() in _SYSTEM_FILES


def entries(folder: Path) -> list[Path]:
    """What a person put in the folder, in natural order, without the system's clutter."""
    try:
        found = [path for path in folder.iterdir() if not is_clutter(path.name)]
    except OSError as error:
        raise PictureError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    return sorted(found, key=lambda path: natural_order(path.name))


def walk(folder: Path, suffixes: Collection[str], skip: Skip) -> list[Path]:
    """Files with one of the suffixes, and pictures under any other name, at any depth."""
    wanted = {path: is_wanted(path, suffixes) for path in all_files(folder, skip)}
    note_passed_over([str(path.relative_to(folder)) for path in wanted if not wanted[path]], folder, skip)
    return [path for path in wanted if wanted[path]]


def is_wanted(path: Path, suffixes: Collection[str]) -> bool:
    return path.suffix.lower() in suffixes or (may_hide_a_picture(path.suffix) and path.is_file() and is_picture(path))


def may_hide_a_picture(suffix: str) -> bool:
    """No extension at all, or something after a dot that is none, as in `12.30.45` or `cat.jpg_large`."""
    return not re.fullmatch(r"\.(?=.*[a-zA-Z])[a-zA-Z0-9]{1,7}", suffix)


def note_passed_over(names: Sequence[str], place: Path, skip: Skip) -> None:
    """Documents go without saying."""
    if names := [name for name in names if not name.lower().endswith(_DOCUMENT_SUFFIXES)]:
        skip(InputNote(f"Passed over {counted(len(names), 'file')} of other kinds in {place}: {listed(names, 3)}."))


def all_files(folder: Path, skip: Skip) -> list[Path]:
    seen: set[Path] = set()

    def visit(parent: Path) -> Iterator[Path]:
        if parent.resolve() in seen:  # A link may lead back up the tree.
            return
        seen.add(parent.resolve())
        try:
            for path in entries(parent):
                if path.is_dir():
                    yield from visit(path)
                else:
                    yield path
        except PictureError as error:
            skip(error)

    return list(visit(folder))
