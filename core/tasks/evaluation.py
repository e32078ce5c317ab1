"""What the evaluation of a project gives, whatever its task."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ..heads.base import BaseHead
from ..pictures.folders import Skip
from ..pictures.region import Region
from ..progress import Progress
from ..project.contents import Contents
from ..reports import Table
from .interface import FittedTask

MAX_THUMBNAILS = 200
MAX_LEFT_OUT = 40
"""So many pictures or bursts at most are left out in turn, since each needs a fit of its own."""
REPORT_SIDE = 400

T = TypeVar("T")


@dataclass(frozen=True)
class Trial:
    """A project that is to be tried on other pictures."""

    fitted: FittedTask
    contents: Contents
    region: Region
    skip: Skip


@dataclass(frozen=True)
class OwnShots:
    """A project that is to be tried on its own shots, each left out in turn."""

    fitted: FittedTask
    contents: Contents
    head: BaseHead
    refit: Callable[[Contents], FittedTask]
    read: Callable[[int], Any]
    """A shot's picture, or its clip."""


@dataclass(frozen=True)
class Mistake:
    source: str
    truth: str
    answer: str
    thumbnail: bytes


@dataclass(frozen=True)
class Evaluation:
    summary: Sequence[str]
    """Sentences."""
    notes: Sequence[str]
    table: Table
    mistakes: Sequence[Mistake]
    """The worst first."""
    figures: dict[str, Any]
    """For JSON."""
    drawn: bool = False
    """Whether the mistakes' pictures have answers drawn on them, and so must be shown large."""

    def as_dict(self) -> dict[str, Any]:
        return {**self.figures, "notes": list(self.notes)}


Evaluating = Generator[Progress, None, Evaluation]


def percent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


def in_turn(groups: Sequence[T]) -> Iterator[tuple[Progress, T]]:
    chosen = groups[:: -(-len(groups) // MAX_LEFT_OUT)]
    return ((Progress("Evaluating", done, len(chosen)), group) for done, group in enumerate(chosen))


def without_burst(contents: Contents, burst: int) -> Contents:
    classes = (
        replace(each, shots=tuple(shot for shot in each.shots if shot.burst != burst)) for each in contents.classes
    )
    return replace(contents, classes=tuple(classes), scenes=tuple(s for s in contents.scenes if s.shot.burst != burst))
