"""EASY's order for an ensemble of like backbones: the raw features are joined first, and normalised once."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Views, Weights
from .interface import FittedHead, Head
from .ncm import NCM
from .soft_kmeans import SoftKMeans
from .stream_kmeans import StreamKMeans


def for_like_views(head: Head) -> Head:
    """Only EASY's two heads change. The others judge each view by itself."""
    easy = isinstance(head, NCM | SoftKMeans | StreamKMeans)
    return Concatenating(head, head.name, head.transductive) if easy else head


@dataclass(frozen=True)
class FittedConcatenating:
    fitted: FittedHead

    def scores(self, queries: Views) -> Weights:
        return self.fitted.scores((np.concatenate(queries, axis=-1),))


@dataclass(frozen=True)
class Concatenating:
    head: Head
    name: str
    transductive: bool

    def fit(self, support: Views, membership: Weights) -> FittedConcatenating:
        return FittedConcatenating(self.head.fit((np.concatenate(support, axis=-1),), membership))
