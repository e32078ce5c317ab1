"""YOLO: a text file for each picture, with a row for each object, and a list of the classes' names.

After its class, a row has a box, a polygon, or a box and keypoints. A confidence and a track id may follow any of them.
Nothing in a row says which, so the rows of one folder are judged together.
"""

import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import yaml

from ..entry import SHARES, BadAnnotation, Entry, numbers
from ..shapes import rectangle

CLASS_LIST = re.compile(r".*\.(ya?ml|names)|_?(classes|labels|labelmap)\.txt|_darknet\.labels", re.IGNORECASE)

_MARGIN = 0.02
"""How far a keypoint may lie outside its box, or a box outside its picture, as a share of the picture."""

_ROTATED_BOX_LENGTHS = (8, 9, 10)
Row = Sequence[float]


@dataclass(frozen=True)
class ClassList:
    source: str
    names: Mapping[int, str]
    keypoints: bool = False
    """Whether it says that the numbers after a box are keypoints."""


def read_class_list(text: str, source: str, *, is_yaml: bool) -> ClassList | None:
    """Returns None for YAML of another kind."""
    if not is_yaml:
        return ClassList(source, {at: line.strip() for at, line in enumerate(text.splitlines()) if line.strip()})
    whole = yaml.load(text, yaml.BaseLoader)  # All text, so that a class called no or 010 keeps its name.
    if not (isinstance(whole, dict) and isinstance(names := whole.get("names"), list | dict)):
        return None
    pairs = names.items() if isinstance(names, dict) else enumerate(names)
    return ClassList(source, {int(at): name for at, name in pairs if isinstance(name, str)}, "kpt_shape" in whole)


def rows_of(text: str) -> list[Row]:
    """The numbers after the class, for each line that has the form of a row."""
    rows = []
    for line in text.splitlines():
        with contextlib.suppress(ValueError):
            if len(row := numbers(line.split())) > 4 and row[0].is_integer():
                rows.append(row[1:])
    return rows


def read(texts: Mapping[str, str], lists: Sequence[ClassList]) -> list[Entry]:
    """Takes the files of one folder, by their names for messages, and gives an entry for each."""
    long = [row for text in texts.values() for row in rows_of(text) if len(row) > 5]
    keypoints, tracked = any(each.keypoints for each in lists) or _have_keypoints(long), _are_tracked(long)
    entries = []
    for source, text in texts.items():
        entries.append(entry := Entry(source, "", SHARES, sidecar=True))
        for at, line in enumerate(text.splitlines(), 1):
            if line.strip():
                with entry.reading(f"line {at}"):
                    index, *row = numbers(line.split())
                    entry.add(_name(index, lists), _points(row, keypoints, tracked))
    return entries


def _name(index: float, lists: Sequence[ClassList]) -> str:
    """With no list of classes, each is named for its index."""
    names = {each.names[int(index)]: each.source for each in lists if index in each.names}
    if not index.is_integer() or index < 0 or (lists and not names):
        raise BadAnnotation(f"there is no class {index:g}" + (f" in {lists[0].source}" if lists else ""))
    if len(names) > 1:
        both = " and ".join(f"“{name}” in {source}" for name, source in names.items())
        raise BadAnnotation(f"the lists of names differ. Class {index:g} is {both}. Remove the list that is wrong")
    return next(iter(names), f"class {index:g}")


def _points(row: Row, keypoints: bool, tracked: bool) -> Row:
    if len(row) < 4:
        raise BadAnnotation("its coordinates are incomplete")
    if len(row) == 5 and not (0 <= row[4] <= 1 or (row[4] > 0 and row[4].is_integer())):
        raise BadAnnotation("its last number is neither a confidence nor a track id")
    if len(row) > 5 and (tracked or any(_is_id(value) for value in row[-2:])):
        row = row[:-1] if len(row) % 2 else row[:-2]
    points = rectangle(*row[:4]) if keypoints or len(row) < 6 else row[: len(row) // 2 * 2]
    if max(points) > 2:
        raise BadAnnotation("its coordinates are not shares of the picture")
    return points


def _is_id(value: float) -> bool:
    return value > 1 and value.is_integer()


def _are_tracked(rows: Sequence[Row]) -> bool:
    """A track id of 1 could be a corner on the picture's edge, but not in every row."""
    return all(row[-1].is_integer() for row in rows) and (
        any(_is_id(row[-1]) for row in rows)
        or all(len(row) == 6 and _within(rectangle(*row[:4]), (0, 0, 1, 1)) for row in rows)
        or all(len(row) == 10 and row[-1] == 1 for row in rows)
    )


def _have_keypoints(rows: Sequence[Row]) -> bool:
    """Rows with keypoints have one length, and either flags of visibility or points that lie within their boxes."""
    if len(lengths := {len(row) for row in rows}) != 1 or (length := min(lengths)) < 7:
        return False
    if length % 3 == 1 and all(flag in (0, 1, 2) for row in rows for flag in row[6::3]):
        return True
    # A keypoint has two numbers or three, and up to two more may end the row.
    forms = [(step, length - extra) for step in (3, 2) for extra in (0, 1, 2) if (length - extra - 4) % step == 0]
    for step, end in forms if length not in _ROTATED_BOX_LENGTHS else ():
        seen = [[x for at in range(4, end, step) if any(row[at : at + 2]) for x in row[at : at + 2]] for row in rows]
        pairs = list(zip(rows, seen, strict=True))
        if all(_within(points, rectangle(*row[:4])) for row, points in pairs):
            return any(_is_no_polygon(row, points) for row, points in pairs if points)
    return False


def _is_no_polygon(row: Row, points: Row) -> bool:
    """A small polygon can fit in the box that its first two corners would make, but would not then fill it."""
    spans = (max(points[axis::2]) - min(points[axis::2]) for axis in (0, 1))
    fills = all(span > side / 2 for span, side in zip(spans, row[2:4], strict=True))
    return fills or not _within(row[2:4], rectangle(*row[:4]))


def _within(points: Row, box: Row) -> bool:
    return all(box[at % 2] - _MARGIN <= value <= box[at % 2 + 2] + _MARGIN for at, value in enumerate(points))
