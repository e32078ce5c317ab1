"""The features of each shot's crops, which stay in memory. A step is a crop."""

import contextlib
import json

import numpy as np

from ..arrays import Features
from ..backbones.embedding import Embedding
from ..backbones.model import Model
from ..errors import PictureError
from ..pictures.folders import Skip
from ..pictures.miniature import border_of, miniature
from ..pictures.stills import decode_shot
from ..project.contents import Contents
from ..project.file import ProjectFile
from ..tasks.interface import SupportSet
from .feature_store import FeatureStore

BORDERS = 24
_STORED = np.dtype("<f4")


class CropFeatures(FeatureStore):
    def __init__(self, project: ProjectFile, model: Model, crops: int, skip: Skip) -> None:
        super().__init__(project, model, crops, crops, skip)
        self._embeddings: dict[int, Embedding] = {}
        self._borders: dict[int, Features] = {}
        self._dims = [view.shape[-1] for view in model.embed(np.zeros((8, 8, 3), np.uint8), range(1)).views]
        self.follow(project.contents())

    def follow(self, contents: Contents) -> None:
        shots = sorted(set(contents.shot_ids) - self._damaged)
        stored = self._read([shot for shot in shots if shot not in self._embeddings])
        self._contents = contents
        self._embeddings = {shot: self._embeddings.get(shot) or stored[shot] for shot in shots}

    def lacking(self, steps: int) -> list[int]:
        return [shot for shot, embedding in self._embeddings.items() if embedding.crops < steps]

    def extend(self, shot: int, limit: int) -> None:
        if (picture := self._picture(shot)) is None:
            del self._embeddings[shot]
            return
        known = self._embeddings[shot]
        crops = range(known.crops, min(known.crops + limit, self.crops))
        self._embeddings[shot] = known.extended(self.model.embed(picture, crops))
        if crops.stop == self.crops:
            views = zip(self.model.keys, self._embeddings[shot].views, strict=True)
            self._cache((shot, key, len(view), view.astype(_STORED).tobytes()) for key, view in views)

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
