"""The annotated pictures of a folder or an archive. Whatever is not among them is named, with the reason."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import InputNote, PictureError, UsageError
from ...pictures.folders import Skip, note_passed_over
from ...text import counted, listed
from ..archives import Member
from ..examples import listing_of
from ..layouts.derived import without_derived
from ..layouts.index import is_layout_folder
from ..layouts.listing import Listing, Parts
from ..layouts.splits import Split, split_of
from .annotated import AnnotatedPicture
from .entry import Entry
from .files import FORMAT_NAMES, unread_messages
from .formats.yolo import CLASS_LIST
from .pairing import Paired, boxes_are_the_labels, lost_messages, paired
from .unknown import SUFFIXES

Files = Listing[Path | Member]
Said = Sequence[tuple[Parts, Entry]]


def implies_detection(place: Path) -> bool:
    """Whether it is labelled with boxes. Class folders are not, even with a few boxes or boxes that repeat them."""
    with contextlib.suppress(PictureError):
        files = _files(place, lambda _: None)
        found = paired(files)
        return boxes_are_the_labels(files, found) or (_is_one_file(place) and bool(found.files.unread))
    return False


def annotated_pictures(place: Path, skip: Skip, *, test: bool = False) -> list[AnnotatedPicture]:
    """All but the test part. With `test`, the test part, or else the validation part, or else all."""
    try:
        files = _files(place, skip)
    except PictureError as error:
        skip(error)
        return []
    found = paired(files)
    _tell_unread(files, found, skip)
    if not (found.files.entries or found.files.unread or found.files.doubtful or found.files.damaged):
        raise UsageError(f"{place} has no pictures with boxes. Give a folder or a zip of {FORMAT_NAMES} data.")
    if not _is_one_file(place) and (bare := ["/".join(path) for path in files.pictures if path not in found.pictures]):
        skip(InputNote(f"Left out {counted(len(bare), 'picture')} of {place} with no annotations: {listed(bare, 3)}."))
    splits = {path: _split(path, said) for path, said in found.pictures.items()}
    tests, validation = ([path for path in splits if splits[path] == part] for part in ("test", "validation"))
    chosen = (tests or validation or list(splits)) if test else list(splits)
    if not test and 0 < len(tests) < len(splits):
        chosen = [path for path in splits if splits[path] != "test"]
        skip(InputNote(f"Left out the test part of {place}, {counted(len(tests), 'picture')}, to try it on."))
    pictures = (_picture(files.pictures[path], found.pictures[path], skip, test) for path in chosen)
    return [picture for picture in pictures if picture]


def _picture(file: Path | Member, said: Said, skip: Skip, test: bool) -> AnnotatedPicture | None:
    """Returns None where it has objects and none can be taught, since it would pass for an empty scene."""
    picture = AnnotatedPicture(file, [each for _, entry in said for each in entry.annotations], None, skip)
    if not test and (crowds := [each.where for each in picture.annotations if each.crowd]):
        skip(InputNote(f"Left out {listed(crowds, 3)}: a crowd is not taught."))
    if tags := [tag for _, entry in said for tag in entry.tags]:
        skip(InputNote(f"Passed over “{listed(tags, 3)}” on {file}: it labels the whole picture, and has no box."))
    usable = picture.annotations if test else picture.boxes
    if usable or not (picture.annotations or tags or any(entry.faults for _, entry in said)):
        return picture
    skip(InputNote(f"Left out {file}, since none of its annotations can be used."))
    return None


def _tell_unread(files: Files, found: Paired, skip: Skip) -> None:
    entries = [entry for some in found.files.entries.values() for entry in some]
    for message in unread_messages(files, found.files.unread | found.files.damaged):
        skip(PictureError(message))
    # A caption or a camera's notes are no fault beside a picture that has its annotations.
    harmless = {path for path in found.files.doubtful if found.index.beside(path) in found.pictures}
    for kind, wanted in (PictureError, False), (InputNote, True):
        reasons = {path: reason for path, reason in found.files.doubtful.items() if (path in harmless) == wanted}
        for message in unread_messages(files, reasons):
            skip(kind(message))
    if found.files.unread and not entries:
        skip(InputNote(f"fewcam reads pictures with boxes as {FORMAT_NAMES} data."))
    for error in (*(each for entry in entries for each in entry.faults + entry.notes), *lost_messages(found)):
        skip(error)
    for note in found.files.notes:
        skip(note)
    if tables := ["/".join(path) for path in found.files.tables]:
        reason = "a table gives boxes only with the columns xmin, ymin, xmax and ymax"
        skip(InputNote(f"Passed over {listed(tables, 3)} in {files.place}: {reason}."))
    others = ["/".join(path) for path in files.others if Path(path[-1]).suffix.lower() not in SUFFIXES]
    note_passed_over(others, files.place, skip)


def _split(picture: Parts, said: Said) -> Split | None:
    source, entry = said[0]
    for name in (entry.part, *picture[-2::-1], *source[-2::-1]):
        if split := split_of(name, alone=True):
            return split
    # A picture that the files of two parts list is taught.
    of_files: set[Split | None] = {None if entry.sidecar else split_of(source[-1]) for source, entry in said}
    return of_files.pop() if len(of_files) == 1 else None


def _is_one_file(place: Path) -> bool:
    return place.suffix.lower() in (".json", ".xml", ".csv", ".labels") and place.is_file()


def _files(place: Path, skip: Skip) -> Files:
    """An annotation file may be given by itself. Its pictures lie beside it, or beside its folder of annotations."""
    if _is_one_file(place):
        path = place.absolute()
        root = path.parent.parent if path.parent.name.lower() == "annotations" else path.parent
        files = without_derived(listing_of(root, skip), lambda _: None, masks_only=True)
        return replace(files, others={path.relative_to(root).parts: place})
    files = without_derived(listing_of(place, skip), skip, masks_only=True)
    if place.is_dir() and not any(CLASS_LIST.fullmatch(path[-1]) for path in files.others):
        above = place.absolute().parent  # One part of a data set may be given by itself.
        lists = [*above.glob("data*.yaml")]
        if split_of(place.absolute().name) or is_layout_folder(place.absolute().name):
            lists += [*above.glob("classes.txt"), *above.glob("obj.names")]
        return replace(files, others={**files.others, **{(file.name,): file for file in lists}})
    return files
