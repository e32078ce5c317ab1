"""From the shots' embeddings to the arrays that the heads take, reusing the work of earlier fits."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ...arrays import Views
from ...backbones.crops import KEPT_CROPS
from ...backbones.embedding import Embedding, Extractor
from ...backbones.landmarks.kinds import kind_with
from ...classifier.moments import MIN_ROWS, RunningMoments
from ...classifier.shots import Shots
from ...heads.listed_crops import ListedCrops
from ..interface import SupportSet


@dataclass(frozen=True, slots=True)
class _Pooled:
    """What the heads take of one shot, for each view."""

    embedding: Embedding
    means: Views
    kept: Views


class SupportBuilder:
    def __init__(self, extractor: Extractor) -> None:
        self.extractor = extractor
        self._kept = min(extractor.crops, KEPT_CROPS)
        self._pooled: dict[int, _Pooled] = {}
        self._moments: list[RunningMoments] = []

    def build(self, support: SupportSet) -> Shots:
        """Each shot as the mean of its crops (EASY, section 3.2), with its first crops beside it."""
        embeddings, rounds = support.embeddings, support.contents.adopted_rounds
        classes = [entry for entry in support.contents.classes if any(shot.id in embeddings for shot in entry.shots)]
        own, adopted, waiting = (
            {shot.id: at for at, shots in enumerate(part) for shot in shots if shot.id in embeddings}
            for part in (
                [entry.shots for entry in classes],
                [entry.adopted[:rounds] for entry in classes],
                [entry.adopted[rounds:] for entry in classes],
            )
        )
        labels = own | adopted | waiting
        self._pooled = pooled = {shot: self._pool(shot, embeddings[shot]) for shot in labels}
        membership = np.eye(len(classes), dtype=np.float32)[list(labels.values())]
        dims = [len(mean) for mean in next(iter(pooled.values())).means] if pooled else []
        self._moments = self._moments or list(map(RunningMoments, dims))
        means, crops, moments = [], [], []
        with ThreadPoolExecutor(len(dims) or 1, "moments") as threads:  # It shortens the opening of a large project.
            for view in self.extractor.backbones:
                if labels and len(labels) * self._kept >= MIN_ROWS:
                    rows = {shot: pooled[shot].kept[view] for shot in own | adopted}
                    moments.append(threads.submit(self._moments[view].of, rows, membership[: len(rows)]))
                means.append(np.array([each.means[view] for each in pooled.values()] or np.zeros((0, 1)), np.float32))
                crops.append(ListedCrops([each.kept[view] for each in pooled.values()]))
        return Shots(
            names=tuple(entry.name for entry in classes),
            views=tuple(means),
            membership=membership,
            alike=self.extractor.alike,
            crops=tuple(crops) if self._kept > 1 and labels else None,
            backgrounds=frozenset(entry.name for entry in classes if entry.background),
            adopted=len(adopted) + len(waiting),
            waiting=len(waiting),
            ids=tuple(labels),
            numbers={entry.name: entry.number for entry in classes},
            moments=tuple(view.result() for view in moments),
            landmarks=kind_with(self.extractor.titles),
        )

    def _pool(self, shot: int, embedding: Embedding) -> _Pooled:
        if (known := self._pooled.get(shot)) and known.embedding is embedding:
            return known
        views, kept = embedding.views, self._kept
        # A shot that is still waiting for some crops repeats those that it has.
        first = tuple(view[:kept] if len(view) >= kept else np.resize(view, (kept, view.shape[1])) for view in views)
        return _Pooled(embedding, tuple(np.add.reduce(view) / len(view) for view in views), first)
