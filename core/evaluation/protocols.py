"""Putting episodes to a head, and marking its answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Features, Indexes, Views
from ..heads.fusion import Fusion
from ..heads.interface import Head
from ..recognition.classifier import Classifier, Support
from ..recognition.familiarity import Familiarity
from ..recognition.stream import Stream
from .episodes import Episodes
from .plan import Plan


@dataclass(frozen=True, eq=False)
class Outcome:
    episodes: Episodes
    answers: Indexes
    """(heads, episodes, queries): places in each episode's classes."""
    accuracies: Features
    """(heads, episodes), in percent, over the queries of taught classes."""
    open_set: dict[str, Features]
    """(episodes) for each figure, in percent. They come from familiarity, which is the same for every head."""


def run_episodes(views: Views, episodes: Episodes, heads: Sequence[Head], plan: Plan) -> Outcome:
    support, queries = (_rows(views, rows) for rows in (episodes.support, episodes.queries))
    membership = episodes.membership
    if plan.protocol == "stream":
        answers = _streamed(heads, Support(tuple(map(str, range(plan.ways))), support, membership), queries)
    else:
        pool = _rows(views, episodes.unlabelled) if plan.pool else None
        fits = (
            head.fit(support, membership, pool) if isinstance(head, Fusion) else head.fit(support, membership)
            for head in heads
        )
        answers = np.stack([fitted.scores(queries).argmax(axis=-1) for fitted in fits])
    taught = episodes.truth < plan.ways
    accuracies = 100 * (answers == episodes.truth).sum(axis=-1) / taught.sum(axis=-1)
    open_set = _open_set(Familiarity(support, membership), queries, taught) if plan.protocol == "open-set" else {}
    return Outcome(episodes, answers, accuracies, open_set)


def _rows(views: Views, rows: Indexes) -> Views:
    return tuple(view.take(rows, axis=0) for view in views)


def _streamed(heads: Sequence[Head], support: Support, queries: Views) -> Indexes:
    """The window's own `Stream` and `Classifier`, given one picture at a time, its crops already averaged."""
    classifiers, stream = [Classifier(head, support) for head in heads], Stream(crops=1)
    answers = []
    for at in range(queries[0].shape[-2]):
        recent = stream.add(tuple(view[:, at : at + 1] for view in queries))
        answers.append([classifier.scores(recent).argmax(axis=-1) for classifier in classifiers])
    return np.moveaxis(np.array(answers), 0, -1)


def _open_set(familiarity: Familiarity, queries: Views, taught: np.ndarray) -> dict[str, Features]:
    values = familiarity.of(queries)
    known, unknown = (values[mask].reshape(len(values), -1) for mask in (taught, ~taught))
    # The area under the ROC curve is the chance that a taught picture is the more familiar of a pair. Ties count half.
    lead = np.sign(known[:, :, None] - unknown[:, None, :]).mean(axis=(1, 2), dtype=float)
    return {
        "auroc": 50 * (1 + lead),
        "accepted": 100 * (known >= familiarity.threshold).mean(axis=-1),
        "rejected": 100 * (unknown < familiarity.threshold).mean(axis=-1),
    }
