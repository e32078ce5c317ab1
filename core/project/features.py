"""The features of a project's shots under one model: read from the file's cache, or made from the stored pictures."""

import numpy as np

from ..arrays import Views
from ..backbones.crops import KEPT_CROPS
from ..backbones.model import Model
from ..errors import PictureError
from ..pictures.folders import Skip
from ..progress import Progress, Report
from ..recognition.support import Support
from .contents import Contents
from .project import Project

_STORED = np.dtype("<f4")


class ShotFeatures:
    """A shot counts from its first crop on, so the others can follow when there is time."""

    def __init__(self, project: Project, model: Model, crops: int, skip: Skip) -> None:
        self.model = model
        self.crops = crops
        self._project = project
        self._skip = skip
        self._contents = Contents()
        self._views: dict[int, Views] = {}
        self._damaged: set[int] = set()
        self._dims = [view.shape[-1] for view in model.embed(np.zeros((8, 8, 3), np.uint8), range(1))]
        self.follow(project.contents())

    @property
    def shots(self) -> int:
        return len(self._views)

    def follow(self, contents: Contents) -> None:
        """Catch up with an edit."""
        self._contents = contents
        shots = sorted(set(contents.shot_ids) - self._damaged)
        self._views = {shot: self._views.get(shot) or self._read(shot) for shot in shots}

    def lacking(self, crops: int) -> list[int]:
        """Shots with fewer crops than this, oldest first."""
        return [shot for shot, views in self._views.items() if len(views[0]) < crops]

    def extend(self, shot: int, most: int) -> None:
        """Embed up to `most` more crops of the shot."""
        try:
            picture = self._project.picture(shot)
        except PictureError as error:
            self._damaged.add(shot)
            del self._views[shot]
            name = next(e.name for e in self._contents.classes if any(s.id == shot for s in e.shots + e.adopted))
            self._skip(PictureError(f"A shot of “{name}” is left out: {error}. Remove it in the window."))
            return
        known = len(self._views[shot][0])
        crops = range(known, min(known + most, self.crops))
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
        means, crops = [], []
        for view, dim in enumerate(self._dims):
            shots = [counting[shot][view] for shot in labels]
            means.append(np.array([shot.mean(axis=0) for shot in shots], np.float32).reshape(-1, dim))
            # A shot that is still waiting for some crops repeats those that it has.
            crops.append(np.array([np.resize(shot, (kept, dim)) for shot in shots], np.float32).reshape(-1, kept, dim))
        return Support(
            names=tuple(entry.name for entry in classes),
            views=tuple(means),
            membership=np.eye(len(classes), dtype=np.float32)[list(labels.values())],
            alike=self.model.alike,
            crops=tuple(crops) if kept > 1 else None,
            backgrounds=frozenset(entry.name for entry in classes if entry.background),
            adopted=len(adopted) + len(waiting),
            waiting=len(waiting),
            ids=tuple(labels),
        )

    def _read(self, shot: int) -> Views:
        """As many crops as every backbone has stored, which may be none."""
        views = []
        with self._project.database.reading() as sql:
            for key, dim in zip(self.model.keys, self._dims, strict=True):
                query = "SELECT data FROM features WHERE shot = ? AND backbone = ? AND length(data) = crops * ?"
                row = sql.execute(query, (shot, key, dim * _STORED.itemsize)).fetchone()
                views.append(np.frombuffer(row[0] if row else b"", _STORED).reshape(-1, dim))
        crops = min(self.crops, *map(len, views))
        return tuple(view[:crops] for view in views)

    def _write(self, shot: int) -> None:
        rows = [
            (shot, key, len(view), view.astype(_STORED).tobytes())
            for key, view in zip(self.model.keys, self._views[shot], strict=True)
        ]
        with self._project.database.writing() as sql:
            sql.executemany("INSERT OR REPLACE INTO features VALUES (?, ?, ?, ?)", rows)
