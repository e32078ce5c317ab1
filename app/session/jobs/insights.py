"""The map, explanations, checks and evaluations, worked out a step at a time. Runs on the project worker."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ....core.classifier.check import Check
from ....core.classifier.explanation import finding_evidence, nearest_shots
from ....core.classifier.feature_map import FeatureMap
from ....core.errors import PictureError, ProjectError
from ....core.heads.base import BaseHead
from ....core.pictures.region import Region
from ....core.pipeline import ProcessedFrame
from ....core.progress import Progress
from ....core.project.contents import Contents
from ....core.results import Result, Workings
from ....core.tasks.evaluation import Trial
from ....core.tasks.interface import FittedTask, HasHeads, LeavesOutLookAlikes
from ....core.tasks.task import Task
from ....core.workflow.evaluating import evaluating_on
from ..events import Checked, Evaluated, Explained, LookAlikesFound, MapDrawn, Publish, Working

MAX_NOTES = 3


@dataclass(frozen=True)
class ProjectState:
    task: Task
    fitted: FittedTask | None
    head: BaseHead
    contents: Contents
    region: Region


class Insights:
    """One at a time: a new one takes the place of one that is unfinished.

    A check or an evaluation asks for the project's `state` at its first step, so that it includes the shots that were
    still being learned when it was ordered.
    """

    def __init__(self, state: Callable[[], ProjectState], publish: Publish) -> None:
        self._state, self._publish = state, publish
        self.zone: str | None = None
        """The one to explain, if not the first."""
        self._steps: Iterator[Progress] | None = None
        self._map: FeatureMap | None = None

    def follow(self, fitted: FittedTask) -> None:
        if isinstance(fitted, HasHeads) and fitted.feature_map is not self._map:
            self._map = fitted.feature_map
            self._publish(MapDrawn(self._map))
        if isinstance(fitted, LeavesOutLookAlikes):
            self._publish(LookAlikesFound(fitted.left_out))

    def explain(self, processed: ProcessedFrame | None) -> None:
        self._steps = self._explaining(processed)

    def check(self) -> None:
        self._steps = self._checking()

    def evaluate(self, data: Path) -> None:
        self._steps = self._evaluating(data)
        self._publish(Working("insight", Progress("Preparing the test")))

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

    def _explaining(self, processed: ProcessedFrame | None) -> Iterator[Progress]:
        zones = processed.result.zones if processed else {}
        zone = self.zone if self.zone in zones else next(iter(zones), None)
        match processed:
            case ProcessedFrame(
                result=Result(workings=Workings() as workings) as whole, fitted=HasHeads() as fitted
            ) if best := (result := whole.zones[zone] if zone else whole).prediction.best:
                support, extractor = fitted.classifier.support, fitted.extractor
                nearest = nearest_shots(support, workings.features)
                self._publish(Explained(result.prediction, nearest))
                search = finding_evidence(
                    lambda part: extractor.embed(part, range(1)).views, processed.picture_of(zone), support, best
                )
                self._publish(Explained(result.prediction, nearest, (yield from search)))
            case _:
                self._publish(Explained())

    def _checking(self) -> Iterator[Progress]:
        state, check = self._state(), Check((), ())
        if isinstance(state.fitted, HasHeads):
            check = yield from state.fitted.checking(state.head, state.contents)
        self._publish(Checked(check))

    def _evaluating(self, data: Path) -> Iterator[Progress]:
        state = self._state()
        if state.fitted is None:
            raise ProjectError("No model is loaded, so the project cannot be tested.")
        skipped: list[PictureError] = []
        evaluation = yield from evaluating_on(
            state.task, data, Trial(state.fitted, state.contents, state.region, skipped.append)
        )
        more = [f"There were {len(skipped) - MAX_NOTES} more such messages."] if len(skipped) > MAX_NOTES else []
        self._publish(Evaluated(replace(evaluation, notes=(*evaluation.notes, *map(str, skipped[:MAX_NOTES]), *more))))
