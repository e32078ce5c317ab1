"""Giving each picture of a data set its class: from a table, from its folder, or from the start of its name."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ...errors import InputNote, PictureError
from ...text import counted, from_file_name, listed
from ..folders import Skip
from .labels import BoxesError, Index, Row, labelled_rows
from .listing import File, Listing, Parts
from .splits import Placed, placed, split_of
from .tables import is_table, read_table

_BOX_FILES = re.compile(
    r"(.*/)?(labels/.*\.txt|.*\.coco\.json|.*\.createml\.json|_annotations\.\w+|_darknet\.labels|bounding_boxes\.labels"
    r"|instances[^/]*\.json)",
    re.IGNORECASE,
)
_ANSWERS = re.compile("submission|predict", re.IGNORECASE)
_NO_CLASS = re.compile(r"(jpeg)?(images?|imgs?|data)", re.IGNORECASE)


def labelled_files(listing: Listing[File], skip: Skip) -> list[tuple[str, File]] | None:
    """All but the test part. None for plain class folders or loose pictures, and PictureError for unlabelled sets."""
    if not listing.pictures:
        if any(path[-1].endswith(".parquet") for path in listing.others):
            raise PictureError(f"{listing.place} holds its pictures in Parquet files. Unpack it, and give the folder.")
        return None
    rows, faults = _rows(listing)
    places = _with_listed_splits(placed(listing.pictures), rows)
    taught = [path for path, place in places.items() if place.split not in ("test", "other")]
    folders = {path: from_file_name(places[path].folders[0]) for path in taught if places[path].folders}
    listed_labels = {path: rows[path].labels[0] for path in taught if path in rows and len(rows[path].labels) == 1}
    has_folders, divided = len(set(folders.values())) > 1, any(place.split for place in places.values())

    if listed_labels and not (has_folders and _folders_suffice(folders, listed_labels)):
        labels = listed_labels
        if has_folders:
            skip(InputNote(f"The classes of {listing.place} are those of its table, and not its folders."))
    elif has_folders or not (divided or _in_no_class(folders)):
        labels, faults = folders, [InputNote(str(fault)) for fault in faults if not isinstance(fault, _Boxes)]
    else:
        labels = _without_table_or_folders(listing, taught, folders, faults, divided)
        if labels is None:
            return None
    for fault in faults:
        skip(fault)
    if labels is folders and not divided:
        return None
    _tell_left_out(listing, places, [path for path in taught if path not in labels], rows, skip)
    return [(label, listing.pictures[path]) for path, label in labels.items()]


class _Boxes(PictureError):
    def __init__(self, listing: Listing[File]) -> None:
        super().__init__(
            f"{listing.place} marks objects with boxes, and gives no class for each picture. "
            "Teach it to a new project, which will then detect, or export it for classification."
        )


def _with_listed_splits(places: dict[Parts, Placed], rows: Mapping[Parts, Row]) -> dict[Parts, Placed]:
    """A test part that is given by itself is meant to be taught."""
    moved = {
        path: replace(places[path], split=row.split)
        for path, row in rows.items()
        if row.split and places[path].split in (None, "train")
    }
    return places if all(place.split == "test" for place in (places | moved).values()) else places | moved


def _rows(listing: Listing[File]) -> tuple[dict[Parts, Row], list[PictureError]]:
    rows: dict[Parts, Row] = {}
    faults: list[PictureError] = []
    index = Index(listing.pictures)
    for table, file in listing.others.items():
        if not is_table(table[-1]) or _ANSWERS.search(table[-1]):
            continue
        name, split = f"{'/'.join(table)} in {listing.place}", split_of(table[-1])
        try:
            found = labelled_rows(table, read_table(table[-1], file.read_bytes()), index)
        except BoxesError:
            faults.append(_Boxes(listing))
            continue
        except (OSError, ValueError, PictureError) as error:
            if split != "test":  # That one often has no labels.
                faults.append(PictureError(f"Cannot take labels from {name}: {str(error).rstrip('.')}."))
            continue
        for row in found:
            if row.path:
                labels = tuple(dict.fromkeys(row.labels + (rows[row.path].labels if row.path in rows else ())))
                rows[row.path] = replace(row, labels=labels, split=row.split or split)
        if missing := [row.name for row in found if not row.path and (row.split or split) != "test"]:
            faults.append(
                PictureError(f"{name} lists {counted(len(missing), 'picture')} not found: {listed(missing, 3)}.")
            )
    return rows, faults


def _folders_suffice(folders: Mapping[Parts, str], labels: Mapping[Parts, str]) -> bool:
    """Whether the table covers only a few of the pictures, or repeats the folders, perhaps by numbers."""
    pairs = {(folders.get(path), label) for path, label in labels.items()}
    alike = len(pairs) == len({folder for folder, _ in pairs}) == len(set(labels.values()))
    return alike or len(labels) < len(folders) / 2


def _without_table_or_folders(
    listing: Listing[File], taught: list[Parts], folders: dict[Parts, str], faults: list[PictureError], divided: bool
) -> dict[Parts, str] | None:
    if faults:
        raise faults[0]
    if _has_box_files(listing):
        raise _Boxes(listing)
    # As in Kaggle's cat.0.jpg and Edge Impulse's cat.4f2a.jpg.
    starts = {path: path[-1].partition(".")[0] for path in taught if path[-1].count(".") > 1}
    if divided and len(starts) == len(taught) and 1 < len(set(starts.values())) < len(starts):
        return starts
    if len({path[:-1] for path in listing.pictures}) == 1:
        return None  # One folder is one class, whatever it is called.
    if divided and _in_no_class(folders):
        raise PictureError(
            f"{listing.place} is divided into parts, but no folder, table or file name gives the classes. "
            "Put its pictures in class folders, or list them in a CSV file with the columns filename and label."
        )
    return folders


def _has_box_files(listing: Listing[File]) -> bool:
    """Pascal VOC has an XML file named for each picture. Cameras leave other XML files about."""
    voc = {f"{path[-1].rpartition('.')[0]}.xml".lower() for path in listing.pictures}
    return any(path[-1].lower() in voc or _BOX_FILES.fullmatch("/".join(path)) for path in listing.others)


def _in_no_class(folders: Mapping[Parts, str]) -> bool:
    return all(_NO_CLASS.fullmatch(name) for name in set(folders.values()))


def _tell_left_out(
    listing: Listing[File],
    places: Mapping[Parts, Placed],
    unlabelled: list[Parts],
    rows: Mapping[Parts, Row],
    skip: Skip,
) -> None:
    def named(paths: Iterable[Parts]) -> str:
        names = ["/".join(path) for path in paths]
        return f"{counted(len(names), 'picture')} of {listing.place} ({listed(names, 3)})"

    if tests := sum(place.split == "test" for place in places.values()):
        skip(InputNote(f"Left out the test part of {listing.place}, {counted(tests, 'picture')}, to try it on."))
    if others := [path for path, place in places.items() if place.split == "other"]:
        skip(InputNote(f"Left out {named(others)}, for lying outside its training and validation parts."))
    if several := [path for path in unlabelled if path in rows and rows[path].labels]:
        skip(PictureError(f"Left out {named(several)}, for having several labels. A picture teaches one class."))
    if none := [path for path in unlabelled if path not in rows or not rows[path].labels]:
        skip(PictureError(f"Left out {named(none)}, for having no label."))
