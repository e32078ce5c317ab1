"""What kind of episodes to draw, and how many."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..errors import DataError, UsageError
from ..text import listed

PROTOCOLS = ("standard", "imbalanced", "semi-supervised", "stream", "open-set")

BELONGS_TO = {"unlabelled": "semi-supervised", "run_length": "stream", "frozen": "stream", "untaught": "open-set"}

_MINIMUMS = {
    "ways": 2,
    "shots": 1,
    "queries": 1,
    "episodes": 1,
    "seed": 0,
    "unlabelled": 0,
    "run_length": 1,
    "untaught": 1,
}


@dataclass(frozen=True)
class Plan:
    """What kind of episodes to draw, and how many. The default is the usual 5-way 1-shot protocol.

    >>> from fewcam.core import Plan
    >>> Plan("open-set", ways=3, untaught=2, shots=5).classes
    5
    """

    protocol: str = "standard"
    ways: int = 5
    """Taught classes in an episode."""
    shots: int = 1
    queries: int = 15
    """For each class. Under `imbalanced` and `stream`, on average."""
    episodes: int = 10_000
    seed: int = 0
    unlabelled: int = 100
    """For `semi-supervised`: pictures in all, shared evenly among the classes."""
    run_length: int = 5
    """For `stream`."""
    untaught: int = 2
    """For `open-set`: classes besides the taught ones."""
    frozen: bool = False
    """For `stream`: each run repeats one picture, as a camera does that nothing moves before."""

    def __post_init__(self) -> None:
        if self.protocol not in PROTOCOLS:
            raise UsageError(f"There is no protocol called {self.protocol!r}. Choose {', '.join(PROTOCOLS)}.")
        for name, least in _MINIMUMS.items():
            if getattr(self, name) < least:
                raise UsageError(f"--{name.replace('_', '-')} must be at least {least}, not {getattr(self, name)}.")

    @property
    def classes(self) -> int:
        """In one episode."""
        return self.ways + (self.untaught if self.protocol == "open-set" else 0)

    @property
    def pool(self) -> int:
        """Unlabelled pictures in one episode."""
        return self.unlabelled if self.protocol == "semi-supervised" else 0

    @property
    def particulars(self) -> dict[str, int]:
        """The settings that only this protocol has."""
        return {name: getattr(self, name) for name, protocol in BELONGS_TO.items() if protocol == self.protocol}

    def may_repeat(self, sizes: Iterable[int]) -> bool:
        """Whether a class of these sizes can run out of pictures within an episode."""
        return self.protocol in ("imbalanced", "stream") and min(sizes) < self.shots + self.ways * self.queries

    def check(self, sizes: Mapping[str, int], data: str = "The data") -> None:
        """Refuse classes, given with their numbers of pictures, that cannot fill an episode."""
        if len(sizes) < self.classes:
            cure = "Lower --ways or --untaught" if self.protocol == "open-set" else "Lower --ways"
            names = f" ({listed(sizes)})" if sizes else ""
            raise DataError(
                f"{data} has too few classes: {len(sizes)}{names}, and an episode takes {self.classes}. "
                f"{cure}, or add classes."
            )
        parts = {
            "--shots": self.shots,
            "--queries": 1 if self.protocol == "stream" else self.queries,
            "--unlabelled": -(-self.pool // self.ways),
        }
        needed = sum(parts.values())
        if short := [f"{name} ({size})" for name, size in sizes.items() if size < needed]:
            flags = "--shots" if self.protocol == "stream" else " or ".join(flag for flag in parts if parts[flag])
            raise DataError(
                f"{data} has classes with fewer than the {needed} pictures that an episode takes from each: "
                f"{listed(short)}. Lower {flags}, or add pictures."
            )
