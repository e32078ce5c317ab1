"""Nearest class mean: EASY's inductive head."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Features, Views, Weights
from .base import BaseHead
from .concatenating import EasyHead
from .geometry import lengths, projections, softmax

if TYPE_CHECKING:
    from ..onnx_graph import Value


def class_means(support: Features, membership: Weights) -> Features:
    """Mean of each class's features at unit length (EASY, eq. 2 and 3).

    support: (..., shots, dim). membership: (shots, classes). Returns (..., classes, dim).
    """
    return (membership / membership.sum(axis=0) / lengths(support)).mT @ support


@dataclass(frozen=True)
class FittedNCM:
    means: Views
    beta: float

    def scores(self, queries: Views) -> Weights:
        """Softmax of −β × squared distance (eq. 4), which for joined unit views is the mean of each view's own.

        A query's own squared length is the same for every class, so it is left out.
        """
        nearness = [
            2 * projections(means, view) - np.vecdot(means, means)[..., None]
            for view, means in zip(queries, self.means, strict=True)
        ]
        return softmax(self.beta / len(nearness) * np.add.reduce(nearness)).mT

    def in_onnx(self, views: Sequence["Value"]) -> "Value":
        """For one query. views: (1, dim) each. Returns (1, classes)."""
        pairs = zip(views, self.means, strict=True)
        terms = [view.unit() @ (2 * means.T) - np.vecdot(means, means) for view, means in pairs]
        return (reduce(add, terms) * (self.beta / len(views))).op("Softmax")


@dataclass(frozen=True)
class NCM(EasyHead):
    name = "ncm"

    beta: float = 8.0
    """Sharpens the scores at one shot. It never changes which class wins."""

    def fit(self, support: Views, membership: Weights) -> FittedNCM:
        # A mean of several shots is surer. More than five are mostly the near copies of a held key.
        surety = min(len(membership) / membership.shape[-1], 5) ** 0.7
        return FittedNCM(tuple(class_means(view, membership) for view in support), self.beta * surety)

    def for_onnx(self) -> tuple[BaseHead, None]:
        return self, None
