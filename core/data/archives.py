"""Zip files of pictures, and Teachable Machine's two kinds among them. Nothing is unpacked under its own name."""

import contextlib
import io
import json
import re
import shutil
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO

from ..errors import InputNote, PictureError
from ..pictures.folders import EXAMPLE_SUFFIXES, Skip, is_clutter, may_hide_a_picture, note_passed_over
from ..pictures.stills import is_picture
from ..text import from_file_name, listed, natural_order
from .layouts.derived import without_derived
from .layouts.detection import labelled_files
from .layouts.index import resolved
from .layouts.listing import Listing

MAX_ENTRIES = 200_000
MAX_BYTES = 20 * 10**9
"""Of pictures and videos, unpacked."""

MAX_COMPRESSION_RATIO = 100
"""Photographs hardly shrink in a zip. Past a gigabyte, one that has shrunk so many times is refused."""

_MAX_LISTING_BYTES = 160 * MAX_ENTRIES
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)
_UTF8_FLAG = 0x800
_MAX_READ_BYTES = 10**8
"""Of a table, or of a file with no extension."""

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

    @property
    def size(self) -> int:
        return self.entry.file_size

    def read_bytes(self) -> bytes:
        if self.size > _MAX_READ_BYTES:
            raise PictureError(f"it is over {_MAX_READ_BYTES // 10**6} MB. Unpack the archive first")
        with self.unpacked() as path:
            return path.read_bytes()

    @contextlib.contextmanager
    def unpacked(self) -> Iterator[Path]:
        """A scratch file, since OpenCV reads videos from nothing else."""
        try:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"member{self.suffix * (self.suffix.lower() in EXAMPLE_SUFFIXES)}")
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


def members_by_class(
    path: Path, skip: Skip, *, one_class: bool = False, test: bool = False
) -> list[tuple[str, Member]]:
    """The pictures and videos in it, each with the name of its class. With `one_class` the names do not matter."""
    archive = _opened(path)
    everything, usable = _members(path, archive)
    found = _of_teachable_machine(path, everything, usable)
    found = found or _of_files(_listing(path, everything, usable), skip, one_class, test)
    doubtful = {name: None for name, each in found if _in_old_encoding(archive, each.entry) and not name.isascii()}
    if doubtful and not one_class:
        skip(
            InputNote(
                f"{path} stores its names in an old Windows encoding, and does not say which, so these classes may be "
                f"garbled: {listed(doubtful, 3)}. If so, unpack it on the computer that made it, or rename them."
            )
        )
    return found


def archive_listing(path: Path) -> Listing[Member]:
    return _listing(path, *_members(path, _opened(path)))


def _members(path: Path, archive: zipfile.ZipFile) -> tuple[list[Member], list[Member]]:
    """All its files, and the pictures and videos among them."""
    everything = [Member(archive, entry, _parts(archive, entry)) for entry in archive.infolist()]
    everything = [each for each in everything if each.parts[-1]]
    usable = [each for each in everything if _is_usable(each)]
    size = sum(each.entry.file_size for each in usable)
    if size > min(MAX_BYTES, max(10**9, MAX_COMPRESSION_RATIO * path.stat().st_size)):
        limit = f"the limit is {MAX_BYTES // 10**9} GB, or {MAX_COMPRESSION_RATIO} times its own size"
        raise PictureError(f"{path} is too large: it would unpack to {size / 1e9:.1f} GB, and {limit}.")
    return everything, usable


def _listing(path: Path, everything: list[Member], usable: list[Member]) -> Listing[Member]:
    shown = [each for each in everything if not any(map(is_clutter, each.parts))]
    shown.sort(key=lambda each: list(map(natural_order, each.parts)))
    wanted = set(usable)
    members, others = [each for each in shown if each in wanted], [each for each in shown if each not in wanted]
    return Listing(path, _by_path(members), _by_path(others))


def _by_path(members: list[Member]) -> dict[tuple[str, ...], Member]:
    """A zip can hold two files under one path. The later ones are numbered, as a file manager would."""
    found, times = {}, Counter[tuple[str, ...]]()
    for each in members:
        times[each.parts] += 1
        name = each.parts[-1]
        if times[each.parts] > 1:
            name = f"{name.removesuffix(each.suffix)} ({times[each.parts]}){each.suffix}"
        found[*each.parts[:-1], name] = each
    return found


