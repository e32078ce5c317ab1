"""What every head offers. All arrays may carry leading batch axes, one entry per episode."""

from typing import Protocol

from ..arrays import Views, Weights


class FittedHead(Protocol):
    def scores(self, queries: Views) -> Weights:
        """queries: (..., queries, dim) for each view. Returns (..., queries, classes)."""
        ...


class Head(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def transductive(self) -> bool:
        """Whether one query's scores depend on the other queries."""
        ...

    def fit(self, support: Views, membership: Weights) -> FittedHead:
        """support: (..., shots, dim) for each view, raw. membership: (shots, classes), one-hot."""
        ...
