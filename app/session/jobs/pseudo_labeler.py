"""Learning by watching: live frames on their way to becoming shots."""

import time
from collections.abc import Callable

from ....core.tasks.classify.pseudo_labels import POOL_SIZE, pseudo_label
from ..recogniser import Sighting
from ..worker import Command

SECONDS_APART = 0.4
"""Frames that are closer than this are too alike to be worth keeping."""


class PseudoLabeler:
    """It is off until the user turns it on, and never holds more than one pool of frames."""

    def __init__(self, adopt: Callable[[Sighting, str], None], submit: Callable[[Command], None]) -> None:
        self.enabled = False
        self._adopt, self._submit = adopt, submit
        self._pool: list[Sighting] = []
        self._deciding = False
        self._next_at = 0.0

    def watch(self, sighting: Sighting) -> None:
        """Runs on the inference thread."""
        if not self.enabled or (self._pool and self._pool[0].recogniser is not sighting.recogniser):
            self._pool = []
        elif sighting.settled and sighting.prediction.label and not self._deciding and time.monotonic() > self._next_at:
            self._next_at = time.monotonic() + SECONDS_APART
            self._pool.append(sighting)
            if len(self._pool) == POOL_SIZE:
                pool, self._pool, self._deciding = self._pool, [], True
                self._submit(lambda: self._decide(pool))

    def _decide(self, pool: list[Sighting]) -> None:
        """Runs on the keeper."""
        self._deciding = False
        recogniser = pool[0].recogniser
        chosen = pseudo_label(recogniser.classifiers["fusion"], [sighting.features for sighting in pool])
        if chosen and self.enabled:
            at, name = chosen
            self._adopt(pool[at], name)
