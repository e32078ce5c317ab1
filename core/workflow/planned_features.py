"""What a task's `plan` makes of a project's shots. Grids are large, so they stay in the file until they are wanted."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ..backbones.model import Model
from ..pictures.folders import Skip
from ..project.contents import Contents
from ..project.file import ProjectFile
from ..tasks.interface import Arrays, Planner, Step, SupportSet
from .feature_store import FeatureStore

MAX_KEPT_BYTES = 16_000
"""Smaller arrays, such as the features of one box, are also kept in memory."""
MAX_STEPS = 100


class PlannedFeatures(FeatureStore):
    def __init__(self, project: ProjectFile, model: Model, planner: Planner, skip: Skip) -> None:
        super().__init__(project, model, 1, MAX_STEPS, skip)
        self._planner = planner
        self._extractor = self.model.extractor(1)
        self._memory: dict[tuple[int, str], Arrays] = {}
        self._made: defaultdict[int, set[str]] = defaultdict(set)
        self._plan: Mapping[int, Sequence[Step]] = {}
        self._next: dict[int, int] = {}
        """The first unfinished step of each shot that has one."""
        with project.database.reading() as sql:
            for shot, key in sql.execute("SELECT shot, backbone FROM features"):
                self._made[shot].add(key)
        self.follow(project.contents())

    def follow(self, contents: Contents) -> None:
        self._contents, self._plan, self._next = contents, self._planner(contents, self._extractor), {}
        for shot in sorted(self._plan.keys() - self._damaged):
            self._find_next(shot)

    def lacking(self, steps: int) -> list[int]:
        return [shot for shot, step in self._next.items() if step < steps]

    def extend(self, shot: int, limit: int) -> None:
        steps = self._plan[shot][self._next[shot] :][:limit]
        self._make(shot, {key: make for step in steps for key, make in step.items() if key not in self._made[shot]})
        self._find_next(shot)

    def support_set(self) -> SupportSet:
        return SupportSet(
            self._contents, {}, self._extractor, arrays=self._arrays, has=self._has, keep=self._keep, kept=self._kept
        )

    def _has(self, shot: int, key: str) -> bool:
        return key in self._made[shot]

    def _keep(self, key: str, arrays: Arrays | None) -> None:
        """Every row needs a shot, so these take the first."""
        holders = self._contents.shot_ids[:1] if arrays else []
        self._cache(((shot, key, 0, _packed(arrays or ())) for shot in holders), replacing=key)
        if self._caching:
            for shot, keys in self._made.items():
                (keys.add if shot in holders else keys.discard)(key)

    def _kept(self, key: str) -> Arrays | None:
        return next((self._arrays(shot, key) for shot, keys in list(self._made.items()) if key in keys), None)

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
        if (picture := self._picture(shot)) is None:
            return {}
        made = {key: make(picture) for key, make in wanted.items()}
        self._cache((shot, key, 0, _packed(arrays)) for key, arrays in made.items())
        if not self._caching:
            self._memory |= {(shot, key): arrays for key, arrays in made.items()}
        self._made[shot] |= made.keys()
        return made


def _packed(arrays: Arrays) -> bytes:
    np.savez(file := io.BytesIO(), *arrays)
    return file.getvalue()
