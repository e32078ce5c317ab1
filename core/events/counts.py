"""The totals of the events."""

from collections import Counter
from collections.abc import Iterable, Mapping

from .kinds import Crossed, ObjectPassed, Occurrence


class Counts:
    """By class number, so that they outlive a rename, a refit, a change of model and a lost camera."""

    def __init__(self) -> None:
        self.passed, self.crossed = Counter[int](), Counter[tuple[int, str]]()

    def add(self, events: Iterable[Occurrence]) -> None:
        for event in events:
            match event:
                case ObjectPassed(result):
                    self.passed[result.class_number] += 1
                case Crossed(number, direction):
                    self.crossed[number, direction] += 1

    def reset(self) -> None:
        """Any thread may call it."""
        self.passed, self.crossed = Counter(), Counter()

    def crossings(self, numbers: Mapping[str, int], directions: Iterable[str]) -> dict[str, dict[str, int]]:
        return {name: {way: self.crossed[number, way] for way in directions} for name, number in numbers.items()}
