"""Nearest class mean: EASY's inductive head."""

from dataclasses import dataclass
from typing import ClassVar

from ..arrays import Features, Views, Weights
from .geometry import closeness, joined, unit


def class_means(support: Features, membership: Weights) -> Features:
    """Mean feature of each class (EASY, eq. 3).

    support: (..., shots, dim). membership: (..., shots, classes). Returns (..., classes, dim).
    """
    return membership.mT @ support / membership.sum(axis=-2)[..., None]


@dataclass(frozen=True)
class FittedNCM:
    means: Features
    beta: float

    def scores(self, queries: Views) -> Weights:
        return closeness(unit(joined(queries)), self.means, self.beta)


@dataclass(frozen=True)
class NCM:
    name: ClassVar[str] = "ncm"
    transductive: ClassVar[bool] = False

    beta: float = 5.0
    """Sharpens the scores. It never changes which class wins."""

    def fit(self, support: Views, membership: Weights) -> FittedNCM:
        return FittedNCM(class_means(unit(joined(support)), membership), self.beta)
