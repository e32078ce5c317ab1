"""Reading the annotation files of a data set, and naming those that cannot be read."""

import csv
import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePath
from xml.etree import ElementTree

import yaml

from ...errors import InputNote, PictureError
from ...text import counted, listed
from ..layouts.index import PictureIndex, own_names
from ..layouts.listing import File, Listing, Parts
from ..layouts.tables import as_text, is_table
from .entry import DAMAGE, Entry
from .formats import coco, create_ml, cvat, edge_impulse, label_studio, labelme, tensorflow_csv, voc, yolo
from .unknown import SUFFIXES, Resemblance, is_named_after_a_picture, resemblance

FORMAT_NAMES = "COCO, YOLO, Pascal VOC, labelme, CVAT, Label Studio, Edge Impulse, TensorFlow CSV or Create ML"

_JSON = json.loads, (coco, labelme, label_studio, create_ml, edge_impulse)
_XML = (lambda data: ElementTree.fromstring(data.lstrip())), (voc, cvat)
_CSV = as_text, (tensorflow_csv,)
_READERS = {".json": _JSON, ".labels": _JSON, ".xml": _XML, ".csv": _CSV, ".tsv": _CSV}
_UNREADABLE = (*DAMAGE, OSError, PictureError, RecursionError, ElementTree.ParseError, csv.Error, yaml.YAMLError)


@dataclass
class AnnotationFiles:
    entries: dict[Parts, list[Entry]] = field(default_factory=dict)
    """Of each file that was read, with YOLO's last."""
    unread: dict[Parts, str] = field(default_factory=dict)
    """The files that hold annotations and could not be read, each with the reason."""
    doubtful: dict[Parts, str] = field(default_factory=dict)
    """The same for files that may be something else, such as captions."""
    damaged: dict[Parts, str] = field(default_factory=dict)
    """The same for damaged files that give no sign of what they were."""
    tables: list[Parts] = field(default_factory=list)
    """The tables that name pictures and have no boxes."""
    notes: list[InputNote] = field(default_factory=list)


def read_annotation_files(listing: Listing[File], index: PictureIndex) -> AnnotationFiles:
    found, lists = AnnotationFiles(), dict[Parts, yolo.ClassList]()
    rows: defaultdict[Parts, dict[Parts, str]] = defaultdict(dict)
    for path, file in listing.others.items():
        if (suffix := PurePath(path[-1]).suffix.lower()) not in SUFFIXES:
            continue
        data, reason = b"", None
        try:
            data = file.read_bytes()
            if yolo.CLASS_LIST.fullmatch(path[-1]) and not resemblance(path, data, index):
                if names := yolo.read_class_list(as_text(data), str(file), is_yaml=suffix in (".yaml", ".yml")):
                    lists[path] = names
                continue
            if suffix == ".txt" and _is_yolo(path, text := as_text(data), index):
                rows[path[:-1]][path] = text
                continue
            if (entries := _entries(suffix, data, str(file))) is not None:
                found.entries[path] = entries
                continue
        except _UNREADABLE as error:
            reason = _reason(error)
            if yolo.CLASS_LIST.fullmatch(path[-1]) and (suffix not in (".yaml", ".yml") or b"names" in data):
                lists[path] = yolo.ClassList(str(file), {})  # Its classes must not be taught under their numbers.
        likeness = resemblance(path, data, index, damaged=bool(reason))
        if likeness == Resemblance.CERTAIN:
            found.unread[path] = reason or "it looks like an annotation file, but is of no kind that fewcam reads"
        elif is_table(path[-1]):
            found.tables += [path] if likeness else []
        elif likeness or reason:
            kind = found.doubtful if likeness else found.damaged
            kind[path] = reason or "it is no annotation file of a kind that fewcam reads"
    for folder, texts in rows.items():
        own = _class_lists(folder, lists, index)
        entries = yolo.read({str(listing.others[path]): text for path, text in texts.items()}, own)
        found.entries |= {path: [entry] for path, entry in zip(texts, entries, strict=True)}
        if not own and any(entry.annotations for entry in entries):
            cure = "To name them, list the names in a file called classes.txt, one on each line"
            found.notes.append(InputNote(f"The YOLO classes of {listing.place} have numbers and no names. {cure}."))
    return found


def unread_messages(listing: Listing[File], reasons: dict[Parts, str]) -> list[str]:
    """One for each reason."""
    files = defaultdict(list)
    for path, reason in reasons.items():
        files[reason].append(str(listing.others[path]))
    return [
        f"Cannot read {first}: {reason}."
        + (f" The same goes for {counted(len(others), 'other file')}: {listed(others, 3)}." if others else "")
        for reason, (first, *others) in files.items()
    ]


def _entries(suffix: str, data: bytes, source: str) -> list[Entry] | None:
    if suffix not in _READERS:
        return None
    parse, formats = _READERS[suffix]
    parsed = parse(data)
    return next((entries for each in formats if (entries := each.read(parsed, source)) is not None), None)


def _is_yolo(path: Parts, text: str, index: PictureIndex) -> bool:
    """Other tables of numbers lie about too, so a file that has lost its picture must be beyond doubt."""
    rows = yolo.rows_of(text)
    if index.has(PurePath(path[-1]).stem):
        return bool(rows) or not text.strip()
    in_shares = [0 < min(row[:4]) <= 1 and max(row[2:4]) <= 1 for row in rows]
    return sum(in_shares) > len(rows) / 2 and not is_named_after_a_picture(path, index)


def _class_lists(folder: Parts, lists: dict[Parts, yolo.ClassList], index: PictureIndex) -> list[yolo.ClassList]:
    """The nearest lists above the folder, or else those that lie apart from pictures, or else the only one."""
    own, homes = own_names(folder), {path: own_names(path[:-1]) for path in lists}
    if above := [home for home in homes.values() if own[: len(home)] == home]:
        return [lists[path] for path, home in homes.items() if home == max(above, key=len)]
    apart = [path for path in lists if not index.holds_pictures(path[:-1])]
    return [lists[path] for path in apart or (lists if len({*homes.values()}) == 1 else ())]


def _reason(error: Exception) -> str:
    if isinstance(error, UnicodeDecodeError):
        return "it is not UTF-8 text. Save it as UTF-8"
    if isinstance(error, OSError | PictureError):
        return str(getattr(error, "strerror", None) or error).rstrip(".")
    if isinstance(error, json.JSONDecodeError | ElementTree.ParseError | csv.Error):
        return f"it is damaged or cut short ({error})"
    return "it is damaged, or lacks a part that its format needs"
