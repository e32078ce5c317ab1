"""What a session tells of its history, its review and its sorting."""

from dataclasses import dataclass, field
from pathlib import Path

from ....core.history.entries import HistorySettings
from ....core.sorting.sort import Sorted

Key = int | Path
"""Names a picture in the queue: a doubt of the history by its id, or the original of an unsure one of a sort."""


@dataclass(frozen=True)
class HistoryChanged:
    """Its settings, or something in it other than by a new event."""

    settings: HistorySettings


@dataclass(frozen=True)
class Question:
    key: Key
    caption: str
    jpeg: bytes = field(repr=False)


@dataclass(frozen=True)
class ReviewChanged:
    """The group to label next. It is empty when nothing waits."""

    group: tuple[Question, ...] = ()
    guess: str | None = None
    waiting: int = 0
    """How many pictures, with these."""


@dataclass(frozen=True)
class FolderSorted:
    done: Sorted
