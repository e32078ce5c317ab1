"""Learn by Watching: pseudo-labelling live frames, and adopting the safest as shots."""

import time
from collections.abc import Callable

from ....core.arrays import Views
from ....core.classifier.pseudo_labels import POOL_SIZE, pseudo_label
from ....core.pipeline import ProcessedFrame
from ....core.tasks.interface import HasHeads
from ..worker import Post

SECONDS_APART = 0.4
"""Frames that are closer than this are too alike to be worth keeping."""

_Pool = list[tuple[ProcessedFrame, Views]]


class PseudoLabeler:
    """It is off until the user turns it on, and never holds more than one pool of frames."""

    def __init__(self, adopt: Callable[[ProcessedFrame, str], None], post: Post) -> None:
        self.enabled = False
        self._adopt, self._post = adopt, post
        self._pool: _Pool = []
        self._deciding = False
        self._next_at = 0.0

    def observe(self, processed: ProcessedFrame) -> None:
        """Runs on the inference thread."""
        result, fitted = processed.result, processed.fitted
        if not self.enabled or (self._pool and self._pool[0][0].fitted is not fitted):
            self._pool = []
        elif (workings := result.workings) and isinstance(fitted, HasHeads):
            if (
                not workings.settled
                or not result.prediction.label
                or self._deciding
                or time.monotonic() < self._next_at
            ):
                return
            self._next_at = time.monotonic() + SECONDS_APART
            self._pool.append((processed, workings.features))
            if len(self._pool) == POOL_SIZE:
                pool, self._pool, self._deciding = self._pool, [], True
                self._post(lambda: self._decide(fitted, pool))

    def _decide(self, fitted: HasHeads, pool: _Pool) -> None:
        """Runs on the project worker."""
        self._deciding = False
        chosen = pseudo_label(fitted.classifiers["fusion"], [features for _, features in pool])
        if chosen and self.enabled:
            at, name = chosen
            self._adopt(pool[at][0], name)
