"""Putting episodes to a head, and marking its answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Features, Indexes, Views, Weights
from ..backbones.landmarks.kinds import kind_with
from ..classifier.classifier import Classifier
from ..classifier.crop_averaging import CropAverager
from ..classifier.familiarity import DEFAULT_STRICTNESS
from ..classifier.shots import Shots
from ..heads.base import BaseHead
from .episodes import Episodes
from .feature_set import FeatureSet
from .plan import Plan


@dataclass(frozen=True, eq=False)
class Outcome:
    episodes: Episodes
    answers: Indexes
    """(heads, episodes, queries): places in each episode's classes."""
    scores: Features
    """(heads, episodes, queries): each answer's own."""
    accuracies: Features
    """(heads, episodes), in percent, over the queries of taught classes."""
    open_set: dict[str, Features]
    """(episodes) for each figure, in percent. They come from familiarity, which is the same for every head."""


def run_episodes(features: FeatureSet, episodes: Episodes, heads: Sequence[BaseHead], plan: Plan) -> Outcome:
    shots, queries = (_rows(features.views, rows) for rows in (episodes.support, episodes.queries))
    wanted = plan.protocol == "open-set" or any(head.takes_crops for head in heads)
    crops = _rows(features.crops, episodes.support) if features.crops and wanted else None
    support = Shots(
        tuple(map(str, range(plan.ways))),
        shots,
        episodes.membership,
        features.alike,
        crops,
        landmarks=kind_with(features.titles),
    )
    if plan.protocol == "stream":
        scores = _streamed(heads, support, queries)
    else:
        pool = _rows(features.views, episodes.unlabelled) if plan.pool else None
        scores = np.stack([support.fitted(head, pool).scores(queries) for head in heads])
    answers, taught = scores.argmax(axis=-1), episodes.truth < plan.ways
    accuracies = 100 * (answers == episodes.truth).sum(axis=-1) / taught.sum(axis=-1)
    open_set = _open_set(support.familiarity.of(queries), taught) if plan.protocol == "open-set" else {}
    return Outcome(episodes, answers, np.take_along_axis(scores, answers[..., None], -1)[..., 0], accuracies, open_set)


def _rows(views: Views, rows: Indexes) -> Views:
    return tuple(view.take(rows, axis=0) for view in views)


def _streamed(heads: Sequence[BaseHead], support: Shots, queries: Views) -> Weights:
    """The window's own `CropAverager` and `Classifier`, given one picture at a time, its crops already averaged."""
    classifiers, stream = [Classifier(head, support) for head in heads], CropAverager(crops=1)
    scores = []
    for at in range(queries[0].shape[-2]):
        recent = stream.add(tuple(view[:, at : at + 1] for view in queries))
        scores.append([classifier.scores(recent) for classifier in classifiers])
    return np.moveaxis(np.array(scores), 0, -2)


def _open_set(values: Features, taught: np.ndarray) -> dict[str, Features]:
    known, unknown = (values[mask].reshape(len(values), -1) for mask in (taught, ~taught))
    # The area under the ROC curve is the chance that a taught picture is the more familiar of a pair. Ties count half.
    lead = np.sign(known[:, :, None] - unknown[:, None, :]).mean(axis=(1, 2), dtype=float)
    return {
        "auroc": 50 * (1 + lead),
        "accepted": 100 * (known >= DEFAULT_STRICTNESS).mean(axis=-1),
        "rejected": 100 * (unknown < DEFAULT_STRICTNESS).mean(axis=-1),
    }
