"""Choosing the project that a window starts with."""

import itertools
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...core.backbones.catalogue import full_name
from ...core.errors import FewcamError, ProjectError
from ...core.heads.catalogue import is_head_file, parse_head
from ...core.project.settings import Settings
from ...core.tasks.catalogue import task_named
from ...core.workflow.fitting import Overrides
from ...core.workflow.project import Project
from ..outputs.targets import Target
from .preferences import Preferences, projects_folder


@dataclass(frozen=True)
class Flags(Overrides):
    """What the user asked for on the command line. It takes the place of what the project has stored."""

    source: str | None = None
    outputs: tuple[Target, ...] = ()
    history: bool | None = None

    @property
    def head_file(self) -> str | None:
        return self.head if self.head and is_head_file(self.head) else None

    def applied_to(self, stored: Settings) -> Settings:
        """Without a head file, which a project cannot store, or the source and outputs, which must be opened first."""
        return Overrides.applied_to(
            replace(self, head=None if self.head_file else self.head, source=None, outputs=(), history=None), stored
        )


@dataclass(frozen=True)
class Launch:
    project: Project
    preferences: Preferences
    flags: Flags = field(default_factory=Flags)
    device: str = "auto"
    remark: str | None = None
    """Why this is not the project that the user expects."""


def open_for_window(path: Path, flags: Flags) -> Project:
    if not path.exists():
        flags.check(task_named(flags.task))  # So that a refusal leaves no new file.
    project = Project(path, write=True)
    try:
        flags.check(task := task_named(flags.task, project.task))
        project.choose_task(task)
    except FewcamError:
        project.close()
        raise
    settings = flags.applied_to(project.settings)
    try:
        full_name(settings.model)  # A model's folder that has gone is no reason to keep the user from the shots.
        parse_head(settings.head)
    except FewcamError as error:
        project.close()
        raise ProjectError(f"{path} has a setting that this fewcam does not know. {error}") from error
    return project


def last_or_new_project(preferences: Preferences, flags: Flags) -> tuple[Project, str | None]:
    """Also returns why the last project was passed over, if it was."""
    trouble = None
    if preferences.recent and not flags.task:
        last = Path(preferences.recent[0])
        try:
            if last.exists():
                return open_for_window(last, flags), None
            trouble = f"The last project, {last}, is no longer there."
        except ProjectError as error:
            trouble = str(error)
    folder = projects_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ProjectError(f"Cannot make {folder}: {error.strerror}. Name a project: fewcam mine.fewcam") from error
    path = unused_project_path(folder, "My project")
    return open_for_window(path, flags), trouble and f"{trouble} This is a new project."


def unused_project_path(folder: Path, title: str) -> Path:
    names = itertools.chain([title], (f"{title} {again}" for again in itertools.count(2)))
    return next(path for name in names if not (path := folder / f"{name}.fewcam").exists())
