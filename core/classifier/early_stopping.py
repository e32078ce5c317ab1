"""Taking no more of a still picture's crops than its answer needs."""

import math
from collections.abc import Iterator

from ..arrays import Picture
from ..backbones.embedding import Embedding, Extractor
from ..results import Prediction
from .classifier import Classifier

LEAD, ABOVE, BELOW = 1.2, 0.08, 0.2
"""How far the other crops move one crop's answer, in all but about one case in a hundred: the logarithm of the best
score over the second, and the familiarity downwards and upwards. That mostly rises, as the crops' noise averages out.
"""


def embed_until_sure(extractor: Extractor, classifier: Classifier, picture: Picture) -> Embedding:
    steps = _steps(extractor.crops)
    embedding = extractor.embed(picture, next(steps))
    for crops in steps:
        so_far = classifier.predict(tuple(view.mean(axis=0, keepdims=True) for view in embedding.views))
        if is_sure(so_far, classifier.strictness, embedding.crops, extractor.crops):
            break
        embedding = embedding.extended(extractor.embed(picture, crops))
    return embedding


def is_sure(so_far: Prediction, strictness: float, taken: int, crops: int) -> bool:
    """The mean of some crops differs from the mean of all as a sample's does from its population's."""
    if so_far.familiarity is None:
        return False
    room, margin = math.sqrt(1 / taken - 1 / crops), so_far.familiarity - strictness
    second, best = sorted([0, *so_far.scores.values()])[-2:]
    return best > second * math.exp(LEAD * room) and (not strictness or not -BELOW * room <= margin <= ABOVE * room)


def _steps(crops: int) -> Iterator[range]:
    """One crop, a second, and then pairs, which keep two cores busy."""
    start = 0
    while start < crops:
        yield range(start, start := min(start + (1 if start < 2 else 2), crops))
