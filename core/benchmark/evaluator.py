"""Heads side by side on the same episodes."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from ..errors import UsageError
from ..heads.base import BaseHead
from ..heads.catalogue import load_head
from ..heads.foreign import ForeignHead
from ..heads.interface import Head
from .calibration import Calibration, CalibrationTally
from .episodes import BLOCK, sample_episodes
from .feature_set import FeatureSet
from .plan import Plan
from .protocols import Outcome, run_episodes

BATCH_BYTES = 8 << 20
"""The features of one batch of episodes should stay in the processor's cache while the heads work on them."""

_THREADS = min(os.cpu_count() or 1, 8)


@dataclass(frozen=True)
class Estimate:
    """A mean over episodes, in percent, with its confidence interval.

    >>> from fewcam.core import Estimate
    >>> accuracy = Estimate(mean=73.9, ci95=0.2)
    >>> f"{accuracy.mean} ± {accuracy.ci95}"
    '73.9 ± 0.2'
    """

    mean: float
    ci95: float | None
    """Half the width of the 95% interval. None after a single episode."""


@dataclass(frozen=True)
class Result:
    """What `evaluate` measured.

    >>> from fewcam.core import Plan, evaluate, load_features
    >>> result = evaluate(load_features("features.npz"), ["ncm", "soft-kmeans"], Plan(episodes=200))
    >>> lead = result.lead["soft-kmeans", "ncm"]
    >>> lead.mean > lead.ci95  # The difference is more than chance.
    True
    """

    accuracy: Mapping[str, Estimate]
    """By head."""
    lead: Mapping[tuple[str, str], Estimate]
    """For each pair of heads, the first's accuracy less the second's, paired episode by episode."""
    open_set: Mapping[str, Estimate]
    """`auroc`, `accepted` and `rejected`, under the open-set protocol."""
    calibration: Mapping[str, Calibration]
    """By head, over the queries of taught classes."""


def evaluate(
    features: FeatureSet,
    heads: Mapping[str, Head | str] | Sequence[str],
    plan: Plan,
    watch: Callable[[Outcome], None] = lambda outcome: None,
) -> Result:
    """Measure the accuracy of several heads on the same episodes.

    Heads are given as on the command line, or as objects under names. `watch` sees every episode, in order. Only
    running sums are kept, so memory does not grow with the number of episodes.

    >>> from fewcam.core import Plan, evaluate, load_features
    >>> result = evaluate(load_features("features.npz"), ["ncm"], Plan(shots=5, episodes=200))
    >>> result.accuracy["ncm"].mean > 80
    True
    """
    given = heads if isinstance(heads, Mapping) else {text: text for text in heads}
    if not given:
        raise UsageError("Give at least one head to evaluate.")
    ready = [_ready(head, name) for name, head in given.items()]
    pictures = plan.classes * (plan.shots + plan.queries) + plan.pool
    batch = min(max(BATCH_BYTES // (pictures * sum(view[0].nbytes for view in features.views)), 1), BLOCK // _THREADS)
    tally, figures, scored = _Tally(), [], [CalibrationTally() for _ in ready]
    # These matrices are too small for a matrix library's own threads. One batch to a core does better.
    with threadpool_limits(1), ThreadPoolExecutor(_THREADS, "episodes") as threads:
        blocks = sample_episodes(features, plan)
        batches = (block[at : at + batch] for block in blocks for at in range(0, len(block), batch))
        runs = (threads.submit(run_episodes, features, some, ready, plan) for some in batches)
        for outcome in _results(runs, ahead=4 * _THREADS):
            tally.add(np.vstack([outcome.accuracies, *outcome.open_set.values()]))
            figures = list(outcome.open_set)
            truth = outcome.episodes.truth
            taught = truth < plan.ways
            for bins, scores, answers in zip(scored, outcome.scores, outcome.answers, strict=True):
                bins.add(scores[taught], (answers == truth)[taught])
            watch(outcome)

    names = list(given)
    alone = np.eye(len(names) + len(figures))
    return Result(
        accuracy={name: tally.estimate(alone[at]) for at, name in enumerate(names)},
        lead={
            (first, second): tally.estimate(alone[one] - alone[other])
            for one, first in enumerate(names)
            for other, second in enumerate(names)
            if one != other
        },
        open_set={name: tally.estimate(alone[at]) for at, name in enumerate(figures, len(names))},
        calibration={name: bins.calibration for name, bins in zip(names, scored, strict=True)},
    )


def _results(runs: Iterator[Future[Outcome]], ahead: int) -> Iterator[Outcome]:
    """In order, with enough started beforehand that no core waits while the next episodes are drawn."""
    started = deque(itertools.islice(runs, ahead))
    while started:
        started.extend(itertools.islice(runs, 1))
        yield started.popleft().result()


def _ready(head: Head | str, name: str) -> BaseHead:
    if isinstance(head, str):
        return load_head(head)
    return head if isinstance(head, BaseHead) else ForeignHead(head, name)


class _Tally:
    """The sums and the sums of products of several figures, from which any difference's interval follows."""

    def __init__(self) -> None:
        self._count = 0
        self._sums = self._products = np.zeros(())

    def add(self, values: np.ndarray) -> None:
        """values: (figures, episodes)."""
        self._count += values.shape[1]
        self._sums = self._sums + values.sum(axis=1)
        self._products = self._products + values @ values.T

    def estimate(self, signs: np.ndarray) -> Estimate:
        mean = float(signs @ self._sums) / self._count
        if self._count == 1:
            return Estimate(mean, None)
        variance = max(float(signs @ self._products @ signs) - self._count * mean**2, 0) / (self._count - 1)
        return Estimate(mean, 1.96 * (variance / self._count) ** 0.5)
