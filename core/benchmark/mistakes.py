"""Which classes and pictures a head gets wrong."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..data.samples import Sample
from ..errors import PictureError
from ..heads.base import BaseHead
from ..pictures.stills import encode_thumbnail
from .evaluator import evaluate
from .feature_set import FeatureSet
from .plan import Plan
from .protocols import Outcome

MAX_PICTURES = 18


@dataclass(frozen=True)
class ConfusedPicture:
    name: str
    truth: str
    taken_for: str
    """The commonest wrong answer."""
    wrong: int
    asked: int
    thumbnail: bytes | None


@dataclass(frozen=True, eq=False)
class Mistakes:
    title: str
    classes: tuple[str, ...]
    confusion: np.ndarray
    """(true classes, answers): counts of queries."""
    pictures: tuple[ConfusedPicture, ...]


def find_mistakes(
    title: str, features: FeatureSet, head: BaseHead, plan: Plan, samples: Mapping[str, Sample]
) -> Mistakes:
    """`samples` holds the pictures by name, unless there are only features."""
    counts = np.zeros((len(features.labels), len(features.classes)), np.int32)

    def count(outcome: Outcome) -> None:
        episodes = outcome.episodes
        answers, taught = np.take_along_axis(episodes.classes, outcome.answers[0], 1), episodes.truth < plan.ways
        np.add.at(counts, (episodes.queries[taught], answers[taught]), 1)

    evaluate(features, {title: head}, plan, count)
    confusion = np.stack([counts[rows].sum(axis=0) for rows in features.rows_of_classes])
    asked = counts.sum(axis=1)
    counts[np.arange(len(counts)), features.labels] = 0
    wrong = counts.sum(axis=1)
    worst = np.argsort(-wrong / (asked + 2), kind="stable")[:MAX_PICTURES]  # Wrong once in one is not yet the worst.
    pictures = tuple(
        ConfusedPicture(
            name=features.pictures[row],
            truth=features.classes[features.labels[row]],
            taken_for=features.classes[counts[row].argmax()],
            wrong=int(wrong[row]),
            asked=int(asked[row]),
            thumbnail=_thumbnail(samples.get(features.pictures[row])),
        )
        for row in worst
        if wrong[row]
    )
    return Mistakes(title, features.classes, confusion, pictures)


def _thumbnail(sample: Sample | None) -> bytes | None:
    try:
        return encode_thumbnail(sample.read()) if sample else None
    except PictureError:  # It has gone since its features were made.
        return None
