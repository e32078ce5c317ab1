"""Deciding when a class has arrived, and when it has left."""

import math
from collections.abc import Iterable, Mapping

from ...core.project.actions import Actions


class Arrivals:
    """A class stays for as long as it is the answer, even if its confidence dips, so that it fires only once."""

    def __init__(self) -> None:
        self._fired: set[int] = set()
        self._fired_at: dict[int, float] = {}

    def forget(self, numbers: Iterable[int]) -> None:
        """So that their new actions fire, though they are in view already."""
        self._fired.difference_update(numbers)

    def update(self, scores: Mapping[int, float], actions: Mapping[int, Actions], time: float) -> list[int]:
        """The classes that fire now. One that comes during its rest fires afterwards, if it is still there."""
        self._fired &= scores.keys()
        due = [
            number
            for number, chosen in actions.items()
            if number not in self._fired
            and scores.get(number, -1) >= chosen.min_score
            and time >= self._fired_at.get(number, -math.inf) + chosen.rest
        ]
        self._fired.update(due)
        self._fired_at |= dict.fromkeys(due, time)
        return due
