"""Waiting for a new state to last, so that a passer-by is no event."""

import math
from dataclasses import replace

from ..results import Result


class Hold:
    """One instance follows one zone, or the whole region."""

    def __init__(self) -> None:
        self.has_lasted = False
        """Until a state has, the first answer stands in."""
        self._shown: Result | None = None
        self._candidate: object = None
        self._since = 0.0

    def answer(self, result: Result, time: float, seconds: float, *, edited: bool = False) -> Result:
        """The earlier answer is repeated until a new state has lasted so many seconds without a break.

        A change that comes with an edit of the project is the user's own doing, and counts at once.
        """
        if (state := result.state) != self._candidate or time < self._since:
            self._candidate, self._since = state, -math.inf if edited and self._shown else time
        lasted = time - self._since >= seconds - 1e-9
        self.has_lasted |= lasted
        if lasted or self._shown is None or state == self._shown.state:
            self._shown = result
            return result
        return replace(result, prediction=self._shown.prediction, class_number=self._shown.class_number)
