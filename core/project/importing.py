"""Adding files to a project, a picture at a time, so that the caller can report, yield or stop between them."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ..boxes import Box
from ..data.annotations.annotated import AnnotatedPicture
from ..data.examples import Example
from ..data.names import class_name
from ..errors import InputNote, PictureError, ProjectError
from ..pictures.folders import Skip
from ..pictures.region import Region
from ..pictures.stills import shot_digest
from ..pictures.zone import Zone
from ..progress import Progress
from ..text import counted, listed
from .contents import Boxes, Contents, check_size, clean_name, free_number
from .corrections import Changes, box_changes, in_words
from .file import Burst, ProjectFile
from .zones import region_to_teach


def check_limits(examples: Sequence[Example | AnnotatedPicture]) -> None:
    """Before any is read. A video's frames, and what the project has already, are counted as they are added."""
    scenes = sum(isinstance(example, AnnotatedPicture) for example in examples)
    check_size(classes=len(_labels(examples)), shots=len(examples), scenes=scenes)


def check_room(contents: Contents, examples: Sequence[Example | AnnotatedPicture], region: Region) -> None:
    """Refuse what would take a project past a limit. The pictures are read only if repeats might keep it within."""
    known = {label for entry in contents.classes for label in (entry.number, entry.name)}
    labels = {label if isinstance(label, int) else class_name(label) for label in _labels(examples)}
    check_size(classes=len(contents.classes) + len(labels - known))

    def check(new: int) -> None:
        boxed = any(isinstance(example, AnnotatedPicture) for example in examples)
        check_size(shots=len(contents.shot_ids) + new, scenes=len(contents.scenes) + new * boxed)

    try:
        check(len(examples))
    except ProjectError:
        check(sum(not taught for example in examples for taught in among_shots(example, contents.digests, region)))


def among_shots(
    example: Example | AnnotatedPicture, digests: Collection[bytes], region: Region, clips: bool = False
) -> Iterator[bool]:
    """For each of its pictures that can be read, whether one of these shots is that picture, taught with the region."""
    exported = example.digest() in digests
    with contextlib.suppress(PictureError):
        for picture in Example("", example.path).shots(region, clips):
            yield exported or shot_digest(picture) in digests


def from_first_readable(
    examples: Sequence[Example | AnnotatedPicture], skip: Skip
) -> Sequence[Example | AnnotatedPicture]:
    """Empty if there is nothing to teach, so that the project need not be touched."""
    for at, example in enumerate(examples):
        try:
            for label in _labels([example]):
                clean_label(label)
            if example.read() if isinstance(example, AnnotatedPicture) else any(1 for _ in example.pictures(Region())):
                return examples[at:]
        except PictureError as error:
            skip(error)
    return []


def _labels(examples: Sequence[Example | AnnotatedPicture]) -> set[int | str]:
    of_boxes = {box.label for each in examples if isinstance(each, AnnotatedPicture) for box in each.boxes}
    return {*of_boxes, *(example.label for example in examples if isinstance(example, Example))}


