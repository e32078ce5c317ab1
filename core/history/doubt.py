"""How much an answer is in doubt, and which doubts to ask about first."""

import heapq
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ..arrays import Features
from ..results import Prediction

DOUBTFUL = 0.1
"""An answer is doubtful unless its class is ten times as likely as the next."""
WORTH_KEEPING = 0.003
"""Each label moves the border between the classes. Pictures that lie near it are kept, to see which it has crossed."""
ALIKE = 0.5
"""A picture joins a group if it is nearer to the group's first than this share of its way to the nearest shot."""
MAX_GROUP = 12
"""So many can be checked at a glance."""


def doubt_of(prediction: Prediction, backgrounds: Collection[str] = ()) -> float:
    """From 0 to 1: the second score over the first, or 1 for a picture that is unknown.

    An answer that counts has none, since no one label could settle it.
    """
    if prediction.best is None or prediction.counts is not None:
        return 0.0
    first, second = heapq.nlargest(2, [*prediction.scores.values(), 0.0])
    return second / max(first, 1e-300) if prediction.label or prediction.best in backgrounds else 1.0


def in_zone(prediction: Prediction, states: Collection[str], *, was_blocked: bool) -> Prediction:
    """A zone is in one of its states, however unfamiliar it looks, unless something was hiding it."""
    if len(scores := {name: score for name, score in prediction.scores.items() if name in states}) < 2:
        return prediction
    best = max(scores, key=scores.__getitem__)
    return Prediction(None if was_blocked and not prediction.label else best, best, scores)


def groups(points: Features, doubts: Features, guesses: Sequence[object], shots: Features) -> Iterator[list[int]]:
    """The places of pictures that are alike and have the same guess, the most helpful group first.

    A label helps by bringing doubtful pictures nearer to a shot than they are now, as in facility location. So a
    doubt that has many like it comes before a lone oddity. points, shots: (pictures, dim), at unit length.
    """
    distances = (1 - points @ points.T).clip(0)
    to_shots = (1 - points @ shots.T).min(axis=1, initial=2).clip(1e-4)
    left = np.ones(len(points), bool)
    while left.any():
        gains = doubts * ((1 - distances / to_shots).clip(0) @ (doubts * left))
        first = int(np.where(left, gains, -1).argmax())
        alike = (at for at in np.argsort(distances[first]) if left[at] and distances[first, at] < ALIKE * to_shots[at])
        group = [first, *(int(at) for at in alike if at != first and guesses[at] == guesses[first])][:MAX_GROUP]
        left[group] = False
        yield group
