"""What a `PatchTask` makes of a project's shots. Grids are large, so they stay in the file until they are wanted."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ..backbones.model import Model
from ..errors import InputNote, PictureError, ProjectError
from ..pictures.folders import Skip
from ..progress import Progress, Report
from ..tasks.interface import Arrays, PatchTask, Step, SupportSet
from .contents import Contents
from .project import Project

MAX_KEPT_BYTES = 16_000
"""Smaller arrays, such as the features of one box, are also kept in memory."""


class PatchFeatures:
    """It serves in place of `ShotFeatures`, whose steps are crops."""

    crops, steps = 1, 100
    """No plan has more steps."""

    def __init__(self, project: Project, model: Model, task: PatchTask, skip: Skip) -> None:
        self.model = model
        self._project, self._task, self._skip = project, task, skip
        self._extractor = self.model.extractor(1)
        self._memory: dict[tuple[int, str], Arrays] = {}
        self._made: defaultdict[int, set[str]] = defaultdict(set)
        self._damaged: set[int] = set()
        self._caching = project.writable
        self._contents = Contents()
        self._plan: Mapping[int, Sequence[Step]] = {}
        self._next: dict[int, int] = {}
        """The first unfinished step of each shot that has one."""
        with project.database.reading() as sql:
            for shot, key in sql.execute("SELECT shot, backbone FROM features"):
                self._made[shot].add(key)
        self.follow(project.contents())

    @property
    def shots(self) -> int:
        return len(self._plan)

    def follow(self, contents: Contents) -> None:
        self._contents, self._plan, self._next = contents, self._task.plan(contents, self._extractor), {}
        for shot in sorted(self._plan.keys() - self._damaged):
            self._find_next(shot)

    def lacking(self, steps: int) -> list[int]:
        return [shot for shot, step in self._next.items() if step < steps]

    def extend(self, shot: int, limit: int) -> None:
        """Take up to `limit` more steps."""
        steps = self._plan[shot][self._next[shot] :][:limit]
        self._make(shot, {key: make for step in steps for key, make in step.items() if key not in self._made[shot]})
        self._find_next(shot)

    def complete(self, report: Report) -> None:
        shots = self.lacking(self.steps)
        for done, shot in enumerate(shots):
            report(Progress("Learning the shots", done, len(shots)))
            self.extend(shot, self.steps)

    def support_set(self) -> SupportSet:
        return SupportSet(self._contents, {}, self._extractor, arrays=self._arrays)

    def _find_next(self, shot: int) -> None:
        unfinished = (at for at, step in enumerate(self._plan[shot]) if not step.keys() <= self._made[shot])
        if shot in self._damaged or (step := next(unfinished, None)) is None:
            self._next.pop(shot, None)
        else:
            self._next[shot] = step

    def _arrays(self, shot: int, key: str) -> Arrays | None:
        if (known := self._memory.get((shot, key))) or key not in self._made[shot]:
            return known
        with self._project.database.reading() as sql:
            row = sql.execute("SELECT data FROM features WHERE shot = ? AND backbone = ?", (shot, key)).fetchone()
        try:
            arrays = tuple(np.load(io.BytesIO(row[0]), allow_pickle=False).values())
        except (TypeError, ValueError, EOFError, zipfile.BadZipFile):  # It is only a cache.
            make = next((step[key] for step in self._plan.get(shot, ()) if key in step), None)
            return self._make(shot, {key: make}).get(key) if make else None
        if len(row[0]) < MAX_KEPT_BYTES:
            self._memory[shot, key] = arrays
        return arrays

    def _make(self, shot: int, wanted: Step) -> dict[str, Arrays]:
        try:
            picture = self._project.picture(shot)
        except PictureError as error:
            self._damaged.add(shot)
            self._skip(PictureError(f"A shot is left out: {error}. Remove it in the window."))
            return {}
        made = {key: make(picture) for key, make in wanted.items()}
        if self._caching:
            self._write(shot, made)
        if not self._caching:
            self._memory |= {(shot, key): arrays for key, arrays in made.items()}
        self._made[shot] |= made.keys()
        return made

    def _write(self, shot: int, made: Mapping[str, Arrays]) -> None:
        files = {key: io.BytesIO() for key in made}
        for key, arrays in made.items():
            np.savez(files[key], *arrays)
        try:
            with self._project.database.writing() as sql:
                rows = [(shot, key, file.getvalue()) for key, file in files.items()]
                sql.executemany("INSERT OR REPLACE INTO features VALUES (?, ?, 0, ?)", rows)
        except ProjectError as error:
            self._caching = False
            self._skip(InputNote(f"{error} That was only cached features: no shot is lost, and recognition goes on."))
