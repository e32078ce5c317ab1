"""From a patch grid to boxes. Each patch votes for a box and a class, and votes that agree are averaged."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Features
from ...backbones.grids import cell_centres, neighbourhoods
from ...boxes import areas, iou

DIM, NEIGHBOUR_DIM = 384, 128
ROW_DIM = DIM + 4 * NEIGHBOUR_DIM + 1

# Unlike a Generator, a RandomState draws the same numbers in every release of NumPy.
PROJECTION = np.linalg.qr(np.random.RandomState(0).randn(DIM, NEIGHBOUR_DIM)).Q.astype(np.float32)

MIN_HEAT, MAX_VOTERS, MAX_OBJECTS = 0.05, 400, 100
AGREEING, SUPPRESSED = 0.6, 0.35
"""Of intersection over union."""
LOG_SIDES = -1.0, 4.5
MIN_CELLS_IN_BOX = 4.0


@dataclass(frozen=True, eq=False)
class Candidates:
    corners: Features
    """(candidates, 4), as shares of the picture."""
    objectness: Features
    """Descending. About 0.5 for an object like those taught."""
    votes: Features
    """(candidates, classes): estimates of the one-hot labels."""


def rows_of(grid: Features) -> Features:
    """Each patch, with its neighbours above, left, right and below in brief, and a 1: (patches, ROW_DIM)."""
    neighbours = neighbourhoods(grid @ PROJECTION)[1::2]
    return np.concatenate([grid, *neighbours, np.ones_like(grid[..., :1])], axis=-1).reshape(-1, ROW_DIM)


@dataclass(frozen=True, eq=False)
class Locator:
    weights: Features
    """(ROW_DIM, 5 + classes): the heat, the way to the box's centre in its own sides, its log sides, and the votes."""

    def find(self, grid: Features) -> Candidates:
        rows, columns = grid.shape[:2]
        prediction = rows_of(grid) @ self.weights
        voters = np.argsort(-prediction[:, 0])[: min(MAX_VOTERS, int((prediction[:, 0] > MIN_HEAT).sum()))]
        heat, offsets, log_sides, votes = np.split(prediction[voters], [1, 3, 5], axis=1)
        sides = np.exp(log_sides.clip(*LOG_SIDES)) / [columns, rows]
        centres = cell_centres(rows, columns)[voters] + offsets * sides
        proposed = np.hstack([centres - sides / 2, centres + sides / 2]).clip(0, 1).astype(np.float32)

        agreeing = np.maximum(iou(proposed, proposed) > AGREEING, np.eye(len(heat))) * heat.T
        shares = agreeing * heat.T / (agreeing * heat.T).sum(axis=1, keepdims=True)
        corners = shares @ proposed
        # A stray hot patch is no object. The rest of its box must agree.
        backing = agreeing.sum(axis=1) / np.maximum(areas(corners) * rows * columns, MIN_CELLS_IN_BOX)
        objectness = np.sqrt(heat[:, 0] * backing)
        kept = _suppressed(corners, objectness)
        return Candidates(corners[kept], objectness[kept], shares[kept] @ votes)


def _suppressed(corners: Features, scores: Features) -> list[int]:
    """Non-maximum suppression. Returns what is left, the best first."""
    kept, free, covered = [], areas(corners) > 0, iou(corners, corners) > SUPPRESSED
    for at in np.argsort(-scores).tolist():
        if free[at]:
            kept.append(at)
            free &= ~covered[at]
    return kept[:MAX_OBJECTS]
