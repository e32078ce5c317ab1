"""Finding in a table the column that names pictures, and the one that gives their classes."""

import itertools
import re
from dataclasses import dataclass

from ...pictures.folders import EXAMPLE_SUFFIXES
from .index import PictureIndex
from .splits import Split, split_of
from .tables import Rows

LABEL_COLUMNS = (
    *("labelname", "classname", "label", "labels", "class", "classes", "category", "species", "breed", "diagnosis"),
    *("dx", "target", "tag", "classid", "labelid", "categoryid"),
)
"""In order of preference, without case, spaces or punctuation."""

_SPLIT_COLUMNS = ("split", "set", "dataset", "subset", "usage", "partition")
_SAMPLED_ROWS = 2000

MORE_CELLS = "it has more cells than the header. Put quotes around a label that has a comma in it"


@dataclass(frozen=True)
class Row:
    name: str
    labels: tuple[str, ...]
    split: Split | None
    overlong: bool = False
    """Whether it has more cells than the header, so that its label may be cut short."""


def column_key(title: str) -> str:
    return re.sub(r"[\W_]", "", title.lower())


def labelled_rows(rows: Rows, index: PictureIndex) -> list[Row]:
    """Empty for a table that is about something else. Raises ValueError for one that names pictures but no classes."""
    rows = list(itertools.dropwhile(lambda row: sum(map(bool, row)) < min(len(row), 2), rows))  # A title above it.
    if (files := _file_column(rows, index)) is None:
        return []
    titles, body = ([""] * len(rows[0]), rows) if _is_picture(rows[0][files], index) else (rows[0], rows[1:])
    keys = list(map(column_key, titles))
    if "familiarity" in keys:  # fewcam's own answers.
        return []
    splits = next((keys.index(key) for key in _SPLIT_COLUMNS if key in keys), None)
    rest = [at for at in range(len(keys)) if at not in (files, splits) and (titles[at] or not any(titles))]
    width = max((at + 1 for at, title in enumerate(titles) if title), default=len(titles))
    return [
        Row(row[files], labels, None if splits is None else split_of(row[splits]), any(row[width:]))
        for row, labels in zip(body, _labels(titles, keys, rest, body), strict=True)
    ]


def _is_picture(cell: str, index: PictureIndex) -> bool:
    return cell.lower().endswith(tuple(EXAMPLE_SUFFIXES)) or index.has(cell)


def _file_column(rows: Rows, index: PictureIndex) -> int | None:
    """Where pictures are numbered, a column of row numbers fits as well, so whole names and an id count for more."""
    fits = [
        (
            len(set(filter(index.has, column))),
            sum(_is_picture(cell, index) for cell in column),
            "." in column[-1],
            "id" in column[0].lower(),
        )
        for column in zip(*rows[:: len(rows) // _SAMPLED_ROWS + 1], strict=True)
    ]
    return fits.index(max(fits)) if fits and any(max(fits)[:2]) else None


def _labels(titles: list[str], keys: list[str], columns: list[int], body: Rows) -> list[tuple[str, ...]]:
    if len(columns) > 1 and all(row[at] in ("0", "1") for row in body for at in columns):  # A column for each class.
        classes = [at for at in columns if keys[at] != "unlabeled"]
        return [tuple(titles[at] for at in classes if row[at] == "1") for row in body]
    known = [keys.index(key) for key in LABEL_COLUMNS if key in keys]
    repeating = len(columns) == 1 and len({row[columns[0]] for row in body}) <= len(body) / 2  # Captions never repeat.
    if not (chosen := known or (columns if repeating or (len(columns) == 1 and not any(titles)) else [])):
        raise ValueError("none of its columns is known to give the class. Call that column “label”")
    if not any(row[chosen[0]] for row in body):
        raise ValueError("its column of labels is empty")
    return [(row[chosen[0]],) if row[chosen[0]] else () for row in body]
