"""Noticing that a stream shows other surroundings than the shots do, and adapting to them.

New surroundings move every frame's features in much the same way. EASY removes such a shift by centring on the
queries, but that erases a class which fills them, and would make any object, or the empty room, look taught. So the
shift is removed only once the frames differ from each other in the way that the taught classes do.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Features, Views
from ...classifier.familiarity import DEFAULT_STRICTNESS, Familiarity
from ...classifier.shots import Shots
from ...heads.fusion import Fusion
from ...heads.geometry import lengths, on_one_sphere, unit
from ...heads.interface import FittedHead
from ...heads.ncm import class_means
from ...pictures.miniature import same_place

NEW_PLACE = "The surroundings differ from those of the shots. Show two or more of the taught things, to adapt to them."
ADAPTED = "fewcam has adapted to the new surroundings. A shot of each class here would make it more reliable."

PATIENCE = 10
"""Frames in a row that it takes to arrive in a place."""

MIN_KEYFRAMES, MAX_KEYFRAMES = 6, 48
MIN_NOVELTY = 0.01
"""1 − the cosine to the nearest keyframe. A frame that is closer adds nothing."""

START_AGREEMENT, STOP_AGREEMENT = 0.35, 0.2
"""The cosine between how the frames differ and how the classes do. One object, moved about, gives about 0.2."""

OF_RIVAL = 0.7
"""The rival's share of the limit, beside the radius. What remains of the new place moves a frame away from every class,
so how much nearer it is to one than to the next says more than the distance itself."""


@dataclass(frozen=True)
class Adaptation:
    shifts: Views
    """(dim) for each view, at unit length."""
    radius: float = 0.0
    """Some of the new place always remains, so the classes' radius is measured again there: it is the lower quartile
    of the keyframes' distances, which unknown objects among them hardly move."""

    def features(self, views: Views) -> Views:
        return tuple(view - lengths(view) * shift for view, shift in zip(views, self.shifts, strict=True))

    def familiarity(self, support: Shots, adapted: Views) -> float:
        """adapted: (1, dim) for each view, from `features`."""
        nearest, rival = np.sort(_distances(support, adapted)[:, 0])[:2].tolist()
        return 1 / (1 + (nearest / (OF_RIVAL * rival + (1 - OF_RIVAL) * self.radius)) ** 2)


class PlaceAdapter:
    def __init__(self) -> None:
        self.adaptation: Adaptation | None = None
        self.note: str | None = None
        self._border: Features | None = None
        self._away = self._frames = 0
        self._keyframes: list[Views] = []
        self._support: Shots | None = None
        self._fusion: FittedHead | None = None
        self._changed = False

    def observe(self, border: Features, features: Views) -> None:
        """Take a new frame. features: (1, dim) for each view."""
        self._away = 0 if self._border is not None and same_place(border, [self._border]) else self._away + 1
        if self._border is None or self._away >= PATIENCE:
            self._border, self._away, self._frames, self._keyframes = border, 0, 0, []
            self.adaptation = self.note = None
        if not self._away:
            self._frames += 1
            self._border = 0.9 * self._border + 0.1 * border  # Daylight drifts.
            point = on_one_sphere(features)[0]
            if not self._keyframes or (on_one_sphere(self._stacked()) @ point).max() < 1 - MIN_NOVELTY:
                self._keyframes.append(tuple(map(unit, features)))
                self._changed = True
            self._changed |= self._frames == PATIENCE

    def update(self, support: Shots, borders: Sequence[Features]) -> None:
        """Call this before each answer. It works only when the shots or the keyframes have changed."""
        if support is not self._support:
            self._support, self._fusion, self._changed = support, None, True
        if not self._changed or self._border is None:
            return
        self._changed = False
        if len(support.names) < 2 or support.landmarks or not borders or same_place(self._border, borders).any():
            self.adaptation, self.note, self._keyframes = None, None, self._keyframes[-1:]
        elif self._frames >= PATIENCE:
            frames, self._fusion = self._stacked(), self._fusion or support.fitted(Fusion())
            # Once the threshold has proved too tight here, a run of easy frames does not undo that.
            if self.note or np.quantile(support.familiarity.of(frames), 0.25) < DEFAULT_STRICTNESS:
                self.adaptation = self._estimate(support, self._fusion, frames)
                self.note = ADAPTED if self.adaptation else NEW_PLACE
            del self._keyframes[:-MAX_KEYFRAMES]

    def _stacked(self) -> Views:
        return tuple(map(np.concatenate, zip(*self._keyframes, strict=True)))

    def _estimate(self, support: Shots, fusion: FittedHead, frames: Views) -> Adaptation | None:
        means = tuple(class_means(view, support.membership) for view in support.views)
        centring = tuple(view.mean(axis=0) - mean.mean(axis=0) for view, mean in zip(frames, means, strict=True))
        scores = fusion.scores(Adaptation(centring).features(frames))
        labels = scores.argmax(axis=1)
        if len(labels) > MAX_KEYFRAMES:  # A long look at one class must not push the others out.
            del self._keyframes[int(np.argmax(labels == np.bincount(labels).argmax()))]
        needed = STOP_AGREEMENT if self.adaptation else START_AGREEMENT
        if len(labels) < MIN_KEYFRAMES or _agreement(np.hstack(frames), np.hstack(means), labels) < needed:
            return None
        # Each frame's offset from its own class is the shift, whichever classes have been shown and however often.
        weights = (scores / (scores.sum(axis=0) + 2)).sum(axis=1)
        shifts = tuple(
            weights @ (view - scores @ mean) / weights.sum() for view, mean in zip(frames, means, strict=True)
        )
        distances = _distances(support, Adaptation(shifts).features(frames)).min(axis=0)
        return Adaptation(shifts, float(np.quantile(distances, 0.25)))


def _distances(support: Shots, frames: Views) -> Features:
    assert isinstance(support.familiarity, Familiarity), "landmarks are never adapted"
    return support.familiarity.distances(frames)


def _agreement(frames: Features, means: Features, labels: np.ndarray) -> float:
    """Between the mean frame of each label and the mean shot of its class, each taken from its own centre."""
    groups = np.eye(len(means), dtype=frames.dtype)[labels]
    seen = groups @ (groups.T @ frames / np.maximum(groups.sum(axis=0), 1)[:, None])
    seen, taught = (unit((rows - rows.mean(axis=0)).ravel()) for rows in (seen, means[labels]))
    return float(seen @ taught) if len(set(labels.tolist())) > 1 else 0.0
