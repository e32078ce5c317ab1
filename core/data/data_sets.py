"""The layouts in which few-shot data sets are passed around."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..errors import DataError, PictureError
from ..pictures.folders import PICTURE_SUFFIXES, Skip, entries, walk
from ..text import from_file_name
from .examples import class_folders
from .layouts.tables import csv_rows
from .names import PART_NAMES, class_name
from .samples import PictureFile, PictureSet, Sample

Classes = Mapping[str, Sequence[Sample]]


def read_data_set(folder: Path, skip: Skip) -> PictureSet:
    if (folder / "CUB_200_2011").is_dir():
        folder /= "CUB_200_2011"
    if (folder / "images").is_dir():
        tables = [path for path in entries(folder) if path.suffix.lower() == ".csv" and _part(path.stem)]
        if tables:
            return _divided((path.stem, _listed_pictures(path, folder / "images")) for path in tables)
        if (folder / "images.txt").is_file() or (folder / "classes.txt").is_file():
            folder /= "images"
    inner = class_folders(folder)
    if not inner:
        raise DataError(f"{folder} is not a folder of class folders: it has no folders in it.")
    if all(_part(path.name) and class_folders(path) for path in inner):
        return _divided((path.name, _foldered_pictures(path, skip)) for path in inner)
    return PictureSet(_foldered_pictures(folder, skip))


def _part(name: str) -> str | None:
    return PART_NAMES.get(name.lower())


def _divided(found: Iterable[tuple[str, Classes]]) -> PictureSet:
    parts: dict[str, dict[str, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    classes: dict[str, list[Sample]] = defaultdict(list)
    for part, members in found:
        for name, samples in members.items():
            parts[PART_NAMES[part.lower()]][name] += samples
            classes[name] += samples
    return PictureSet(dict(classes), {part: dict(members) for part, members in parts.items()})


def _foldered_pictures(folder: Path, skip: Skip) -> Classes:
    if any(path.suffix.lower() in PICTURE_SUFFIXES and path.is_file() for path in entries(folder)):
        skip(PictureError(f"The pictures that lie in {folder} itself are in no class folder, and are left out."))
    classes: dict[str, list[Sample]] = defaultdict(list)
    for path in class_folders(folder):
        classes[class_name(from_file_name(path.name))] += map(PictureFile, walk(path, PICTURE_SUFFIXES, skip))
    return classes


def _listed_pictures(table: Path, images: Path) -> Classes:
    """miniImageNet's CSV files: a header, then a file's name and its class on each line."""
    classes: dict[str, list[Sample]] = defaultdict(list)
    try:
        rows = list(csv_rows(table.read_bytes().decode("utf-8-sig")))
    except (OSError, ValueError, csv.Error) as error:
        raise DataError(f"Cannot read {table} as UTF-8 CSV: {error}.") from error
    header = [cell.lower() for cell in rows[0][1]] if rows else []
    if "filename" not in header or "label" not in header:
        raise DataError(f"{table} must begin with the line: filename,label")
    for line, cells in rows[1:]:
        row = dict(zip(header, cells, strict=False))
        if not row.get("filename") or not row.get("label"):
            raise DataError(f"Line {line} of {table} needs a file's name and a label.")
        classes[class_name(row["label"])].append(PictureFile(images / row["filename"]))
    return classes
