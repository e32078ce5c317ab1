"""Evaluating one project, in the way that its task needs."""

from dataclasses import replace
from pathlib import Path

from ..errors import UsageError
from ..heads.base import BaseHead
from ..pictures.region import Region
from ..progress import Progress
from ..project.importing import among_shots
from ..tasks.evaluation import Evaluating, OwnShots, Trial
from ..tasks.task import Task
from ..text import counted
from .fitting import FittedProject
from .project import Project


def evaluating_on(task: Task, data: Path, trial: Trial, stored: Region | None = None) -> Evaluating:
    """`stored` is the project's own region, where the trial's overrides it."""
    if not task.evaluate:
        raise UsageError(f"A project whose task is {task} cannot be evaluated.")
    contents, region, examples = trial.contents, trial.region, task.read(data, trial.skip, test=True)
    evaluation = yield from task.evaluate(trial, examples)
    regions = {region, stored or region}
    if all(each.stills for each in regions):  # The shots may be older than the region.
        regions.add(Region())
    taught = 0
    for done, example in enumerate(examples):
        yield Progress("Comparing with the shots", done, len(examples))
        taught += sum(
            map(
                any,
                zip(
                    *(among_shots(example, contents.digests, each, task.rules.clips) for each in regions), strict=False
                ),
            )
        )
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
    return replace(evaluation, figures={"task": task.name, **evaluation.figures})
