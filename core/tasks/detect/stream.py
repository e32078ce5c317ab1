"""Detecting in the frames of one source: find the boxes, follow them, and name a few afresh."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...arrays import Features, Weights
from ...events.tracker import WHOLE, Track, Tracker
from ...pictures.frame import Frame
from ...pictures.region import Region
from ...results import Result
from .locator import Candidates
from .lookout import Lookout

if TYPE_CHECKING:
    from .detector import Detector

NEW_CROPS, REFRESH_SECONDS = 4, 0.5
"""A frame has time to crop so many new objects, or else the one whose crop is the oldest."""
KEEPING = 0.7
"""An object that is shown stays until its score falls below this share of the strictness."""
MEMORY = 0.5


@dataclass(frozen=True, eq=False)
class Detection:
    corners: Features
    """As shares of the frame."""
    score: float
    shares: Weights
    """Of each class."""
    shown: bool
    track: int | None = None


class DetectStream:
    def __init__(self, detector: "Detector") -> None:
        self.detector = self._judged_by = detector
        self.tracker = Tracker()
        self._frame: Frame | None = None
        self._lookout = Lookout()
        self._found: Candidates | None = None
        self._found_at = 0.0

    def update(self, frame: Frame, region: Region) -> Result:
        detector, tracker = self.detector, self.tracker
        if frame.still:
            return detector.predict(frame, region)
        if afresh := self._frame is frame or detector is not self._judged_by:
            tracker.tracks = [track for track in tracker.tracks if not track.misses]
        picture, view = frame.within(region), frame.placed(WHOLE, region)
        found = self._lookout.find(detector, picture, frame.time, repeated=self._frame is frame)
        if found is not self._found:
            self._found, self._found_at = found, frame.time
        tracks = tracker.update(
            frame.placed(found.corners, region), found.objectness > detector.threshold, frame.time, frame.pixels, view
        )
        if list(detector.classes.values()) != list(self._judged_by.classes.values()):
            # One that is missed in this frame still has its shares of the old classes.
            tracker.tracks = [track for track in tracker.tracks if not track.misses]
        due = sorted(range(len(tracks)), key=lambda at: tracks[at].cropped_at)
        new = [at for at in due if not tracks[at].crop]
        stale = [at for at in due[:1] if frame.time > tracks[at].cropped_at + REFRESH_SECONDS]
        stale = [at for at in stale if tracks[at].cropped_at < self._found_at]  # A still scene has nothing newer.
        for at in new[: None if self._frame is None or self._frame is frame else NEW_CROPS] or stale:
            tracks[at].crop = detector.crop(picture, found.corners[at], found.objectness[at], found.votes[at])
            tracks[at].cropped_at = frame.time
        for track, objectness, votes in zip(tracks, found.objectness, found.votes, strict=True):
            self._judge(track, *detector.judge(objectness, votes, track.crop), afresh=afresh)
        self._frame, self._judged_by = frame, detector

        # One that is missed a single time stays, so that the count does not flicker.
        present = [track for track in tracker.tracks if track.misses <= (track.detections > 2)]
        detections = [Detection(t.corners, t.score, t.shares, t.shown, t.number if t.shown else None) for t in present]
        return detector.result(frame, detections, found)

    def _judge(self, track: Track, score: float, shares: Weights, *, afresh: bool) -> None:
        """After a correction, the past must not outvote it."""
        if afresh or track.detections == 1 or len(track.shares) != len(shares):
            track.score, track.shares, track.shown = score, shares, False
        else:
            track.score = MEMORY * track.score + (1 - MEMORY) * score
            track.shares = MEMORY * track.shares + (1 - MEMORY) * shares
        if track.is_on_its_way and not track.shown:  # It was faint only while it came in, and may soon be at the line.
            track.score = max(track.score, score)
        track.shown = track.score >= self.detector.strictness * (KEEPING if track.shown else 1)
        if track.shown and not track.number:
            track.number = next(self.tracker.numbers)
