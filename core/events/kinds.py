"""What can happen, once, before a camera."""

from dataclasses import dataclass

from ..results import Result


@dataclass(frozen=True)
class StateChanged:
    """The label is another, or the counts are, and that has lasted for the hold time."""

    result: Result
    """The zone's own answer."""
    zone: str | None = None
    """None stands for the region, or for the verdict over all zones."""


@dataclass(frozen=True)
class ObjectPassed:
    result: Result
    """For that object alone."""


@dataclass(frozen=True)
class Crossed:
    number: int
    """Of the object's class."""
    direction: str


Occurrence = StateChanged | ObjectPassed | Crossed
