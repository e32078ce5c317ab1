"""Finding the part on a coarse grid, so that the fine one is spent on the part alone, wherever and however it lies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...arrays import Features
from ...backbones.grids import cell_centres, neighbourhoods
from ...heads.geometry import unit
from ...pictures.rotated_box import RotatedBox

Cells = NDArray[np.bool_]

COARSE_PATCHES = 130

SURELY_PART = 0.5, 0.75
"""A mask's values from the first to the second count more and more towards the pose."""
OUTLYING = 2.4, 3.0
"""In standard deviations from the part's centre. What lies farther is something else."""
SIDE = 4.6
"""Of the cut, in standard deviations."""
MIN_ELONGATIONS = 1.15, 1.55
"""A rounder part has no clear axis, and is not turned level. A project of oblong parts takes the first, and one of
round parts the second. With one limit for both, noise would decide how a part near that limit is cut."""
GROWN = 0.4, 0.8
"""Likewise towards the weight of a patch, once the mask has been grown to take in the part's edge."""
INNER = 0.3, 0.4
"""The middle of the cut counts whatever the mask says, since that may be where a piece is missing."""
EDGE = -0.01, 0.01
"""A patch counts if its centre lies in the picture."""
CUT_OFF, SEAM, SEAM_WEIGHT = (0.0, 0.02), (0.02, 0.08), 0.5
"""A part that covers more of the picture's border than any good shot did is cut off. Even a good one then looks
unusual along that seam, where its patches count for less. Its colours and its size still count in full."""
PLAIN_COSINES = 0.8, 0.9
"""Between the middle of a picture and its border. Above these it shows a surface, all of which is the part."""
MASK_PENALTY = 1.0
BENCH_WEIGHT, FINE_PART = 0.4, (0.2, 0.6)
MIDDLE_SPREAD, GROWING_STEPS = 0.25, 24


def ramp(values: Features, ends: tuple[float, float]) -> Features:
    return ((values - ends[0]) / (ends[1] - ends[0])).clip(0, 1)


def mask_of(grid: Features) -> Features:
    """Of a shot, from 0 to 1: what is like its middle and unlike its border. Returns (rows, columns)."""
    shape, patches = grid.shape[:2], grid.reshape(-1, grid.shape[-1])
    border = border_of(shape).ravel()
    middle = _middle(shape) * ~border
    centred = patches - patches.mean(axis=0)
    mask, masses = middle, middle**2
    for _ in range(4):
        likeness = centred @ (masses @ centred / masses.sum() - centred[border].mean(axis=0))
        mask = (likeness - likeness.min()) / max(np.ptp(likeness), 1e-6)
        masses = middle * (ramp(mask, (0.3, 0.7)) + 1e-6)
    cosine = unit(ramp(mask, SURELY_PART) @ patches) @ unit(ramp(1 - mask, SURELY_PART) @ patches)
    return np.maximum(mask, ramp(cosine, PLAIN_COSINES)).reshape(shape).astype(np.float32)


@dataclass(frozen=True, eq=False)
class PartFinder:
    """Learns the shots' masks, so that it passes over clutter that they never showed, and can find nothing at all."""

    direction: Features
    offset: float
    area: float
    """The smallest share of a picture that a good part has covered."""
    min_elongation: float
    """One of `MIN_ELONGATIONS`."""
    border: float
    """The largest share of a picture's border that a good part has covered."""

    @staticmethod
    def fit(grids: Sequence[Features], masks: Sequence[Features]) -> "PartFinder":
        patches = np.concatenate([grid.reshape(-1, grid.shape[-1]) for grid in grids])
        targets, mean = np.concatenate([mask.ravel() for mask in masks]), patches.mean(axis=0)
        centred = patches - mean
        gram = centred.T @ centred + MASK_PENALTY * len(grids) * np.eye(len(mean), dtype=np.float32)
        direction = np.linalg.solve(gram, centred.T @ targets)
        offset = float(targets.mean() - mean @ direction)
        area = min(area_of(grid @ direction + offset) for grid in grids)
        usual = np.median([_elongation(_body(without_intruders(mask), *mask.shape[::-1])[1]) for mask in masks])
        border = float(np.max([_on_border(without_intruders(mask)) for mask in masks]))
        return PartFinder(direction, offset, area, max(MIN_ELONGATIONS, key=lambda limit: abs(limit - usual)), border)

    def mask(self, grid: Features) -> Features:
        return grid @ self.direction + self.offset

    def seam_weights(self, mask: Features, margins: Features) -> Features:
        return 1 - (1 - SEAM_WEIGHT) * ramp(_on_border(mask) - self.border, CUT_OFF) * (1 - ramp(margins, SEAM))

    def focused(self, weights: Features, grid: Features) -> Features:
        """The weights of a fine grid, lowered where it shows the bench: dust matters less, but a hole still counts."""
        return weights * (BENCH_WEIGHT + (1 - BENCH_WEIGHT) * ramp(self.mask(grid), FINE_PART))


