"""Labelled pictures that have been found but not yet read."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ..arrays import Picture
from ..errors import PictureError
from ..pictures.stills import read_picture


class Sample(Protocol):
    @property
    def name(self) -> str: ...

    def digest(self) -> bytes:
        """Of the contents. Neither a name nor a date can show that a picture is unchanged."""
        ...

    def read(self) -> Picture: ...


@dataclass(frozen=True, slots=True)
class PictureFile:
    path: Path

    @property
    def name(self) -> str:
        return str(self.path)

    def digest(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
        except OSError as error:
            raise PictureError(f"Cannot read {self.path}: {error.strerror}.") from error

    def read(self) -> Picture:
        return read_picture(self.path)


@dataclass(frozen=True, eq=False)
class PictureInMemory:
    name: str
    pixels: Picture

    def digest(self) -> bytes:
        return hashlib.sha256(repr(self.pixels.shape).encode() + self.pixels.tobytes()).digest()

    def read(self) -> Picture:
        return self.pixels


@dataclass(frozen=True)
class PictureSet:
    classes: Mapping[str, Sequence[Sample]]
    parts: Mapping[str, Mapping[str, Sequence[Sample]]] = field(default_factory=dict)
    """The same pictures under `base`, `validation` and `novel`, where the layout itself divides them."""
