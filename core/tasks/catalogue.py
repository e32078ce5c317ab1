"""The tasks, by name."""

from collections.abc import Callable

from .classify.task import ClassifyTask
from .interface import Task

TASKS: dict[str, Callable[[], Task]] = {"classify": ClassifyTask}
