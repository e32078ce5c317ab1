"""Turning the files and folders that a user hands over into labelled pictures."""

import contextlib
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..arrays import Picture
from ..errors import PictureError, UsageError
from ..pictures.clip import SUFFIX, Clip
from ..pictures.folders import (
    ARCHIVE_SUFFIXES,
    EXAMPLE_SUFFIXES,
    VIDEO_SUFFIXES,
    Skip,
    all_files,
    entries,
    is_archive,
    is_wanted,
    note_passed_over,
    walk,
)
from ..pictures.region import Region
from ..pictures.sizes import check_file_size
from ..pictures.stills import read_picture
from ..pictures.video import video_frames
from ..text import from_file_name
from .annotations.pairing import paired
from .archives import Member, archive_listing, holds_poses, members_by_class
from .layouts.derived import without_derived
from .layouts.detection import labelled_files, tell_passed_over
from .layouts.listing import Listing
from .layouts.parquet import Embedded, is_parquet, labelled_rows

SECONDS_BETWEEN_VIDEO_SHOTS = 0.5
MAX_COVER_PICTURES = 3
"""So many may lie beside Parquet files, to illustrate the data set."""

_MAX_SHOT_BYTES, _MAX_CLIP_BYTES = 4 * 10**6, 10**8


@dataclass(frozen=True)
class Example:
    """One file or picture, and the class that it shows."""

    label: int | str
    """The class's number, or its name."""
    path: Path | Member | Embedded | Picture
    is_pose: bool = False
    """Whether its data set says that the class is a body pose."""

    def pictures(self, region: Region) -> Iterator[Picture]:
        """A still, or a video's frames twice a second: nearer frames only repeat each other."""
        if not isinstance(self.path, Path | Member | Embedded):
            yield region.cut_still(self.path)
            return
        name, video = str(self.path), self.path.suffix.lower() in VIDEO_SUFFIXES
        if not isinstance(self.path, Path) and not video:
            check_file_size(self.path.size, name)
        with contextlib.nullcontext(self.path) if isinstance(self.path, Path) else self.path.unpacked() as file:
            if not video:
                yield region.cut_still(read_picture(file, name, self.path))
                return
            with contextlib.closing(video_frames(file, name)) as frames:
                for index, frame in enumerate(frames):
                    if index % max(1, round(SECONDS_BETWEEN_VIDEO_SHOTS / frame.seconds)) == 0:
                        yield frame.within(region)

    def clip(self, region: Region) -> Clip:
        """The whole of a short video. An exported take comes back as it was."""
        name = str(self.path) if isinstance(self.path, Path | Member | Embedded) else "An array"
        if not isinstance(self.path, Path | Member | Embedded) or self.path.suffix.lower() not in VIDEO_SUFFIXES:
            return Clip.of_pictures([], name)
        with contextlib.nullcontext(self.path) if isinstance(self.path, Path) else self.path.unpacked() as file:
            with contextlib.suppress(OSError, PictureError):
                if self.path.suffix == SUFFIX and file.stat().st_size < _MAX_CLIP_BYTES:
                    return Clip.of_data(file.read_bytes())
            with contextlib.closing(video_frames(file, name)) as frames:
                return Clip.of_pictures(((frame.time, frame.within(region)) for frame in frames), name)

    def shots(self, region: Region, clips: bool) -> Iterator[Picture | Clip]:
        """What teaching it would store."""
        yield from [self.clip(region)] if clips else self.pictures(region)

    def digest(self) -> bytes | None:
        """Of a file that may be an exported shot, which would otherwise come back as a slightly different copy."""
        if isinstance(self.path, Path) and self.path.suffix == ".jpg":
            with contextlib.suppress(OSError), self.path.open("rb") as file:
                return hashlib.sha256(file.read(_MAX_SHOT_BYTES)).digest()
        return None


def examples_of_class(label: int | str, inputs: Sequence[Path], skip: Skip) -> list[Example]:
    """Every file among the inputs, and every picture or video in the folders and archives among them."""
    examples = []
    for path in inputs:
        if not path.exists():
            skip(PictureError(f"Cannot read {path}: No such file or directory."))
        elif is_archive(path):
            examples += examples_of_archive(path, skip, label)
        elif path.is_dir():
            files, listing = _files_of(path, skip), without_derived(listing_of(path, lambda _: None), skip)
            tell_passed_over(listing, paired(listing), skip)
            kept = set(listing.pictures.values())
            examples += [Example(label, file) for file in files if file in kept]
        else:
            examples.append(Example(label, path))
    return examples


