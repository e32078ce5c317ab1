"""Giving each picture of a data set its class: from a table, from its folder, or from the start of its name."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ...errors import InputNote, PictureError
from ...pictures.folders import Skip
from ...text import counted, from_file_name, listed
from ..annotations.files import FORMAT_NAMES, unread_messages
from ..annotations.pairing import Paired, boxes_are_the_labels, lost_messages, paired
from .index import PictureIndex
from .labels import MORE_CELLS, Row, labelled_rows
from .listing import File, Listing, Parts
from .splits import Placed, Split, placed, split_of
from .tables import is_table, read_table

_ANSWERS = re.compile("submission|predict", re.IGNORECASE)
_NO_CLASS = re.compile(r"(jpeg)?(images?|imgs?|data)", re.IGNORECASE)

Faults = list[tuple[Split | None, PictureError]]
"""Each with the part that it is about."""


def labelled_files(listing: Listing[File], skip: Skip, *, test: bool = False) -> list[tuple[str, File]] | None:
    """All but the test part. With `test`, the test part, or else the validation part, or else all.

    Returns None for plain class folders or loose pictures, and raises PictureError where the classes cannot be told.
    """
    if not listing.pictures:
        if any(path[-1].endswith(".parquet") for path in listing.others):
            raise PictureError(f"{listing.place} holds its pictures in Parquet files. Unpack it, and give the folder.")
        return None
    annotated = paired(listing)
    rows, all_faults, unplaced = _rows(listing, annotated)
    faults = [fault for split, fault in all_faults if split != "test"]  # That part often has no labels.
    places = _with_listed_splits(placed(listing.pictures), rows)
    taught = [path for path, place in places.items() if place.split not in ("test", "other")]
    every_folder = {path: from_file_name(place.folders[0]) for path, place in places.items() if place.folders}
    every_row = {path: row.labels[0] for path, row in rows.items() if len(row.labels) == 1}
    folders, listed_labels = (
        {path: some[path] for path in taught if path in some} for some in (every_folder, every_row)
    )
    has_folders, divided = len(set(folders.values())) > 1, any(place.split for place in places.values())
    few = len(listed_labels) < len(folders) / 2

    if listed_labels and not (has_folders and (few or _repeats_folders(folders, listed_labels))):
        labels = every_row
        if has_folders:
            skip(InputNote(f"The classes of {listing.place} are those of its table, and not its folders."))
    elif annotated.files.unread and not listed_labels:
        raise _unread(listing, annotated)
    elif faults and not listed_labels and any(not name.isdigit() for name in unplaced - set(folders.values())):
        raise PictureError(" ".join(map(str, faults)))  # The table has other classes than the folders.
    elif has_folders or not (divided or _in_no_class(folders)):
        labels, faults = every_folder, [InputNote(str(fault)) for fault in faults]
        if listed_labels and not _repeats_folders(folders, listed_labels):
            what = f"the labels of {_named(listing, listed_labels)}"
            faults.append(InputNote(f"Passed over {what}. Fewer than half have one, so the folders give the classes."))
    else:
        _check_unlabelled(listing, annotated, faults)
        labels = _without_table_or_folders(listing, taught, every_folder, divided)
    for fault in faults:
        skip(fault)
    tell_passed_over(listing, annotated, skip)
    in_wrapper = has_folders and len(tops := {path[0] for path in folders}) == 1 and _NO_CLASS.fullmatch(min(tops))
    if labels is None or (labels is every_folder and not (divided or in_wrapper)):
        return None
    if test and (held_out := _held_out(listing, places, labels, taught, skip)):
        taught = held_out
        for fault in [fault for split, fault in all_faults if split == "test" == places[taught[0]].split]:
            skip(fault)
    elif not test:
        _tell_other_parts(listing, places, skip)
    _tell_unlabelled(listing, [path for path in taught if path not in labels], rows, skip)
    return [(labels[path], listing.pictures[path]) for path in taught if path in labels]


def _held_out(
    listing: Listing[File], places: Mapping[Parts, Placed], labels: Mapping[Parts, str], taught: list[Parts], skip: Skip
) -> list[Parts]:
    """The test part, or else the validation part. A folder such as `test/unknown` gives no class."""
    classes = {labels.get(path) for path in taught}
    no_class = {
        name
        for name in set(labels.values()) - classes
        if split_of(name) or _NO_CLASS.fullmatch(name) or name.lower() == "unknown"
    }
    for part in ("test", "validation"):
        paths = [path for path, place in places.items() if place.split == part and labels.get(path) not in no_class]
        if any(path in labels for path in paths):
            return paths
        if any(place.split == part for place in places.values()):
            skip(InputNote(f"The {part} part of {listing.place} has no labels, so it cannot be used to evaluate."))
    return []


def _unread(listing: Listing[File], annotated: Paired) -> PictureError:
    reasons = " ".join(unread_messages(listing, annotated.files.unread))
    return PictureError(
        f"{reasons} Nothing is taken from {listing.place}, since its labels may be in there. Export the pictures with "
        f"boxes again, as {FORMAT_NAMES} data. If the folders are the classes, move such files out, or teach each "
        "folder with --label."
    )


def _check_unlabelled(listing: Listing[File], annotated: Paired, faults: list[PictureError]) -> None:
    """Raises the reason that a data set with no class folders has no labels, if there is one."""
    if boxes_are_the_labels(listing, annotated):
        raise PictureError(
            f"{listing.place} marks objects with boxes, and gives no class for each picture. "
            "It suits a project whose task is detect. Teach it to a new one, or export it for classification."
        )
    if faults:
        raise PictureError(" ".join(map(str, faults)))
    files = ["/".join(path) for path in annotated.files.entries]
    if empty := [name for name in files if name.lower().endswith((".json", ".xml", ".csv"))]:
        raise PictureError(f"{listing.place} has no labels in {listed(empty, 3)}. Label it, and export it again.")


def tell_passed_over(listing: Listing[File], annotated: Paired, skip: Skip) -> None:
    """Names the annotation files among pictures that are taught whole."""
    if names := ["/".join(path) for path in annotated.sources]:
        what = f"the boxes in {counted(len(names), 'file')} of {listing.place} ({listed(names, 3)})"
        cure = "To teach the boxes, give --task detect with a new project"
        skip(InputNote(f"Passed over {what}, since each whole picture has a class. {cure}."))
    for message in unread_messages(listing, annotated.files.unread | annotated.files.doubtful):
        skip(InputNote(message))


def _with_listed_splits(places: dict[Parts, Placed], rows: Mapping[Parts, Row]) -> dict[Parts, Placed]:
    """A test part that is given by itself is meant to be taught."""
    moved = {
        path: replace(places[path], split=row.split)
        for path, row in rows.items()
        if row.split and places[path].split in (None, "train")
    }
    return places if all(place.split == "test" for place in (places | moved).values()) else places | moved


def _rows(listing: Listing[File], annotated: Paired) -> tuple[dict[Parts, Row], Faults, set[str]]:
    """Each picture's labels, the faults, and the labels that found only namesakes."""
    with_boxes = {*annotated.files.entries, *annotated.files.unread}
    tables = [path for path in listing.others if is_table(path[-1]) and not _ANSWERS.search(path[-1])]
    index, found, faults = PictureIndex(listing.pictures if tables else ()), list[tuple[Parts, Row]](), Faults()
    names = {table: f"{'/'.join(table)} in {listing.place}" for table in tables if table not in with_boxes}
    for table, name in names.items():
        try:
            rows_read = labelled_rows(read_table(table[-1], listing.others[table].read_bytes()), index)
            found += [(table, replace(row, split=row.split or split_of(table[-1]))) for row in dict.fromkeys(rows_read)]
        except (OSError, ValueError, PictureError) as error:
            fault = PictureError(f"Cannot take labels from {name}: {str(error).rstrip('.')}.")
            faults.append((split_of(table[-1]), fault))
    tags = {path: [tag for _, entry in said for tag in entry.tags] for path, said in annotated.pictures.items()}
    rows = {path: Row(path[-1], tuple(dict.fromkeys(some)), None) for path, some in tags.items() if some}
    lost = [pair for pair in annotated.lost if pair[1].tags]
    faults += [(None, fault) for fault in lost_messages(replace(annotated, lost=lost))]
    unplaced = {tag for _, entry in lost for tag in entry.tags}
    missing: dict[tuple[Parts, Split | None], list[str]] = {}
    overlong: dict[tuple[Parts, Split | None], list[str]] = {}
    for (table, row), path in zip(found, index.find_all([(table, row.name) for table, row in found]), strict=True):
        if row.overlong or not path:
            unplaced.update(row.labels if index.has(row.name) else ())
            group = table, "test" if row.split == "test" else None
            (overlong if row.overlong else missing).setdefault(group, []).append(row.name or "(no name)")
        else:
            rows[path] = replace(row, labels=tuple(dict.fromkeys(row.labels + rows.get(path, row).labels)))
    for (table, split), some in missing.items():
        text = f"{names[table]} lists {counted(len(some), 'picture')} not found: {listed(some, 3)}."
        faults.append((split, PictureError(text + index.about_namesakes(some))))
    for (table, split), some in overlong.items():
        faults.append((split, PictureError(f"Left out the row of {listed(some, 3)} in {names[table]}: {MORE_CELLS}.")))
    return rows, faults, unplaced


