"""The ridge regressions behind a `Locator`, kept as running sums, so that an edit costs only its own picture."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Features
from ...backbones.grids import cell_centres
from .locator import MIN_SIDE, ROW_DIM, SPREAD, Locator, rows_of

BOX_WEIGHT, REJECTED_WEIGHT = 25.0, 60.0
"""In patches. Every box weighs alike, however large it is."""
BACKGROUND_SHARE = 0.35
"""Only so many of the background's patches are taken, each weighing for the rest."""
HEAT_PENALTY, BOX_PENALTY = 1.0, 0.5


@dataclass(frozen=True, eq=False)
class Marked:
    """One copy of a taught picture."""

    corners: Features
    """(boxes, 4)."""
    labels: Sequence[int | None]
    left_out: np.ndarray
    """(patches): what is taught neither as an object nor as background."""

    @property
    def real(self) -> np.ndarray:
        """(boxes): whether each shows an object, and is not a "not this"."""
        return np.array([label is not None for label in self.labels], bool)


def box_offsets(shape: Sequence[int], corners: Features) -> tuple[Features, Features]:
    """From each patch to each box's centre, in cells: (patches, boxes, 2). Also the boxes' sides, in cells."""
    cells = np.array(shape[1::-1])
    centres, sides = (corners[:, :2] + corners[:, 2:]) / 2 * cells, (corners[:, 2:] - corners[:, :2]) * cells
    return centres - (cell_centres(*shape[:2]) * cells)[:, None], np.maximum(sides, 0.5)


class RunningRegression:
    def __init__(self) -> None:
        self._heat_gram, self._box_gram = np.zeros((2, ROW_DIM, ROW_DIM))
        self._heat_sums, self._box_sums = np.zeros((ROW_DIM, 1)), np.zeros((ROW_DIM, 4))
        self._class_sums: defaultdict[int, Features] = defaultdict(lambda: np.zeros(ROW_DIM))

    def arrays(self) -> list[np.ndarray]:
        """All that it holds. The two symmetric matrices share one, each with a triangle."""
        grams = np.triu(self._heat_gram) + np.tril(self._box_gram, -1)
        sums = np.column_stack([self._box_gram.diagonal(), self._heat_sums, self._box_sums, *self._class_sums.values()])
        return [grams, sums, np.array(list(self._class_sums), int)]

    @classmethod
    def of(cls, arrays: Sequence[np.ndarray]) -> "RunningRegression":
        """The reverse of `arrays`. Raises a ValueError if they do not fit."""
        (grams, sums, numbers), made = arrays, cls()
        diagonal, made._heat_sums[:], made._box_sums[:], votes = np.split(sums, [1, 2, 6], axis=1)
        made._heat_gram[:] = np.triu(grams) + np.triu(grams, 1).T
        made._box_gram[:] = np.tril(grams, -1) + np.tril(grams, -1).T + np.diagflat(diagonal)
        made._class_sums.update(zip(numbers.tolist(), votes.T.copy(), strict=True))
        return made

    def add(self, grid: Features, marked: Marked, seed: int, sign: int = 1) -> None:
        """The same arguments with a `sign` of −1 take it out again."""
        rows = rows_of(grid)
        patches, real = np.arange(len(rows)), marked.real
        offsets, sides = box_offsets(grid.shape, marked.corners)
        nearness, within = _nearness(offsets, sides)
        shares = nearness / np.maximum(sides.prod(axis=-1), 1)

        heat, inside = _on_objects(nearness, within, real)
        rejected = (within * shares)[:, ~real].max(axis=1, initial=0) * (heat < 0.3)
        weights = np.where(inside, 1, _background_weights(marked, seed)) + REJECTED_WEIGHT * rejected
        if inside.any():
            owner = np.flatnonzero(real)[(nearness + within)[inside][:, real].argmax(axis=1)]
            own_weights = BOX_WEIGHT * shares[patches[inside], owner]
            weights[inside] += own_weights
            targets = np.hstack([offsets[patches[inside], owner] / sides[owner], np.log(sides[owner])])
            _accumulate(self._box_gram, self._box_sums, rows[inside], targets, own_weights, sign)
            for box in np.unique(owner):
                mine = owner == box
                self._class_sums[marked.labels[box] or 0] += sign * own_weights[mine] @ rows[inside][mine]
        used = weights > 0
        _accumulate(self._heat_gram, self._heat_sums, rows[used], heat[used, None], weights[used], sign)

    def change_left_out(self, grid: Features, old: Marked, new: Marked, seed: int) -> None:
        """Both have the same boxes. It does what taking `old` out and adding `new` would, at a fraction of the cost."""
        heat, inside = _on_objects(*_nearness(*box_offsets(grid.shape, new.corners)), new.real)
        change = np.where(inside, 0, _background_weights(new, seed) - _background_weights(old, seed))
        if not change.any():
            return
        rows = rows_of(grid)
        for sign in (1, -1):
            if (used := sign * change > 0).any():
                _accumulate(self._heat_gram, self._heat_sums, rows[used], heat[used, None], sign * change[used], sign)

    def solve(self, numbers: Sequence[int]) -> Locator:
        """With votes for these classes."""
        sums, eye = np.column_stack([self._box_sums, *(self._class_sums[n] for n in numbers)]), np.eye(ROW_DIM)
        heat = np.linalg.solve(self._heat_gram + HEAT_PENALTY * eye, self._heat_sums)
        eye[-1, -1] = 1e-3  # With a free bias, an unfamiliar patch votes for the usual size, and not for a single cell.
        boxes = np.linalg.solve(self._box_gram + BOX_PENALTY * eye, sums)
        return Locator(np.hstack([heat, boxes]).astype(np.float32))


def _nearness(offsets: Features, sides: Features) -> tuple[Features, np.ndarray]:
    """Of each patch to each box's centre, from 0 to 1, and whether it lies within the box: (patches, boxes) twice."""
    away = offsets / np.maximum(sides, MIN_SIDE)
    return np.exp(-np.square(away).sum(axis=-1) / (2 * SPREAD**2)), np.abs(away).max(axis=-1) < 0.5


def _on_objects(nearness: Features, within: np.ndarray, real: np.ndarray) -> tuple[Features, np.ndarray]:
    """Each patch's heat, and whether it lies in any object's box: (patches) twice."""
    return nearness[:, real].max(axis=1, initial=0), within[:, real].max(axis=1, initial=False)


def _background_weights(marked: Marked, seed: int) -> Features:
    sampled = np.random.RandomState(seed).rand(len(marked.left_out)) < BACKGROUND_SHARE
    return (sampled & ~marked.left_out) / BACKGROUND_SHARE


def _accumulate(
    gram: Features, sums: Features, rows: Features, targets: Features, weights: Features, sign: int
) -> None:
    roots = np.sqrt(weights, dtype=np.float32)[:, None]
    scaled = rows * roots
    (np.add if sign > 0 else np.subtract)(gram, scaled.T @ scaled, out=gram)
    sums += sign * scaled.T @ (targets * roots)
