"""Evaluating one project, in the way that its task needs."""

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

from ..data.annotations.data_set import annotated_pictures, implies_detection
from ..errors import UsageError
from ..heads.base import BaseHead
from ..pictures.region import Region
from ..progress import Progress
from ..project.importing import among_shots
from ..project.zones import region_to_teach
from ..tasks.evaluation import Evaluating, OwnShots, Trial
from ..tasks.task import Examples, Task
from ..text import counted
from .fitting import FittedProject
from .project import Project


def evaluating_on(task: Task, data: Path, trial: Trial, stored: Region | None = None) -> Evaluating:
    """`stored` is the project's own region, where the trial's overrides it."""
    if not task.evaluate:
        raise UsageError(f"A project whose task is {task} cannot be evaluated.")
    if (zones := trial.contents.zones) and task.evaluate_zones:
        read = annotated_pictures if implies_detection(data) else task.read
        evaluation = yield from task.evaluate_zones(trial, read(data, trial.skip, test=True))
        taught = evaluation.figures["among_shots"]
    else:
        trial = replace(trial, region=region_to_teach(zones, task.rules, trial.region))
        evaluation = yield from task.evaluate(trial, examples := task.read(data, trial.skip, test=True))
        taught = yield from _among_shots(task, examples, trial, stored)
    warning = (
        f"{taught} of the {counted(evaluation.figures['pictures'], 'picture')} {'is' if taught == 1 else 'are'} among "
        "the project's shots, so these figures are too good. Test on pictures that it was not taught."
    )
    notes = [*[warning] * bool(taught), *evaluation.notes]
    return replace(evaluation, notes=notes, figures={"task": task.name, **evaluation.figures, "among_shots": taught})


def evaluating_own_shots(project: Project, fitted: FittedProject, head: BaseHead) -> Evaluating:
    if not (task := project.task).evaluate_own:
        raise UsageError(f"A project whose task is {task} cannot be evaluated on its own shots.")
    evaluation = yield from task.evaluate_own(
        OwnShots(fitted.task, fitted.contents, head, fitted.refit, project.taught)
    )
    strict = "Zones reject far less than these figures say. To measure their labels, give annotated pictures as DATA."
    notes = [*evaluation.notes, *[strict] * bool(fitted.contents.zones and task.evaluate_zones)]
    return replace(evaluation, notes=notes, figures={"task": task.name, **evaluation.figures})


def _among_shots(task: Task, examples: Examples, trial: Trial, stored: Region | None) -> Generator[Progress, None, int]:
    regions, taught = {trial.region, stored or trial.region}, 0
    if all(each.stills for each in regions):  # The shots may be older than the region.
        regions.add(Region())
    for done, example in enumerate(examples):
        yield Progress("Comparing with the shots", done, len(examples))
        found = (among_shots(example, trial.contents.digests, each, task.rules.clips) for each in regions)
        taught += sum(map(any, zip(*found, strict=False)))
    return taught