def _repeats_folders(folders: Mapping[Parts, str], labels: Mapping[Parts, str]) -> bool:
    """Whether the table says the same as the folders, perhaps by numbers."""
    pairs = {(folders.get(path), label) for path, label in labels.items()}
    return len(pairs) == len({folder for folder, _ in pairs}) == len(set(labels.values()))


def _without_table_or_folders(
    listing: Listing[File], taught: list[Parts], folders: dict[Parts, str], divided: bool
) -> dict[Parts, str] | None:
    # As in Kaggle's cat.0.jpg and Edge Impulse's cat.4f2a.jpg.
    starts = {path: path[-1].partition(".")[0] for path in listing.pictures if path[-1].count(".") > 1}
    if divided and starts.keys() >= set(taught) and 1 < len({starts[path] for path in taught}) < len(taught):
        return starts
    if len({path[:-1] for path in listing.pictures}) == 1:
        return None  # One folder is one class, whatever it is called.
    if divided and _in_no_class({path: folders[path] for path in taught if path in folders}):
        raise PictureError(
            f"{listing.place} is divided into parts, but no folder, table or file name gives the classes. "
            "Put its pictures in class folders, or list them in a CSV file with the columns filename and label."
        )
    return folders


def _in_no_class(folders: Mapping[Parts, str]) -> bool:
    return all(_NO_CLASS.fullmatch(name) for name in set(folders.values()))


def _named(listing: Listing[File], paths: Iterable[Parts]) -> str:
    names = ["/".join(path) for path in paths]
    return f"{counted(len(names), 'picture')} of {listing.place} ({listed(names, 3)})"


def _tell_other_parts(listing: Listing[File], places: Mapping[Parts, Placed], skip: Skip) -> None:
    if tests := sum(place.split == "test" for place in places.values()):
        skip(InputNote(f"Left out the test part of {listing.place}, {counted(tests, 'picture')}, to try it on."))
    if others := [path for path, place in places.items() if place.split == "other"]:
        skip(InputNote(f"Left out {_named(listing, others)}, for lying outside its training and validation parts."))


def _tell_unlabelled(listing: Listing[File], unlabelled: list[Parts], rows: Mapping[Parts, Row], skip: Skip) -> None:
    if several := [path for path in unlabelled if path in rows and rows[path].labels]:
        skip(
            PictureError(
                f"Left out {_named(listing, several)}, for having several labels. A picture teaches one class."
            )
        )
    if none := [path for path in unlabelled if path not in rows or not rows[path].labels]:
        skip(PictureError(f"Left out {_named(listing, none)}, for having no label."))
