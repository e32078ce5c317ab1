"""CVAT's own XML, for images or for video: one file for a whole task or project."""

import re
from xml.etree.ElementTree import Element

from ..entry import Entry, not_a_box, numbers, stated_size
from ..shapes import between, ellipse


def read(root: Element, source: str) -> list[Entry] | None:
    if root.tag != "annotations" or not {"meta", "image", "track"} & {child.tag for child in root}:
        return None
    entries = []
    for image in root.iterfind("image"):
        # A project's pictures lie in a folder for each subset.
        name = "/".join(filter(None, (image.get("subset"), image.attrib["name"])))
        entries.append(entry := Entry(source, name, stated_size(image.get("width"), image.get("height"))))
        for at, shape in enumerate(image, 1):
            with entry.reading(f"shape {at} on {name}"):
                if shape.tag == "tag":
                    entry.tags.append(shape.attrib["label"])
                else:
                    entry.add(shape.get("label"), _points(shape))
    return entries + _frames(root, source)


def _frames(root: Element, source: str) -> list[Entry]:
    """A track has a shape on every frame that it passes through."""
    size = stated_size(root.findtext(".//original_size/width"), root.findtext(".//original_size/height"))
    frames: dict[str, Entry] = {}
    for track in root.iterfind("track"):
        for shape in track:
            if shape.get("outside") != "1":
                name = "/".join(filter(None, (track.get("subset"), f"frame_{int(shape.attrib['frame']):06}")))
                entry = frames.setdefault(name, Entry(source, name, size))
                with entry.reading(f"track {track.get('id')} on {name}"):
                    entry.add(track.get("label"), _points(shape))
    return list(frames.values())


def _points(shape: Element) -> list[float]:
    angle = shape.get("rotation") or 0
    match shape.tag:
        case "box":
            return between(*numbers([*map(shape.get, ("xtl", "ytl", "xbr", "ybr")), angle]))
        case "ellipse":
            return ellipse(*numbers([*map(shape.get, ("cx", "cy", "rx", "ry")), angle]))
        case "polygon":
            return numbers(re.split("[,;]", shape.attrib["points"]))
        case "mask":
            left, top, width, height = numbers(map(shape.get, ("left", "top", "width", "height")))
            return [left, top, left + width, top + height]
    raise not_a_box(shape.tag)
