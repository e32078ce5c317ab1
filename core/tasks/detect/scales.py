"""The grids on which a picture is searched, and the merging of what each finds.

The locator knows objects from about half to one and a half times as many cells as it was taught. So a smaller object
is found on a finer grid, and a larger one on a coarser grid.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Features
from ...boxes import areas, corners_of, intersections, iou
from ...project.contents import Scene
from .augmentations import PATCHES, cells_of, zoom_of
from .locator import SUPPRESSED, Candidates

STEPS, MAX_ZOOM = (1 / 3, 0.58, 1.0, 2.5), 4.0
"""Of the taught zoom."""
MOVING_PATCHES, MOVING_CELLS = 400, 1.7
"""While the scene moves, a CPU takes so many patches, or more if the usual object would have fewer cells."""

FINER = 0.9
"""A finer grid has more places in which to be wrong, so its finds count for less, and its large ones still less."""
SMALL = 0.8
"""Of the smallest tenth of the taught boxes. Below that, a finer grid sees an object better."""
AS_TAUGHT, LARGE = 1.2, 1.1
"""Against its rivals, a box of a taught size on the taught grid counts for more."""
MIN_CELLS, SEVERAL = 1.5, 0.2
SAME, PART = 0.4, 0.65
"""Boxes with a higher IoU than the first are averaged. One with more than the second inside another is its part."""
AGREEMENT, SHARPNESS = 0.3, 4.0
SURE = 2.0
"""In thresholds."""


@dataclass(frozen=True, eq=False)
class Scales:
    home: float = 1.0
    """The zoom at which most boxes were taught."""
    zooms: Sequence[float] = (1.0,)
    """Ascending."""
    small: float = 1.0
    large: float = math.inf
    """In cells: where the taught boxes begin and end."""
    moving: float = 1.0
    """The share of each grid's patches that is kept while the scene moves."""
    inner: Sequence[bool] = ()
    """For each class, whether it was taught inside other objects, as a cap is inside a bottle's box."""

    @classmethod
    def of(cls, scenes: Sequence[Scene], numbers: Sequence[int]) -> "Scales":
        taught = [(zoom_of(each), cells_of([box for box in each.boxes if box.label])) for each in scenes]
        zooms = np.concatenate([np.full(len(cells), zoom) for zoom, cells in taught])
        cells = np.concatenate([cells for _, cells in taught])
        home = float(np.quantile(zooms, 0.5, method="lower"))
        ladder = [min(home * step, MAX_ZOOM) for step in STEPS]
        enough = max(MOVING_PATCHES, PATCHES * (MOVING_CELLS / float(np.median(cells))) ** 2)
        return cls(
            home,
            [*ladder[:-1], max(ladder[-1], float(zooms.max()))],
            SMALL * float(np.quantile(zooms * cells, 0.1)),
            float(np.quantile(zooms * cells, 0.9)),
            min(enough / home**2, MOVING_PATCHES) / PATCHES,
            _inner(scenes, numbers),
        )

    def patches(self, zoom: float, *, moving: bool = False) -> float:
        return PATCHES * zoom**2 * (self.moving if moving else 1)

    def merged(self, found: Mapping[float, Candidates], threshold: float) -> Candidates:
        """From the finds at each zoom. The surest box of an object stays, and its doubles, parts and groups go."""
        every = Candidates.joined(list(found.values()))
        if len(found) == 1 or not len(every.corners):
            return every
        corners, zooms = every.corners, every.zooms
        fit = np.where(zooms < max(found), np.minimum(every.cells / self.small, 1), 1)
        fit *= np.where(zooms > self.home, FINER * np.minimum(self.large / every.cells, 1), 1)
        objectness = (every.objectness * fit).astype(np.float32)

        overlap, other = iou(corners, corners), zooms[:, None] != zooms
        inner = np.array(self.inner)[every.votes.argmax(axis=1)]
        within = intersections(corners, corners) > PART * np.minimum.outer(areas(corners), areas(corners))
        covered = (overlap > SUPPRESSED) | (within & other & (inner[:, None] == inner))
        # A whole object shows on two neighbouring grids. A part or a group seldom does.
        backing = (((overlap > SAME) & other) * objectness).max(axis=1) / objectness.max()
        as_taught = (zooms == self.home) & (every.cells >= self.small) & (every.cells <= self.large * LARGE)
        standing = objectness * np.where(as_taught, AS_TAUGHT, 1)
        kept = _unsuppressed(covered, standing * (1 + AGREEMENT * backing))

        weights = (overlap[kept] > SAME) * standing**SHARPNESS
        weights /= weights.sum(axis=1, keepdims=True)
        # Objects mostly come at one size. Another grid is believed as far as its best find is sure.
        best = (~other[kept][:, kept] * objectness[kept]).max(axis=1) / max(objectness.max(), SURE * threshold)
        objectness = objectness[kept] * np.where(zooms[kept] == self.home, 1, best)
        merged = Candidates(weights @ corners, objectness, weights @ every.votes, zooms[kept], every.cells[kept])
        return merged[np.argsort(-objectness, kind="stable")]

    def at_limit(self, found: Candidates) -> bool:
        """Whether several are small even on the finest grid, so that any smaller ones would be missed."""
        small = (found.zooms == self.zooms[-1]) & (found.cells < max(self.small, MIN_CELLS))
        return bool(small.sum() > SEVERAL * len(small))


def _unsuppressed(covered: np.ndarray, scores: Features) -> list[int]:
    kept, free = [], np.ones(len(scores), bool)
    for at in np.argsort(-scores).tolist():
        if free[at]:
            kept.append(at)
            free &= ~covered[at]
    return kept


def _inner(scenes: Sequence[Scene], numbers: Sequence[int]) -> list[bool]:
    """Most of such a class's boxes lie in a box of another class."""
    balance = dict.fromkeys(numbers, 0)
    for boxes in ([box for box in scene.boxes if box.label] for scene in scenes):
        corners, labels = corners_of(boxes), np.array([box.label for box in boxes])
        sizes = areas(corners)[:, None]
        inside = (intersections(corners, corners) > PART * sizes) & (sizes < sizes.T) & (labels[:, None] != labels)
        for label, is_inside in zip(labels.tolist(), inside.any(axis=1), strict=True):
            balance[label] += 1 if is_inside else -1
    return [count > 0 for count in balance.values()]
