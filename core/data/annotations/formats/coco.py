"""COCO JSON: one file with lists of images, categories and annotations."""

import contextlib
import math
from collections import defaultdict
from typing import Any

from ....errors import PictureError
from ..entry import DAMAGE, BadAnnotation, Entry, numbers, stated_size
from ..shapes import between


def read(whole: Any, source: str) -> list[Entry] | None:
    if not (isinstance(whole, dict) and "images" in whole and "annotations" in whole):
        return None
    names: defaultdict[str, set[str]] = defaultdict(set)
    for each in whole["categories"]:
        names[str(each["id"])].add(each["name"])
    images: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
    for each in whole["images"]:
        name = str(each["file_name"])
        images[str(each["id"])][name] = Entry(source, name, stated_size(each.get("width"), each.get("height")))
    unlisted = Entry(source, "")
    for at, each in enumerate(whole["annotations"], 1):
        each = each if isinstance(each, dict) else {}
        entry, *namesakes = images.get(str(each.get("image_id")), {"": unlisted}).values()
        with entry.reading(f"annotation {each.get('id', at)}"):
            if entry is unlisted:
                raise BadAnnotation("its image is not listed")
            if namesakes:
                raise BadAnnotation("several images have its image's id")
            if len(labels := names[str(each["category_id"])]) != 1:
                raise BadAnnotation("several categories have its id" if labels else "its category is not listed")
            crowd = str(each.get("iscrowd")).strip().lower() in ("1", "1.0", "true")
            entry.add(next(iter(labels)), _points(each), crowd=crowd, outline=_outline(each))
    for first, *others in map(dict.values, images.values()):
        for other in others if first.faults else ():
            other.faults.append(PictureError(f"{first.name} and {other.name} have the same id in {source}."))
    return [*(entry for some in images.values() for entry in some.values()), unlisted]


def _points(annotation: dict[str, Any]) -> list[float]:
    """CVAT writes a rotated rectangle as it was before the rotation, and gives the angle among its attributes."""
    outline, attributes = annotation.get("segmentation") or [], annotation.get("attributes")
    polygon = [number for piece in outline if isinstance(piece, list) for number in piece]
    angle = float((attributes if isinstance(attributes, dict) else annotation).get("rotation") or 0)
    if not any(box := numbers(annotation.get("bbox") or ())) or (angle and polygon):
        return polygon
    if len(box) != 4:
        raise BadAnnotation("its bbox is not four numbers")
    left, top, width, height = box
    return between(left, top, left + width, top + height, 0 if outline else angle)


def _outline(annotation: dict[str, Any]) -> list[float] | None:
    """Empty for a mask, a broken polygon or one in several pieces, where the box must do."""
    if not annotation.get("segmentation"):
        return None
    with contextlib.suppress(*DAMAGE):
        (piece,) = annotation["segmentation"]
        if isinstance(piece, list) and len(piece) % 2 == 0 and all(map(math.isfinite, points := numbers(piece))):
            return points
    return []
