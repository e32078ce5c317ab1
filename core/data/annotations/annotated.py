"""A picture with its annotations, which become boxes once it is read and its size is known."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...arrays import Picture
from ...boxes import Box, areas, clipped, corners_of, iou
from ...errors import InputNote, PictureError
from ...pictures.folders import Skip
from ...pictures.region import Region
from ...pictures.sizes import check_file_size
from ...pictures.stills import as_picture, read_picture, upright_size
from ...text import counted
from ..archives import Member
from ..examples import Example
from .entry import SHARES, Annotation

MIN_INSIDE = 0.5
"""A box of which the region cuts off more is dropped."""

SAME_OBJECT_IOU = 0.8
"""Boxes from two files that overlap so much mark one object. Formats round differently."""


@dataclass(frozen=True)
class AnnotatedPicture:
    path: Path | Member | Picture
    annotations: Sequence[Annotation]
    size: tuple[float, float] | None
    """The size that the annotations were made at. Where neither it nor they say, the picture's."""
    skip: Skip = field(repr=False)

    @property
    def boxes(self) -> Sequence[Annotation]:
        return [each for each in self.annotations if not each.crowd]

    def digest(self) -> bytes | None:
        return Example("", self.path).digest()

    def read(self) -> tuple[Picture, list[Box[str]], list[Box[str]]]:
        """The upright picture, its boxes, and its crowds. One whose boxes are all bad raises PictureError."""
        picture, kept, _ = self._read()
        return picture, [box for each, box in kept if not each.crowd], [box for each, box in kept if each.crowd]

    def read_outlines(self) -> tuple[Picture, list[tuple[Box[str], np.ndarray]]]:
        """Each box comes with its polygon, as (corners, 2) shares of the picture. A plain box has no corners."""
        picture, kept, outlines = self._read()
        return picture, [(box, outline) for (each, box), outline in zip(kept, outlines, strict=True) if not each.crowd]

    def _read(self) -> tuple[Picture, list[tuple[Annotation, Box[str]]], list[np.ndarray]]:
        picture, size, orientation = self._opened()
        kept: list[tuple[Annotation, Box[str]]] = []
        outlines = []
        for each in self.annotations:
            stated = each.size or self.size or size
            points = np.reshape([*each.corners, *each.outline], (-1, 2)) / stated
            # Some tools ignore the EXIF orientation, which shows in the size that they state.
            if orientation > 4 and stated != SHARES and (stated[0] - stated[1]) * (size[0] - size[1]) < 0:
                points = np.where([orientation in (6, 7), orientation in (7, 8)], 1 - points[:, ::-1], points[:, ::-1])
            if not (corners := clipped(points[:2])):
                self.skip(PictureError(f"Left out {each.where}: its box is empty, or lies outside the picture."))
            elif not (repeated := _repeated(each, box := Box(each.label, corners), kept)):
                kept.append((each, box))
                outlines.append(points[2:])
            elif repeated.label != each.label:
                names = f"it calls “{each.label}” what {repeated.where} calls “{repeated.label}”"
                self.skip(PictureError(f"Left out {each.where}: {names}."))
        if self.annotations and not kept:
            raise PictureError(f"Left out {self._name}, since none of its annotations can be used.")
        return picture, kept, outlines

    def read_within(self, region: Region, skip: Skip | None = None) -> tuple[Picture, list[Box[str]]]:
        """`skip` is told of the boxes that the region cuts off."""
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
        if skip and (lost := len(boxes) - len(kept)):
            skip(InputNote(f"Left out {counted(lost, 'box')} of {self._name}, for lying outside the region."))
        return region.cut(picture), kept

    @property
    def _name(self) -> str:
        return "the picture" if isinstance(self.path, np.ndarray) else str(self.path)

    def _opened(self) -> tuple[Picture, tuple[int, int], int]:
        if isinstance(self.path, np.ndarray):
            return as_picture(self.path), (self.path.shape[1], self.path.shape[0]), 1
        if isinstance(self.path, Member):
            check_file_size(self.path.size, str(self.path))
        with contextlib.nullcontext(self.path) if isinstance(self.path, Path) else self.path.unpacked() as file:
            return read_picture(file, str(self.path), self.path), *upright_size(file)


def _repeated(annotation: Annotation, box: Box[str], kept: Sequence[tuple[Annotation, Box[str]]]) -> Annotation | None:
    """The annotation in another file that marks the same object, with the same label if there is such a one."""
    if not (others := [pair for pair in kept if pair[0].source != annotation.source]):
        return None
    ious = iou(corners_of([box]), corners_of([other for _, other in others]))[0]
    same = [other for (other, _), iou in zip(others, ious, strict=True) if iou > SAME_OBJECT_IOU]
    return max(same, key=lambda other: other.label == annotation.label, default=None)
