"""Adding files to a project, a picture at a time, so that the caller can report, yield or stop between them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from ..boxes import Box
from ..errors import InputNote, PictureError, ProjectError, UsageError
from ..pictures.annotations.annotated import AnnotatedPicture
from ..pictures.annotations.data_set import annotated_pictures
from ..pictures.examples import Example, examples_of_class, examples_of_class_folders
from ..pictures.folders import Skip
from ..pictures.names import class_name
from ..progress import Progress
from ..text import counted
from .contents import DETECT, INSPECT, VERDICTS, check_size, clean_name, free_number, verdict_of
from .parts import examples_of_parts
from .project import Burst, Project


def check_limits(examples: Sequence[Example | AnnotatedPicture]) -> None:
    """Before any is read. A video's frames, and what the project has already, are counted as they are added."""
    scenes = sum(isinstance(example, AnnotatedPicture) for example in examples)
    check_size(classes=len(_labels(examples)), shots=len(examples), scenes=scenes)


def examples_for(
    task: str, label: int | str | None, inputs: Sequence[Path], skip: Skip
) -> list[Example | AnnotatedPicture]:
    """Without a label, the inputs name their own classes."""
    if task == DETECT:
        if label is not None:
            raise UsageError(
                "A project that detects is taught with boxes. Give COCO, YOLO or Pascal VOC data, with no label."
            )
        return [each for path in inputs for each in annotated_pictures(path, skip)]
    if label is not None:
        return [*examples_of_class(checked_label(task, label), inputs, skip)]
    read = examples_of_parts if task == INSPECT else examples_of_class_folders
    return [each for path in inputs for each in read(path, skip)]


def checked_label(task: str, label: int | str) -> int | str:
    if task != INSPECT or label in VERDICTS:
        return label
    if (verdict := verdict_of(str(label))) is None:
        raise UsageError(f"A project that inspects is taught good and faulty parts, and has no class “{label}”.")
    return verdict


def _labels(examples: Sequence[Example | AnnotatedPicture]) -> set[int | str]:
    of_boxes = {box.label for each in examples if isinstance(each, AnnotatedPicture) for box in each.boxes}
    return {*of_boxes, *(example.label for example in examples if isinstance(example, Example))}


class Import:
    """One undo takes all of it back.

    The project may be edited between its steps. A label stays with the class that it first meant, through any rename,
    and once that class is removed the label's remaining pictures are left out.
    """

    def __init__(self, project: Project) -> None:
        self.added = self.repeated = 0
        self._project = project
        self._classes: dict[int | str, tuple[int, int]] = {
            label: (entry.number, project.removals[entry.number])
            for entry in project.contents().classes
            for label in (entry.number, entry.name)
        }
        """Each label's class: its number, and how often that number had been removed before."""

    def steps(self, examples: Sequence[Example | AnnotatedPicture], skip: Skip) -> Iterator[Progress]:
        check_limits(examples)
        for done, example in enumerate(examples):
            progress = Progress("Adding pictures", done + 1, len(examples))
            try:
                adding = self._add(example) if isinstance(example, Example) else self._add_scene(example)
                yield from (progress for _ in adding)
            except PictureError as error:
                skip(error)
                yield progress
        _note_twins(self._project, _labels(examples), skip)

    def free_number(self) -> int:
        """For a new class."""
        taken = [entry.number for entry in self._project.contents().classes]
        return free_number({*taken, *(number for number, _ in self._classes.values())})

    @property
    def summary(self) -> str:
        repeats = f" Left out {counted(self.repeated, 'picture')} already there." if self.repeated else ""
        return f"Added {counted(self.added, 'shot')}.{repeats}"

    def _add(self, example: Example) -> Iterator[None]:
        project, label, burst = self._project, clean_label(example.label), Burst("file")
        if project.holds(self._target(label), example.digest()):
            self.repeated += 1
            yield
            return
        for picture in example.pictures(project.settings.region):
            if project.add_shot(self._target(label), picture, burst, gesture=self):
                self.added += 1
            else:
                self.repeated += 1
            self._target(label)  # Binds the label to a class that has just been created.
            yield

    def _add_scene(self, annotated: AnnotatedPicture) -> Iterator[None]:
        picture, boxes = annotated.read_within(self._project.settings.region)
        boxes = [Box(self._target(clean_label(box.label)), box.corners) for box in boxes]
        if self._project.import_scene(picture, boxes, annotated.digest(), gesture=self):
            self.added += 1
        else:
            self.repeated += 1
        for box in boxes:
            self._target(box.label)
        yield

    def _target(self, label: int | str) -> int | str:
        if label not in self._classes:
            if (number := self._project.number_of(label)) is None:
                return label
            self._classes[label] = number, self._project.removals[number]
        number, removals = self._classes[label]
        if self._project.removals[number] != removals:
            name = f"“{label}”" if isinstance(label, str) else label
            raise InputNote(f"The class {name} was removed during the import, so its other pictures are left out.")
        return number


def clean_label(label: int | str) -> int | str:
    try:
        return label if isinstance(label, int) else clean_name(label)
    except ProjectError as error:
        raise PictureError(f"The class “{str(label)[:40]}” is left out. {error}") from error


def _note_twins(project: Project, labels: Collection[int | str], skip: Skip) -> None:
    """Of the classes that were just taught."""
    spellings = defaultdict(list)
    for entry in project.contents().classes:
        spellings[entry.name.casefold()].append(f"“{entry.name}”")
    for key in sorted({class_name(str(label)).casefold() for label in labels}):
        if len(twins := spellings[key]) > 1:
            cure = "If they are one thing, move the shots of one to the other in the window"
            skip(InputNote(f"{' and '.join(twins)} differ only in capitals, and are separate classes. {cure}."))
