"""A project, for Python programs."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from PIL import Image

from ..arrays import Picture
from ..backbones.catalogue import parse_model
from ..backbones.crops import MAX_CROPS
from ..errors import InputNote, PictureError, UsageError
from ..heads.catalogue import parse_head
from ..pictures.annotations.annotated import AnnotatedPicture, Annotation
from ..pictures.examples import Example
from ..pictures.folders import Skip
from ..pictures.frame import Frame
from ..pictures.region import Region
from ..pictures.stills import as_frame, as_picture, read_frame
from ..results import Prediction
from .contents import DETECT, TASK_NAMES, clean_name
from .exports.export import export_project
from .fitting import FitContext, FittedProject, Overrides, fit, task_to_teach, teach
from .importing import checked_label, examples_for, from_first_readable
from .project import Project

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
    if device not in ("auto", "cpu", "cuda", "mps"):
        raise UsageError(f"device must be auto, cpu, cuda or mps, not {device!r}.")
    if task not in (None, *TASK_NAMES):
        raise UsageError(f"task must be classify, detect or inspect, not {task!r}.")
    rectangle = None if region is None else Region.of_percentages(region)
    overrides = Overrides(model, head, crops, None if strictness is None else float(strictness), rectangle, task)
    return OpenProject(Path(path).expanduser().absolute(), overrides, device)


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

    def __init__(self, path: Path, overrides: Overrides, device: str) -> None:
        """Use `open_project`."""
        self.path = path
        self._overrides, self._context = overrides, FitContext(_warn, device=device)
        self._fitted: tuple[object, FittedProject] | None = None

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
                return examples_for(task, name, [Path(given)], skip)
            return [Example(checked_label(task, name), as_picture(given))]

        marked = name if background else None
        return self._teach(task, lambda skip: [each for given in pictures for each in examples(given, skip)], marked)

    def teach_classes(self, path: PathLike) -> int:
        """From class folders, a data set or a Teachable Machine file. Returns how many were new or corrected."""
        task = task_to_teach(self.path, self._overrides.task, [Path(path)])
        return self._teach(task, lambda skip: examples_for(task, None, [Path(path)], skip))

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
        return self._teach(DETECT, lambda skip: [AnnotatedPicture(frame.pixels, annotations, frame.size, skip)])

    def predict(self, picture: PictureLike) -> Prediction:
        """The answer for one picture: a path, a PIL image, or an RGB array of uint8 and (height, width, 3)."""
        frame = _frame_of(picture)
        with Project(self.path) as project:
            state = project.state()
            if not self._fitted or self._fitted[0] != state:
                self._fitted = state, fit(project, self._overrides, self._context)
        fitted = self._fitted[1]
        return fitted.task.predict(frame, fitted.region).prediction

    def export(self, out: PathLike, format: str | None = None) -> None:
        """To a file whose name ends in `.onnx`, or else to a new folder. Boxes go in the `format` coco, yolo or voc."""
        export_project(self.path, Path(out), self._overrides, self._context, _warn, format)

    def _teach(
        self, task: str, find: Callable[[Skip], Sequence[Example | AnnotatedPicture]], background: str | None = None
    ) -> int:
        """What can be read is taught, and only then is the first thing that could not be raised."""
        skipped: list[PictureError] = []

        def skip(error: PictureError) -> None:
            (_warn if isinstance(error, InputNote) else skipped.append)(error)

        added, context = 0, FitContext(skip, device=self._context.device, loaded_model=self._context.loaded_model)
        if examples := from_first_readable(find(skip), skip):
            done, _ = teach(self.path, examples, replace(self._overrides, task=task), context, _warn, background)
            added = done.added + done.corrected
            for sentence in done.details:
                _warn(sentence)
            self._context.loaded_model = context.loaded_model
        if skipped:
            raise PictureError(f"{skipped[0]} Inputs skipped: {len(set(map(str, skipped)))}. Shots added: {added}.")
        return added


def _frame_of(picture: PictureLike) -> Frame:
    return read_frame(Path(picture)) if isinstance(picture, str | os.PathLike) else as_frame(picture)


def _warn(remark: object) -> None:
    warnings.warn(str(remark), stacklevel=2)
