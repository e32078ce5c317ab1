"""A project, for Python programs."""

import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from PIL import Image

from ..arrays import Picture
from ..backbones.catalogue import parse_model
from ..backbones.crops import MAX_CROPS
from ..errors import InputNote, PictureError, UsageError
from ..heads.catalogue import parse_head
from ..pictures.folders import Skip
from ..pictures.frame import Frame
from ..pictures.lessons import Lesson, lessons_of_class, lessons_of_class_folders
from ..pictures.region import Region
from ..pictures.stills import as_picture, read_picture
from ..tasks.result import Prediction
from .contents import clean_name
from .exports.export import export_project
from .fitting import FittedProject, Method, Work, fit, teach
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
) -> "OpenProject":
    """Open a project file, to teach it and to classify pictures with it.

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
    rectangle = None if region is None else Region.of_percentages(region)
    method = Method(model, head, crops, None if strictness is None else float(strictness), rectangle)
    return OpenProject(Path(path).expanduser().absolute(), method, device)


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

    def __init__(self, path: Path, method: Method, device: str) -> None:
        """Use `open_project`."""
        self.path = path
        self._method, self._work = method, Work(_warn, device=device)
        self._fitted: tuple[object, FittedProject] | None = None

    @property
    def classes(self) -> dict[str, int]:
        """Each class's number of shots."""
        if not self.path.exists():
            return {}
        with Project(self.path) as project:
            return {entry.name: len(entry.shots) for entry in project.contents().classes}

    def teach(self, label: str, *pictures: PictureLike, background: bool = False) -> int:
        """Add pictures to a class, and return how many were new to it.

        A picture is a path, a PIL image or an RGB array. A path may also be a video, a folder or an archive.
        """
        name = clean_name(label)

        def lessons(given: PictureLike, skip: Skip) -> list[Lesson]:
            if isinstance(given, str | os.PathLike):
                return lessons_of_class(name, [Path(given)], skip)
            return [Lesson(name, as_picture(given))]

        marked = name if background else None
        return self._teach(lambda skip: [each for given in pictures for each in lessons(given, skip)], marked)

    def teach_classes(self, path: PathLike) -> int:
        """From a folder or a zip of class folders, or a Teachable Machine file. Returns how many shots were new."""
        return self._teach(lambda skip: lessons_of_class_folders(Path(path), skip))

    def predict(self, picture: PictureLike) -> Prediction:
        """Classify one picture: a path, a PIL image, or an RGB array of uint8 and (height, width, 3)."""
        pixels = read_picture(Path(picture)) if isinstance(picture, str | os.PathLike) else as_picture(picture)
        with Project(self.path) as project:
            state = project.state()
            if not self._fitted or self._fitted[0] != state:
                self._fitted = state, fit(project, self._method, self._work)
        fitted = self._fitted[1]
        return fitted.task.predict(Frame(pixels, ""), fitted.region).prediction

    def export(self, out: PathLike) -> None:
        """To a file whose name ends in `.onnx`, or else to a new folder of class folders."""
        export_project(self.path, Path(out), self._method, self._work, _warn)

    def _teach(self, find: Callable[[Skip], list[Lesson]], background: str | None = None) -> int:
        """What can be read is taught, and only then is the first thing that could not be raised."""
        skipped: list[PictureError] = []

        def skip(error: PictureError) -> None:
            (_warn if isinstance(error, InputNote) else skipped.append)(error)

        added, work = 0, Work(skip, device=self._work.device, loaded_model=self._work.loaded_model)
        if lessons := find(skip):
            added = teach(self.path, lessons, self._method, work, _warn, background)[0].added
            self._work.loaded_model = work.loaded_model
        if skipped:
            raise PictureError(f"{skipped[0]} Inputs skipped: {len(skipped)}. Shots added: {added}.")
        return added


def _warn(remark: object) -> None:
    warnings.warn(str(remark), stacklevel=2)
