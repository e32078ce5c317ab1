"""What a model makes of a project's shots: read from the file's cache, or made from the pictures a step at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from ..backbones.model import Model
from ..errors import InputNote, PictureError, ProjectError
from ..pictures.folders import Skip
from ..progress import Progress, Report
from ..project.contents import Contents
from ..project.file import ProjectFile
from ..tasks.interface import SupportSet


class FeatureStore(ABC):
    """A shot counts from its first step on, so the others can follow when there is time."""

    def __init__(self, project: ProjectFile, model: Model, crops: int, steps: int, skip: Skip) -> None:
        self.model, self.crops, self.steps = model, crops, steps
        self._project, self._skip, self._caching = project, skip, project.writable
        self._contents = Contents()
        self._damaged: set[int] = set()

    @property
    def shots(self) -> int:
        return len(self._contents.shot_ids)

    @abstractmethod
    def follow(self, contents: Contents) -> None:
        """Catch up with an edit."""

    @abstractmethod
    def lacking(self, steps: int) -> list[int]:
        """Shots that have had fewer steps than this, oldest first."""

    @abstractmethod
    def extend(self, shot: int, limit: int) -> None:
        """Take up to `limit` more steps."""

    @abstractmethod
    def support_set(self) -> SupportSet: ...

    def complete(self, report: Report) -> None:
        shots = self.lacking(self.steps)
        for done, shot in enumerate(shots):
            report(Progress("Learning the shots", done, len(shots)))
            self.extend(shot, self.steps)

    def _picture(self, shot: int) -> Any:
        """Or its clip. None if it is damaged."""
        try:
            return self._project.taught(shot)
        except PictureError as error:
            self._damaged.add(shot)
            names = [f" of “{e.name}”" for e in self._contents.classes if any(s.id == shot for s in e.every_shot)]
            self._skip(PictureError(f"A shot{''.join(names[:1])} is left out: {error}. Remove it in the window."))

    def _cache(self, rows: Iterable[tuple[int, str, int, bytes]], replacing: str | None = None) -> None:
        """Each is a shot, a key, a number of crops and the data. Older rows with the key `replacing` go."""
        try:
            if self._caching:
                with self._project.database.writing() as sql:
                    if replacing:
                        sql.execute("DELETE FROM features WHERE backbone = ?", (replacing,))
                    sql.executemany("INSERT OR REPLACE INTO features VALUES (?, ?, ?, ?)", rows)
        except ProjectError as error:
            self._caching = False  # On a file that another program holds, each further try would wait for seconds.
            self._skip(InputNote(f"{error} That was only cached features: no shot is lost, and recognition goes on."))
