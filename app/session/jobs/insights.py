"""Explanations and checks, worked out a step at a time between the keeper's commands."""

from collections.abc import Iterator

from ....core.heads.interface import Head
from ....core.progress import Progress
from ....core.project.contents import Contents
from ....core.tasks.classify.check import checking
from ....core.tasks.classify.explanation import finding_evidence, nearest_shots
from ....core.tasks.classify.support import Support
from ..events import Checked, Explained, Publish, Working
from ..recogniser import Sighting


class Insights:
    """One at a time: a new one takes the place of one that is unfinished."""

    def __init__(self, publish: Publish) -> None:
        self._publish = publish
        self._steps: Iterator[Progress] | None = None

    def explain(self, sighting: Sighting | None) -> None:
        self._steps = self._explaining(sighting)

    def check(self, head: Head, support: Support, contents: Contents) -> None:
        self._steps = self._checking(head, support, contents)

    def cancel(self) -> None:
        self._steps = None
        self._publish(Working("insight", None))

    def step(self) -> bool:
        """Returns False when there was nothing to do."""
        steps, progress = self._steps, None
        if steps is None:
            return False
        try:
            progress = next(steps, None)
        finally:
            self._steps = progress and steps
            self._publish(Working("insight", progress))
        return True

    def _explaining(self, sighting: Sighting | None) -> Iterator[Progress]:
        if sighting is None or (best := sighting.prediction.best) is None:
            self._publish(Explained())
            return
        lens, support = sighting.recogniser.lens, sighting.recogniser.support
        nearest = nearest_shots(support, sighting.features)
        self._publish(Explained(sighting.prediction, nearest))
        evidence = yield from finding_evidence(lambda part: lens.embed(part, range(1)), sighting.picture, support, best)
        self._publish(Explained(sighting.prediction, nearest, evidence))

    def _checking(self, head: Head, support: Support, contents: Contents) -> Iterator[Progress]:
        bursts = {shot.id: shot.burst for entry in contents.classes for shot in entry.shots}
        self._publish(Checked((yield from checking(head, support, bursts))))
