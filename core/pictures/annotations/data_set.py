"""Pairing the pictures of a folder or an archive with their annotation files."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import InputNote, PictureError, UsageError
from ...text import counted, listed
from ..archives import Member
from ..examples import listing_of
from ..folders import Skip
from ..layouts.listing import Listing, Parts
from ..layouts.splits import placed, split_of
from .annotated import AnnotatedPicture, PictureIndex
from .readers import Entry, YoloClasses, read_coco, read_voc, read_yolo, read_yolo_classes

_CLASS_LIST = re.compile(r".*\.(ya?ml|names)|(classes|labels|labelmap)\.txt|_darknet\.labels", re.IGNORECASE)
_LAYOUT_FOLDER = re.compile(r"(jpeg)?(images?|imgs?)|obj_\w+_data|data", re.IGNORECASE)
Files = Listing[Path | Member]


@dataclass(frozen=True)
class _Found:
    picture: Parts
    source: Parts
    entry: Entry

    @property
    def split(self) -> str | None:
        named = [split_of(name, alone=True) for name in (*self.picture[-2::-1], *self.source[-2::-1])]
        return next(filter(None, named), None) or (
            split_of(self.source[-1]) if self.source[-1].endswith(".json") else None
        )


def implies_detection(place: Path) -> bool:
    """Class folders are for classifying, whatever annotation files lie in them."""
    with contextlib.suppress(PictureError):
        files = _files(place, lambda _: None)
        if not (found := _paired(files, lambda _: None)) or not any(each.entry.annotations for each in found):
            return False
        if any(each.source[-1].lower().endswith(".json") for each in found):
            return True
        folders = {own.folders[0] for own in placed(files.pictures).values() if own.folders}
        return len([name for name in folders if not (_LAYOUT_FOLDER.fullmatch(name) or split_of(name))]) < 2
    return False


def annotated_pictures(place: Path, skip: Skip, *, test: bool = False) -> list[AnnotatedPicture]:
    """All but the test part. With `test`, the test part, or else the validation part, or else all."""
    try:
        files = _files(place, skip)
    except PictureError as error:
        skip(error)
        return []
    faults: list[PictureError] = []
    found = _paired(files, faults.append)
    for fault in faults:
        skip(fault)
    if not (found or faults):
        raise UsageError(
            f"{place} has no pictures with boxes. Give a folder or a zip of COCO, YOLO or Pascal VOC data."
        )
    bare = files.pictures.keys() - {each.picture for each in found}
    names = sorted("/".join(path) for path in bare if not any(part.startswith("Segmentation") for part in path))
    if names and place.suffix.lower() != ".json":
        skip(
            InputNote(f"Left out {counted(len(names), 'picture')} of {place} with no annotations: {listed(names, 3)}.")
        )
    tests, others = ([each for each in found if (each.split == "test") == wanted] for wanted in (True, False))
    if test:
        found = tests or [each for each in found if each.split == "validation"] or found
    elif tests and others:
        found = others
        skip(InputNote(f"Left out the test part of {place}, {counted(len(tests), 'picture')}, to try it on."))
    return [
        AnnotatedPicture(files.pictures[each.picture], each.entry.annotations, each.entry.size, skip) for each in found
    ]


def _files(place: Path, skip: Skip) -> Files:
    """A COCO file may be given by itself. Its pictures lie beside it, or beside its folder of annotations."""
    if place.suffix.lower() != ".json" or not place.is_file():
        return listing_of(place, skip)
    path = place.absolute()
    root = path.parent.parent if path.parent.name.lower() == "annotations" else path.parent
    return replace(listing_of(root, skip), others={path.relative_to(root).parts: place})


def _paired(files: Files, skip: Skip) -> list[_Found]:
    """Where one picture is annotated in several formats, COCO comes first, and YOLO last."""
    index, found = PictureIndex(files.pictures), dict[Parts, _Found]()
    class_lists = _class_lists(files, skip)
    for suffix in (".json", ".xml", ".txt"):
        for path, file in files.others.items():
            if not path[-1].lower().endswith(suffix) or _CLASS_LIST.fullmatch(path[-1]):
                continue
            twin = index.find(path[-1], path)
            if twin in found or (suffix == ".txt" and not twin):
                continue
            with _reading(file, skip):
                if suffix == ".json":
                    pairs = [
                        (index.find(each.name, path), each) for each in read_coco(file.read_bytes(), str(file), skip)
                    ]
                elif suffix == ".xml":
                    entry = read_voc(file.read_bytes(), str(file), skip)
                    pairs = [(twin or index.find(entry.name, path), entry)] if entry else []
                else:
                    classes = class_lists.get(max(class_lists, key=lambda other: _nearness(other, path), default=()))
                    data = file.read_bytes()
                    boxes = list(read_yolo(data, classes, str(file), skip))
                    # A picture none of whose lines can be read is not one of an empty scene.
                    pairs = [(twin, Entry("", (1, 1), boxes))] if boxes or not data.decode("utf-8-sig").strip() else []
                found |= {
                    picture: _Found(picture, path, entry)
                    for picture, entry in pairs
                    if picture and picture not in found
                }
                if missing := [entry.name for picture, entry in pairs if not picture]:
                    skip(
                        PictureError(
                            f"{file} lists {counted(len(missing), 'picture')} not found: {listed(missing, 3)}."
                        )
                    )
    return [found[path] for path in files.pictures if path in found]


def _class_lists(files: Files, skip: Skip) -> dict[Parts, YoloClasses]:
    lists = {}
    for path, file in files.others.items():
        if _CLASS_LIST.fullmatch(path[-1]):
            with _reading(file, skip):
                lists[path] = read_yolo_classes(path[-1], file.read_bytes())
    if not lists and files.place.is_dir():  # One part of a data set may be given by itself.
        for file in files.place.absolute().parent.glob("data*.yaml"):
            with _reading(file, skip):
                lists["..", file.name] = read_yolo_classes(file.name, file.read_bytes())
    return {path: classes for path, classes in lists.items() if classes}


def _nearness(first: Parts, second: Parts) -> tuple[int, int]:
    shared = next((at for at, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1]), 0)
    return shared, -len(first)


@contextlib.contextmanager
def _reading(file: Path | Member, skip: Skip) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        skip(PictureError(f"Cannot read {file}: it is not UTF-8 text. Save it as UTF-8."))
    except (OSError, ValueError, RecursionError, PictureError) as error:
        skip(PictureError(f"Cannot read {file}: {str(getattr(error, 'strerror', None) or error).rstrip('.')}."))
