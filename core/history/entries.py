"""What the history holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..boxes import Box

MAX_DAYS, MAX_MEGABYTES = 36_500, 1_000_000


@dataclass(frozen=True)
class HistorySettings:
    recording: bool = False
    """Whether the window and the server record without being told to."""
    days: int = 30
    megabytes: int = 1000


@dataclass(frozen=True)
class Entry:
    """One event."""

    time: datetime
    """With the offset that the local clock had just then, so that no table of time zones is needed later."""
    zone: str | None
    label: str | None
    score: float | None = None
    answer: Mapping[str, Any] = field(default_factory=dict)
    """The `source`, the `frame`, and the task's named `values`."""
    direction: str | None = None
    """Of a crossing."""
    amount: int = 1
    """What it adds to the totals."""
    boxes: "tuple[Box[str], ...]" = ()
    """On its picture. If the event is about one object, that comes first."""
    jpeg: bytes | None = field(default=None, repr=False)
    """Only on its way into the file."""
    id: int = 0
    recorded: str | None = None
    """The label before any correction, once it is in the file."""

    def as_dict(self) -> dict[str, Any]:
        """A line of `fewcam history --json`."""
        time = self.time.isoformat(timespec="milliseconds")
        crossing = {"direction": self.direction} if self.direction else {}
        common = {"time": time, "zone": self.zone, "label": self.label, "score": self.score}
        return common | crossing | {name: value for name, value in self.values.items() if name not in common}

    @property
    def is_verdict(self) -> bool:
        """On all the zones together. Its label is no class."""
        return "failed" in self.values

    @property
    def values(self) -> Mapping[str, Any]:
        return self.answer.get("values", {})


@dataclass(frozen=True)
class Doubt:
    """A picture that waits for a label."""

    time: datetime
    zone: str | None
    label: str | None
    doubt: float
    jpeg: bytes = field(repr=False)


@dataclass(frozen=True)
class State:
    """A zone's last one, so that a restart does not count it again."""

    zone: str | None
    state: Any


Record = Entry | Doubt | State


def milliseconds(time: datetime) -> int:
    return round(time.timestamp() * 1000)


def offset_of(time: datetime) -> int:
    return int((time.utcoffset() or timedelta()).total_seconds())


def local_time(milliseconds: int, offset: int) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, timezone(timedelta(seconds=offset)))
