"""Places that look like a taught object and have no box. Taught as background, they would cancel the boxes."""

import numpy as np

from ...arrays import Features
from ...backbones.grids import neighbourhoods
from ...heads.geometry import unit
from .regression import box_offsets

MIN_LIKENESS = 0.65
"""From 0 for the picture's median patch to 1 for the middle of the box itself."""
CROWDED, CROWDED_LIKENESS = 0.15, 0.2
"""Where look-alikes cover so much of a picture, its median patch is partly object too, and less likeness is enough."""


def templates_of(grid: Features, corners: Features) -> Features:
    """One for each box, scaled so that its product with the box's own middle is 1 on average: (boxes, dim)."""
    offsets, sides = box_offsets(grid.shape, corners)
    middles = np.prod(np.abs(offsets) < np.maximum(sides / 3, 0.51), axis=-1, dtype=np.float32)
    means = middles.T @ grid.reshape(len(middles), -1) / np.maximum(middles.sum(axis=0), 1)[:, None]
    return unit(means) / np.maximum(np.linalg.norm(means, axis=-1, keepdims=True), 1e-6)


def look_alikes(grid: Features, corners: Features, templates: Features) -> np.ndarray:
    """Whether each patch is one. `corners` are all the boxes drawn, "not this" included, which are never left out."""
    offsets, sides = box_offsets(grid.shape, corners)
    away = np.abs(offsets) - sides / 2
    likeness = grid @ templates.T
    usual = np.minimum(np.median(likeness, axis=(0, 1)), 0.9) if len(templates) else 0
    likeness = ((likeness - usual) / (1 - usual)).max(axis=-1, initial=0)
    # The patches that touch a box take on its looks.
    likeness[(away < 1).all(axis=-1).any(axis=-1).reshape(likeness.shape)] = 0
    alike = _widened(likeness > MIN_LIKENESS)
    if alike.mean() > CROWDED:
        alike = _widened(likeness > CROWDED_LIKENESS)
    return alike.ravel() & ~(away < 0).all(axis=-1).any(axis=-1)


def _widened(mask: np.ndarray) -> np.ndarray:
    return np.any(neighbourhoods(mask), axis=0)
