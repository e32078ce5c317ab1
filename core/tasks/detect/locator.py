"""From a patch grid to boxes. Each patch votes for a box and a class, and votes that agree are averaged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Features
from ...backbones.grids import cell_centres, neighbourhoods
from ...boxes import areas, iou
from ...pictures.opencv import cv2

DIM, NEIGHBOUR_DIM = 384, 128
ROW_DIM = DIM + 4 * NEIGHBOUR_DIM + 1

# Unlike a Generator, a RandomState draws the same numbers in every release of NumPy.
PROJECTION = np.linalg.qr(np.random.RandomState(0).randn(DIM, NEIGHBOUR_DIM)).Q.astype(np.float32)

MIN_HEAT, BAND = 0.05, 256
AGREEING, SUPPRESSED = 0.6, 0.35
"""Of intersection over union."""
LOG_SIDES = -1.0, 4.5
MIN_CELLS_IN_BOX = 4.0
SPREAD, MIN_SIDE = 0.25, 2.0
"""The heat around a box's centre spreads over so much of its sides, which count as at least so many cells."""
REACH = 0.7
"""From a box's centre, in its sides: how far the heat is compared with what a taught box has."""


@dataclass(frozen=True, eq=False)
class Candidates:
    corners: Features
    """(candidates, 4), as shares of the picture."""
    objectness: Features
    """Descending. About 0.5 for an object like those taught."""
    votes: Features
    """(candidates, classes): estimates of the one-hot labels."""
    zooms: Features
    """Of the grid on which each was found."""
    cells: Features
    """Each one's mean side on that grid."""

    def __getitem__(self, chosen: np.ndarray) -> "Candidates":
        return Candidates(*(column[chosen] for column in vars(self).values()))

    @staticmethod
    def joined(parts: Sequence["Candidates"]) -> "Candidates":
        if not parts:
            return Candidates(np.zeros((0, 4)), np.zeros(0), np.zeros((0, 0)), np.zeros(0), np.zeros(0))
        return Candidates(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def rows_of(grid: Features) -> Features:
    """Each patch, with its neighbours above, left, right and below in brief, and a 1: (patches, ROW_DIM)."""
    neighbours = neighbourhoods(grid @ PROJECTION)[1::2]
    return np.concatenate([grid, *neighbours, np.ones_like(grid[..., :1])], axis=-1).reshape(-1, ROW_DIM)


@dataclass(frozen=True, eq=False)
class Locator:
    weights: Features
    """(ROW_DIM, 5 + classes): the heat, the way to the box's centre in its own sides, its log sides, and the votes."""

    def find(self, grid: Features, least: float = 0.0, zoom: float = 1.0) -> Candidates:
        """Those whose objectness is above `least`."""
        rows, columns = grid.shape[:2]
        prediction = rows_of(grid) @ self.weights
        voters = np.flatnonzero(prediction[:, 0] > MIN_HEAT)
        heat, offsets, log_sides, votes = np.split(prediction[voters], [1, 3, 5], axis=1)
        sides = np.exp(log_sides.clip(*LOG_SIDES)) / [columns, rows]
        centres = cell_centres(rows, columns)[voters] + offsets * sides
        proposed = np.hstack([centres - sides / 2, centres + sides / 2]).clip(0, 1).astype(np.float32)

        corners, votes, agreement = _averaged(proposed, votes, heat[:, 0])
        # A stray hot patch is no object. The rest of its box must agree.
        backing = agreement / np.maximum(areas(corners) * rows * columns, MIN_CELLS_IN_BOX)
        objectness = np.sqrt(heat[:, 0] * backing)
        sized = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]).tolist()
        kept = np.array(cv2.dnn.NMSBoxes(sized, (objectness * (areas(corners) > 0)).tolist(), least, SUPPRESSED), int)
        corners = corners[kept]
        objectness = objectness[kept] * _peakedness(prediction[:, 0].reshape(rows, columns).clip(0), corners)
        cells = np.sqrt(areas(corners) * rows * columns)
        found = Candidates(corners, objectness, votes[kept], np.full(len(kept), zoom), cells)
        return found[np.argsort(-objectness)[: (objectness > least).sum()]]


def _peakedness(heat: Features, corners: Features) -> Features:
    """From 0 to 1: the squared cosine between the heat around each box and the bell that a taught box has.

    A part of an object has heat all around it, and a group has several peaks.
    """
    windows, bells = [], []
    for axis, count in enumerate(heat.shape[::-1]):
        start, end = corners[:, axis, None] * count, corners[:, axis + 2, None] * count
        side, away = np.maximum(end - start, MIN_SIDE), np.abs(np.arange(count) + 0.5 - (start + end) / 2)
        windows.append((REACH * side - away + 0.5).clip(0, 1))
        bells.append(np.exp(-np.square(away / side) / (2 * SPREAD**2)))
    (across, down), (bell_across, bell_down) = windows, bells
    product = ((down * bell_down) @ heat * across * bell_across).sum(axis=1)
    bell = (across * bell_across**2).sum(axis=1) * (down * bell_down**2).sum(axis=1)
    return product**2 / (bell * (down @ heat**2 * across).sum(axis=1) + 1e-9)


def _averaged(proposed: Features, votes: Features, heat: Features) -> tuple[Features, Features, Features]:
    """For each voter, the mean box and the mean votes of those that agree with it, and the sum of their heat."""
    ballots = np.hstack([proposed, votes])
    means, agreement = np.empty_like(ballots), np.empty_like(heat)
    for start in range(0, len(heat), BAND):  # The voters come row by row, so a band meets only those beside it.
        band = slice(start, start + BAND)
        near = np.flatnonzero((proposed[:, 1] <= proposed[band, 3].max()) & (proposed[:, 3] >= proposed[band, 1].min()))
        itself = np.arange(len(heat))[band, None] == near
        agreeing = ((iou(proposed[band], proposed[near]) > AGREEING) | itself) * heat[near]
        weights = agreeing * heat[near]
        means[band], agreement[band] = weights @ ballots[near] / weights.sum(axis=1)[:, None], agreeing.sum(axis=1)
    return means[:, :4], means[:, 4:], agreement
