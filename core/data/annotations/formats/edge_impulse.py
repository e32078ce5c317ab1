"""Edge Impulse's `bounding_boxes.labels`, and an `info.labels` that has boxes."""

from typing import Any

from ..entry import Entry, numbers


def read(whole: Any, source: str) -> list[Entry] | None:
    if not isinstance(whole, dict):
        return None
    if isinstance(boxes := whole.get("boundingBoxes"), dict):
        return [_entry(source, name, some) for name, some in boxes.items()]
    files = whole.get("files")
    if not (isinstance(files, list) and any(isinstance(each, dict) and each.get("boundingBoxes") for each in files)):
        return None
    return [_entry(source, each["path"], each.get("boundingBoxes") or [], each.get("category")) for each in files]


def _entry(source: str, name: str, boxes: list[dict[str, Any]], part: str | None = None) -> Entry:
    entry = Entry(source, str(name), part=str(part or ""))
    for at, box in enumerate(boxes, 1):
        with entry.reading(f"box {at} on {name}"):
            left, top, width, height = numbers(box[key] for key in ("x", "y", "width", "height"))
            entry.add(box["label"], (left, top, left + width, top + height))
    return entry
