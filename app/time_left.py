"""Saying how much longer some work will take."""

import math

from ..core.progress import Progress

SETTLING_SECONDS = 1
"""Nothing is said before this, since most steps are over by then and a rate would be a guess."""


class TimeLeft:
    """Assumes that a step goes on at its average rate. Of a step with no known end, it gives the time so far."""

    def __init__(self) -> None:
        self._first: tuple[Progress, float] | None = None

    def __call__(self, progress: Progress | None, now: float) -> str:
        if progress is None:
            self._first = None
            return ""
        known = self._first and self._first[0]
        if not known or (known.text, known.total) != (progress.text, progress.total) or known.done > progress.done:
            self._first = progress, now
        assert self._first
        first, started = self._first
        if (seconds := now - started) < SETTLING_SECONDS:
            return ""
        if not progress.total or progress.done == first.done:
            return f"{_duration(math.floor(seconds))} so far"
        return f"about {_duration(seconds * (progress.total - progress.done) / (progress.done - first.done))} left"


def _duration(seconds: float) -> str:
    return f"{max(math.ceil(seconds), 1)} s" if seconds < 90 else f"{round(seconds / 60)} min"
