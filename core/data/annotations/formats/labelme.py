"""labelme: a JSON file for each picture, with a list of shapes."""

import math
from collections import defaultdict
from typing import Any

from ..entry import Annotation, Entry, not_a_box, numbers, stated_size
from ..shapes import ellipse

_OUTLINES = ("polygon", "rectangle", "oriented_rectangle", "rotation", "mask")
"""`rotation` is X-AnyLabeling's name for a rotated rectangle. The points of a mask are the corners of its box."""


def read(whole: Any, source: str) -> list[Entry] | None:
    if not (isinstance(whole, dict) and "shapes" in whole and whole.keys() & {"imagePath", "imageData"}):
        return None
    size = stated_size(whole.get("imageWidth"), whole.get("imageHeight"))
    entry = Entry(source, str(whole.get("imagePath") or ""), size, sidecar=True)
    entry.tags = [name for name, ticked in (whole.get("flags") or {}).items() if ticked]
    objects: defaultdict[object, list[tuple[int, Annotation]]] = defaultdict(list)
    for at, shape in enumerate(whole["shapes"], 1):
        with entry.reading(f"shape {at}"):
            piece = Annotation.around(shape["label"], _points(shape), "")
            # Polygons that share a label and a group are the visible pieces of one object.
            grouped = shape.get("group_id") is not None and shape.get("shape_type") in (None, "polygon", "mask")
            objects[(piece.label, shape["group_id"]) if grouped else at].append((at, piece))
    for pieces in objects.values():
        at, first = pieces[0]
        with entry.reading(f"shape {at}"):
            corners = [value for _, piece in pieces for value in piece.corners]
            entry.add(first.label, corners, outline=first.outline if len(pieces) == 1 else ())
    return [entry]


def _points(shape: dict[str, Any]) -> list[float]:
    points, kind = numbers(value for point in shape["points"] for value in point), shape.get("shape_type") or "polygon"
    if kind == "circle":
        radius = math.dist(points[:2], points[2:])
        return ellipse(points[0], points[1], radius, radius)
    if kind not in _OUTLINES:
        raise not_a_box(kind)
    return points
