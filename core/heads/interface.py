"""What every head offers. All arrays may carry leading batch axes, one entry per episode."""

from typing import Protocol

from ..arrays import Views, Weights


class FittedHead(Protocol):
    """What `Head.fit` returns. It scores queries against the classes of the support set.

    >>> import numpy as np
    >>> from fewcam.core import load_head
    >>> shots = np.array([[1.0, 0.0], [0.0, 1.0]])
    >>> fitted = load_head("ncm").fit((shots,), membership=np.eye(2))
    >>> fitted.scores((np.array([[0.1, 0.9]]),)).argmax(axis=-1).tolist()
    [1]
    """

    def scores(self, queries: Views) -> Weights:
        """queries: (..., queries, dim) for each view. Returns (..., queries, classes)."""
        ...


class Head(Protocol):
    """A few-shot classifier on features. Any object with these members will do.

    >>> import numpy as np
    >>> from fewcam.core import Head, load_head
    >>> head: Head = load_head("ncm")
    >>> support = (np.random.default_rng(0).normal(size=(6, 64)),)  # One view: 6 shots of 64 dimensions.
    >>> head.fit(support, np.eye(3).repeat(2, axis=0)).scores(support).shape
    (6, 3)
    """

    @property
    def name(self) -> str: ...

    @property
    def transductive(self) -> bool:
        """Whether one query's scores depend on the other queries."""
        ...

    def fit(self, support: Views, membership: Weights) -> FittedHead:
        """support: (..., shots, dim) for each view, raw. membership: (shots, classes), one-hot."""
        ...
