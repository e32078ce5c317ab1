"""The features of a project's shots under one model: read from the file's cache, or made from the stored pictures."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ..arrays import Views
from ..backbones.crops import KEPT_CROPS
from ..backbones.model import Model
from ..errors import PictureError
from ..pictures.folders import Skip
from ..progress import Progress, Report
from ..tasks.classify.familiarity import Memo
from ..tasks.classify.listed_crops import ListedCrops
from ..tasks.classify.moments import MIN_ROWS, RunningMoments
from ..tasks.classify.support import Support
from .contents import Contents
from .project import Project

_STORED = np.dtype("<f4")


@dataclass(frozen=True, slots=True)
class _Digest:
    """What a support set takes of one shot's crops, for each view."""

    of: Views
    means: Views
    kept: Views

    @staticmethod
    def made(views: Views, kept: int) -> "_Digest":
        # A shot that is still waiting for some crops repeats those that it has.
        first = tuple(view[:kept] if len(view) >= kept else np.resize(view, (kept, view.shape[1])) for view in views)
        return _Digest(views, tuple(np.add.reduce(view) / len(view) for view in views), first)


class ShotFeatures:
    """A shot counts from its first crop on, so the others can follow when there is time."""

    def __init__(self, project: Project, model: Model, crops: int, skip: Skip) -> None:
        self.model = model.with_crop_layout(project.settings.crop_layout)
        self.crops = crops
        self._project = project
        self._skip = skip
        self._contents = Contents()
        self._views: dict[int, Views] = {}
        self._damaged: set[int] = set()
        self._dims = [view.shape[-1] for view in model.embed(np.zeros((8, 8, 3), np.uint8), range(1))]
        self._digests: dict[int, _Digest] = {}
        self._memo: Memo = {}
        self._moments = [RunningMoments(dim) for dim in self._dims]
        self.follow(project.contents())

    @property
    def shots(self) -> int:
        return len(self._views)

    def follow(self, contents: Contents) -> None:
        """Catch up with an edit."""
        self._contents = contents
        shots = sorted(set(contents.shot_ids) - self._damaged)
        stored = self._read([shot for shot in shots if shot not in self._views])
        self._views = {shot: self._views.get(shot) or stored[shot] for shot in shots}

    def lacking(self, crops: int) -> list[int]:
        """Shots with fewer crops than this, oldest first."""
        return [shot for shot, views in self._views.items() if len(views[0]) < crops]

    def extend(self, shot: int, limit: int) -> None:
        """Embed up to `limit` more crops of the shot."""
        try:
            picture = self._project.picture(shot)
        except PictureError as error:
            self._damaged.add(shot)
            del self._views[shot]
            name = next(e.name for e in self._contents.classes if any(s.id == shot for s in e.every_shot))
            self._skip(PictureError(f"A shot of “{name}” is left out: {error}. Remove it in the window."))
            return
        known = len(self._views[shot][0])
        crops = range(known, min(known + limit, self.crops))
        more = self.model.embed(picture, crops)
        self._views[shot] = tuple(np.concatenate(pair) for pair in zip(self._views[shot], more, strict=True))
        if crops.stop == self.crops and self._project.writable:
            self._write(shot)

    def complete(self, report: Report) -> None:
        shots = self.lacking(self.crops)
        for done, shot in enumerate(shots):
            report(Progress("Learning the shots", done, len(shots)))
            self.extend(shot, self.crops)

    def support(self) -> Support:
        """Each shot that has features, as the mean of its crops (EASY, section 3.2), with its first crops beside it."""
        counting = {shot: views for shot, views in self._views.items() if len(views[0])}
        classes = [entry for entry in self._contents.classes if any(shot.id in counting for shot in entry.shots)]
        rounds = self._contents.adopted_rounds
        own, adopted, waiting = (
            {shot.id: at for at, shots in enumerate(part) for shot in shots if shot.id in counting}
            for part in (
                [entry.shots for entry in classes],
                [entry.adopted[:rounds] for entry in classes],
                [entry.adopted[rounds:] for entry in classes],
            )
        )
        labels, kept = own | adopted | waiting, min(self.crops, KEPT_CROPS)
        self._digests = digests = {shot: self._digest(shot, kept) for shot in labels}
        membership = np.eye(len(classes), dtype=np.float32)[list(labels.values())]
        means, crops, moments = [], [], []
        with ThreadPoolExecutor(len(self._dims), "moments") as threads:  # It shortens the opening of a large project.
            for view, dim in enumerate(self._dims):
                if len(labels) * kept >= MIN_ROWS:
                    rows = {shot: digests[shot].kept[view] for shot in own | adopted}
                    moments.append(threads.submit(self._moments[view].of, rows, membership[: len(rows)]))
                means.append(np.array([each.means[view] for each in digests.values()], np.float32).reshape(-1, dim))
                crops.append(ListedCrops([each.kept[view] for each in digests.values()]))
        return Support(
            names=tuple(entry.name for entry in classes),
            views=tuple(means),
            membership=membership,
            alike=self.model.alike,
            crops=tuple(crops) if kept > 1 and labels else None,
            backgrounds=frozenset(entry.name for entry in classes if entry.background),
            adopted=len(adopted) + len(waiting),
            waiting=len(waiting),
            ids=tuple(labels),
            numbers={entry.name: entry.number for entry in classes},
            moments=tuple(view.result() for view in moments),
            memo=self._memo,
        )

    def _digest(self, shot: int, kept: int) -> _Digest:
        known, views = self._digests.get(shot), self._views[shot]
        return known if known and known.of is views else _Digest.made(views, kept)

    def _read(self, shots: list[int]) -> dict[int, Views]:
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

    def _unpacked(self, blobs: dict[str, bytes]) -> Views:
        pairs = [(blobs[key], dim) for key, dim in zip(self.model.keys, self._dims, strict=True)]
        crops = min(self.crops, *(len(data) // (dim * _STORED.itemsize) for data, dim in pairs))
        return tuple(np.ndarray((crops, dim), _STORED, data) for data, dim in pairs)

    def _write(self, shot: int) -> None:
        rows = [
            (shot, key, len(view), view.astype(_STORED).tobytes())
            for key, view in zip(self.model.keys, self._views[shot], strict=True)
        ]
        with self._project.database.writing() as sql:
            sql.executemany("INSERT OR REPLACE INTO features VALUES (?, ?, ?, ?)", rows)
