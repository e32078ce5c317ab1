"""Finding where movements start and end in a stream.

A movement runs from one pause to another, and may hold pauses of its own. Coming into view and leaving it count as
pauses. A round, which ends where it began, needs no pause after it, so that repetitions can be counted.
"""

import math
from dataclasses import dataclass

import numpy as np

from .matching import MAX_GAP, Match, Matcher
from .paths import lengths
from .trail import PAUSE_SECONDS, Follower, Sighting, Trail

PATIENCE_SECONDS = 0.6
"""So long a pause ends a movement that may also be the opening of a longer one."""
RESUME_SECONDS, SLACK = 1.0, 0.1
"""A stroke that goes on in the same way within this time is the same movement, if its familiarity holds up."""
MAX_STARTS = 12


@dataclass(frozen=True)
class Attempt:
    """A stretch of movement that has ended."""

    match: Match
    accepted: bool
    start: float
    end: float


class Spotter:
    def __init__(self) -> None:
        self._follower = Follower()
        self._made: Attempt | None = None
        self._stopped_at: float | None = None
        self._was_patient = False

    def update(
        self, time: float, figures: list[Sighting], matcher: Matcher | None, strictness: float, last: bool = False
    ) -> Attempt | None:
        """An accepted attempt is given once, as soon as it ends. A rejected one is given after a longer pause."""
        self._follower.add(time, figures)
        if not matcher or not (trail := self._follower.trail) or (now := len(trail.times) - 1) < 2:
            return None
        stopped = time - trail.times[now] >= PAUSE_SECONDS or trail.is_paused(now)
        just_stopped = stopped and self._stopped_at is None
        if just_stopped or not stopped:
            self._stopped_at, self._was_patient = time if stopped else None, False
        patient = self._stopped_at is not None and time - self._stopped_at >= PATIENCE_SECONDS - PAUSE_SECONDS
        patient, self._was_patient = last or (patient and not self._was_patient), patient

        attempt = None
        if figures and trail.breaks[now - 1]:
            attempt = self._judge(trail, now - 2, matcher, strictness)
        if not attempt and (just_stopped or patient):
            attempt = self._judge(trail, now, matcher, strictness, patient=patient)
        if not attempt and figures and not stopped and matcher.has_rounds:
            attempt = self._judge(trail, now - 1, matcher, strictness, only_rounds=True)
        if attempt and attempt.accepted:
            goes_on, before = self._goes_on(trail, attempt, matcher), self._made
            self._made = Attempt(attempt.match, True, before.start, attempt.end) if before and goes_on else attempt
            return None if goes_on else attempt
        return attempt

    def _judge(
        self,
        trail: Trail,
        end: int,
        matcher: Matcher,
        strictness: float,
        *,
        patient: bool = False,
        only_rounds: bool = False,
    ) -> Attempt | None:
        """The longest stretch that matches wins, so that the last stroke of a circle is no movement of its own."""
        first = int(np.searchsorted(trail.times, self._made.end if self._made else -math.inf))
        nearest: Attempt | None = None
        for start in trail.starts(first, end)[-MAX_STARTS:] if first < end else ():
            reach = lengths(trail.places[start : end + 2] - trail.places[start])
            if reach.max() < matcher.min_radius * trail.sizes[end] or (only_rounds and not _has_come_round(reach)):
                continue
            if not (match := matcher.match(trail, start, end, only_rounds)):
                continue
            attempt = Attempt(match, match.familiarity >= strictness, trail.times[start], trail.times[end])
            if attempt.accepted:
                return attempt if patient or not match.unfinished else None
            if not nearest or match.familiarity > nearest.match.familiarity:
                nearest = attempt
        return nearest if patient else None

    def _goes_on(self, trail: Trail, attempt: Attempt, matcher: Matcher) -> bool:
        """Whether the last movement, with this one added to it, is still that movement."""
        if not (made := self._made) or attempt.start - made.end > RESUME_SECONDS:
            return False
        match = matcher.match(trail, *np.searchsorted(trail.times, [made.start, attempt.end]))
        least = min(made.match.familiarity, attempt.match.familiarity) - SLACK
        return bool(match and match.taught.number == made.match.taught.number and match.familiarity >= least)


def _has_come_round(reach: np.ndarray) -> bool:
    """Whether the last frame but one came nearest to the start."""
    return bool(reach[-1] >= reach[-2] <= reach[-3] and reach[-2] < MAX_GAP * reach.max() / 2)
