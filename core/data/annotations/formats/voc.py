"""Pascal VOC: an XML file for each picture, with the rotated boxes that CVAT and roLabelImg add to it."""

import math
from xml.etree.ElementTree import Element

from ..entry import Entry, numbers, stated_size
from ..shapes import between, rectangle


def read(root: Element, source: str) -> list[Entry] | None:
    objects = list(root.iter("object"))
    if root.tag != "annotation" or not (objects or {"filename", "size"} & {child.tag for child in root}):
        return None
    size = stated_size(root.findtext("size/width"), root.findtext("size/height"))
    entry = Entry(source, (root.findtext("filename") or "").strip(), size, sidecar=True)
    for at, each in enumerate(objects, 1):
        with entry.reading(f"object {at}"):
            entry.add(each.findtext("name"), _points(each))
    return [entry]


def _points(thing: Element) -> list[float]:
    if (box := thing.find("robndbox")) is not None:
        x, y, width, height, radians = numbers(map(box.findtext, ("cx", "cy", "w", "h", "angle")))
        return rectangle(x, y, width, height, math.degrees(radians))
    if all(sides := [thing.findtext(f"bndbox/{name}") for name in ("xmin", "ymin", "xmax", "ymax")]):
        return between(*numbers([*sides, thing.findtext("attributes/attribute[name='rotation']/value") or 0]))
    return numbers(point.text for point in thing.iterfind("polygon//*") if point.tag[0] in "xy")
