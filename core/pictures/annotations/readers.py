"""Reading one annotation file. Each reader raises ValueError for a file that is of no use at all."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

import yaml

from ...errors import PictureError
from ..folders import Skip
from .annotated import Annotation, stated_size

_DAMAGE = (ValueError, TypeError, KeyError, AttributeError, IndexError)


@dataclass(frozen=True)
class Entry:
    """What a file says of one picture."""

    name: str
    size: tuple[float, float] | None
    annotations: list[Annotation]


def read_coco(data: bytes, source: str, skip: Skip) -> list[Entry]:
    """Empty for JSON of another kind."""
    whole = json.loads(data)
    if not (isinstance(whole, dict) and "images" in whole and "annotations" in whole):
        return []
    try:
        names = {str(each["id"]): each["name"] for each in whole["categories"]}
        images = {str(each["id"]): (str(each["file_name"]), each) for each in whole["images"]}
        listed = list(whole["annotations"])
    except _DAMAGE as error:
        raise ValueError("its images or categories are not as COCO has them") from error
    found = defaultdict(list)
    for at, each in enumerate(listed, 1):
        where = f"annotation {each.get('id', at) if isinstance(each, dict) else at} of {source}"
        try:
            if str(each["image_id"]) not in images:
                raise ValueError("its image is not listed")
            if str(each["category_id"]) not in names:
                raise ValueError("its category is not listed")
            annotation = Annotation.around(
                names[str(each["category_id"])], _coco_points(each), where, bool(each.get("iscrowd"))
            )
            found[str(each["image_id"])].append(annotation)
        except _DAMAGE as error:
            skip(_left_out(where, error))
    return [
        Entry(name, stated_size(each.get("width"), each.get("height")), found[key])
        for key, (name, each) in images.items()
    ]


def _coco_points(annotation: dict[str, Any]) -> list[object]:
    if any(box := annotation.get("bbox") or ()):
        if len(box) != 4:
            raise ValueError("its bbox is not four numbers")
        left, top, width, height = map(float, box)
        return [left, top, left + width, top + height]
    polygons = annotation.get("segmentation") or []
    return [number for polygon in polygons if isinstance(polygon, list) for number in polygon]


def read_voc(data: bytes, source: str, skip: Skip) -> Entry | None:
    """None for XML of another kind."""
    try:
        root = ElementTree.fromstring(data.lstrip())
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"it is damaged ({error})") from error
    if root.tag != "annotation":
        return None
    annotations = []
    for at, each in enumerate(root.findall("object"), 1):
        where = f"object {at} of {source}"
        try:
            box = [each.findtext(f"bndbox/{name}") for name in ("xmin", "ymin", "xmax", "ymax")]
            polygon = [point.text for point in each.iterfind("polygon//*") if point.tag[0] in "xy"]
            annotations.append(Annotation.around(each.findtext("name"), box if all(box) else polygon, where))
        except _DAMAGE as error:
            skip(_left_out(where, error))
    size = stated_size(root.findtext("size/width"), root.findtext("size/height"))
    return Entry(root.findtext("filename") or "", size, annotations)


@dataclass(frozen=True)
class YoloClasses:
    names: Mapping[int, str]
    keypoints: bool = False
    """Whether the numbers after a box are points of it, and not more of a polygon."""


def read_yolo_classes(name: str, data: bytes) -> YoloClasses | None:
    """From a YAML file, or a list with a name on each line. None for YAML of another kind."""
    if not name.lower().endswith((".yaml", ".yml")):
        return YoloClasses({at: line.strip() for at, line in enumerate(data.decode("utf-8-sig").splitlines())})
    try:
        whole = yaml.load(data, yaml.BaseLoader)  # All text, so that a class called no or 010 keeps its name.
    except yaml.YAMLError as error:
        raise ValueError("it is damaged") from error
    if not (isinstance(whole, dict) and isinstance(names := whole.get("names"), list | dict)):
        return None
    pairs = names.items() if isinstance(names, dict) else enumerate(names)
    return YoloClasses({int(at): name for at, name in pairs if isinstance(name, str)}, "kpt_shape" in whole)


def read_yolo(data: bytes, classes: YoloClasses | None, source: str, skip: Skip) -> Iterator[Annotation]:
    """With no list of classes, each is named for its index."""
    for at, line in enumerate(data.decode("utf-8-sig").splitlines(), 1):
        where = f"line {at} of {source}"
        try:
            if not (numbers := [float(word.replace(",", ".")) for word in line.split()]):
                continue
            index, *points = numbers
            if not index.is_integer() or index < 0 or (classes and index not in classes.names):
                raise ValueError(f"there is no class {index:g}")
            if len(points) in (4, 5) or (classes and classes.keypoints):  # A fifth is a confidence.
                x, y, width, height = points[:4]
                points = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
            if max(points, default=0) > 2:
                raise ValueError("its coordinates are not shares of the picture")
            yield Annotation.around(classes.names[int(index)] if classes else f"class {index:g}", points, where)
        except _DAMAGE as error:
            skip(_left_out(where, error))


def _left_out(where: str, error: Exception) -> PictureError:
    own = type(error) is ValueError and str(error).startswith(("it", "there"))
    return PictureError(f"Left out {where}: {error if own else 'it is incomplete, or has text in place of a number'}.")
