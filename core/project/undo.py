"""Edits as values, and the stacks that undo and redo them."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ..pictures.zone import Zone
from .actions import Actions
from .contents import Boxes

T = TypeVar("T")
Changes = Mapping[int, tuple[T | None, T | None]]
"""The value before and after, for each key. None means absent."""

_PARTS = ("names", "places", "backgrounds", "scenes", "actions", "zones")
_serials = itertools.count(1)


@dataclass(frozen=True)
class Edit:
    title: str
    names: Changes[str] = field(default_factory=dict)
    """By class number."""
    places: Changes[int] = field(default_factory=dict)
    """Class numbers, by shot."""
    backgrounds: Changes[bool] = field(default_factory=dict)
    """By class number."""
    scenes: Changes[Boxes] = field(default_factory=dict)
    """By shot."""
    actions: Changes[Actions] = field(default_factory=dict)
    """By class number."""
    zones: Changes[tuple[Zone, ...]] = field(default_factory=dict)
    """The whole list, under the key 0."""
    gesture: object = None
    """Consecutive edits of the same gesture, such as one held key, are undone together."""
    author: str = ""
    """What a client of the server calls itself."""
    serial: int = 0

    @property
    def empty(self) -> bool:
        return not any(getattr(self, part) for part in _PARTS)

    def inverse(self) -> "Edit":
        return replace(self, **{part: _swapped(getattr(self, part)) for part in _PARTS})

    def then(self, later: "Edit") -> "Edit":
        return replace(self, **{part: _chained(getattr(self, part), getattr(later, part)) for part in _PARTS})


class UndoStack:
    def __init__(self) -> None:
        self.done: list[Edit] = []
        self.undone: list[Edit] = []
        self._stamp: dict[str, Any] = {}

    @contextlib.contextmanager
    def made_by(self, author: str, gesture: object = None) -> Iterator[None]:
        """Meanwhile, each edit gets this author, and any gesture in place of its own."""
        self._stamp = {"author": author} | ({} if gesture is None else {"gesture": gesture})
        try:
            yield
        finally:
            self._stamp = {}

    def record(self, edit: Edit) -> None:
        edit = replace(edit, **self._stamp)
        if edit.gesture is not None and self.done and self.done[-1].gesture is edit.gesture:
            edit = self.done.pop().then(edit)
        self.done.append(replace(edit, serial=next(_serials)))
        self.undone.clear()


def _swapped(changes: Changes[T]) -> Changes[T]:
    return {key: (after, before) for key, (before, after) in changes.items()}


def _chained(first: Changes[T], second: Changes[T]) -> Changes[T]:
    return {**first, **{key: (first.get(key, change)[0], change[1]) for key, change in second.items()}}