def without_intruders(mask: Features) -> Features:
    """Less whatever reaches in from the border without touching the part, such as a neighbour or a tool."""
    solid = mask > SURELY_PART[0]
    central = np.mean(neighbourhoods(mask), axis=0) * _middle(mask.shape).reshape(mask.shape)
    return mask * ~(grown(border_of(mask.shape) & solid, solid) & ~grown(central == central.max(), solid))


def border_of(shape: Sequence[int]) -> Cells:
    return np.pad(np.zeros(np.subtract(shape, 2), bool), 1, constant_values=True)


def grown(cells: Cells, within: Cells) -> Cells:
    """Cells that meet only at a corner are not joined."""
    for _ in range(GROWING_STEPS):
        cells, before = (cells | np.any(neighbourhoods(cells)[1::2], axis=0)) & within, cells
        if np.array_equal(cells, before):
            break
    return cells


def area_of(mask: Features) -> float:
    return float(ramp(mask, SURELY_PART).mean())


def _on_border(mask: Features) -> Features:
    return ramp(mask, SURELY_PART)[border_of(mask.shape)].mean()


def pose_of(mask: Features, size: Sequence[int], min_elongation: float) -> RotatedBox:
    """From the mask's moments. `size` is the picture's."""
    centre, spread = _body(mask, *size)
    (short, long), (across, down) = np.linalg.eigvalsh(spread), np.diag(spread)
    x, y = centre.tolist()
    if _elongation(spread) < min_elongation:
        return RotatedBox(x, y, SIDE * math.sqrt(across), SIDE * math.sqrt(down))
    # It jumps by half a turn at a diagonal, since most parts lie level or stand upright.
    angle = (math.atan2(2 * spread[0, 1], across - down) / 2 + math.pi / 4) % math.pi - math.pi / 4
    return RotatedBox(x, y, SIDE * math.sqrt(long), SIDE * math.sqrt(short), angle)


def weights_in(mask: Features, pose: RotatedBox, size: Sequence[int], shape: Sequence[int]) -> Features:
    """How much each cell of the fine grid belongs to the part, or touches it. `size` is the picture's."""
    wider = (mask + np.max(neighbourhoods(mask), axis=0)) / 2
    shares = cell_centres(*shape[:2])
    places = pose.place(shares) / size
    across, down = (places * mask.shape[::-1] - 0.5).T
    rows, columns = (
        (1 - np.abs(at.clip(0, count - 1)[:, None] - np.arange(count))).clip(0)
        for at, count in ((down, mask.shape[0]), (across, mask.shape[1]))
    )
    of_mask = ramp(np.vecdot(rows @ wider, columns), GROWN)
    inner = 1 - ramp(np.linalg.norm(shares - 0.5, axis=1), INNER)
    return np.maximum(of_mask, inner).reshape(shape[:2]).astype(np.float32)


def margins_of(pose: RotatedBox, size: Sequence[int], shape: Sequence[int]) -> Features:
    """How far inside the picture each cell of the fine grid lies, as a share of its side."""
    places = pose.place(cell_centres(*shape[:2])) / size
    return (0.5 - np.abs(places - 0.5).max(axis=1)).reshape(shape[:2]).astype(np.float32)


def _middle(shape: Sequence[int]) -> Features:
    return np.exp(-np.square(cell_centres(*shape) - 0.5).sum(axis=1) / (2 * MIDDLE_SPREAD**2))


def _body(mask: Features, width: int, height: int) -> tuple[Features, Features]:
    """The centre and covariance of the part, without its outliers, in a picture of this size."""
    points, masses = cell_centres(*mask.shape) * [width, height], ramp(mask, SURELY_PART).ravel() + 1e-6
    centre, spread = moments(points, masses, width / mask.shape[1])
    offsets = points - centre
    away = np.sqrt(np.vecdot(offsets @ np.linalg.inv(spread), offsets))
    return moments(points, masses * (1 - ramp(away, OUTLYING)), width / mask.shape[1])


def _elongation(spread: Features) -> float:
    return math.sqrt(np.linalg.cond(spread))


def moments(points: Features, masses: Features, cell: float) -> tuple[Features, Features]:
    centre = masses @ points / masses.sum()
    return centre, (points - centre).T * masses @ (points - centre) / masses.sum() + cell**2 / 12 * np.eye(2)
