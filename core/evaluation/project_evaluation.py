"""Evaluating one project, in the way that its task needs."""

from dataclasses import replace
from pathlib import Path

from ..heads.base import BaseHead
from ..pictures.annotations.data_set import annotated_pictures
from ..pictures.examples import examples_to_evaluate
from ..pictures.folders import Skip
from ..pictures.region import Region
from ..progress import Progress
from ..project.contents import DETECT, INSPECT, Contents
from ..project.fitting import FittedProject
from ..project.importing import among_shots
from ..project.parts import examples_of_parts
from ..project.project import Project
from ..tasks.classify.task import FittedClassifyTask
from ..tasks.interface import FittedTask
from ..text import counted
from .classification import on_own_shots, on_pictures
from .detection import on_annotated, on_own_scenes
from .inspection import on_own_parts, on_parts
from .outcome import Evaluating


def evaluating_on(
    data: Path, fitted: FittedTask, contents: Contents, region: Region, skip: Skip, stored: Region | None = None
) -> Evaluating:
    """`stored` is the project's own region, where `region` overrides it."""
    if contents.task == DETECT:
        evaluation = yield from on_annotated(
            fitted, region, examples := annotated_pictures(data, skip, test=True), skip
        )
    elif contents.task == INSPECT:
        examples = examples_of_parts(data, skip, test=True)
        evaluation = yield from on_parts(fitted, contents, region, examples, skip)
    else:
        evaluation = yield from on_pictures(
            fitted, contents, region, examples := examples_to_evaluate(data, skip), skip
        )
    regions = {region, stored or region}
    if all(each.stills for each in regions):  # The shots may be older than the region.
        regions.add(Region())
    taught = 0
    for done, example in enumerate(examples):
        yield Progress("Comparing with the shots", done, len(examples))
        taught += sum(map(any, zip(*(among_shots(example, contents.digests, each) for each in regions), strict=False)))
    warning = (
        f"{taught} of the {counted(evaluation.figures['pictures'], 'picture')} {'is' if taught == 1 else 'are'} among "
        "the project's shots, so these figures are too good. Test on pictures that it was not taught."
    )
    notes = [*[warning] * bool(taught), *evaluation.notes]
    return replace(evaluation, notes=notes, figures=evaluation.figures | {"among_shots": taught})


def evaluating_own_shots(project: Project, fitted: FittedProject, head: BaseHead) -> Evaluating:
    if isinstance(fitted.task, FittedClassifyTask):
        return on_own_shots(fitted.task, head, fitted.contents)
    return (on_own_scenes if project.task == DETECT else on_own_parts)(fitted.refit, fitted.contents, project.picture)
