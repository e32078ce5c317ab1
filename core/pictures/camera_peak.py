"""How bright a 16-bit picture's camera can get, judged by the pictures that lie near it.

One picture cannot say: a peak of 3,700 may be a bright scene in 12 bits or a dim one in 14.
"""

import contextlib
import functools
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
from PIL import Image

Origin = Path | tuple[str, str]
"""A file, or a zip and the name of its member."""

MAX_FOLDERS = 16
MAX_FILES = 32
"""So many of a folder's files are read. They are the same ones for each of its pictures."""
MAX_GAP = 3
"""Folders whose peaks are nearer than this factor are taken for one camera's. Two depths are a factor of 4 apart."""

_FORMATS = ("PNG", "TIFF")
_Entry = TypeVar("_Entry", Path, zipfile.Path)


def origin_of(source: object) -> Origin | None:
    """Of a path, or of an archive's member. Anything else has no pictures near it."""
    match source, getattr(source, "archive", None), getattr(source, "entry", None):
        case Path() as path, _, _:
            return path
        case _, zipfile.ZipFile(filename=str() as archive), zipfile.ZipInfo(filename=name):
            return archive, name
    return None


def camera_peak(origin: Origin) -> int:
    """The highest value in pictures of its size and mode, in its folder and in those beside that. 0 if unknown."""
    with contextlib.suppress(OSError, zipfile.BadZipFile):
        if isinstance(origin, Path):
            file = origin.absolute()
            # A home holds unrelated folders, and macOS asks the user before any of them is listed.
            alone = file.parent.parent == Path.home()
            return _camera_peak(file, alone, lambda each: _peak_of(each, _stamp(each)))
        with zipfile.ZipFile(origin[0]) as archive:
            stamp, member = _stamp(Path(origin[0])), zipfile.Path(archive, origin[1])
            return _camera_peak(member, "/" not in origin[1], lambda each: _peak_of((origin[0], each.at), stamp))
    return 0


def _camera_peak(file: _Entry, alone: bool, peak_of: Callable[[_Entry], int]) -> int:
    if (kind := _kind(file)) is None:
        return 0

    def peaks(folder: _Entry) -> Iterator[int]:
        files = _spread(folder, lambda each: each.suffix == file.suffix, MAX_FILES)
        return (peak_of(each) for each in files if _kind(each) == kind)

    own = cast(_Entry, file.parent)
    peak = max([peak_of(file), *peaks(own)])
    folders = [] if alone else _spread(cast(_Entry, own.parent), lambda each: each.is_dir(), MAX_FOLDERS)
    for other in sorted(max(peaks(folder), default=0) for folder in folders):
        if peak < other < MAX_GAP * peak:
            peak = other
    return peak


def _spread(folder: _Entry, wanted: Callable[[_Entry], bool], limit: int) -> list[_Entry]:
    try:
        found = sorted((each for each in folder.iterdir() if wanted(each)), key=lambda each: each.name)
    except OSError:
        return []
    return found[:: len(found) // (limit + 1) + 1][:limit]


def _kind(file: Path | zipfile.Path) -> tuple[tuple[int, int], str] | None:
    """None unless it is a 16-bit picture. A damaged one is reported when it is read for its own sake."""
    with contextlib.suppress(Exception), file.open("rb") as data, Image.open(data, formats=_FORMATS) as image:
        return (image.size, image.mode) if ";16" in str(image.tile[:1]) else None
    return None


def _stamp(file: Path) -> tuple[int, int]:
    return (status := file.stat()).st_mtime_ns, status.st_size


@functools.lru_cache(maxsize=4 * MAX_FOLDERS * MAX_FILES)
def _peak_of(origin: Origin, stamp: tuple[int, int]) -> int:
    """The `stamp` keeps a changed file from being answered by the cache."""
    from .opencv import cv2

    file = origin if isinstance(origin, Path) else zipfile.Path(*origin)
    with contextlib.suppress(Exception), file.open("rb") as data, Image.open(data, formats=_FORMATS) as image:
        data.seek(0)
        packed = data.read(16 * image.width * image.height + 10**6)  # No picture of that size needs more.
        values = cv2.imdecode(np.frombuffer(packed, np.uint8), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
        return int(values.max()) if values is not None and values.dtype == np.uint16 else 0
    return 0
