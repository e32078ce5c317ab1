"""A project file, with the task that it names."""

from dataclasses import replace
from pathlib import Path

from ..errors import ProjectError, UsageError
from ..project.file import ProjectFile
from ..project.settings import Settings
from ..tasks.catalogue import TASKS
from ..tasks.task import Task


class Project(ProjectFile):
    def __init__(self, path: Path, *, write: bool = False, snapshot: bool = False, guest: bool = False) -> None:
        super().__init__(path, write=write, snapshot=snapshot, guest=guest)
        if self.settings.task not in TASKS:
            self.close()
            raise ProjectError(f"{path} has the task “{self.settings.task}”, which needs a newer fewcam.")
        self.rules = self.task.rules

    @property
    def task(self) -> Task:
        return TASKS[self.settings.task]

    def catch_up(self) -> bool:
        changed, self.rules = super().catch_up(), self.task.rules
        return changed

    def settings_for(self, task: Task) -> Settings:
        """A project keeps its task once it has shots. Until then, a new task brings its own model and region."""
        if task is self.task:
            return self.settings
        if self.contents().shot_ids:
            raise UsageError(
                f"The task of {self.path} is {self.task}, and it has shots. Start a new project to {task}."
            )
        fresh = task.settings
        return replace(self.settings, task=task.name, model=fresh.model, crops=fresh.crops, region=fresh.region)

    def choose_task(self, task: Task) -> None:
        if task is not self.task:
            self.start_afresh(self.settings_for(task), task.rules)
