"""How much a picture looks like something taught, on a scale that the shots themselves set."""

import numpy as np

from ..arrays import Features, Views, Weights
from ..heads.geometry import on_one_sphere

USUAL_STRICTNESS = 0.5
"""Strictness is the least familiarity that gets a label."""

ONE_SHOT = 0.7
"""The strangeness that a class of one shot allows, where the classes have nothing in common."""

SHRINKING = 0.4
"""That allowance is divided by the number of distinct shots, to this power."""

LEFT_OUT = 1.2
"""A class allows at least so many times the strangeness of its own shots, each judged by the rest."""

TOWARDS_OTHERS = 1 / 3
"""And where the classes lie well apart, this share of the way from there to a stranger's, by ratio."""

NEAR_COPY = 0.18
"""Shots closer than this share of the way to another class count as less than one each."""

ALONE = 0.7
"""Stands in for the other classes' residual where there are none."""

_MU = 0.03
_MOST_CROPPED, _PROBES, _LEANING = 16, 5, 8


class Familiarity:
    """A picture's *residual* under a class is the part of it that no mix of that class's shots can rebuild. Its
    *strangeness* is that, over the root of its mean residual under the other classes, so that what every class shares
    counts for less. Familiarity is 1 at no strangeness, and ½ at the most that the class allows.
    """

    def __init__(self, support: Views, membership: Weights, crops: Views | None = None) -> None:
        """support: (..., shots, dim) for each view. membership: (shots, classes). crops: (..., shots, crops, dim)."""
        members = [np.flatnonzero(column) for column in membership.T]
        shots = [on_one_sphere(tuple(view[..., rows, :] for view in support)) for rows in members]
        self._spans = [
            _Span(on_one_sphere(tuple(view[..., rows, :, :] for view in crops)))
            if crops and len(rows) <= _MOST_CROPPED  # Beyond that, the shots have variety enough.
            else _Span(own[..., None, :])
            for rows, own in zip(members, shots, strict=True)
        ]
        self._allowed = self._allowances(shots)

    def of(self, queries: Views) -> Features:
        """From 0 to 1. Returns (..., queries)."""
        residuals = self._residuals(on_one_sphere(queries))
        excess = residuals / np.sqrt(_of_the_others(residuals)) / self._allowed[..., None]
        return 1 / (1 + np.square(excess.min(axis=-2)))

    def _residuals(self, points: Features) -> Features:
        """Returns (..., classes, points)."""
        return np.stack([span.residuals(points) for span in self._spans], axis=-2)

    def _allowances(self, shots: list[Features]) -> Features:
        """The strangeness that each class allows: (..., classes)."""
        apart = self._apart(shots)
        distinct = np.stack([_distinct(own, apart[..., at]) for at, own in enumerate(shots)], axis=-1)
        # The first term needs no second shot, and a burst of near copies cannot shrink it. The classes share their
        # count, or one that was held still would take the strangers from one that was turned about.
        usual_count = np.exp(np.log(distinct).mean(axis=-1, keepdims=True))
        least = ONE_SHOT * apart**0.25 / np.minimum(usual_count, [some.shape[-2] for some in shots]) ** SHRINKING
        # The second widens it where shots vary. A few shots say little, so each class leans on the others' figure.
        own = np.maximum(np.stack([span.left_out() for span in self._spans], axis=-1), 1e-6) / np.sqrt(apart)
        widening = np.maximum(LEFT_OUT * own, own * (np.sqrt(apart) / own) ** TOWARDS_OTHERS) / least
        weights = distinct - 1
        usual = np.vecdot(weights, widening)[..., None] / np.maximum(weights.sum(axis=-1, keepdims=True), 1)
        return least * np.maximum((weights * widening + _LEANING * usual) / (weights + _LEANING), 1)

    def _apart(self, shots: list[Features]) -> Features:
        """The mean residual of a few of each class's shots under the other classes: (..., classes)."""
        probes = [own[..., np.linspace(0, own.shape[-2] - 1, _PROBES).round().astype(int), :] for own in shots]
        others = _of_the_others(self._residuals(np.concatenate(probes, axis=-2)))
        return np.einsum("...ccp->...c", others.reshape(*others.shape[:-1], len(shots), _PROBES)) / _PROBES


class _Span:
    """What ridge regression can rebuild from one class's rows."""

    def __init__(self, rows: Features) -> None:
        """rows: (..., shots, rows of a shot, dim), at unit length."""
        self._by_shot = rows
        self._rows = rows.reshape(*rows.shape[:-3], -1, rows.shape[-1])
        self._inverse = np.linalg.inv(self._rows @ self._rows.mT + _MU * np.eye(self._rows.shape[-2], dtype=rows.dtype))

    def residuals(self, points: Features) -> Features:
        cosines = self._rows @ points.mT
        return np.maximum(1 - (cosines * (self._inverse @ cosines)).sum(axis=-2), 1e-6)

    def left_out(self) -> Features:
        """The mean residual of a shot under the rest, which the inverse's own blocks give with no refitting."""
        *batch, shots, each, _ = self._by_shot.shape
        blocks = np.einsum("...iaib->...iab", self._inverse.reshape(*batch, shots, each, shots, each))
        unexplained = np.linalg.inv(blocks).sum(axis=(-2, -1)) - _MU * each
        return (unexplained / np.maximum(np.square(self._by_shot.sum(axis=-2)).sum(axis=-1), 1e-6)).mean(axis=-1)


def _of_the_others(residuals: Features) -> Features:
    """For each class, the mean over the other classes. residuals: (..., classes, points)."""
    others = residuals.shape[-2] - 1
    if not others:
        return np.full_like(residuals, ALONE)
    return np.maximum(residuals.sum(axis=-2, keepdims=True) - residuals, 1e-6) / others


def _distinct(shots: Features, apart: Features) -> Features:
    """How many different pictures these are: each counts as one over its number of near copies."""
    likeness = np.clip(1 - (1 - shots @ shots.mT) / (NEAR_COPY * apart[..., None, None]), 0, 1)
    return (1 / np.maximum(likeness.sum(axis=-1), 1)).sum(axis=-1)
