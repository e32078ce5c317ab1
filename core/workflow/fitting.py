"""Teaching a project and fitting its head in one go, as the commands and the library do."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from ..backbones.model import Model, load_first_model, load_model
from ..boxes import Corners
from ..data.annotations.annotated import AnnotatedPicture
from ..data.examples import Example
from ..errors import UsageError
from ..heads.base import BaseHead
from ..heads.catalogue import load_head, parse_head
from ..pictures.folders import Skip
from ..pictures.region import Region
from ..progress import Report, silent
from ..project.contents import Contents
from ..project.importing import Import, check_limits, check_room
from ..project.settings import Settings
from ..tasks.catalogue import DEFAULT_TASK, task_for_data, task_named
from ..tasks.interface import FitOptions, FittedTask
from ..tasks.task import Task
from .crop_features import CropFeatures
from .feature_store import FeatureStore
from .planned_features import PlannedFeatures
from .project import Project


@dataclass(frozen=True)
class Overrides:
    """What the user asks for, in place of what the project has stored."""

    model: str | None = None
    head: str | None = None
    crops: int | None = None
    strictness: float | None = None
    region: Region | None = None
    task: str | None = None
    line: Corners | None = None

    def check(self, task: Task) -> None:
        """Refuse what would have no effect in a project of that task."""
        unused = (name for name in ("model", "head", "crops", "line") if name not in task.options)
        if given := [name for name in unused if getattr(self, name)]:
            raise UsageError(f"The option {given[0]} does not apply to a project whose task is {task}.")
        if self.model:
            task.model_for(self.model)

    def applied_to(self, stored: Settings) -> Settings:
        return stored.overridden(**vars(self))

    def head_for(self, stored: Settings) -> BaseHead:
        """Only a head that the user has named may be a file."""
        return load_head(self.head) if self.head else parse_head(stored.head)


@dataclass
class FitContext:
    """Where the model runs, and who hears how it goes."""

    skip: Skip
    report: Report = silent
    device: str = "auto"
    precision: str = "auto"
    loaded_model: Model | None = None
    """The model that was loaded last."""

    def load(self, name: str, task: Task = DEFAULT_TASK) -> Model:
        name, patches = task.model_for(name), task.patches
        if not (self.loaded_model and self.loaded_model.is_loaded_as(name, patches)):
            self.loaded_model = load_model(name, self.device, self.report, self.precision, patches)
        return self.loaded_model


@dataclass(frozen=True)
class FittedProject:
    task: FittedTask
    model: Model
    region: Region
    line: Corners | None
    contents: Contents
    refit: Callable[[Contents], FittedTask]
    """On some of the contents, while the project is open."""


def features_for(project: Project, model: Model, crops: int, skip: Skip) -> FeatureStore:
    plan = project.task.plan
    return PlannedFeatures(project, model, plan, skip) if plan else CropFeatures(project, model, crops, skip)


def fit(project: Project, overrides: Overrides, context: FitContext, head: BaseHead | None = None) -> FittedProject:
    """On every crop of every shot, with the one head that is to answer."""
    settings, head = overrides.applied_to(project.settings), head or overrides.head_for(project.settings)
    overrides.check(project.task)
    if overrides.task not in (None, project.task.name):
        raise UsageError(f"The task of {project.path} is {project.task}, and not {overrides.task}.")
    model = context.load(settings.model, project.task)
    features = features_for(project, model, settings.crops or model.default_crops, context.skip)
    features.complete(context.report)
    support, learner = features.support_set(), project.task.learner()
    options = FitOptions({head.name: head}, head.name, settings.strictness)

    def refit(contents: Contents) -> FittedTask:
        return learner.fit(replace(support, contents=contents), options)

    return FittedProject(
        refit(support.contents), features.model, settings.region, settings.line, support.contents, refit
    )


def task_to_teach(path: Path, asked: str | None, inputs: Sequence[Path]) -> Task:
    """A project that has shots keeps its own. Otherwise the data may imply one."""
    with Project.if_made(path) or nullcontext() as project:
        if project and (project.task is not DEFAULT_TASK or project.contents().shot_ids):
            return task_named(asked, project.task)
    return task_named(asked) if asked else task_for_data(inputs)


def teach(
    path: Path,
    examples: Sequence[Example | AnnotatedPicture],
    overrides: Overrides,
    context: FitContext,
    say: Callable[[str], None],
    background: str | None = None,
) -> tuple[Import, Contents]:
    """Creates the project if it is missing, and stores the overrides. `background` is a class to mark as such."""
    check_limits(examples)
    # Whatever can refuse comes before the file is opened for writing, which creates or upgrades it.
    with Project.if_made(path) or nullcontext() as project:
        task = task_named(overrides.task, project.task if project else DEFAULT_TASK)
        overrides.check(task)
        stored = project.settings_for(task) if project else task.settings
        settings = overrides.applied_to(stored)
        check_room(project.contents() if project else Contents(), examples, settings.region)
    first = stored.awaits_model and not overrides.model
    model = load_first_model(context.load, say) if first else context.load(settings.model, task)
    if model.device.advice:
        say(model.device.advice)
    with Project(path, write=True, guest=True) as project:
        crops = settings.crops or model.default_crops
        project.choose_task(task)
        project.change_settings(**vars(overrides.applied_to(project.settings)) | {"model": model.name, "crops": crops})
        adding = Import(project)
        for progress in adding.steps(examples, context.skip):
            context.report(progress)
        if background and (adding.added or adding.corrected or adding.repeated):
            project.mark_background(background, True)
        features_for(project, model, crops, context.skip).complete(context.report)
        return adding, project.contents()
