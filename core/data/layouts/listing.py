"""The files of a folder or an archive, by their paths within it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Protocol, TypeVar

Parts = tuple[str, ...]
"""A path's folders, and then the file's name."""


class Readable(Protocol):
    def read_bytes(self) -> bytes: ...


File = TypeVar("File", bound=Readable)


@dataclass(frozen=True)
class Listing(Generic[File]):
    place: Path
    pictures: Mapping[Parts, File]
    """Videos too."""
    others: Mapping[Parts, File]
