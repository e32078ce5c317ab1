"""A project, for Python programs."""

import contextlib
import itertools
import math
import os
import time as clock
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PIL import Image

from ..core.arrays import Picture
from ..core.backbones.catalogue import parse_model
from ..core.backbones.crops import MAX_CROPS
from ..core.boxes import line_of_percentages
from ..core.data.annotations.annotated import AnnotatedPicture
from ..core.data.annotations.entry import Annotation
from ..core.data.examples import Example
from ..core.errors import InputNote, PictureError, UsageError
from ..core.heads.catalogue import parse_head
from ..core.pictures.folders import Skip
from ..core.pictures.frame import Frame
from ..core.pictures.region import Region
from ..core.pictures.stills import as_frame, as_picture, read_frame
from ..core.pictures.zone import Zone
from ..core.pipeline import Pipeline
from ..core.project.contents import clean_name
from ..core.project.importing import from_first_readable
from ..core.project.settings import checked_hold
from ..core.project.zones import checked
from ..core.results import Prediction
from ..core.tasks.catalogue import TASKS, task_named
from ..core.tasks.task import Task
from ..core.workflow.exporting import export_project
from ..core.workflow.fitting import FitContext, FittedProject, Overrides, examples_to_teach, fit, task_to_teach, teach
from ..core.workflow.project import Project
from .sources.cameras import ask_permission
from .sources.grabber import SourceState
from .sources.playing import played
from .sources.source import file_sources, is_path, parse_source

FOLLOW_SECONDS = 0.5
"""A stream looks so often for what other programs have taught."""

PathLike = str | os.PathLike[str]
PictureLike = PathLike | Image.Image | Picture


def open_project(
    path: PathLike,
    *,
    model: str | None = None,
    head: str | None = None,
    crops: int | None = None,
    strictness: float | None = None,
    device: str = "auto",
    region: Sequence[float] | None = None,
    task: str | None = None,
    line: Sequence[float] | None = None,
    zones: Mapping[str, Sequence[float]] | None = None,
    hold: float | None = None,
    precision: str = "auto",
) -> "OpenProject":
    """Open a project file, to teach it and to get answers for pictures.

    The options are those of the command line, and take the place of what the project has stored. The first `teach`
    creates the file if it is missing, and every `teach` stores the options in it.

    >>> from fewcam.core import open_project
    >>> project = open_project("shop.fewcam", model="fast")
    >>> project.teach_classes("fruit")
    6
    >>> project.predict("lime.jpg").best
    'Lime'
    """
    if model is not None:
        parse_model(model)
    if head is not None:
        parse_head(head)
    if crops is not None and not (isinstance(crops, int) and 1 <= crops <= MAX_CROPS):
        raise UsageError(f"crops must be a whole number from 1 to {MAX_CROPS}, not {crops!r}.")
    if strictness is not None and not 0 <= strictness <= 1:
        raise UsageError(f"strictness must be from 0 to 1, not {strictness!r}.")
    if device not in ("auto", "cpu", "gpu", "cuda", "mps"):
        raise UsageError(f"device must be auto, cpu, gpu, cuda or mps, not {device!r}.")
    if precision not in ("auto", "float32"):
        raise UsageError(f"precision must be auto or float32, not {precision!r}.")
    task_named(task)
    rectangle = None if region is None else Region.of_percentages(region)
    ends = None if line is None else line_of_percentages(line)
    overrides = Overrides(model, head, crops, None if strictness is None else float(strictness), rectangle, task, ends)
    outlines = checked(Zone.of_percentages(str(name), numbers) for name, numbers in (zones or {}).items())
    overrides = replace(overrides, zones=outlines, hold=None if hold is None else checked_hold(hold))
    return OpenProject(Path(path).expanduser().absolute(), overrides, device, precision)


