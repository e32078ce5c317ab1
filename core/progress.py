"""How long work says where it is."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """`total` is 0 while the amount of work is unknown."""

    text: str
    done: int = 0
    total: int = 0


Report = Callable[[Progress], None]
"""Called several times a second. It stops the work by raising `Cancelled`."""


def silent(progress: Progress) -> None:
    """The `Report` of a caller who does not watch."""


def finish(steps: Generator[Progress, None, T], report: Report) -> T:
    """Run work that yields its progress to the end, and return its result."""
    try:
        while True:
            report(next(steps))
    except StopIteration as end:
        return end.value
