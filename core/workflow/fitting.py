"""Teaching a project and fitting its head in one go, as the commands and the library do."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..backbones.catalogue import BODY
from ..backbones.model import Model, load_first_model, load_model
from ..boxes import Corners
from ..data.annotations.annotated import AnnotatedPicture
from ..data.annotations.data_set import annotated_pictures, implies_detection
from ..data.annotations.outlines import shape_examples
from ..data.examples import Example, has_poses
from ..errors import UsageError
from ..heads.base import BaseHead
from ..heads.catalogue import load_head, parse_head
from ..pictures.folders import Skip
from ..pictures.region import Region
from ..pictures.zone import Zone, merged
from ..pipeline import Watch
from ..progress import Report, silent
from ..project.contents import Contents
from ..project.importing import Import, check_limits, check_room
from ..project.settings import Settings
from ..project.zones import checked, region_to_teach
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
    zones: tuple[Zone, ...] = field(default=(), kw_only=True)
    hold: float | None = field(default=None, kw_only=True)

    def check(self, task: Task) -> None:
        """Refuse what would have no effect in a project of that task."""
        unused = (name for name in ("model", "head", "crops", "line") if name not in task.options)
        unused = *unused, *(() if task.has_states else ("zones", "hold"))
        if given := [name for name in unused if getattr(self, name)]:
            raise UsageError(f"The option {given[0]} does not apply to a project whose task is {task}.")
        if self.model:
            task.model_for(self.model)

    def applied_to(self, stored: Settings) -> Settings:
        return stored.overridden(**vars(self) | {"zones": ()})

    def zones_for(self, stored: Sequence[Zone]) -> tuple[Zone, ...]:
        """To answer for: those given alone, if there are any."""
        known = {zone.name: zone for zone in merged(stored, self.zones)}
        return tuple(known[zone.name] for zone in self.zones or stored)

    def store_zones(self, project: Project) -> None:
        """Those given are added, or moved. The project's others stay."""
        project.set_zones(merged(project.zones(), self.zones))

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
    hold: float = 0.0

    @property
    def watch(self) -> Watch:
        return Watch(self.region, self.line, hold=self.hold, zones=self.contents.zones)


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
        return learner.fit(replace(support, contents=contents, keep=lambda key, arrays: None), options)

    contents = replace(support.contents, zones=overrides.zones_for(support.contents.zones))
    return FittedProject(
        refit(support.contents), features.model, settings.region, settings.line, contents, refit, settings.hold
    )


def task_to_teach(path: Path, asked: str | None, inputs: Sequence[Path]) -> Task:
    """A project that has shots keeps its own. Otherwise the data may imply one."""
    with Project.if_made(path) or nullcontext() as project:
        if project and (project.task is not DEFAULT_TASK or project.contents().shot_ids):
            return task_named(asked, project.task)
    return task_named(asked) if asked else task_for_data(inputs)


def examples_to_teach(
    path: Path, task: Task, label: str | None, inputs: Sequence[Path], skip: Skip
) -> Sequence[Example | AnnotatedPicture]:
    """A project that has zones, and is not taught with boxes, takes each shape of annotated pictures as a shot."""
    with Project.if_made(path) or nullcontext() as project:
        has_zones = bool(project and project.zones())
    if has_zones and label is None and not task.rules.boxes and any(map(implies_detection, inputs)):
        return shapes_to_teach(inputs, skip)[1]
    return task.examples(label, inputs, skip)


def shapes_to_teach(inputs: Sequence[Path], skip: Skip) -> tuple[tuple[Zone, ...], Sequence[Example]]:
    """The first picture's shapes as zones, and every shape as an example of its label."""
    zones, examples = shape_examples([each for place in inputs for each in annotated_pictures(place, skip)], skip)
    return tuple(zones), examples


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
        if has_poses(examples) and not overrides.model and stored.model != BODY:
            if stored.awaits_model:
                overrides = replace(overrides, model=BODY)
            else:
                say(f"These are body poses. The model {BODY} knows those best, and --model {BODY} changes to it.")
        settings = overrides.applied_to(stored)
        contents = project.contents() if project else Contents()
        checked(merged(contents.zones, overrides.zones))
        zones = overrides.zones_for(contents.zones)
        check_room(contents, examples, region_to_teach(zones, task.rules, settings.region))
    if len(zones) > 1 and any(type(example) is Example for example in examples):
        say("With several zones, each picture is taught whole, as a close-up. To teach one zone, give only its --zone.")
    first = stored.awaits_model and not overrides.model
    model = load_first_model(context.load, say) if first else context.load(settings.model, task)
    if model.device.advice:
        say(model.device.advice)
    with Project(path, write=True, guest=True) as project:
        crops = settings.crops or model.default_crops
        project.choose_task(task)
        project.change_settings(**vars(overrides.applied_to(project.settings)) | {"model": model.name, "crops": crops})
        overrides.store_zones(project)
        adding = Import(project, zones)
        for progress in adding.steps(examples, context.skip):
            context.report(progress)
        if background and (adding.added or adding.corrected or adding.repeated):
            project.mark_background(background, True)
        features = features_for(project, model, crops, context.skip)
        features.complete(context.report)
        if task.after_teaching:
            task.after_teaching(features.support_set())
        return adding, project.contents()
