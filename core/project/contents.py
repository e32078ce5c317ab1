"""A project's classes and shots at one moment, and the rules for class names."""

import itertools
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ..boxes import Box
from ..errors import ProjectError
from ..pictures.zone import Zone
from .actions import Actions

MAX_NAME_LENGTH = 255
MAX_CLASSES = 1_000
MAX_SHOTS = 50_000
MAX_SCENES = 1_000

Boxes = tuple[Box[int | None], ...]


@dataclass(frozen=True)
class Rules:
    """The edits that a project's task allows."""

    boxes: bool = False
    """Whether it is taught with boxes, and not with whole pictures."""
    backgrounds: bool = True
    """Whether a class may stand for "none of these"."""
    fixed_classes: Mapping[int, str] = field(default_factory=dict)
    """Where the user cannot choose them: their names, by number."""
    clips: bool = False
    """Whether each shot is a short clip, and not a picture."""

    @property
    def noun(self) -> str:
        """What users call a shot."""
        return "take" if self.clips else "shot"


@dataclass(frozen=True)
class Shot:
    id: int
    thumbnail: bytes
    burst: int
    adopted: bool = False
    """Taken by self-training, and not by the user."""
    digest: bytes = b""
    """The SHA-256 of its JPEG."""


@dataclass(frozen=True)
class Scene:
    """A shot of a project that detects."""

    shot: Shot
    boxes: Boxes


@dataclass(frozen=True)
class TaughtClass:
    number: int
    """Outlives renames and the removal of other classes. The keys 1 to 9 and 0 stand for the numbers 1 to 10."""
    name: str
    shots: tuple[Shot, ...]
    """The user's own. In a project that detects, those that have a box of this class."""
    adopted: tuple[Shot, ...] = ()
    background: bool = False
    """It stands for "none of these"."""
    boxes: int = 0
    actions: Actions | None = None

    @property
    def every_shot(self) -> tuple[Shot, ...]:
        return self.shots + self.adopted


@dataclass(frozen=True)
class LastEdit:
    """What an undo would take back."""

    serial: int
    words: str
    author: str


@dataclass(frozen=True)
class Contents:
    classes: tuple[TaughtClass, ...] = ()
    undo: str | None = None
    """The title of the edit that an undo would take back."""
    redo: str | None = None
    scenes: tuple[Scene, ...] = ()
    zones: tuple[Zone, ...] = ()
    last_edit: LastEdit | None = field(default=None, compare=False)

    @property
    def shot_ids(self) -> list[int]:
        if self.scenes:
            return [scene.shot.id for scene in self.scenes]
        return [shot.id for taught in self.classes for shot in taught.every_shot]

    @cached_property
    def shots(self) -> dict[int, Shot]:
        """By id."""
        shots = *(scene.shot for scene in self.scenes), *(shot for each in self.classes for shot in each.every_shot)
        return {shot.id: shot for shot in shots}

    @cached_property
    def digests(self) -> set[bytes]:
        return {shot.digest for shot in self.shots.values()}

    @property
    def adopted_ids(self) -> list[int]:
        return [shot.id for taught in self.classes for shot in taught.adopted]

    @property
    def adopted_rounds(self) -> int:
        """How many of each class's adopted shots count: as many as every class has.

        A class that got ahead would take pictures from the others, so watching one object must change nothing.
        """
        return min((len(entry.adopted) for entry in self.classes if entry.shots and not entry.background), default=0)


def check_size(*, classes: int = 0, shots: int = 0, scenes: int = 0) -> None:
    limits = (classes, MAX_CLASSES, "classes"), (shots, MAX_SHOTS, "shots"), (scenes, MAX_SCENES, "pictures with boxes")
    for count, limit, noun in limits:
        if count > limit:
            raise ProjectError(
                f"That makes {count:,} {noun}, and a project's limit is {limit:,}. Use fewer, or split it."
            )


def clean_name(text: str) -> str:
    """One line of text, with accents composed, since macOS stores folder names decomposed."""
    printable = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", re.sub(r"[\ud800-\udfff]", "\ufffd", text))
    name = " ".join(unicodedata.normalize("NFC", printable).split())
    if not name:
        raise ProjectError("A class needs a name.")
    if len(name) > MAX_NAME_LENGTH:
        raise ProjectError(f"A class name can have {MAX_NAME_LENGTH} characters at most.")
    return name


def free_number(taken: Collection[int]) -> int:
    return next(number for number in itertools.count(1) if number not in taken)


def default_name(number: int, taken: Collection[str]) -> str:
    names = itertools.chain([f"Class {number}"], (f"Class {number} ({again})" for again in itertools.count(2)))
    return next(name for name in names if name not in taken)
