"""Zip files of pictures, and Teachable Machine's two kinds among them. Nothing is unpacked under its own name."""

import contextlib
import io
import json
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO

from ..errors import PictureError
from ..text import from_file_name
from .folders import LESSON_SUFFIXES, Skip, is_clutter, natural_order

MOST_ENTRIES = 200_000
MOST_BYTES = 20 * 10**9
"""Of pictures and videos, unpacked."""

MOST_SHRINKING = 100
"""Photographs hardly shrink in a zip. Past a gigabyte, one that has shrunk so many times is refused."""

_MOST_LISTING_BYTES = 160 * MOST_ENTRIES
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)
_TM_NAME = re.compile(r"(.+)-!-(\d{1,9})\.\w+", re.DOTALL)
_SAMPLES = re.compile(r"(.+)-samples(?: ?\(\d+\)| \d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Member:
    archive: zipfile.ZipFile
    entry: zipfile.ZipInfo
    parts: tuple[str, ...]
    """Of its path, less any wrapper folder."""

    def __str__(self) -> str:
        return f"{self.entry.filename} in {self.archive.filename}"

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.entry.filename).suffix

    @contextlib.contextmanager
    def unpacked(self) -> Iterator[Path]:
        """A scratch file, since OpenCV reads videos from nothing else."""
        try:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"member{self.suffix}")
                with self.open() as packed, path.open("wb") as file:
                    shutil.copyfileobj(packed, file)
                yield path
        except (OSError, *_DAMAGE) as error:
            raise PictureError(f"Cannot unpack {self}: {getattr(error, 'strerror', None) or error}.") from error

    def open(self) -> IO[bytes]:
        if self.entry.flag_bits & 1:
            raise PictureError(f"Cannot read {self}: it needs a password. Unpack the archive first.")
        # Python's other decompressors can be made to fill the memory.
        if self.entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise PictureError(f"Cannot read {self}: it is compressed in a rare way. Unpack the archive first.")
        return self.archive.open(self.entry)


def members_by_class(path: Path, skip: Skip, *, one_class: bool = False) -> list[tuple[str, Member]]:
    """The pictures and videos in it, each with the name of its class. With `one_class` the names do not matter."""
    archive = _opened(path)
    everything = [
        Member(archive, entry, tuple(part for part in re.split(r"[/\\]", entry.filename) if part not in ("", ".")))
        for entry in archive.infolist()
        if not entry.filename.endswith(("/", "\\"))
    ]
    usable = [each for each in everything if each.suffix.lower() in LESSON_SUFFIXES]
    size = sum(each.entry.file_size for each in usable)
    if size > min(MOST_BYTES, max(10**9, MOST_SHRINKING * path.stat().st_size)):
        limit = f"the limit is {MOST_BYTES // 10**9} GB, or {MOST_SHRINKING} times its own size"
        raise PictureError(f"{path} is too large: it would unpack to {size / 1e9:.1f} GB, and {limit}.")
    found = _of_teachable_machine(path, everything, usable) or _of_folders(path, usable, skip, one_class)
    if not found:
        raise PictureError(f"{path} holds no pictures or videos.")
    return found


def _of_teachable_machine(path: Path, everything: list[Member], usable: list[Member]) -> list[tuple[str, Member]]:
    """`<class>-!-<n>.jpg`, where the class's name may hold slashes and dots of its own."""
    manifests = [each for each in everything if each.parts[-1:] == ("manifest.json",)]
    manifest = min(manifests, key=lambda each: len(each.parts), default=None)
    if manifest and (kind := _kind_of(manifest)) in ("pose", "audio"):
        raise PictureError(f"{path} is a Teachable Machine {kind} project. Only image projects can be imported.")
    wrapper = manifest.entry.filename.removesuffix("manifest.json") if manifest else ""
    classes: dict[str, list[tuple[int, Member]]] = {}
    for each in usable:
        if each.parts[0] == "__MACOSX" or each.parts[-1].startswith("._"):
            continue
        if not (match := _TM_NAME.fullmatch(each.entry.filename.removeprefix(wrapper) if manifest else each.parts[-1])):
            return []
        classes.setdefault(match[1], []).append((int(match[2]), each))
    return [(name, each) for name, some in classes.items() for _, each in sorted(some, key=lambda pair: pair[0])]


def _kind_of(manifest: Member) -> object:
    """Nothing else is taken from a manifest, which may hold an account's token."""
    with contextlib.suppress(PictureError, AttributeError, RecursionError, *_DAMAGE), manifest.open() as file:
        return json.loads(file.read(10**7)).get("type")


def _of_folders(path: Path, usable: list[Member], skip: Skip, one_class: bool) -> list[tuple[str, Member]]:
    members = [each for each in usable if not any(part != ".." and is_clutter(part) for part in each.parts)]
    members.sort(key=lambda each: list(map(natural_order, each.parts)))
    while _is_wrapped(members):
        members = [replace(each, parts=each.parts[1:]) for each in members]
    folders, samples = {each.parts[0] for each in members if each.parts[1:]}, _SAMPLES.fullmatch(path.stem)
    if one_class or not folders or (samples and len(folders) == 1):
        return [(samples[1] if samples else path.stem, each) for each in members]
    for each in members:
        if not each.parts[1:]:
            skip(PictureError(f"{each} is in no class folder."))
    return [(from_file_name(each.parts[0]), each) for each in members if each.parts[1:]]


def _is_wrapped(members: list[Member]) -> bool:
    """Whether all lie in one folder of class folders. One with pictures and a single subfolder is itself a class."""
    if len({each.parts[0] for each in members}) != 1:
        return False
    inner = {each.parts[1] for each in members if each.parts[2:]}
    return len(inner) > 1 or all(each.parts[2:] for each in members)


class _Guarded(io.BufferedReader):
    """`zipfile` takes an archive's whole listing in one read, before its entries can be counted."""

    def read(self, size: int | None = -1, /) -> bytes:
        if self.listing and (size or 0) > _MOST_LISTING_BYTES:
            raise _too_many(self.name)
        return super().read(size)

    listing = True

    def __del__(self) -> None:
        self.close()  # It stays open for as long as any member is waiting to be read.


def _opened(path: Path) -> zipfile.ZipFile:
    try:
        file = _Guarded(io.FileIO(str(path)))
        try:
            archive = zipfile.ZipFile(file, metadata_encoding="utf-8")  # macOS writes it without saying so.
        except UnicodeDecodeError:
            archive = zipfile.ZipFile(file)
    except OSError as error:
        raise PictureError(f"Cannot read {path}: {error.strerror}.") from error
    except _DAMAGE as error:
        raise PictureError(f"Cannot read {path}: it is not a zip archive, or it is damaged or cut short.") from error
    if len(archive.infolist()) > MOST_ENTRIES:
        raise _too_many(path)
    file.listing = False
    return archive


def _too_many(path: object) -> PictureError:
    return PictureError(f"{path} holds too many files: the limit is {MOST_ENTRIES:,}.")
