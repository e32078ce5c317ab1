"""What the three formats have in common."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from ...arrays import Picture
from ...boxes import Box, areas, clipped
from ...errors import PictureError
from ..archives import Member
from ..examples import Example
from ..folders import Skip
from ..layouts.listing import Parts
from ..names import class_name
from ..region import Region
from ..sizes import check_file_size
from ..stills import as_picture, read_picture, upright_size

MIN_INSIDE = 0.5
"""A box of which the region cuts off more is dropped."""


@dataclass(frozen=True)
class Annotation:
    label: str
    corners: tuple[float, ...]
    """In the units of the picture's `size`."""
    where: str
    """Its place in its file, for messages."""
    crowd: bool = False
    """COCO's mark for a heap of objects that were not boxed one by one."""

    @staticmethod
    def around(label: object, points: Iterable[object], where: str, crowd: bool = False) -> "Annotation":
        """`points` has x and y in turn: two corners, or a polygon. Raises ValueError or TypeError."""
        numbers = [float(str(number).replace(",", ".")) for number in points]
        if len(numbers) < 4 or len(numbers) % 2 or not all(map(math.isfinite, numbers)):
            raise ValueError("its coordinates are incomplete")
        if label is None or not str(label).strip():
            raise ValueError("it has no class")
        across, down = numbers[::2], numbers[1::2]
        return Annotation(class_name(str(label)), (min(across), min(down), max(across), max(down)), where, crowd)


@dataclass(frozen=True)
class AnnotatedPicture:
    path: Path | Member | Picture
    annotations: Sequence[Annotation]
    size: tuple[float, float] | None
    """The width and height that the annotations were made at. None takes the upright picture's."""
    skip: Skip = field(repr=False)

    @property
    def boxes(self) -> Sequence[Annotation]:
        return [each for each in self.annotations if not each.crowd]

    def digest(self) -> bytes | None:
        return Example("", self.path).digest()

    def read(self) -> tuple[Picture, list[Box[str]], list[Box[str]]]:
        """The upright picture, its boxes, and its crowds."""
        picture, size, orientation = self._opened()
        stated = self.size or size
        # Some tools ignore the EXIF orientation, which shows in the size that they state.
        as_stored = orientation > 4 and self.size != (1, 1) and (stated[0] - stated[1]) * (size[0] - size[1]) < 0
        boxes, crowds = [], []
        for each in self.annotations:
            points = np.reshape(each.corners, (2, 2)) / stated
            if as_stored:
                points = np.where([orientation in (6, 7), orientation in (7, 8)], 1 - points[:, ::-1], points[:, ::-1])
            if corners := clipped(points):
                (crowds if each.crowd else boxes).append(Box(each.label, corners))
            else:
                self.skip(PictureError(f"Left out {each.where}: its box is empty, or lies outside the picture."))
        return picture, boxes, crowds

    def read_within(self, region: Region) -> tuple[Picture, list[Box[str]]]:
        picture, boxes, _ = self.read()
        if not region.stills:
            return picture, boxes
        size = picture.shape[1::-1]
        start, sides = np.reshape(region.box(*size), (2, 2)) / size
        moved = [(box.label, ((np.reshape(box.corners, (2, 2)) - start) / sides).ravel()) for box in boxes]
        kept = [
            Box(label, cut)
            for label, whole in moved
            if (cut := clipped(whole)) and areas(np.array(cut)) > MIN_INSIDE * areas(whole)
        ]
        return region.cut(picture), kept

    def _opened(self) -> tuple[Picture, tuple[int, int], int]:
        if isinstance(self.path, np.ndarray):
            return as_picture(self.path), (self.path.shape[1], self.path.shape[0]), 1
        if isinstance(self.path, Member):
            check_file_size(self.path.size, str(self.path))
        with contextlib.nullcontext(self.path) if isinstance(self.path, Path) else self.path.unpacked() as file:
            return read_picture(file, str(self.path), self.path), *upright_size(file)


class PictureIndex:
    """Finds the picture that an annotation file means, though its path may be that of another computer."""

    def __init__(self, pictures: Iterable[Parts]) -> None:
        self._by_stem: defaultdict[str, list[Parts]] = defaultdict(list)
        for path in pictures:
            self._by_stem[_stem(path[-1])].append(path)

    def find(self, name: str, near: Parts) -> Parts | None:
        """Of several with that name, the one whose folders are most like the name's own, or those of `near`."""
        *folders, file = name.replace("\\", "/").split("/")
        found = self._by_stem.get(_stem(file)) or self._by_stem.get(_stem(unquote(file)), [])
        words = {*near[:-1], *_stem(near[-1]).split("_")}

        def likeness(path: Parts) -> tuple[int, bool, int, int]:
            return len({*folders} & {*path[:-1]}), path[-1] == file, len(words & {*path[:-1]}), -len(path)

        return max(found, key=likeness, default=None)


def stated_size(width: object, height: object) -> tuple[float, float] | None:
    """labelImg writes 0 for a picture that it could not measure."""
    with contextlib.suppress(ValueError):
        if 0 < (across := float(str(width))) < math.inf and 0 < (down := float(str(height))) < math.inf:
            return across, down
    return None


def _stem(name: str) -> str:
    return class_name(name.rpartition(".")[0] or name).casefold()
