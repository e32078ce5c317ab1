"""Timing a frame of the other tasks, each taught from the demo scene."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..core.backbones.catalogue import HANDS
from ..core.data.annotations.annotated import AnnotatedPicture
from ..core.data.annotations.entry import Annotation
from ..core.data.examples import Example
from ..core.errors import DownloadError
from ..core.pictures.frame import Frame
from ..core.pictures.region import Region
from ..core.progress import Progress
from ..core.tasks.catalogue import DEFAULT_TASK, TASKS, task_named
from ..core.tasks.task import Task
from ..core.workflow.fitting import FitContext, Overrides, fit, teach
from ..core.workflow.project import Project
from .sources import demo

MAX_FRAMES, WARM_FRAMES, SHOTS = 30, 2, 3


def measure_tasks(frames: int, context: FitContext) -> tuple[list[dict[str, Any]], list[str]]:
    """A row for each task, and a note for each whose weights cannot be had."""
    shots = list(demo.demo_frames(range(0, 20 * SHOTS, 20)))
    # The object sways from each of these to the next, so that no work is skipped.
    moving = list(demo.demo_frames(range(1, 1 + 3 * (WARM_FRAMES + min(frames, MAX_FRAMES)), 3)))
    rows, notes = [], []
    # The demo scene makes no movement to teach. Such a task costs what its landmarks do.
    timed = [task for task in TASKS.values() if task is not DEFAULT_TASK and not task.rules.clips]
    others = {task.name: Overrides(task=task.name) for task in timed}
    for name, overrides in ({HANDS: Overrides(HANDS)} | others).items():
        try:
            rows.append(
                {"name": name}
                | _timed(overrides, _examples(task_named(overrides.task), shots, context), moving, context)
            )
        except DownloadError as error:
            notes.append(f"There is no row for {name}. {error}")
    return rows, notes


def _examples(task: Task, shots: Sequence[Frame], context: FitContext) -> list[Example | AnnotatedPicture]:
    if not task.rules.boxes:
        return [Example(1, frame.pixels) for frame in shots]
    box = Annotation("mug", demo.object_box(shots[0]), "the demo scene")
    return [AnnotatedPicture(shots[0].pixels, [box], None, context.skip)]


def _timed(
    overrides: Overrides, examples: Sequence[Example | AnnotatedPicture], frames: Sequence[Frame], context: FitContext
) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        teach(path := Path(folder, "speed.fewcam"), examples, overrides, context, lambda text: None)
        with Project(path) as project:
            stream, seconds = fit(project, Overrides(), context).task.open_stream(), []
    with threadpool_limits(1, "blas"):  # As in the window.
        for done, frame in enumerate(frames):
            context.report(Progress("Timing", done, len(frames)))
            started = time.perf_counter()
            stream.update(frame, Region())
            seconds.append(time.perf_counter() - started)
    median, p95 = 1000 * np.percentile(seconds[WARM_FRAMES:], [50, 95])
    return {"median_ms": float(median), "p95_ms": float(p95)}
