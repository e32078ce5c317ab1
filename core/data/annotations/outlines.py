"""The shapes of an annotated picture as zones: polygons stay polygons, and boxes become rectangles."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Picture
from ...errors import PictureError, UsageError
from ...pictures.folders import Skip
from ...pictures.opencv import cv2
from ...pictures.region import Region
from ...pictures.zone import MAX_CORNERS, Points, Zone, as_points, rectangle
from ..examples import Example
from .annotated import AnnotatedPicture


def labelled_zones(annotated: AnnotatedPicture) -> tuple[Picture, list[tuple[str, Zone]]]:
    """The upright picture, and each shape's label and zone. The zones are named 1 to N, in the file's order."""
    picture, shapes = annotated.read_outlines()
    zones = []
    for number, (box, outline) in enumerate(shapes, 1):
        try:
            points = _simplified(outline.clip(0, 1)) if len(outline) > 2 else rectangle(box.corners)
            zones.append((box.label, Zone(str(number), points)))
        except UsageError as error:
            annotated.skip(PictureError(f"Left out shape {number} of {annotated.path}. {error}"))
    return picture, zones


def _simplified(points: np.ndarray) -> Points:
    """An outline that was traced from a mask has a corner for every pixel."""
    tolerance = 0.001
    while len(points) > MAX_CORNERS:
        points, tolerance = cv2.approxPolyDP(points.astype(np.float32), tolerance, True), 2 * tolerance
    return as_points(points)


@dataclass(frozen=True, kw_only=True)
class ShapeExample(Example):
    """One shape of an annotated picture, as a picture of its class."""

    zone: Zone
    read: Callable[[], Picture]

    def pictures(self, region: Region) -> Iterator[Picture]:
        yield self.zone.region.cut(self.read())

    def digest(self) -> None:
        return None


def shape_examples(pictures: Sequence[AnnotatedPicture], skip: Skip) -> tuple[list[Zone], list[ShapeExample]]:
    """The zones of the first picture that has any, and an example for every shape."""
    # Only one picture is in memory at a time, and what is wrong with it is said once.
    read = functools.lru_cache(1)(lambda at: replace(pictures[at], skip=lambda error: None).read()[0])
    first, examples = [], []
    for at, annotated in enumerate(pictures):
        try:
            _, shapes = labelled_zones(annotated)
        except PictureError as error:
            skip(error)
            continue
        first = first or [zone for _, zone in shapes]
        examples += [
            ShapeExample(label, annotated.path, zone=zone, read=functools.partial(read, at)) for label, zone in shapes
        ]
    return first, examples
