"""The tasks, by name."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import UsageError
from .classify.record import CLASSIFY
from .detect.record import DETECT
from .inspect.record import INSPECT
from .moves.record import MOVES
from .task import Task

TASKS = {task.name: task for task in (CLASSIFY, DETECT, INSPECT, MOVES)}
DEFAULT_TASK = CLASSIFY


def task_named(name: str | None, otherwise: Task = DEFAULT_TASK) -> Task:
    if name is not None and name not in TASKS:
        raise UsageError(f"There is no task called {name!r}. Choose one of {', '.join(TASKS)}.")
    return TASKS[name] if name else otherwise


def task_for_data(inputs: Sequence[Path]) -> Task:
    """For a blank project."""
    return next((task for task in TASKS.values() if any(map(task.recognises, inputs))), DEFAULT_TASK)
