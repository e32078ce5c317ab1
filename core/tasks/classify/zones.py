"""Classifying zones. Those that have changed go through the network in one batch, and the others cost nothing."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Features, Picture, Views
from ...classifier.classifier import Classifier
from ...classifier.shots import Shots
from ...heads.geometry import unit
from ...pictures.frame import Frame
from ...pictures.miniature import CHANGE_LEVELS, CHANGE_SIDE
from ...pictures.opencv import cv2
from ...pictures.zone import Points, Zone
from ...results import Prediction, Result, Workings

if TYPE_CHECKING:
    from .learner import FittedClassifyTask

BLOCKED, FEATURELESS = 0.8, 1.2
"""Times the strictness: the likeness that a zone needs for a label, and that a zone with no detail needs."""

ENOUGH_ZONES = 5
"""Among so many, a median likeness below the strictness means that something covers the lens."""

MIN_DETAIL = 4.0
"""The mean Laplacian of a zone at 16 × 16, in levels of 255. Deep shadow has 6 or more, and a misted lens under 3."""

CELL = 6
"""A zone has changed when the mean of some square of so many pixels has. A sensor's noise averages out in it."""

SURE_ODDS, PATIENCE = 19, 4
"""A state that is so many times as likely as the one shown replaces it at once. See `_steadied` for the others."""


class Likeness:
    """The correlation of a picture's features with those of the nearest shot, averaged over the views.

    Familiarity is measured against how much the shots differ from each other, so the shots of one moment make any
    other light unfamiliar. This has a fixed scale, on which only another scene is far away.
    """

    def __init__(self, support: Shots) -> None:
        self.support = support
        self._lengths = [np.maximum(view.std(axis=-1) * view.shape[-1] ** 0.5, 1e-6) for view in support.views]

    def of(self, features: Views, name: str | None = None) -> float:
        """Among all shots, or those of one class. features: (1, dim) for each view."""
        support = self.support
        parts = zip(support.views, features, self._lengths, strict=True)
        correlations = np.mean([shots @ _standardised(query) / lengths for shots, query, lengths in parts], axis=0)
        return float(
            (correlations[support.membership[:, support.names.index(name)] > 0] if name else correlations).max()
        )

    @staticmethod
    def between(one: Views, other: Views) -> float:
        return float(np.mean([_standardised(a) @ _standardised(b) for a, b in zip(one, other, strict=True)]))


@dataclass(frozen=True, eq=False)
class _Shown:
    result: Result
    features: Views
    """Of the zone, when its label was last the best class too."""
    frames: int = 0
    """Since then."""


@dataclass(eq=False)
class _Seen:
    """A zone as the network last saw it."""

    picture: Picture
    cells: Features
    features: Views
    likeness: float = 1.0
    """To the shots, or 1 if it is familiar."""
    judged: tuple[object, Zone, Result] | None = None
    """The fit and the zone that were asked about, and the answer."""

    def is_hidden(self, strictness: float) -> bool:
        grey = np.asarray(cv2.resize(self.picture, (16, 16), interpolation=cv2.INTER_AREA), np.float32).mean(axis=-1)
        has_detail = np.abs(cv2.Laplacian(grey, -1)).mean() >= MIN_DETAIL
        return self.likeness < min(strictness * (BLOCKED if has_detail else FEATURELESS), 1)


