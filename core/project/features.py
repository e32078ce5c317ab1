"""The features of a project's shots under one model: read from the file's cache, or made from the stored pictures."""

import contextlib
import json

import numpy as np

from ..arrays import Features
from ..backbones.embedding import Embedding
from ..backbones.model import Model
from ..errors import InputNote, PictureError, ProjectError
from ..pictures.folders import Skip
from ..pictures.miniature import border_of, miniature
from ..pictures.stills import decode_shot
from ..progress import Progress, Report
from ..tasks.catalogue import TASKS
from ..tasks.interface import PatchTask, SupportSet
from .contents import Contents
from .patch_features import PatchFeatures
from .project import Project

BORDERS = 24
_STORED = np.dtype("<f4")


def features_for(project: Project, model: Model, crops: int, skip: Skip) -> "AnyFeatures":
    if isinstance(task := TASKS[project.task](), PatchTask):
        return PatchFeatures(project, model, task, skip)
    return ShotFeatures(project, model, crops, skip)


class ShotFeatures:
    """A shot counts from its first crop on, so the others can follow when there is time."""

    def __init__(self, project: Project, model: Model, crops: int, skip: Skip) -> None:
        self.model = model
        self.crops = self.steps = crops
        self._project = project
        self._skip = skip
        self._contents = Contents()
        self._embeddings: dict[int, Embedding] = {}
        self._borders: dict[int, Features] = {}
        self._damaged: set[int] = set()
        self._dims = [view.shape[-1] for view in model.embed(np.zeros((8, 8, 3), np.uint8), range(1)).views]
        self._caching = project.writable
        self.follow(project.contents())

    @property
    def shots(self) -> int:
        return len(self._embeddings)

    def follow(self, contents: Contents) -> None:
        """Catch up with an edit."""
        shots = sorted(set(contents.shot_ids) - self._damaged)
        stored = self._read([shot for shot in shots if shot not in self._embeddings])
        self._contents = contents
        self._embeddings = {shot: self._embeddings.get(shot) or stored[shot] for shot in shots}

    def lacking(self, crops: int) -> list[int]:
        """Shots with fewer crops than this, oldest first."""
        return [shot for shot, embedding in self._embeddings.items() if embedding.crops < crops]

    def extend(self, shot: int, limit: int) -> None:
        """Embed up to `limit` more crops of the shot."""
        try:
            picture = self._project.picture(shot)
        except PictureError as error:
            self._damaged.add(shot)
            del self._embeddings[shot]
            name = next(e.name for e in self._contents.classes if any(s.id == shot for s in e.every_shot))
            self._skip(PictureError(f"A shot of “{name}” is left out: {error}. Remove it in the window."))
            return
        known = self._embeddings[shot]
        crops = range(known.crops, min(known.crops + limit, self.crops))
        self._embeddings[shot] = known.extended(self.model.embed(picture, crops))
        if crops.stop == self.crops and self._caching:
            self._write(shot)

    def complete(self, report: Report) -> None:
        shots = self.lacking(self.crops)
        for done, shot in enumerate(shots):
            report(Progress("Learning the shots", done, len(shots)))
            self.extend(shot, self.crops)

    def support_set(self) -> SupportSet:
        embedded = {shot: embedding for shot, embedding in self._embeddings.items() if embedding.crops}
        return SupportSet(self._contents, embedded, self.model.extractor(self.crops), self._some_borders())

    def _some_borders(self) -> list[Features]:
        """Of the oldest and the newest shots, so that an edit seldom needs more than one decoded."""
        shots, known, self._borders = list(self._embeddings), self._borders, {}
        for shot in {*shots[:BORDERS], *shots[-BORDERS:]}:
            with contextlib.suppress(PictureError):
                self._borders[shot] = (
                    known[shot] if shot in known else border_of(miniature(decode_shot(self._project.jpeg(shot), 64)))
                )
        return list(self._borders.values())

    def _read(self, shots: list[int]) -> dict[int, Embedding]:
        """Of each, as many crops as every backbone has stored, which may be none."""
        places = {key: at for at, key in enumerate(self.model.keys)}
        blobs = {shot: dict.fromkeys(places, b"") for shot in shots}
        query = f"""SELECT shot, backbone, crops, data FROM features
            WHERE shot IN (SELECT value FROM json_each(?)) AND +backbone IN ({", ".join("?" * len(places))})"""
        with self._project.database.reading() as sql:
            for shot, key, crops, data in sql.execute(query, (json.dumps(shots), *places)):
                if len(data) == crops * self._dims[places[key]] * _STORED.itemsize:
                    blobs[shot][key] = data
        return {shot: self._unpacked(found) for shot, found in blobs.items()}

    def _unpacked(self, blobs: dict[str, bytes]) -> Embedding:
        pairs = [(blobs[key], dim) for key, dim in zip(self.model.keys, self._dims, strict=True)]
        crops = min(self.crops, *(len(data) // (dim * _STORED.itemsize) for data, dim in pairs))
        return Embedding(tuple(np.ndarray((crops, dim), _STORED, data) for data, dim in pairs))

    def _write(self, shot: int) -> None:
        rows = [
            (shot, key, len(view), view.astype(_STORED).tobytes())
            for key, view in zip(self.model.keys, self._embeddings[shot].views, strict=True)
        ]
        try:
            with self._project.database.writing() as sql:
                sql.executemany("INSERT OR REPLACE INTO features VALUES (?, ?, ?, ?)", rows)
        except ProjectError as error:
            self._caching = False  # On a file that another program holds, each further try would wait for seconds.
            self._skip(InputNote(f"{error} That was only cached features: no shot is lost, and recognition goes on."))


AnyFeatures = ShotFeatures | PatchFeatures
