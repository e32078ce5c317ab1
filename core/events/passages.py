"""Following the objects of one source, and answering once for each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ..arrays import Features, Picture
from ..boxes import areas, intersections, iou
from ..pictures.frame import Frame
from ..pictures.region import Region
from ..results import FoundObject, Result
from .foreground import Foreground
from .passage import Passage, touches_border
from .tracker import Track, Tracker

GONE_SECONDS, FORGOTTEN_SECONDS = 0.4, 5.0


@runtime_checkable
class PictureJudge(Protocol):
    """A fitted task whose answer is for the picture as a whole, and which can make use of several."""

    def predict_object(self, pictures: Sequence[Picture], frame: Frame, region: Region) -> Result:
        """One answer from several pictures of one object, the best first, as that frame's."""
        ...


class Passages:
    """Of one stream under one region. An object that has no track of its own is told from the empty scene."""

    def __init__(self, region: Region) -> None:
        self.region = region
        self._foreground, self._tracker = Foreground(), Tracker()
        self._passages: dict[Track | int, Passage[Any]] = {}
        self._resting = np.zeros((0, 4))
        """Where things were put down and still lie. A hand that passes over one must not make it new."""
        self._time = -np.inf

    def update(self, frame: Frame, result: Result, fitted: object) -> list[Result]:
        """`result` is the frame's own. Returns one for each object whose moment has come."""
        self._time, prediction = frame.time, result.prediction
        if frame.still:
            if prediction.counts is not None:
                return [_of_one(result, [found]) for found in prediction.objects or ()]
            return [result] if prediction.best else []
        due = list(self._follow_blobs(frame) if prediction.counts is None else self._follow_tracks(frame, result))
        due += [
            each
            for each in self._passages.values()
            if each.has_entered and each.has_travelled and self._time > each.seen_at + GONE_SECONDS
        ]
        answers = self._answers(due, frame, result, fitted)
        self._passages = {
            key: each for key, each in self._passages.items() if self._time < each.seen_at + FORGOTTEN_SECONDS
        }
        return answers

    def finish(self, frame: Frame, result: Result, fitted: object) -> list[Result]:
        """For the objects that were still on their way in this frame, which was the last."""
        due = [
            each
            for each in self._passages.values()
            if each.has_entered and (each.has_travelled or (each.is_whole and each.seen_at == self._time))
        ]
        return self._answers(due, frame, result, fitted)

    def _answers(self, due: list[Passage[Any]], frame: Frame, result: Result, fitted: object) -> list[Result]:
        answers = []
        for passage in dict.fromkeys(each for each in due if not each.answered):
            passage.answered, samples = True, passage.good_samples
            if result.prediction.counts is not None:
                answers.append(_of_one(result, samples))
            elif isinstance(fitted, PictureJudge):
                answers.append(fitted.predict_object([self._alone(*sample) for sample in samples], frame, self.region))
            else:
                answers.append(result)
        return answers

    def _follow_tracks(self, frame: Frame, result: Result) -> Iterator[Passage[Any]]:
        for found in result.prediction.objects or ():
            corners = np.array(frame.shares_of(found.box))
            if found.track not in self._passages:
                self._passages[found.track or 0] = self._new_passage(corners)
            if (passage := self._passages[found.track or 0]).observe(corners, self._time, found):
                yield passage

    def _follow_blobs(self, frame: Frame) -> Iterator[Passage[Any]]:
        picture = frame.within(self.region)
        blobs = self._foreground.blobs(picture, self._time)
        corners = np.reshape([blob.corners for blob in blobs], (-1, 4))
        self._resting = self._resting[intersections(self._resting, corners).sum(axis=1) > 0.5 * areas(self._resting)]
        tracks = self._tracker.update(corners, np.ones(len(blobs), bool), self._time, picture)
        for track, blob in zip(tracks, blobs, strict=True):
            if track not in self._passages:
                self._passages[track] = self._new_passage(blob.corners)
        for track, blob in zip(tracks, blobs, strict=True):
            others = [other.mask & ~blob.mask for other in blobs if other is not blob]
            if (passage := self._passages[track]).observe(blob.corners, self._time, (picture, others)):
                if passage.still_since < self._time:
                    passage.answered = bool((iou(blob.corners[None], self._resting) > 0.5).any())
                    self._resting = np.vstack([self._resting, blob.corners])
                yield passage

    def _new_passage(self, corners: Features) -> Passage[Any]:
        """One that appears inside another has split from it, as a hand does from what it puts down. One counts."""
        new = Passage(corners, self._time, seen_at=self._time)
        for old in self._passages.values():
            is_recent = 0 < self._time - old.seen_at < GONE_SECONDS
            if is_recent and intersections(corners[None], old.corners[None])[0, 0] > 0.6 * areas(corners):
                new.answered = old.answered or touches_border(corners) or not touches_border(old.corners)
                old.answered |= not new.answered
        return new

    def _alone(self, picture: Picture, others: list[np.ndarray]) -> Picture:
        return self._foreground.without(picture, np.max(others, axis=0)) if others else picture


def _of_one(result: Result, sightings: list[FoundObject]) -> Result:
    """The class that it was most often given, with the box that was nearest to the middle."""
    votes = Counter(each.label for each in sightings)
    label = votes.most_common(1)[0][0]
    found, names = next(each for each in sightings if each.label == label), result.prediction.counts or {}
    prediction = replace(
        result.prediction,
        label=label,
        best=label,
        scores={name: votes[name] / votes.total() for name in names},
        familiarity=found.score,
    ).with_values(objects=(found,), counts={name: int(name == label) for name in names})
    return Result(result.source, result.frame, prediction, found.number)
