"""Evaluating one project, in the way that its task needs."""

from pathlib import Path

from ..heads.base import BaseHead
from ..pictures.annotations.data_set import annotated_pictures
from ..pictures.examples import examples_to_evaluate
from ..pictures.folders import Skip
from ..pictures.region import Region
from ..project.contents import DETECT, INSPECT, Contents
from ..project.fitting import FittedProject
from ..project.parts import examples_of_parts
from ..project.project import Project
from ..tasks.classify.task import FittedClassifyTask
from ..tasks.interface import FittedTask
from .classification import on_own_shots, on_pictures
from .detection import on_annotated, on_own_scenes
from .inspection import on_own_parts, on_parts
from .outcome import Evaluating


def evaluating_on(data: Path, fitted: FittedTask, contents: Contents, region: Region, skip: Skip) -> Evaluating:
    if contents.task == DETECT:
        return on_annotated(fitted, region, annotated_pictures(data, skip, test=True), skip)
    if contents.task == INSPECT:
        return on_parts(fitted, contents, region, examples_of_parts(data, skip, test=True), skip)
    return on_pictures(fitted, contents, region, examples_to_evaluate(data, skip), skip)


def evaluating_own_shots(project: Project, fitted: FittedProject, head: BaseHead) -> Evaluating:
    if isinstance(fitted.task, FittedClassifyTask):
        return on_own_shots(fitted.task, head, fitted.contents)
    return (on_own_scenes if project.task == DETECT else on_own_parts)(fitted.refit, fitted.contents, project.picture)
