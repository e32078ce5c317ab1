"""Teaching a project and fitting its head in one go, as the commands and the library do."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from ..backbones.model import Model, load_first_model, load_model
from ..boxes import Corners
from ..errors import UsageError
from ..heads.base import BaseHead
from ..heads.catalogue import load_head, parse_head
from ..pictures.annotations.annotated import AnnotatedPicture
from ..pictures.annotations.data_set import implies_detection
from ..pictures.examples import Example
from ..pictures.folders import Skip
from ..pictures.region import Region
from ..progress import Report, silent
from ..tasks.catalogue import PATCH_BACKBONES, TASKS
from ..tasks.interface import FitOptions, FittedTask
from .contents import CLASSIFY, DETECT, INSPECT, Contents
from .features import features_for
from .importing import Import, check_limits, check_room
from .project import Project
from .settings import Settings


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

    def check(self, task: str) -> None:
        """Refuse what would have no effect in a project of that task."""
        unused = {DETECT: ["head", "crops"], INSPECT: ["model", "head", "crops", "line"]}.get(task, ["line"])
        if given := [name for name in unused if getattr(self, name)]:
            raise UsageError(f"The option {given[0]} does not apply to a project whose task is {task}.")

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

    def load(self, name: str, task: str = CLASSIFY) -> Model:
        patches = PATCH_BACKBONES.get(task)
        if not (self.loaded_model and self.loaded_model.is_loaded_as(name, patches)):
            self.loaded_model = load_model(name, self.device, self.report, self.precision, patches)
        return self.loaded_model


@dataclass(frozen=True)
class FittedProject:
    task: FittedTask
    model: Model
    region: Region
    contents: Contents
    refit: Callable[[Contents], FittedTask]
    """On some of the contents, while the project is open."""


def fit(project: Project, overrides: Overrides, context: FitContext, head: BaseHead | None = None) -> FittedProject:
    """On every crop of every shot, with the one head that is to answer."""
    settings, head = overrides.applied_to(project.settings), head or overrides.head_for(project.settings)
    overrides.check(project.task)
    if overrides.task not in (None, project.task):
        raise UsageError(f"The task of {project.path} is {project.task}, and not {overrides.task}.")
    model = context.load(settings.model, project.task)
    features = features_for(project, model, settings.crops or model.default_crops, context.skip)
    features.complete(context.report)
    support, task = features.support_set(), TASKS[project.task]()
    options = FitOptions({head.name: head}, head.name, settings.strictness, line=settings.line)

    def refit(contents: Contents) -> FittedTask:
        return task.fit(replace(support, contents=contents), options)

    return FittedProject(refit(support.contents), features.model, settings.region, support.contents, refit)


def task_to_teach(path: Path, asked: str | None, inputs: Sequence[Path]) -> str:
    """A project that has shots keeps its own. Otherwise, data with boxes implies detection."""
    with Project.if_made(path) or nullcontext() as project:
        if project and (project.task != CLASSIFY or project.contents().shot_ids):
            return asked or project.task
    return asked or (DETECT if any(map(implies_detection, inputs)) else CLASSIFY)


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
        task = overrides.task or (project.task if project else CLASSIFY)
        overrides.check(task)
        stored = project.settings_for(task) if project else Settings.for_task(task)
        settings = overrides.applied_to(stored)
        check_room(project.contents() if project else Contents(), examples, settings.region)
    first = stored.awaits_model and not overrides.model
    model = load_first_model(context.load, say) if first else context.load(settings.model, task)
    if model.device.advice:
        say(model.device.advice)
    with Project(path, write=True) as project:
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
