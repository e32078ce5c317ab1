"""Following the objects of one source, and answering once for each."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ..arrays import Features, Picture
from ..boxes import areas, intersections, iou
from ..pictures.frame import Frame
from ..pictures.region import Region
from ..results import FoundObject, Result
from .foreground import Foreground
from .pairs import share_within, sides
from .passage import REST_SECONDS, Passage, borders_touched, touches_border
from .sightings import Sighting, around
from .tracker import CARRIED_SECONDS, Track, Tracker

GONE_SECONDS = 0.4
INSIDE, GROWTH = 0.6, 0.15
"""A part lies so much within its whole, and the parts together are no more than so much larger."""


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
        self._first_picture: Picture | None = None
        self._time = self._last_time = -np.inf

    def update(self, frame: Frame, result: Result, fitted: object) -> list[Result]:
        """`result` is the frame's own. Returns one for each object whose moment has come."""
        self._time, self._last_time, prediction = frame.time, self._time, result.prediction
        if frame.still:
            if prediction.counts is not None:
                return [_of_one(result, [found]) for found in prediction.objects or ()]
            return [result] if prediction.best else []
        due = list(self._follow_blobs(frame) if prediction.counts is None else self._follow_tracks(frame, result))
        due += [
            each for each in self._passages.values() if each.has_passed and self._time > each.seen_at + GONE_SECONDS
        ]
        answers = self._answers(due, frame, result, fitted)
        self._passages = {key: p for key, p in self._passages.items() if self._time <= p.seen_at + CARRIED_SECONDS}
        return answers

    def finish(self, frame: Frame, result: Result, fitted: object) -> list[Result]:
        """For the objects that were still on their way in this frame, which was the last."""
        due = [
            each
            for each in self._passages.values()
            if each.has_passed or (each.has_entered and each.is_whole and each.seen_at == self._time)
        ]
        return self._answers(due, frame, result, fitted)

    def _answers(self, due: list[Passage[Any]], frame: Frame, result: Result, fitted: object) -> list[Result]:
        answers = []
        for passage in (each for each in due if not each.answered):
            passage.answered = passage.was_judged = True
            if result.prediction.counts is not None:
                answers.append(_of_one(result, passage.good_samples))
            elif not isinstance(fitted, PictureJudge):
                answers.append(result)
            elif answer := self._judged(passage, frame, fitted):
                answers.append(answer)
        return answers

    def _judged(self, passage: Passage[Sighting], frame: Frame, judge: PictureJudge) -> Result | None:
        """None if it turns out to be part of the scene, or of an object that has had its answer."""

        def of(pictures: list[Picture]) -> Result:
            return judge.predict_object(pictures, frame, self.region)

        best, without = (samples := passage.good_samples)[0], self._foreground.without
        answer = of([without(each.picture, each.all_but([each.track])) for each in samples])
        if len(pieces := best.pieces()) > 1:
            # Slim objects also lie side by side. Then one of them alone is more like what was taught.
            whole = of([without(best.picture, best.all_but(pieces))])
            is_taught = whole.prediction.label or answer.prediction.label
            if _familiarity(whole) > _familiarity(answer) if is_taught else best.look_like_one(pieces):
                others = [self._passages[track] for track in pieces[1:] if track in self._passages]
                was_answered, answer = any(each.was_judged for each in others), whole
                for each in others:
                    each.answered = each.was_judged = True
                if was_answered:
                    return None
        if passage.was_there and not passage.has_moved and passage.seen_at == self._time:
            label, bare = answer.prediction.label, without(best.picture, [*best.blobs.values()])
            if not label or label == of([bare]).prediction.label:
                for track in pieces:
                    self._foreground.adopt(best.blobs[track])
                    self._passages.pop(track, None)
                return None
        return answer

    def _follow_tracks(self, frame: Frame, result: Result) -> Iterator[Passage[Any]]:
        objects = {found.track or 0: found for found in result.prediction.objects or ()}
        places: dict[Track | int, Features] = {n: np.array(frame.shares_of(found.box)) for n, found in objects.items()}
        self._admit(places)
        for track, found in objects.items():
            if (passage := self._passages[track]).observe(places[track], self._time, found):
                yield passage

    def _follow_blobs(self, frame: Frame) -> Iterator[Passage[Any]]:
        picture = frame.within(self.region)
        found = self._foreground.blobs(picture, self._time)
        corners = np.reshape([blob.corners for blob in found], (-1, 4))
        self._resting = self._resting[intersections(self._resting, corners).sum(axis=1) > 0.5 * areas(self._resting)]
        blobs = dict(
            zip(self._tracker.update(corners, np.ones(len(found), bool), self._time, picture), found, strict=True)
        )
        self._admit(places := dict[Track | int, Features](zip(blobs, corners, strict=True)))
        self._join(places)
        if self._last_time == -np.inf:
            self._first_picture = picture
        if self._first_picture is not None and (leaving := [track for track in blobs if blobs[track].was_there]):
            track = max(leaving, key=lambda each: float(areas(blobs[each].corners)))
            if not self._passages[track].was_there:
                self._passages[track].recall(Sighting(self._first_picture, {track: blobs[track]}, track))
            self._first_picture = None
        for track, blob in blobs.items():
            if (passage := self._passages[track]).observe(blob.corners, self._time, Sighting(picture, blobs, track)):
                if passage.still_since < self._time:
                    passage.answered = bool((iou(blob.corners[None], self._resting) > 0.5).any())
                    self._resting = np.vstack([self._resting, blob.corners])
                yield passage

    def _admit(self, places: Mapping[Track | int, Features]) -> None:
        """Give each new track a passage. If it has split from another, as a hand from what it puts down, one counts."""
        recent = {key: each for key, each in self._passages.items() if self._last_time - each.seen_at < GONE_SECONDS}
        for key, corners in places.items():
            if key in self._passages:
                continue
            new = self._passages[key] = Passage(corners, self._time, was_there=self._last_time == -np.inf)
            for old_key, old in recent.items():
                if (
                    _has_split(old.corners, places[old_key], corners)
                    if old_key in places
                    else _is_in(corners, old.corners)
                ):
                    new.answered = old.answered or touches_border(corners) or not touches_border(old.corners)
                    old.answered |= not new.answered
                    new.was_judged = old.was_judged

    def _join(self, places: Mapping[Track | int, Features]) -> None:
        """A blob that has grown together with another is no object of its own."""
        before = {key: each for key, each in self._passages.items() if each.seen_at == self._last_time}
        for lost in (each for key, each in before.items() if key not in places):
            for key, kept in before.items():
                is_moving = self._last_time < lost.still_since + REST_SECONDS
                if is_moving and key in places and _has_split(places[key], kept.corners, lost.corners):
                    kept.answered, lost.answered = kept.answered or (lost.answered and lost.has_travelled), True


def _is_in(part: Features, whole: Features) -> bool:
    return bool(share_within(part, whole) > INSIDE)


def _has_split(whole: Features, one: Features, other: Features) -> bool:
    """Whether the two, seen a moment later or earlier, are that whole. They may have moved."""
    fits = (sides(around(one, other)) < (1 + GROWTH) * sides(whole) + 0.02).all()
    # With the border at both ends, one object that is leaving and the next have the size of any large one.
    is_apart = np.maximum(one[:2], other[:2]) > np.minimum(one[2:], other[2:])
    fits &= not (is_apart & borders_touched(around(one, other)).reshape(2, 2).all(axis=0)).any()
    return bool(fits and not (borders_touched(other) & ~borders_touched(whole)).any())


def _familiarity(result: Result) -> float:
    return (result.prediction.familiarity or 0) if result.prediction.label else -np.inf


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
