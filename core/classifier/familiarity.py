"""How much a picture looks like something taught, on a scale that the shots themselves set."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Features, Indexes, Views, Weights
from ..heads.geometry import on_one_sphere, unit
from ..heads.listed_crops import Crops

if TYPE_CHECKING:
    from ..onnx_graph import Value

DEFAULT_STRICTNESS = 0.5
"""Strictness is the least familiarity that gets a label."""

ONE_SHOT = 0.7
"""The novelty that a class of one shot allows, where the classes have nothing in common."""

NEAR_COPY = 0.18
"""Shots closer than this share of the way to another class count as less than one each."""

ALONE = 0.7
"""Stands in for the other classes' residual where there are none."""

_MU = 0.03
_NUISANCE_DIRECTIONS, _NUISANCE_ROWS, _WHITENING = 24, 128, 0.1
_MAX_WHITENED = 200
"""Shots. Whitening means refitting every class at each edit, and larger projects gain little from it."""

_MAX_CROPPED, _PROBES, _LEANING = 16, 5, 8

_MAX_SHOTS, _MAX_OTHERS = 500, 24
"""Of one class, and of the classes that one is held against. Without these, a fit would grow with their squares."""


def spread(present: Features, limit: int) -> Indexes:
    """The places of so many of the entries that are not 0, at even steps from the first to the last."""
    places = np.flatnonzero(present)
    return places[np.linspace(0, len(places) - 1, min(len(places), limit)).round().astype(np.intp)]


class Familiarity:
    """A picture's *residual* under a class is the part of it that no mix of that class's shots can rebuild. Its
    *novelty* is that, over the root of its mean residual under the other classes, so that what every class shares
    counts for less. Familiarity is 1 at no novelty, and ½ at the most that the class allows.
    """

    def __init__(
        self,
        support: Views,
        membership: Weights,
        crops: Crops | None = None,
        memo: "Memo | None" = None,
        whiten: bool = True,
    ) -> None:
        """support: (..., shots, dim) for each view. membership: (shots, classes). crops: (..., shots, crops, dim)."""
        spans, keys, known = [], [], memo or {}
        for column in np.ascontiguousarray(membership.T):
            rows = spread(column, _MAX_SHOTS)
            means = tuple(view[..., rows, :] for view in support)
            cropped = crops if len(rows) <= _MAX_CROPPED else None  # Beyond that, the shots have variety enough.
            keys.append(memo is not None and hash((bool(cropped), *(view.tobytes() for view in means))))
            spans.append(known.get(keys[-1]) or _Span(means, cropped and tuple(v.take(rows, axis=-3) for v in cropped)))
        if memo is not None:
            memo.clear()
            memo.update(zip(keys, spans, strict=True))
        self.allowed = _allowances(spans)
        self.nuisance = self.shrinking = None
        """Directions in which pictures of one class differ, (..., directions, dim), and how far each is shrunk."""
        if whiten and len(membership) <= _MAX_WHITENED:
            self.nuisance, self.shrinking = _nuisance(spans)
            spans = [_Span((span.shots,), (self._whitened(span.rows),)) for span in spans]
        self.basis = np.concatenate([span.basis for span in spans], axis=-2)
        """Every class's, one after another, so that a frame takes one product: (..., rows, dim)."""
        self.sizes = np.array([span.basis.shape[-2] for span in spans])

    def of(self, queries: Views) -> Features:
        """From 0 to 1. Returns (..., queries)."""
        return 1 / (1 + np.square((self.novelty(queries) / self.allowed[..., None]).min(axis=-2)))

    def novelty(self, queries: Views) -> Features:
        """Returns (..., classes, queries)."""
        points = on_one_sphere(queries)
        squares = np.square(self.basis @ self._whitened(points).mT)
        residuals = np.maximum(1 - np.add.reduceat(squares, self.sizes.cumsum() - self.sizes, axis=-2), 1e-6)
        return residuals / np.sqrt(_of_the_others(residuals))

    def in_onnx(self, views: Sequence["Value"]) -> "Value":
        """The same as `of`, for one query. views: (1, dim) each. Returns a scalar."""
        graph, classes, ends = views[0].graph, len(self.sizes), self.sizes.cumsum()
        point = graph.op("Concat", *(view.unit() for view in views), axis=1).unit()
        if self.nuisance is not None:
            point = (point - point @ self.nuisance.T * self.shrinking @ self.nuisance).unit()
        products = point @ self.basis.T
        # Each class's sum is a difference of running totals, which float32 would round too coarsely.
        totals = (products * products).doubles().op("Pad", [0, 1, 0, 0]).op("CumSum", 1)
        rebuilt = totals.op("Gather", ends, axis=1) - totals.op("Gather", ends - self.sizes, axis=1)
        residuals = graph.op("Sub", 1.0, rebuilt.floats()).op("Max", 1e-6)
        if classes > 1:
            others = (residuals.op("ReduceSum") - residuals).op("Max", 1e-6) / float(classes - 1)
        else:
            others = graph.op("Identity", ALONE)
        excess = (residuals / others.op("Sqrt") / self.allowed).op("ReduceMin", keepdims=0)
        return (excess * excess + 1.0).op("Reciprocal")

    def _whitened(self, points: Features) -> Features:
        if self.nuisance is None or self.shrinking is None:
            return points
        flat = points.reshape(*self.nuisance.shape[:-2], -1, points.shape[-1])
        return unit(flat - flat @ self.nuisance.mT * self.shrinking @ self.nuisance).reshape(points.shape)


