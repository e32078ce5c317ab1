"""Apple's Create ML, which Roboflow and labelImg also write: a list of pictures, with boxes given by their centres."""

from typing import Any

from ..entry import Entry, numbers
from ..shapes import rectangle

_PICTURE_KEYS, _BOX_KEYS = ("image", "imagefilename", "imageFilename"), ("annotations", "annotation")


def read(whole: Any, source: str) -> list[Entry] | None:
    if not (isinstance(whole, list) and whole and all(isinstance(each, dict) for each in whole)):
        return None
    pictures = [(_first(each, _PICTURE_KEYS), _first(each, _BOX_KEYS)) for each in whole]
    if not all(isinstance(name, str) and isinstance(boxes, list) for name, boxes in pictures):
        return None
    entries = []
    for name, boxes in pictures:
        entries.append(entry := Entry(source, name))
        for at, box in enumerate(boxes, 1):
            with entry.reading(f"box {at} on {name}"):
                centre_and_sides = numbers(box["coordinates"][key] for key in ("x", "y", "width", "height"))
                entry.add(box["label"], rectangle(*centre_and_sides))
    return entries


def _first(record: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((record[key] for key in keys if key in record), None)