class OpenProject:
    """A project, as `open_project` returns it.

    It holds the file only during a call, so it needs no closing, and it follows what other programs teach meanwhile.

    >>> from fewcam.core import open_project
    >>> project = open_project("two.fewcam", model="fast")
    >>> project.teach("banana", "fruit/Banana"), project.teach("lime", "lime.jpg")
    (3, 1)
    >>> project.classes
    {'banana': 3, 'lime': 1}
    """

    def __init__(self, path: Path, overrides: Overrides, device: str, precision: str = "auto") -> None:
        """Use `open_project`."""
        self.path = path
        self._overrides, self._context = overrides, FitContext(_warn, device=device, precision=precision)
        self._fitted: tuple[object, Task, FittedProject] | None = None
        self._checked_at = -math.inf

    @property
    def classes(self) -> dict[str, int]:
        """Each class's number of shots, or of boxes in a project that detects."""
        if not self.path.exists():
            return {}
        with Project(self.path) as project:
            return {entry.name: entry.boxes or len(entry.shots) for entry in project.contents().classes}

    def teach(self, label: str, *pictures: PictureLike, background: bool = False) -> int:
        """Add pictures to a class, and return how many were new to it.

        A picture is a path, a PIL image or an RGB array. A path may also be a video, a folder or an archive.
        One that is in another class moves to this one, with a warning that says so.
        """
        name, task = clean_name(label), task_to_teach(self.path, self._overrides.task, ())

        def examples(given: PictureLike, skip: Skip) -> Sequence[Example | AnnotatedPicture]:
            if isinstance(given, str | os.PathLike):
                return task.examples(name, [Path(given)], skip)
            return [Example(task.label(name), as_picture(given))]

        marked = name if background else None
        return self._teach(task, lambda skip: [each for given in pictures for each in examples(given, skip)], marked)

    def teach_classes(self, path: PathLike) -> int:
        """From class folders, a data set or a Teachable Machine file. Returns how many were new or corrected."""
        task = task_to_teach(self.path, self._overrides.task, [Path(path)])
        return self._teach(task, lambda skip: examples_to_teach(self.path, task, None, [Path(path)], skip))

    def teach_boxes(self, picture: PictureLike, boxes: Iterable[tuple[str, Sequence[float]]]) -> int:
        """Add a picture to a project that detects. Returns 1, or 0 if it had this picture and these boxes.

        Each box is a class's name, with the left, top, width and height in the upright picture's own pixels.
        If the picture is there, these boxes take the place of its own.
        """
        try:
            annotations = [
                Annotation.around(label, (left, top, left + width, top + height), f"box {at}")
                for at, (label, (left, top, width, height)) in enumerate(boxes, 1)
            ]
        except (TypeError, ValueError) as error:
            raise UsageError("Each box is a name and four numbers, as in ('fig', (120, 44, 80, 96)).") from error
        frame = _frame_of(picture)
        task = next(task for task in TASKS.values() if task.rules.boxes)
        return self._teach(task, lambda skip: [AnnotatedPicture(frame.pixels, annotations, frame.size, skip)])

    def predict(self, picture: PictureLike) -> Prediction:
        """The answer for one picture: a path, a PIL image, or an RGB array of uint8 and (height, width, 3)."""
        frame, (task, fitted) = _frame_of(picture), self._fit()
        return Pipeline(task.form).predict(frame, fitted.task, fitted.watch).prediction

    def stream(self) -> "Stream":
        """For the frames of one camera or video, which your own loop reads."""
        return Stream(partial(self._fit, FOLLOW_SECONDS))

    def watch(self, source: PathLike) -> Iterator[Prediction]:
        """The answers for anything that `--source` takes: every frame of a file, or the newest of a camera.

        A camera that drops out gives a warning and one empty answer, and is reopened.
        """
        text, stream = os.fspath(source), self.stream()
        for each in file_sources(Path(text).expanduser(), _warn) if is_path(text) else [parse_source(text, _warn)]:
            if each.address.startswith("camera:"):
                ask_permission()
            try:
                with contextlib.closing(played(each)) as frames:
                    yield from map(stream._answer, frames)
            except PictureError as error:
                if not Path(text).expanduser().is_dir():
                    raise
                _warn(error)

    def export(self, out: PathLike, format: str | None = None) -> None:
        """To a file whose name ends in `.onnx`, or else to a new folder.

        The `format` web writes a page that runs the project. Boxes go in the `format` coco, yolo or voc.
        """
        export_project(self.path, Path(out), self._overrides, self._context, _warn, format)

    def _fit(self, max_age: float = 0) -> tuple[Task, FittedProject]:
        if not self._fitted or clock.monotonic() >= self._checked_at + max_age:
            with Project(self.path) as project:
                state = project.state()
                if not self._fitted or self._fitted[0] != state:
                    self._fitted = state, project.task, fit(project, self._overrides, self._context)
            self._checked_at = clock.monotonic()
        return self._fitted[1:]

    def _teach(
        self, task: Task, find: Callable[[Skip], Sequence[Example | AnnotatedPicture]], background: str | None = None
    ) -> int:
        """What can be read is taught, and only then is the first thing that could not be raised."""
        skipped: list[PictureError] = []

        def skip(error: PictureError) -> None:
            (_warn if isinstance(error, InputNote) else skipped.append)(error)

        added, context = 0, replace(self._context, skip=skip)
        if examples := from_first_readable(find(skip), skip):
            done, _ = teach(self.path, examples, replace(self._overrides, task=task.name), context, _warn, background)
            self._checked_at = -math.inf
            added = done.added + done.corrected
            for sentence in done.details:
                _warn(sentence)
            self._context.loaded_model = context.loaded_model
        if skipped:
            raise PictureError(f"{skipped[0]} Inputs skipped: {len(set(map(str, skipped)))}. Shots added: {added}.")
        return added


class Stream:
    """Answers with a memory of earlier frames, as `OpenProject.stream` returns it: smoothing, tracks and counts.

    >>> from fewcam.core import open_project
    >>> project = open_project("belt.fewcam", model="fast")
    >>> _ = project.teach_classes("fruit")
    >>> stream = project.stream()
    >>> [stream.update("lime.jpg", time=index / 10).best for index in range(2)]
    ['Lime', 'Lime']
    """

    def __init__(self, fit: Callable[[], tuple[Task, FittedProject]]) -> None:
        """Use `OpenProject.stream`."""
        self._fit, self._pipeline, self._indexes = fit, Pipeline(fit()[0].form), itertools.count()

    def update(self, picture: PictureLike, time: float | None = None) -> Prediction:
        """The answer for the next frame. `time` is in seconds. Give it for a recording, which has its own clock."""
        frame, taken = _frame_of(picture), clock.monotonic() if time is None else time
        # A camera's library may write the next frame into the same array.
        return self._answer(Frame(frame.pixels.copy(), "", next(self._indexes), 0, taken, frame.full_size))

    def _answer(self, news: Frame | SourceState) -> Prediction:
        _, fitted = self._fit()
        if isinstance(news, SourceState):
            _warn(f"{news.trouble} Trying again every second.")
            return self._pipeline.lost(news.address, fitted.contents.zones).prediction
        return self._pipeline.update(news, fitted.task, fitted.watch).result.prediction


def _frame_of(picture: PictureLike) -> Frame:
    return read_frame(Path(picture)) if isinstance(picture, str | os.PathLike) else as_frame(picture)


def _warn(remark: object) -> None:
    warnings.warn(str(remark), stacklevel=2)
