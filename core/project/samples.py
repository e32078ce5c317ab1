"""A project's shots as a data set."""

import hashlib
from dataclasses import dataclass

from ..arrays import Picture
from ..data.samples import PictureSet
from ..errors import PictureError
from .file import ProjectFile


@dataclass(frozen=True)
class _StoredShot:
    name: str
    project: ProjectFile
    id: int

    def digest(self) -> bytes:
        return hashlib.sha256(self.project.jpeg(self.id)).digest()

    def read(self) -> Picture:
        try:
            return self.project.picture(self.id)
        except PictureError as error:
            raise PictureError(f"Cannot read {self.name}: {error}.") from error


def shots_of(project: ProjectFile) -> PictureSet:
    """Classes with no shots are left out, as they are of its answers. The project must stay open."""
    return PictureSet(
        {
            entry.name: [
                _StoredShot(f"{entry.name}, shot {at}", project, shot.id) for at, shot in enumerate(entry.shots, 1)
            ]
            for entry in project.contents().classes
            if entry.shots
        }
    )
