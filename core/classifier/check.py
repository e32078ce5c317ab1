"""How well a project's shots agree with each other: each is judged by the rest."""

from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Features
from ..heads.base import BaseHead
from ..pictures.miniature import same_place
from ..progress import Progress
from ..text import listed
from .classifier import Classifier
from .familiarity import DEFAULT_STRICTNESS
from .shots import Shots

MAX_FITS = 50
"""With more bursts than this, each fit leaves out several."""

SUSPICIOUS_SCORE = 0.7
ONE_PLACE_SHARE = 0.8


@dataclass(frozen=True)
class Verdict:
    shot: int
    truth: str
    answer: str
    """The class with the top score."""
    score: float
    label: str | None


@dataclass(frozen=True)
class Check:
    names: tuple[str, ...]
    verdicts: tuple[Verdict, ...]
    """None for the shots of a class that has one burst: with that held out, nothing would be left of it."""
    warning: str | None = None
    """Why these figures may flatter."""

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


def checking(
    head: BaseHead,
    support: Shots,
    bursts: Mapping[int, int],
    strictness: float = DEFAULT_STRICTNESS,
    borders: Sequence[Features] = (),
) -> Generator[Progress, None, Check]:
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
        classifier = Classifier(head, support.with_shots(np.flatnonzero(folds != fold)), strictness)
        for row in np.flatnonzero(folds == fold):
            prediction, truth = (
                classifier.predict(tuple(view[row : row + 1] for view in support.views)),
                support.labels[row],
            )
            verdicts.append(
                Verdict(
                    support.ids[row], support.names[truth], str(prediction.best), prediction.score, prediction.label
                )
            )
    one_burst = [f"“{support.names[at]}”" for at in np.unique(support.labels[~several])]
    return Check(support.names, tuple(verdicts), _warning(one_burst, borders))


def _warning(one_burst: Sequence[str], borders: Sequence[Features]) -> str | None:
    warnings = []
    if one_burst:
        warnings.append(
            f"All shots of {listed(one_burst, 3)} come from one key press or file, so they cannot be checked."
        )
    if len(borders) > 1 and same_place(np.median(borders, axis=0), borders).mean() >= ONE_PLACE_SHARE:
        warnings.append("The shots all come from one place, so this says little about another room or person.")
    return " ".join(warnings) or None
