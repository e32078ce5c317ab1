"""Following boxes from one answer to the next."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Features, Picture, Views
from ..boxes import iou
from .motion import REACH, SPEED_SECONDS, SharedMotion, Steps
from .pairs import FIT, LOOK_SIDE, Pairs, Seen, Sight, beyond_noise, centres, share_within, shifted, sides

LOST_SECONDS, ARRIVED_SECONDS, CARRIED_SECONDS = 1.0, 3.0, 10.0
"""A hidden object keeps its number for so long: if it never moved, if it has come to rest, and if it was on its way."""
MIN_PACE, MIN_TRAVEL = 0.15, 0.5
"""An object is on its way if it moves so many of its lengths in a second, and has come so many."""
SIZE_SECONDS = 2.0
"""A box that shrinks to half in less time is taken to be partly hidden."""
UNCHANGED_LEVELS = 2.0
LOOSE_FIT = 1.0
"""For an object that goes its own way, in its size."""
HABIT = 0.5
"""Objects are taken to go on as before, unless that leaves so many more of them unexplained."""
FAINT = 0.3
"""The say that a faint box or a hidden object has in a shared motion."""
WHOLE = np.array([0.0, 0, 1, 1])


@dataclass(eq=False)
class Track:
    corners: Features
    """As shares of the frame, and steadied. While the object is hidden, they go on as it should."""
    seen_at: float
    velocity: Features
    look: Features
    strong: bool = True
    detections: int = 1
    misses: int = 0
    """Answers since it was last seen."""
    has_travelled: bool = False
    is_on_its_way: bool = False
    """As it was last seen."""
    number: int | None = None
    """Given when it is first shown."""
    shown: bool = False
    score: float = 0.0
    shares: Features = field(default_factory=lambda: np.zeros(0))
    crop: Views | None = None
    cropped_at: float = -np.inf

    def __post_init__(self) -> None:
        self.measured = self._first = self.corners
        """The corners, not steadied."""
        self.coasted = np.zeros(2)
        """How far they have gone on since it was last seen."""
        self.full_sides = sides(self.corners)
        """The largest of late."""
        self._timed_since = self.seen_at

    def move(self, corners: Features, step: Features, seconds: float, time: float) -> None:
        """It has come so far in the `seconds` since the last answer."""
        expected, surprise = shifted(self.corners, self.velocity * seconds), step - self.velocity * seconds
        # The better a box agrees with its past, the more of the difference is noise.
        steadiness = 0.7 * float(iou(corners[None], expected[None])[0, 0]) ** 2
        self.corners, self.measured = steadiness * expected + (1 - steadiness) * corners, corners
        self.full_sides = np.maximum(sides(corners), self.full_sides * 0.5 ** (seconds / SIZE_SECONDS))
        if (unseen := time - self.seen_at) > 0:
            if np.abs(surprise / self.full_sides).max() > FIT / 2:  # Its earlier speed no longer holds.
                self._timed_since = self.seen_at
            self.velocity = self.velocity + surprise / max(min(time - self._timed_since, SPEED_SECONDS), unseen)
        travel, pace = np.abs([centres(corners) - centres(self._first), self.velocity] / self.full_sides).max(axis=1)
        self.has_travelled |= bool(travel > MIN_TRAVEL)
        self.is_on_its_way = self.has_travelled and bool(pace > MIN_PACE)
        self.seen_at, self.detections, self.misses, self.coasted = time, self.detections + 1, 0, np.zeros(2)

    def coast(self, step: Features) -> None:
        self.corners, self.measured = shifted(self.corners, step), shifted(self.measured, step)
        self.coasted, self.misses = self.coasted + step, self.misses + 1

    def is_kept(self, time: float, view: Features) -> bool:
        if not self.misses or time < self.seen_at:
            return time >= self.seen_at
        seconds = CARRIED_SECONDS if self.is_on_its_way else ARRIVED_SECONDS if self.has_travelled else LOST_SECONDS
        return time - self.seen_at <= seconds and bool(share_within(self.measured, view) > 0)


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self.numbers: Iterator[int] = itertools.count(1)
        self._motion, self._time = SharedMotion(), 0.0
        self._sight: Sight | None = None

    def update(
        self, corners: Features, strong: np.ndarray, time: float, picture: Picture, view: Features = WHOLE
    ) -> list[Track]:
        """The track of each box, which may be new. The boxes were found within `view`. All are shares of `picture`."""
        self.tracks = tracks = [track for track in self.tracks if track.is_kept(time, view)]
        seconds, sight, scale = time - self._time, Sight(picture), np.array([picture.shape[1] / picture.shape[0], 1])
        before = self._sight if self._sight and self._sight.pixels.shape == sight.pixels.shape else sight
        boxes, bounds = corners * np.tile(scale, 2), view * np.tile(scale, 2)
        old, new = _seen(tracks, scale), Seen(boxes, sides(boxes), sight.looks(boxes), np.where(strong, 1, FAINT))
        velocities = np.reshape([track.velocity for track in tracks], (-1, 2))

        matching = _Matching(tracks, old, new, bounds)
        matching.take_unmoved(
            np.abs(before.looks(boxes, 0) - sight.looks(boxes, 0)).mean(axis=(1, 2)) < UNCHANGED_LEVELS
        )
        voters = old[matching.were_seen & matching.free_tracks], new[matching.free_boxes]
        shared = self._motion.update(*voters, bounds, seconds, before, sight)
        coasted = np.reshape([track.coasted for track in tracks], (-1, 2))
        matching.take_the_rest(shared, velocities * seconds * scale, coasted * scale)

        seen, steps = matching.owners[~matching.free_boxes], matching.steps[~matching.free_boxes] / scale
        for box, at, step in zip(np.flatnonzero(~matching.free_boxes), seen, steps, strict=True):
            tracks[at].move(corners[box], step, seconds, time)
            tracks[at].look, tracks[at].strong = new.looks[box], bool(strong[box])
        were_seen = matching.were_seen[seen]
        for at in np.flatnonzero(matching.free_tracks):
            _carry(tracks[at], velocities[seen[were_seen]], steps[were_seen], seconds)
        self._time, self._sight, velocity = time, sight, self._motion.velocity / scale
        found = [
            tracks[at] if at >= 0 else Track(corners[box], time, velocity, new.looks[box], bool(strong[box]))
            for box, at in enumerate(matching.owners)
        ]
        self.tracks += [found[box] for box in np.flatnonzero(matching.free_boxes)]
        return found


class _Matching:
    """Gives boxes to tracks. Those that move together are matched at once, and the stragglers afterwards."""

    def __init__(self, tracks: list[Track], old: Seen, new: Seen, view: Features) -> None:
        self._tracks, self._old, self._new, self._view = tracks, old, new, view
        self.were_seen = np.array([not track.misses for track in tracks], bool)
        self.are_on_their_way = np.array([track.is_on_its_way for track in tracks], bool)
        self.free_tracks = np.ones(len(old), bool)
        self.owners, self.steps = np.full(len(new), -1), np.zeros((len(new), 2))
        """For each box, its track and how far that has come."""

    @property
    def free_boxes(self) -> np.ndarray:
        return self.owners < 0

    def take_unmoved(self, is_unchanged: np.ndarray) -> None:
        """Where the picture has not changed, nothing has moved, however well its neighbour would fit."""
        self.take(np.zeros(2), self.were_seen & ~self.are_on_their_way, is_unchanged)
        if (is_unchanged & self.free_boxes).sum() > self.free_boxes.sum() / 2:  # One may be a twin that came there.
            self.take(np.zeros(2), self.were_seen, is_unchanged)

    def take_the_rest(self, shared: Steps, own_steps: Features, coasted: Features) -> None:
        if not (self.free_tracks.any() and self.free_boxes.any()):
            return
        is_new = np.array([track.detections == 1 for track in self._tracks])
        moves, everyone = is_new | [track.has_travelled for track in self._tracks], np.ones_like(is_new)
        for group, (usual, other) in (
            (~moves, (shared.resting, shared.carried)),
            (moves, (shared.carried, shared.resting)),
        ):
            keeps_on = self._unexplained(usual, group) < self._unexplained(other, group) + HABIT * group.sum() ** 0.5
            self.take(usual if keeps_on else other, group, fit=FIT if keeps_on else FIT / 2)

        # What the belt has just brought in is not taken for an object that was on it before, and is hidden.
        is_carried = np.linalg.norm(self.steps - shared.carried, axis=1) < np.linalg.norm(self.steps, axis=1) / 2
        was_here = share_within(shifted(self._new.corners, -shared.carried), self._view) > 0.5
        strays = ~(self.are_on_their_way & is_carried.any())
        for steps, group, fit in (
            (own_steps, everyone, FIT),
            (shared.carried, everyone, FIT),
            (shared.resting, everyone, FIT / 2),
            (own_steps, everyone, LOOSE_FIT),
            (-coasted, strays, LOOSE_FIT),
            (shared.resting, is_new & self.were_seen & ~is_carried.any(), REACH),
        ):
            self.take(steps, group, was_here, fit)
        self.take(shared.resting, ~self.are_on_their_way)

    def take(self, steps: Features, tracks: np.ndarray, boxes: np.ndarray | bool = True, fit: float = FIT) -> None:
        """Match those of these tracks and boxes that are still free, if they fit after such steps."""
        rows, columns = np.flatnonzero(self.free_tracks & tracks), np.flatnonzero(self.free_boxes & boxes)
        if not (len(rows) and len(columns)):
            return
        pairs = Pairs(self._old[rows], self._new[columns], self._view)
        steps = np.broadcast_to(steps, (len(self._old), 2))[rows]
        costs = pairs.costs(steps, fit)
        if fit > LOOSE_FIT:  # So far away, only its looks can tell.
            costs[pairs.unlike > 0.5] = 1

        def rank(pair: list[int]) -> tuple[float, bool, float]:
            """As in ByteTrack, faint boxes get what is left. A passing double does not take a shown track's box."""
            return -pairs.new.weights[pair[1]], not self._tracks[rows[pair[0]]].number, costs[*pair]

        for row, column in sorted(np.argwhere(costs < 1).tolist(), key=rank):
            if self.free_tracks[at := rows[row]] and self.owners[box := columns[column]] < 0:
                self.free_tracks[at], self.owners[box] = False, at
                self.steps[box] = np.clip(steps[row], *(each[row, column] for each in pairs.steps))

    def _unexplained(self, step: Features, tracks: np.ndarray) -> float:
        old = self._old[self.free_tracks & tracks]
        costs = Pairs(old, self._new[self.free_boxes], self._view).costs(step[None]).min(axis=1, initial=1)
        return float(beyond_noise(costs) * share_within(shifted(old.corners, step), self._view) ** 2 @ old.weights)