def _files_of(folder: Path, skip: Skip) -> list[Path]:
    if not (files := walk(folder, EXAMPLE_SUFFIXES, skip)):
        skip(PictureError(f"The folder {folder} holds no pictures or videos."))
    return files


def examples_of_archive(path: Path, skip: Skip, label: int | str | None = None, *, test: bool = False) -> list[Example]:
    """Without a label, the archive names its classes."""
    try:
        members = members_by_class(path, skip, one_class=label is not None, test=test)
        poses = holds_poses(path)
    except PictureError as error:
        skip(error)
        return []
    return [Example(name if label is None else label, member, poses) for name, member in members]


def has_poses(examples: Iterable[object]) -> bool:
    return any(isinstance(each, Example) and each.is_pose for each in examples)


def class_folders(folder: Path) -> list[Path]:
    return [path for path in entries(folder) if path.is_dir()] if folder.is_dir() else []


def names_its_classes(path: Path) -> bool:
    """A folder of pictures does not, whatever zip has been left in it."""
    if not path.is_dir() or class_folders(path):
        return path.is_dir() or is_archive(path) or is_parquet(path)
    suffixes = {each.suffix.lower() for each in entries(path)}
    if suffixes & ARCHIVE_SUFFIXES and not suffixes & EXAMPLE_SUFFIXES:
        return True
    listing = listing_of(path, lambda _: None)
    return bool(_of_data_set(listing, lambda _: None) or paired(listing).files.unread)


def examples_of_class_folders(folder: Path, skip: Skip) -> list[Example]:
    """Of a folder or an archive. Unless it is a data set, each subfolder is a class, or else each archive is read."""
    return _labelled(folder, skip, test=False)


def examples_to_evaluate(place: Path, skip: Skip) -> list[Example]:
    """As for teaching, but of a data set it gives the test part, or else the validation part, or else all."""
    if place.exists() and not names_its_classes(place):
        raise UsageError(f"{place} does not say what class each picture shows. Give a folder with a folder for each.")
    return _labelled(place, skip, test=True)


def _labelled(folder: Path, skip: Skip, test: bool) -> list[Example]:
    if not folder.exists():
        skip(PictureError(f"Cannot read {folder}: there is no such file or folder."))
        return []
    if is_archive(folder):
        return examples_of_archive(folder, skip, test=test)
    unread: list[PictureError] = []
    listing = without_derived(everything := listing_of(folder, unread.append), skip)
    if (examples := _of_data_set(listing, skip, test)) is not None:
        for error in unread:
            skip(error)
        return examples
    if not names_its_classes(folder):
        raise UsageError(f"{folder} is not a folder of class folders. Name its class with --label.")
    for path, file in listing.pictures.items():
        if len(path) == 1:
            skip(PictureError(f"{file} is in no class folder. Move it into one."))
    archives = list(filter(is_archive, entries(folder)))
    if not (classes := class_folders(folder)):
        return [example for path in archives for example in examples_of_archive(path, skip, test=test)]
    note_passed_over([path.name for path in archives], folder, skip)
    derived = {file for path, file in everything.pictures.items() if path not in listing.pictures}
    files = [(from_file_name(path.name), file) for path in classes for file in _files_of(path, skip)]
    return [Example(label, file) for label, file in files if file not in derived]


def listing_of(place: Path, skip: Skip) -> Listing[Path | Member]:
    """Of a folder or an archive. Any other file has an empty one."""
    if not place.exists():
        raise PictureError(f"Cannot read {place}: there is no such file or folder.")
    if is_archive(place):
        return Listing(**vars(archive_listing(place)))
    pictures, others = {}, {}
    for path in all_files(place, skip) if place.is_dir() else []:
        (pictures if is_wanted(path, EXAMPLE_SUFFIXES) else others)[path.relative_to(place).parts] = path
    return Listing(place, pictures, others)


def _of_data_set(listing: Listing[Path | Member], skip: Skip, test: bool = False) -> list[Example] | None:
    """None where it is no data set, and empty for one that cannot be read."""
    files = (listing.place, *listing.others.values())
    parquets = [path for path in files if isinstance(path, Path) and is_parquet(path)]
    try:
        if parquets and len(listing.pictures) <= MAX_COVER_PICTURES:
            return [Example(*row) for row in labelled_rows(listing.place, parquets, skip, test=test)]
        found = labelled_files(listing, skip, test=test)
    except PictureError as error:
        skip(error)
        return []
    return None if found is None else [Example(*each) for each in found]
