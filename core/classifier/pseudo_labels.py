"""Pseudo-labelling: which of the recent frames, if any, is safe to adopt as a shot."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..arrays import Views
from ..heads.fusion import Fusion
from ..heads.geometry import on_one_sphere
from ..heads.self_training import RidgeLearner, self_trained
from .classifier import Classifier

POOL_SIZE = 8
"""Frames that are weighed together. One of them at most is adopted."""

MAX_ADOPTED = 3
"""For each class."""

MIN_SCORE = 0.9

MAX_SHOTS = 500
"""That self-training starts from. Its cost grows with their cube."""

MIN_NOVELTY = 0.02
"""1 − the cosine to the nearest shot. A frame that is closer has nothing to teach."""


def pseudo_label(classifier: Classifier, frames: Sequence[Views]) -> tuple[int, str] | None:
    """Its place and its class. frames: (1, dim) for each view.

    The classifier must be sure of it, and MDFM's self-training must give it that same class in every view.
    """
    support, fusion = classifier.support, Fusion()
    answers = [classifier.predict(frame) for frame in frames]
    adopted = support.membership[len(support.own.membership) :].sum(axis=0)
    known = [at for at, answer in enumerate(answers) if answer.label]
    if not known or len(support.names) < 2:  # A lone class is sure of everything.
        return None
    pool = tuple(np.concatenate(view) for view in zip(*(frames[at] for at in known), strict=True))
    labels = np.array([support.names.index(str(answers[at].label)) for at in known])
    scores = np.array([answers[at].score for at in known])
    novelty = 1 - (on_one_sphere(pool) @ on_one_sphere(support.views).T).max(axis=1)
    fit = (scores >= MIN_SCORE) & (novelty >= MIN_NOVELTY) & (adopted[labels] < MAX_ADOPTED)
    some = support.thinned(max(MAX_SHOTS // len(support.names), 1))
    for shots, view in zip(some.views, pool, strict=True):
        if fit.any():
            rows, learner = np.concatenate([shots, view]), partial(RidgeLearner, mu=fusion.mu)
            taken = self_trained(rows, some.membership, learner, fusion.patience, each_class=True)
            fit &= taken[np.arange(len(shots), len(rows)), labels] > 0
    best = int(np.where(fit, scores, 0).argmax())
    return (known[best], support.names[labels[best]]) if fit[best] else None