def _seen(tracks: list[Track], scale: Features) -> Seen:
    return Seen(
        np.reshape([track.measured for track in tracks], (-1, 4)) * np.tile(scale, 2),
        np.reshape([track.full_sides for track in tracks], (-1, 2)) * scale,
        np.reshape([track.look for track in tracks], (-1, LOOK_SIDE**2, 3)),
        np.array([1 if track.strong and not track.misses else FAINT for track in tracks]),
    )


def _carry(hidden: Track, velocities: Features, steps: Features, seconds: float) -> None:
    """A hidden object does what those in view have done that had its velocity. So it stops when the belt stops."""
    size, step = hidden.full_sides, hidden.velocity * seconds
    alike = (
        np.linalg.norm((velocities - hidden.velocity) / size, axis=1) < (1 + np.linalg.norm(hidden.velocity / size)) / 2
    )
    # One object that sets off alone may be in a hand, which hides its neighbour.
    if seconds > 0 and alike.sum() > (not hidden.has_travelled and hidden.detections > 1):
        step = np.median(steps[alike], axis=0)
        jolted = np.abs((step - hidden.velocity * seconds) / size).max() > FIT / 2
        gain = 1 if jolted else min(seconds / SPEED_SECONDS, 1)
        hidden.velocity = (1 - gain) * hidden.velocity + gain * step / seconds
    hidden.coast(step)
