"""Classifying zones. Those that have changed go through the network in one batch, and the others cost nothing."""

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

MIN_DETAIL = 4.0
"""The mean Laplacian of a zone at 16 × 16, in levels of 255. Deep shadow has 6 or more, and a misted lens under 3."""

CELL = 6
"""A zone has changed when the mean of some square of so many pixels has. A sensor's noise averages out in it."""

CLEAR_LEAD, PATIENCE = 0.4, 5
"""In a stream, a state that leads the one shown by less must be the best in so many frames in a row."""


class Likeness:
    """The correlation of a picture's features with those of the nearest shot, averaged over the views.

    Familiarity is measured against how much the shots differ from each other, so the shots of one moment make any
    other light unfamiliar. This has a fixed scale, on which only another scene is far away.
    """

    def __init__(self, support: Shots) -> None:
        self.support = support
        self._lengths = [np.maximum(view.std(axis=-1) * view.shape[-1] ** 0.5, 1e-6) for view in support.views]

    def of(self, features: Views) -> float:
        """features: (1, dim) for each view."""
        parts = zip(self.support.views, features, self._lengths, strict=True)
        correlations = [shots @ unit(query[0] - query.mean()) / lengths for shots, query, lengths in parts]
        return float(np.mean(correlations, axis=0).max())


@dataclass(eq=False)
class _Seen:
    """A zone as the network last saw it."""

    picture: Picture
    cells: Features
    features: Views
    judged: tuple[object, Zone, Result] | None = None
    """The fit and the zone that were asked about, and the answer."""


class ZoneClassifier:
    def __init__(self, fitted: "FittedClassifyTask") -> None:
        self.fitted = fitted
        self._seen: dict[Points, _Seen] = {}
        self._shown: dict[Zone, tuple[object, Result, int]] = {}
        """The fit and the answer, and for how many frames another answer has been waiting."""
        self._likeness: Likeness | None = None

    def update(self, frame: Frame, zones: Sequence[Zone], pictures: Mapping[str, Picture]) -> dict[str, Result]:
        self._look({zone.points: pictures[zone.name] for zone in zones}, exact=frame.still)
        before = {} if frame.still else self._shown
        self._shown = {zone: self._steadied(self._answer(frame, zone), before.get(zone)) for zone in zones}
        return {
            zone.name: replace(result, source=frame.source, frame=frame.index)
            for zone, (_, result, _) in self._shown.items()
        }

    def _look(self, pictures: Mapping[Points, Picture], *, exact: bool) -> None:
        """A still's answer must not depend on the picture before it, so there any difference is a change."""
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
        familiar = (plain.familiarity or 0) >= classifier.strictness
        usable = best in states and (familiar or not self._is_hidden(seen, support, classifier.strictness))
        shares = {name: score / total for name, score in scores.items()}
        return Prediction(best if usable else None, best, shares, plain.familiarity)

    def _is_hidden(self, seen: _Seen, support: Shots, strictness: float) -> bool:
        if self._likeness is None or self._likeness.support is not support:
            self._likeness = Likeness(support)
        grey = np.asarray(cv2.resize(seen.picture, (16, 16), interpolation=cv2.INTER_AREA), np.float32).mean(axis=-1)
        has_detail = np.abs(cv2.Laplacian(grey, -1)).mean() >= MIN_DETAIL
        return self._likeness.of(seen.features) < strictness * (BLOCKED if has_detail else FEATURELESS)

    def _steadied(self, new: Result, last: tuple[object, Result, int] | None) -> tuple[object, Result, int]:
        if last and last[0] is self.fitted and last[2] + 1 < PATIENCE:
            old, now = last[1].prediction.label, new.prediction
            if old and now.label not in (old, None) and now.score - now.scores[old] < CLEAR_LEAD:
                return self.fitted, last[1], last[2] + 1
        return self.fitted, new, 0


def _states(support: Shots) -> list[str]:
    return [name for name in support.names if name not in support.backgrounds]


def _cells(picture: Picture) -> Features:
    size = [min(max(length // CELL, 1), CHANGE_SIDE) for length in picture.shape[1::-1]]
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.float32)