def _in_old_encoding(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bool:
    return not entry.flag_bits & _UTF8_FLAG and getattr(archive, "metadata_encoding", None) != "utf-8"


def _parts(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> tuple[str, ...]:
    """The last is empty for a folder. In Japanese and Chinese encodings, a backslash may be half of a character."""
    *folders, name = re.split(
        r"/|(?<![^\x00-\x7f])\\" if _in_old_encoding(archive, entry) else r"[/\\]", entry.orig_filename
    )
    return *resolved(folders), name


def _is_usable(member: Member) -> bool:
    if may_hide_a_picture(member.suffix) and member.size <= _MAX_READ_BYTES:
        with contextlib.suppress(PictureError, *_DAMAGE), member.open() as file:
            return is_picture(file)
    return member.suffix.lower() in EXAMPLE_SUFFIXES


def _of_files(listing: Listing[Member], skip: Skip, one_class: bool, test: bool) -> list[tuple[str, Member]]:
    path, listing = listing.place, without_derived(listing, skip)
    members, others = list(listing.pictures.values()), listing.others.values()
    if not one_class and (found := labelled_files(listing, skip, test=test)) is not None:
        return found
    if not members:
        raise PictureError(f"{path} holds no pictures or videos.")
    note_passed_over(["/".join(each.parts) for each in others], path, skip)
    return _of_folders(path, members, skip, one_class)


def _of_teachable_machine(path: Path, everything: list[Member], usable: list[Member]) -> list[tuple[str, Member]]:
    """`<class>-!-<n>.jpg`, where the class's name may hold slashes and dots of its own."""
    manifest = _manifest(everything)
    if (kind := manifest and _kind_of(manifest)) == "audio":
        raise PictureError(f"{path} is a Teachable Machine audio project. Only pictures can be imported.")
    if kind == "pose" and not usable:
        raise PictureError(
            f"{path} is a Teachable Machine pose project that holds no pictures. Teach its poses again with the "
            "model body."
        )
    wrapper = manifest.entry.filename.removesuffix("manifest.json") if manifest else ""
    classes: dict[str, list[tuple[int, Member]]] = {}
    for each in usable:
        if each.parts[0] == "__MACOSX" or each.parts[-1].startswith("._"):
            continue
        if not (match := _TM_NAME.fullmatch(each.entry.filename.removeprefix(wrapper) if manifest else each.parts[-1])):
            return []
        classes.setdefault(match[1], []).append((int(match[2]), each))
    return [(name, each) for name, some in classes.items() for _, each in sorted(some, key=lambda pair: pair[0])]


def holds_poses(path: Path) -> bool:
    """Whether it is a pose project of Teachable Machine."""
    manifest = _manifest(_members(path, _opened(path))[0])
    return bool(manifest and _kind_of(manifest) == "pose")


def _manifest(everything: list[Member]) -> Member | None:
    manifests = [each for each in everything if each.parts[-1:] == ("manifest.json",)]
    return min(manifests, key=lambda each: len(each.parts), default=None)


def _kind_of(manifest: Member) -> object:
    """Nothing else is taken from a manifest, which may hold an account's token."""
    with contextlib.suppress(PictureError, AttributeError, RecursionError, *_DAMAGE), manifest.open() as file:
        return json.loads(file.read(10**7)).get("type")


def _of_folders(path: Path, members: list[Member], skip: Skip, one_class: bool) -> list[tuple[str, Member]]:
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
        if self.listing and (size or 0) > _MAX_LISTING_BYTES:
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
            archive = _in_code_page(file)
    except OSError as error:
        raise PictureError(f"Cannot read {path}: {error.strerror}.") from error
    except _DAMAGE as error:
        raise PictureError(f"Cannot read {path}: it is not a zip archive, or it is damaged or cut short.") from error
    if len(archive.infolist()) > MAX_ENTRIES:
        raise _too_many(path)
    file.listing = False
    return archive


def _in_code_page(file: IO[bytes]) -> zipfile.ZipFile:
    """Explorer writes names in the system's own code page, which only Windows can tell."""
    with contextlib.suppress(LookupError, UnicodeDecodeError):
        return zipfile.ZipFile(file, metadata_encoding="oem")
    return zipfile.ZipFile(file)


def _too_many(path: object) -> PictureError:
    return PictureError(f"{path} holds too many files: the limit is {MAX_ENTRIES:,}.")