class Import:
    """One undo takes all of it back.

    A picture that the project has already takes the labels that it is given now. One that comes twice in this import
    keeps those of both, since neither corrects the other.

    The project may be edited between its steps. A label stays with the class that it first meant, through any rename,
    and once that class is removed the label's remaining pictures are left out.
    """

    def __init__(self, project: ProjectFile, zones: Sequence[Zone] = ()) -> None:
        """`zones` are those that the pictures are meant for, if not all of the project's."""
        self.added = self.repeated = 0
        self._region = region_to_teach(zones or project.zones(), project.rules, project.settings.region)
        self._project = project
        self._classes: dict[int | str, tuple[int, int]] = {
            label: (entry.number, project.removals[entry.number])
            for entry in project.contents().classes
            for label in (entry.number, entry.name)
        }
        """Each label's class: its number, and how often that number had been removed before."""
        self._corrections: dict[int, tuple[str, Changes]] = {}
        """By shot, the file that met it, and what that changed."""
        self._given: defaultdict[bytes | None, dict[int | None, str]] = defaultdict(dict)
        """By a picture's digest, the classes that this import has given it, each with the file that did so."""
        self._earlier: dict[bytes | None, dict[int, int]] = {}
        """By a picture's digest, the shots that it was before, with their classes."""
        self._scenes: dict[int, tuple[str, Boxes | None]] = {}
        """The file of each scene that this import has met, and the boxes that it had before, if it was there."""

    def steps(self, examples: Sequence[Example | AnnotatedPicture], skip: Skip) -> Iterator[Progress]:
        check_limits(examples)
        for done, example in enumerate(examples):
            progress = Progress("Adding pictures", done + 1, len(examples))
            try:
                adding = self._add(example, skip) if isinstance(example, Example) else self._add_scene(example, skip)
                yield from (progress for _ in adding)
            except PictureError as error:
                skip(error)
                yield progress
        self._remove_outdated()
        _note_twins(self._project, _labels(examples), skip)

    def free_number(self) -> int:
        """For a new class."""
        taken = [entry.number for entry in self._project.contents().classes]
        return free_number({*taken, *(number for number, _ in self._classes.values())})

    @property
    def corrected(self) -> int:
        return sum(bool(changes) for _, changes in self._corrections.values())

    @property
    def summary(self) -> str:
        changes = in_words(sum((changes for _, changes in self._corrections.values()), Changes()))
        noun = "take" if self._project.rules.clips else "picture"
        corrected = f" Corrected {counted(self.corrected, noun)}: {listed(changes, 5)}." if changes else ""
        repeats = f" Left out {counted(self.repeated, noun)} already there." if self.repeated else ""
        return f"Added {counted(self.added, self._project.rules.noun)}.{corrected}{repeats}"

    @property
    def details(self) -> list[str]:
        """A sentence for each file that corrected something."""
        by_file = defaultdict(Changes)
        for file, changes in self._corrections.values():
            by_file[file] += changes
        return [f"Corrected {file}: {', '.join(in_words(changes))}." for file, changes in by_file.items() if changes]

    def _add(self, example: Example, skip: Skip) -> Iterator[None]:
        project, label, burst, file = self._project, clean_label(example.label), Burst("file"), _name_of(example)
        if self._place_known(digest := example.digest(), label, file):
            self._record(digest, label, file, skip)
            yield
            return
        for picture in example.shots(self._region, project.rules.clips):
            if not self._place_known(digest := shot_digest(picture), label, file):
                self.added += project.add_shot(self._target(label), picture, burst, gesture=self)
            self._record(digest, label, file, skip)
            yield

    def _place_known(self, digest: bytes | None, label: int | str, file: str) -> bool:
        """Whether a shot that the project has will serve for this picture, if need be in another class."""
        project, target = self._project, self._target(label)
        shots = project.shots_like(digest)
        self._earlier.setdefault(digest, shots)
        if project.number_of(target) in shots.values():
            self.repeated += 1
            return True
        for shot, number in shots.items():
            if number not in self._given[digest]:
                project.correct_shot(shot, target, gesture=self)
                names = project.names()
                fate = f"from “{names[number]}” to “{names[int(self._target(label))]}”"
                self._corrections[shot] = file, Changes([("shot", fate)])
                return True
        return False

    def _record(self, digest: bytes | None, label: int | str, file: str, skip: Skip) -> None:
        given, number = self._given[digest], int(self._target(label))  # This also binds the label to a new class.
        if given and number not in given:
            first = next(iter(given.values()))
            skip(InputNote(f"{first} and {file} show the same picture in different classes. Both are taught."))
        given.setdefault(number, file)

    def _remove_outdated(self) -> None:
        """Of a picture that was in several classes, the shots in those that this import did not give it."""
        for digest, given in self._given.items():
            for shot, number in self._earlier[digest].items():
                if given and number not in given and self._project.shots_like(digest).get(shot) == number:
                    self._project.correct_shot(shot, None, gesture=self)
                    fate = f"removed from “{self._project.names()[number]}”"
                    self._corrections[shot] = next(iter(given.values())), Changes([("shot", fate)])

    def _add_scene(self, annotated: AnnotatedPicture, skip: Skip) -> Iterator[None]:
        project, file = self._project, _name_of(annotated)
        picture, boxes = annotated.read_within(project.settings.region, skip)
        boxes = [Box(self._target(clean_label(box.label)), box.corners) for box in boxes]
        digests = annotated.digest(), shot_digest(picture)
        shot, known = project.scene_like(*digests) or (None, None)
        again = shot in self._scenes
        project.import_scene(picture, boxes, digests[0], gesture=self, keep=again)
        for box in boxes:
            self._target(box.label)
        shot, now = project.scene_like(*digests) or (0, ())
        first, before = self._scenes.setdefault(shot, (file, known))
        if again and (joined := in_words(box_changes(known or (), now, project.names()))):
            skip(InputNote(f"{file} is the same picture as {first}, so their boxes were joined: {listed(joined)}."))
        changes = Changes() if before is None else box_changes(before, now, project.names())
        self._corrections[shot] = first, changes
        self.added += known is None
        self.repeated += known is not None and (again or not changes)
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


def _name_of(example: Example | AnnotatedPicture) -> str:
    return "a picture" if isinstance(example.path, np.ndarray) else str(example.path)


def clean_label(label: int | str) -> int | str:
    try:
        return label if isinstance(label, int) else clean_name(label)
    except ProjectError as error:
        raise PictureError(f"The class “{str(label)[:40]}” is left out. {error}") from error


def _note_twins(project: ProjectFile, labels: Collection[int | str], skip: Skip) -> None:
    """Of the classes that were just taught."""
    spellings = defaultdict(list)
    for entry in project.contents().classes:
        spellings[entry.name.casefold()].append(f"“{entry.name}”")
    for key in sorted({class_name(str(label)).casefold() for label in labels}):
        if len(twins := spellings[key]) > 1:
            cure = "If they are one thing, move the shots of one to the other in the window"
            skip(InputNote(f"{' and '.join(twins)} differ only in capitals, and are separate classes. {cure}."))
