"""The CSV file of TensorFlow's object detection tutorials and of Roboflow: a row for each box."""

import itertools

from ...layouts.labels import LABEL_COLUMNS, MORE_CELLS, column_key
from ...layouts.tables import csv_rows
from ..entry import BadAnnotation, Entry, stated_size

_PICTURE_COLUMNS = ("filename", "file", "filepath", "path", "image", "imagename", "imagepath", "imageid")
_SIDES = ("xmin", "ymin", "xmax", "ymax")
_MAX_TITLE_ROWS = 10


def read(text: str, source: str) -> list[Entry] | None:
    rows = csv_rows(text)
    headers = ([column_key(cell) for cell in row] for _, row in itertools.islice(rows, _MAX_TITLE_ROWS))
    keys = next((keys for keys in headers if set(_SIDES) <= set(keys)), [])
    picture, label = (next((key for key in some if key in keys), None) for some in (_PICTURE_COLUMNS, LABEL_COLUMNS))
    if not (picture and label):
        return None
    entries: dict[str, Entry] = {}
    for number, cells in rows:
        if [column_key(cell) for cell in cells] == keys:  # Files that were joined repeat their header.
            continue
        row = dict(zip(keys, cells, strict=False))
        name = row.get(picture, "")
        entry = entries.setdefault(name, Entry(source, name, part=row.get("split", "")))
        if any(row.get(key) for key in (label, *_SIDES)) or len(cells) < len(keys):  # Or it shows no objects.
            with entry.reading(f"row {number}"):
                if not name:
                    raise BadAnnotation("it names no picture")
                if any(cells[len(keys) :]):
                    raise BadAnnotation(MORE_CELLS)
                entry.size = stated_size(row.get("width"), row.get("height"))
                entry.add(row[label], [row[side] for side in _SIDES])
    return list(entries.values())
