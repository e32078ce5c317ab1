"""Giving each entry of a data set's annotation files to the picture that it names."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePath

from ...errors import PictureError
from ...pictures.folders import is_video
from ...text import counted, listed
from ..layouts.index import PictureIndex, is_layout_folder, stem_of
from ..layouts.listing import File, Listing, Parts
from ..layouts.splits import placed, split_of
from .entry import Entry
from .files import AnnotationFiles, read_annotation_files


@dataclass(frozen=True)
class Paired:
    pictures: dict[Parts, list[tuple[Parts, Entry]]]
    """For each picture that is annotated, the files that speak of it and what they say."""
    lost: list[tuple[Parts, Entry]]
    """The entries that have no picture."""
    files: AnnotationFiles
    index: PictureIndex

    @property
    def sources(self) -> list[Parts]:
        """The files that have any annotation, good or bad."""
        return [path for path, entries in self.files.entries.items() if any(map(_says_something, entries))]


def paired(listing: Listing[File]) -> Paired:
    index = PictureIndex(path for path in listing.pictures if not is_video(PurePath(path[-1])))
    files = read_annotation_files(listing, index)
    entries = [(source, entry) for source, some in files.entries.items() for entry in some]
    wanted = [_wanted(source, entry, len(files.entries[source])) for source, entry in entries]
    found = index.find_all(wanted)
    # A picture and its file may have been moved or renamed, together or alone, since it was labelled.
    for at, (source, entry) in enumerate(entries):
        if entry.sidecar and not found[at]:
            found[at] = index.beside(source)
    taken = {picture for picture, (_, entry) in zip(found, entries, strict=True) if entry.sidecar}
    renamed = [at for at, (_, entry) in enumerate(entries) if entry.sidecar and entry.name and not found[at]]
    again = index.find_all([*((wanted[at][0], entries[at][1].name) for at in renamed), *wanted])
    for at, picture in zip(renamed, again, strict=False):
        found[at] = None if picture in taken else picture
    pictures, lost = defaultdict(list), []
    for picture, pair in zip(found, entries, strict=True):
        (pictures[picture] if picture else lost).append(pair)
    return Paired({path: pictures[path] for path in listing.pictures if path in pictures}, lost, files, index)


def lost_messages(found: Paired) -> list[PictureError]:
    """One for each file that lists pictures, and one for all the files that are named after theirs."""
    names: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for source, entry in found.lost:
        if entry.sidecar:
            names[""].append((entry.source, entry.name or PurePath(source[-1]).stem))
        elif entry.name:
            names[entry.source].append((entry.name, entry.name))
    messages = []
    for source, pairs in names.items():
        shown = listed([shown for shown, _ in pairs], 3)
        what = f"{source} lists {counted(len(pairs), 'picture')} not found: {shown}."
        what = what if source else f"Left out {counted(len(pairs), 'file')} whose picture was not found: {shown}."
        messages.append(PictureError(what + found.index.about_namesakes(name for _, name in pairs)))
    return messages


def boxes_are_the_labels(listing: Listing[File], found: Paired) -> bool:
    """Whether the data set is labelled by its annotation files, and not by its folders."""
    if not found.sources:
        return False
    places = placed(listing.pictures)
    folders = {path: own.folders[0] for path, own in places.items() if own.folders}
    if len({name for name in folders.values() if not (is_layout_folder(name) or split_of(name))}) < 2:
        return True
    pairs = [(path, *pair) for path, some in found.pictures.items() for pair in some if _says_something(pair[1])]
    if not pairs:
        return any(found.index.has(entry.name) for _, entry in found.lost if not entry.sidecar)
    if not all(entry.sidecar for _, _, entry in pairs):
        return True
    # Class folders may have a few VOC or YOLO files in them, or boxes that only repeat the folders' names.
    within = all(source[:-1] == path[:-1] and not source[-1].lower().endswith(".json") for path, source, _ in pairs)
    if within and len(found.pictures) <= len(places) / 2:
        return False
    labels = {(folders.get(path, ""), each.label) for path, _, entry in pairs for each in entry.annotations}
    named = {folder for folder, label in labels if _words(label) in _words(folder) or _words(folder) in _words(label)}
    one_each = len(labels) == len(dict(labels)) == len({label for _, label in labels})
    numbered = one_each and all(re.fullmatch(r"class \d+", label) for _, label in labels)
    return not labels or not (numbered or named == dict(labels).keys())


def _words(name: str) -> str:
    return " " + " ".join(word.removesuffix("s") for word in re.split(r"[\W_]+", name.casefold())) + " "


def _says_something(entry: Entry) -> bool:
    return bool(entry.annotations or entry.faults)


def _wanted(source: Parts, entry: Entry, among: int) -> tuple[Parts, str]:
    """Where to look from, and for what. The files of one folder that are named after their pictures look together."""
    own = PurePath(source[-1]).stem
    agrees = stem_of(own) == stem_of(entry.name)
    if entry.sidecar or (agrees and among == 1):
        return (*source[:-1], ""), entry.name if agrees else own
    return source, entry.name
