"""A project's pictures with their boxes, as COCO JSON, YOLO or Pascal VOC, which `teach` reads back."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import yaml
from PIL import Image

from ...errors import InputNote, PictureError
from ...pictures.folders import Skip
from ...progress import Progress, Report
from ...text import counted
from ..file import ProjectFile


@dataclass(frozen=True)
class _Written:
    file: Path
    width: int
    height: int
    boxes: Sequence[tuple[int, *tuple[float, ...]]]
    """The class's index, and the left, top, right and bottom in pixels."""


def write_annotated(project: ProjectFile, folder: Path, report: Report, skip: Skip, format: str) -> int:
    """Returns how many pictures there were."""
    contents, written = project.contents(), []
    indexes = {entry.number: at for at, entry in enumerate(contents.classes)}
    subfolder, write = FORMATS[format]
    (folder / subfolder).mkdir(exist_ok=True)
    for at, scene in enumerate(contents.scenes, 1):
        report(Progress("Writing the pictures", at - 1, len(contents.scenes)))
        try:
            size = Image.open(io.BytesIO(jpeg := project.jpeg(scene.shot.id))).size
        except (PictureError, OSError):
            skip(InputNote(f"Picture {at} is left out, since it is damaged."))
            continue
        (file := folder / subfolder / f"{at:04}.jpg").write_bytes(jpeg)
        boxes = [
            (indexes[box.label], *(round(share * side, 2) for share, side in zip(box.corners, size * 2, strict=True)))
            for box in scene.boxes
            if box.label
        ]
        written.append(_Written(file, *size, boxes))
    write(folder, [entry.name for entry in contents.classes], written)
    if rejected := sum(box.label is None for scene in contents.scenes for box in scene.boxes):
        skip(
            InputNote(
                f"The format has no place for “not this”, so {counted(rejected, 'such box')} became plain background."
            )
        )
    return len(written)


def _write_coco(folder: Path, names: Sequence[str], pictures: Sequence[_Written]) -> None:
    boxes = [(at, *box) for at, each in enumerate(pictures, 1) for box in each.boxes]
    whole = {
        "info": {"description": "Exported by fewcam"},
        "images": [
            {"id": at, "file_name": each.file.name, "width": each.width, "height": each.height}
            for at, each in enumerate(pictures, 1)
        ],
        "categories": [{"id": at, "name": name} for at, name in enumerate(names, 1)],
        "annotations": [
            {
                "id": at,
                "image_id": image,
                "category_id": index + 1,
                "bbox": [left, top, round(right - left, 2), round(bottom - top, 2)],
                "area": round((right - left) * (bottom - top), 2),
                "iscrowd": 0,
            }
            for at, (image, index, left, top, right, bottom) in enumerate(boxes, 1)
        ],
    }
    (folder / "_annotations.coco.json").write_text(json.dumps(whole, indent=1))


def _write_yolo(folder: Path, names: Sequence[str], pictures: Sequence[_Written]) -> None:
    (folder / "labels").mkdir()
    for each in pictures:
        lines = [
            f"{index} {(left + right) / 2 / each.width:.6f} {(top + bottom) / 2 / each.height:.6f} "
            f"{(right - left) / each.width:.6f} {(bottom - top) / each.height:.6f}\n"
            for index, left, top, right, bottom in each.boxes
        ]
        (folder / "labels" / f"{each.file.stem}.txt").write_text("".join(lines))
    about = {"train": "images", "val": "images", "nc": len(names), "names": list(names)}
    (folder / "data.yaml").write_bytes(yaml.safe_dump(about, allow_unicode=True, encoding="utf-8", sort_keys=False))


def _write_voc(folder: Path, names: Sequence[str], pictures: Sequence[_Written]) -> None:
    def add(parent: ElementTree.Element, tag: str, **texts: object) -> ElementTree.Element:
        element = ElementTree.SubElement(parent, tag)
        for name, text in texts.items():
            ElementTree.SubElement(element, name).text = str(text)
        return element

    for each in pictures:
        root = ElementTree.Element("annotation")
        add(root, "filename").text = each.file.name
        add(root, "size", width=each.width, height=each.height, depth=3)
        for index, *corners in each.boxes:
            left, top, right, bottom = map(round, corners)  # Most readers take whole numbers only.
            thing = add(root, "object", name=names[int(index)], pose="Unspecified", truncated=0, difficult=0)
            add(thing, "bndbox", xmin=left, ymin=top, xmax=max(right, left + 1), ymax=max(bottom, top + 1))
        ElementTree.indent(root)
        ElementTree.ElementTree(root).write(each.file.with_suffix(".xml"), "utf-8")


FORMATS = {"coco": ("", _write_coco), "yolo": ("images", _write_yolo), "voc": ("", _write_voc)}
"""Each with the folder of its pictures."""