class ZoneClassifier:
    def __init__(self, fitted: "FittedClassifyTask") -> None:
        self.fitted = fitted
        self._seen: dict[Points, _Seen] = {}
        self._shown: dict[Zone, _Shown] = {}
        self._known: Likeness | None = None

    def update(self, frame: Frame, zones: Sequence[Zone], pictures: Mapping[str, Picture]) -> dict[str, Result]:
        self._look({zone.points: pictures[zone.name] for zone in zones}, exact=frame.still)
        answers = {zone: self._answer(frame, zone) for zone in zones}
        likeness = {zone: self._seen[zone.points].likeness for zone in zones}
        if len(zones) >= ENOUGH_ZONES and statistics.median(likeness.values()) < self.fitted.classifier.strictness:
            answers |= {zone: answers[zone].without_label() for zone in zones if likeness[zone] < 1}
        self._shown = {
            zone: self._steadied(answer, zone, self._shown.get(zone), still=frame.still)
            for zone, answer in answers.items()
        }
        return {
            zone.name: replace(shown.result, source=frame.source, frame=frame.index)
            for zone, shown in self._shown.items()
        }

    def _look(self, pictures: Mapping[Points, Picture], *, exact: bool) -> None:
        """A still's scores must not depend on the picture before it, so there any difference is a change."""
        kept, changed = {}, {}
        for points, picture in pictures.items():
            seen, cells = self._seen.get(points), _cells(picture)
            if (
                seen
                and seen.picture.shape == picture.shape
                and (
                    np.array_equal(seen.picture, picture) if exact else np.abs(cells - seen.cells).max() < CHANGE_LEVELS
                )
            ):
                kept[points] = seen
            else:
                changed[points] = picture, cells
        views = self.fitted.extractor.embed_whole([picture for picture, _ in changed.values()]) if changed else ()
        for at, (points, (picture, cells)) in enumerate(changed.items()):
            kept[points] = _Seen(picture.copy(), cells, tuple(view[at : at + 1].copy() for view in views))
        self._seen = kept

    def _answer(self, frame: Frame, zone: Zone) -> Result:
        fitted, seen = self.fitted, self._seen[zone.points]
        if not (seen.judged and seen.judged[0] is fitted and seen.judged[1] == zone):
            predictions, familiarity = {}, None
            for name, classifier in fitted.classifiers.items():
                plain = classifier.predict(seen.features, familiarity)
                if familiarity is None and plain.familiarity is not None:
                    is_familiar = plain.familiarity >= classifier.strictness
                    seen.likeness = 1.0 if is_familiar else self._likeness().of(seen.features)
                predictions[name], familiarity = self._state(plain, classifier, zone, seen), plain.familiarity
            place = fitted.feature_map.place(seen.features) if fitted.feature_map else None
            numbers = {name: fitted.classifier.support.numbers[name] for name in _states(fitted.classifier.support)}
            workings = Workings(predictions, (), seen.features, place, settled=True)
            result = replace(fitted.result(frame, predictions[fitted.head]), numbers=numbers, workings=workings)
            seen.judged = fitted, zone, result
        return seen.judged[2]

    def _state(self, plain: Prediction, classifier: Classifier, zone: Zone, seen: _Seen) -> Prediction:
        """A zone is always in one of its states, so the best is its label unless something hides it."""
        support = classifier.support
        states = [name for name in _states(support) if zone.allows(support.numbers[name])]
        if len(states) < 2:  # With nothing to choose between, the question is whether it is that one.
            return plain if plain.label in states else replace(plain, label=None)
        scores = {name: max(s, 1e-300) for name, s in plain.scores.items() if name in (*states, *support.backgrounds)}
        best, total = max(scores, key=scores.__getitem__), sum(scores.values())
        usable = best in states and not seen.is_hidden(classifier.strictness)
        shares = {name: score / total for name, score in scores.items()}
        return Prediction(best if usable else None, best, shares, plain.familiarity)

    def _steadied(self, new: Result, zone: Zone, last: _Shown | None, *, still: bool) -> _Shown:
        """Short of a sure answer, a zone keeps its state while it looks more as it did than as the new one's shots.

        So a shadow that creeps over it is no event. That must never let a fault pass, so a zone with an expected class
        only waits for a few frames of a stream.
        """
        now, features = new.prediction, self._seen[zone.points].features
        patience = math.inf if zone.expected is None else 0 if still else PATIENCE
        if (
            last
            and last.frames < patience
            and (old := last.result.prediction.label)
            and old in new.numbers
            and now.label not in (old, None)
            and now.score < SURE_ODDS * now.scores.get(old, 0)
            and Likeness.between(features, last.features) > self._likeness().of(features, now.label)
        ):
            kept = replace(new, prediction=replace(now, label=old), class_number=new.numbers[old])
            return _Shown(kept, last.features, last.frames + 1)
        return _Shown(new, features)

    def _likeness(self) -> Likeness:
        if self._known is None or self._known.support is not self.fitted.classifier.support:
            self._known = Likeness(self.fitted.classifier.support)
        return self._known


def _standardised(query: Features) -> Features:
    return unit(query[0] - query.mean())


def _states(support: Shots) -> list[str]:
    return [name for name in support.names if name not in support.backgrounds]


def _cells(picture: Picture) -> Features:
    size = [min(max(length // CELL, 1), CHANGE_SIDE) for length in picture.shape[1::-1]]
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.float32)