def _nuisance(spans: list["_Span"]) -> tuple[Features, Features]:
    """The main directions of every class's rows about its own mean. What one class varies in, another may too."""
    flat = [span.rows.reshape(*span.rows.shape[:-3], -1, span.rows.shape[-1]) for span in spans]
    rows = np.concatenate([each - each.mean(axis=-2, keepdims=True) for each in flat], axis=-2)
    rows = rows[..., spread(np.ones(rows.shape[-2]), _NUISANCE_ROWS), :]
    energies, mixes = np.linalg.eigh(rows @ rows.mT)
    energies = np.maximum(energies[..., None, -_NUISANCE_DIRECTIONS:], 1e-6)
    return (mixes[..., -_NUISANCE_DIRECTIONS:] / np.sqrt(energies)).mT @ rows, 1 - (1 + energies / _WHITENING) ** -0.5


def _allowances(spans: list["_Span"]) -> Features:
    """The novelty that each class allows: (..., classes). The constants were fitted on five sets of pictures."""
    distinct, floor = _floor(spans)
    # Each shot that a class has lowers the residuals of its other pictures. Allowing for that lets classes of any size
    # share what their own shots show, each left out in turn. A few shots say little, so each leans on the others.
    weights, falloff = distinct - 1, 0.61
    own = np.log(np.maximum(np.stack([span.left_out for span in spans], axis=-1), 1e-4))
    own += falloff * np.log(np.maximum(weights, 1))
    total = weights.sum(axis=-1, keepdims=True)
    shared = np.vecdot(weights, own)[..., None] / np.maximum(total, 1e-6)
    expected = np.exp((weights * own + _LEANING * shared) / (weights + _LEANING)) / distinct**falloff
    return floor * np.maximum(1.17 * expected**0.58 / floor, 1) ** np.minimum(total / 2, 1)


def _floor(spans: list["_Span"]) -> tuple[Features, Features]:
    """The classes' numbers of distinct shots, and the novelty that each allows at least.

    That needs no second shot, and a burst of near copies cannot shrink it. The classes share their count, or one that
    was held still would take the unknown objects from one that was turned about.
    """
    shots = [span.shots for span in spans]
    apart = _apart(shots, spans)
    distinct = np.stack([span.distinct(apart[..., at]) for at, span in enumerate(spans)], axis=-1)
    count = np.minimum(np.exp(np.log(distinct).mean(axis=-1, keepdims=True)), [some.shape[-2] for some in shots])
    return distinct, ONE_SHOT * apart**0.25 / count**0.29


def _apart(shots: list[Features], spans: list["_Span"]) -> Features:
    """The mean residual of a few of each class's shots under the other classes: (..., classes)."""
    probes = [own[..., np.linspace(0, own.shape[-2] - 1, _PROBES).round().astype(int), :] for own in shots]
    if len(shots) == 1:
        return np.full((*probes[0].shape[:-2], 1), ALONE, probes[0].dtype)
    points, sample = np.concatenate(probes, axis=-2), spread(np.ones(len(shots)), _MAX_OTHERS)
    residuals = np.stack([spans[at].residuals(points) for at in sample], axis=-2)
    means = residuals.reshape(*residuals.shape[:-1], len(shots), _PROBES).mean(axis=-1)
    other = (sample[:, None] != np.arange(len(shots))).astype(means.dtype)
    return (means * other).sum(axis=-2) / other.sum(axis=0)


class _Span:
    """What ridge regression can rebuild from one class's rows."""

    def __init__(self, means: Views, crops: Crops | None) -> None:
        self.shots = on_one_sphere(means)
        self._distances = 1 - self.shots @ self.shots.mT
        self.rows = rows = on_one_sphere(tuple(map(np.asarray, crops))) if crops else self.shots[..., None, :]
        flat = rows.reshape(*rows.shape[:-3], -1, rows.shape[-1])
        gram = flat @ flat.mT + _MU * np.eye(flat.shape[-2], dtype=rows.dtype)
        whitening = np.linalg.inv(np.linalg.cholesky(gram))
        self.left_out = _left_out(rows, whitening.mT @ whitening)
        self.basis = whitening @ flat
        """The squares of a point's products with these add up to the part of it that is rebuilt."""

    def residuals(self, points: Features) -> Features:
        return np.maximum(1 - np.square(self.basis @ points.mT).sum(axis=-2), 1e-6)

    def distinct(self, apart: Features) -> Features:
        """How many different pictures the shots are: each counts as one over its number of near copies."""
        likeness = np.clip(1 - self._distances / (NEAR_COPY * apart[..., None, None]), 0, 1)
        return (1 / np.maximum(likeness.sum(axis=-1), 1)).sum(axis=-1)


Memo = dict[int, _Span]
"""The last fit's classes, by their contents. An edit seldom touches more than one."""


def _left_out(rows: Features, inverse: Features) -> Features:
    """The mean residual of a shot under the rest, which the inverse's own blocks give with no refitting.

    rows: (..., shots, rows of a shot, dim).
    """
    *batch, shots, each, _ = rows.shape
    blocks = np.einsum("...iaib->...iab", inverse.reshape(*batch, shots, each, shots, each))
    unexplained = np.linalg.inv(blocks).sum(axis=(-2, -1)) - _MU * each
    return (unexplained / np.maximum(np.square(rows.sum(axis=-2)).sum(axis=-1), 1e-6)).mean(axis=-1)


def _of_the_others(residuals: Features) -> Features:
    """For each class, the mean over the other classes. residuals: (..., classes, points)."""
    others = residuals.shape[-2] - 1
    if not others:
        return np.full_like(residuals, ALONE)
    return np.maximum(residuals.sum(axis=-2, keepdims=True) - residuals, 1e-6) / others
