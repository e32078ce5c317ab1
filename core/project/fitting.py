"""Teaching a project and fitting its head in one go, as the commands and the library do."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ..backbones.catalogue import full_name
from ..backbones.model import Model, load_first_model, load_model
from ..heads.catalogue import load_head, parse_head
from ..heads.interface import Head
from ..pictures.folders import Skip
from ..pictures.lessons import Lesson
from ..pictures.region import Region
from ..progress import Report, silent
from ..tasks.catalogue import TASKS
from ..tasks.interface import FitOptions, FittedTask
from .contents import Contents
from .features import ShotFeatures
from .importing import Import, check_limits
from .project import Project
from .settings import Settings


@dataclass(frozen=True)
class Method:
    """What the user asks for, in place of what the project has stored."""

    model: str | None = None
    head: str | None = None
    crops: int | None = None
    strictness: float | None = None
    region: Region | None = None

    def over(self, stored: Settings) -> Settings:
        return stored.overridden(**vars(self))

    def head_for(self, stored: Settings) -> Head:
        """Only a head that the user has named may be a file."""
        return load_head(self.head) if self.head else parse_head(stored.head)


@dataclass
class Work:
    """Where the model runs, and who hears how it goes."""

    skip: Skip
    report: Report = silent
    device: str = "auto"
    precision: str = "auto"
    loaded_model: Model | None = None
    """The model that was loaded last."""

    def load(self, name: str) -> Model:
        if not (self.loaded_model and self.loaded_model.name == full_name(name)):
            self.loaded_model = load_model(name, self.device, self.report, self.precision)
        return self.loaded_model


@dataclass(frozen=True)
class FittedProject:
    task: FittedTask
    model: Model
    region: Region
    contents: Contents


def fit(project: Project, method: Method, work: Work, head: Head | None = None) -> FittedProject:
    """On every crop of every shot, with the one head that is to answer."""
    settings, head = method.over(project.settings), head or method.head_for(project.settings)
    model = work.load(settings.model)
    features = ShotFeatures(project, model, settings.crops or model.default_crops, work.skip)
    features.complete(work.report)
    support = features.support_set()
    task = TASKS[project.task]().fit(support, FitOptions({head.name: head}, head.name, settings.strictness))
    return FittedProject(task, features.model, settings.region, support.contents)


def teach(
    path: Path,
    lessons: Sequence[Lesson],
    method: Method,
    work: Work,
    say: Callable[[str], None],
    background: str | None = None,
) -> tuple[Import, Contents]:
    """Creates the project if it is missing, and stores the method. `background` is a class to mark as such."""
    check_limits(lessons)
    with ExitStack() as stack:
        # A project that is there is opened first, to fail early. A new one is made last, to leave nothing on failure.
        project = stack.enter_context(Project(path, write=True)) if path.exists() else None
        stored = project.settings if project else Settings()
        settings = method.over(stored)
        model = (
            load_first_model(work.load, say) if stored.awaits_model and not method.model else work.load(settings.model)
        )
        if model.device.advice:
            say(model.device.advice)
        project = project or stack.enter_context(Project(path, write=True))
        crops = settings.crops or model.default_crops
        project.change_settings(
            model=model.name, head=settings.head, crops=crops, strictness=settings.strictness, region=settings.region
        )
        adding = Import(project)
        for progress in adding.steps(lessons, work.skip):
            work.report(progress)
        if background and (adding.added or adding.repeated):
            project.mark_background(background, True)
        ShotFeatures(project, model, crops, work.skip).complete(work.report)
        return adding, project.contents()
