"""How well a project's shots agree with each other: each is judged by the rest."""

from collections import Counter
from collections.abc import Generator, Mapping
from dataclasses import dataclass

import numpy as np

from ...heads.interface import Head
from ...progress import Progress
from .classifier import Classifier
from .support import Support

MAX_FITS = 50
"""With more bursts than this, each fit leaves out several."""

SUSPICIOUS_SCORE = 0.7


@dataclass(frozen=True)
class Verdict:
    shot: int
    truth: str
    answer: str
    score: float


@dataclass(frozen=True)
class Check:
    names: tuple[str, ...]
    verdicts: tuple[Verdict, ...]
    """None for the shots of a class that has one burst: with that held out, nothing would be left of it."""

    @property
    def tallies(self) -> dict[str, tuple[int, int]]:
        """Each class's right answers, and its shots that were judged."""
        judged = Counter(verdict.truth for verdict in self.verdicts)
        right = Counter(verdict.truth for verdict in self.verdicts if verdict.answer == verdict.truth)
        return {name: (right[name], judged[name]) for name in self.names}

    @property
    def confusions(self) -> list[tuple[tuple[str, str], int]]:
        """A class and what it was taken for, and how often. The commonest come first."""
        return Counter((v.truth, v.answer) for v in self.verdicts if v.answer != v.truth).most_common()

    @property
    def suspects(self) -> list[Verdict]:
        """Shots that look mislabelled, the clearest first."""
        wrong = (v for v in self.verdicts if v.answer != v.truth and v.score >= SUSPICIOUS_SCORE)
        return sorted(wrong, key=lambda verdict: -verdict.score)


def checking(head: Head, support: Support, bursts: Mapping[int, int]) -> Generator[Progress, None, Check]:
    """A fit at a time. `bursts` has each shot's, by its id.

    A burst is held out whole: its frames are near copies, and any one left in would give the others away.
    """
    support = support.own
    pairs = np.column_stack([support.labels, [bursts[shot] for shot in support.ids]]).astype(np.intp)
    groups, group_of = np.unique(pairs, axis=0, return_inverse=True)
    several = np.bincount(groups[:, 0])[support.labels] > 1
    folds = np.where(several & (len(support.names) > 1), group_of % MAX_FITS, -1)
    verdicts, used = [], np.unique(folds[folds >= 0])
    for done, fold in enumerate(used):
        yield Progress("Checking the shots", done, len(used))
        classifier = Classifier(head, support.with_shots(np.flatnonzero(folds != fold)))
        for row in np.flatnonzero(folds == fold):
            scores = classifier.scores(tuple(view[row : row + 1] for view in support.views))
            truth, answer = support.names[support.labels[row]], classifier.support.names[scores.argmax()]
            verdicts.append(Verdict(support.ids[row], truth, answer, float(scores.max())))
    return Check(support.names, tuple(verdicts))
