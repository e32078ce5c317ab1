"""The queue of doubtful pictures, worked out a step at a time. Runs on the project worker."""

import time
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ....core.arrays import Views
from ....core.backbones.embedding import Extractor
from ....core.benchmark.feature_cache import feature_cache
from ....core.errors import PictureError
from ....core.heads.geometry import on_one_sphere
from ....core.history.doubt import DOUBTFUL, doubt_of, groups, in_zone
from ....core.history.file import HistoryFile
from ....core.history.limits import MAX_DOUBTS
from ....core.pictures.stills import encode_preview
from ....core.sorting.judging import features_of
from ....core.tasks.interface import FittedTask, HasHeads
from ....core.workflow.project import Project
from ..events import Publish
from .corrections import Corrections
from .events import Key, Question, ReviewChanged

FIRST_SECONDS, NEXT_SECONDS = 5.0, 0.5
"""A group is chosen among the pictures that could be looked at in this time. The others follow meanwhile."""
PREVIEW_SIDE = 480


@dataclass(frozen=True)
class _Item:
    key: Key
    zone: str | None = None
    guess: str | None = None
    """Until it has been judged again, the label that it had when it was kept."""
    doubt: float = 1.0


class Review:
    """The group on show changes only after an edit, so that a key never labels one that the user has not seen."""

    def __init__(self, project: Project, corrections: Corrections, publish: Publish) -> None:
        self.files: tuple[Path, ...] = ()
        """The unsure ones of the last sort."""
        self._project, self._corrections, self._publish = project, corrections, publish
        self._items: list[_Item] | None = None
        self._features: dict[Key, Views | None] = {}
        """None for a picture that cannot be read."""
        self._extractor: Extractor | None = None
        self._is_open = self._is_due = False
        self._askers: list[Future[ReviewChanged]] = []
        self._patience = 0.0
        """For how many more seconds pictures are looked at before a group that is due is chosen."""

    def show(self, is_open: bool) -> None:
        self._is_open, self._items, self._is_due, self._patience = is_open, None, True, FIRST_SECONDS

    def ask_once(self) -> Future[ReviewChanged]:
        """It leaves alone any group that is on show."""
        self._items, self._patience = None, NEXT_SECONDS if self._features else FIRST_SECONDS
        self._askers.append(asker := Future())
        return asker

    def follow(self) -> None:
        """Catch up with an edit."""
        self._items, self._is_due = None, True

    def step(self, fitted: FittedTask | None) -> bool:
        """Returns False when there was nothing to do."""
        if not ((self._is_open or self._askers) and fitted):
            return False
        items = self._items = self._waiting() if self._items is None else self._items
        heads = fitted if isinstance(fitted, HasHeads) and fitted.classifier.fitted else None
        if heads and heads.extractor != self._extractor:
            self._extractor, self._features = heads.extractor, {}
        unseen = next((item for item in items if heads and item.key not in self._features), None)
        is_wanted = self._is_due or bool(self._askers)
        if is_wanted and not (unseen and self._patience > 0):
            doubtful = [item for item in items if item.doubt >= DOUBTFUL]
            queue = self._by_help(items, heads) if heads else [[item] for item in doubtful]
            if queue or not unseen:
                group = self._first(queue, sum(bool(heads) and item.key not in self._features for item in doubtful))
                if self._is_open and self._is_due:
                    self._publish(group)
                for asker in self._askers:
                    asker.set_result(group)
                self._is_due, self._patience, self._askers = False, NEXT_SECONDS, []
                return True
        if unseen and heads:
            began = time.monotonic()
            self._features[unseen.key] = self._look_at(unseen, heads)
            self._patience -= (time.monotonic() - began) * is_wanted
        return bool(unseen)

    def _waiting(self) -> list[_Item]:
        answered = self._corrections.answered_files
        items = [_Item(path) for path in self.files if path not in answered][:MAX_DOUBTS]
        if history := HistoryFile.if_made(self._project.path):
            with history:
                items += [_Item(*waiting) for waiting in history.waiting()]
        self._features = {item.key: self._features[item.key] for item in items if item.key in self._features}
        return items

    def _look_at(self, item: _Item, fitted: HasHeads) -> Views | None:
        try:
            if isinstance(item.key, Path):
                with feature_cache() as cache:
                    return features_of(item.key, fitted, self._corrections.region, cache)
            crops = range(1 if item.zone else fitted.extractor.crops)  # As it was judged.
            views = fitted.extractor.embed(self._corrections.picture(item.key), crops).views
            return tuple(view.mean(axis=0, keepdims=True) for view in views)
        except PictureError:
            return None

    def _by_help(self, items: list[_Item], fitted: HasHeads) -> list[list[_Item]]:
        """Those that are in doubt now, or whose label has changed. A sort's stay, since it asks more of an answer."""
        support, doubtful, points = fitted.classifier.support, list[_Item](), []
        states = {
            zone.name: {name for name in support.names if zone.allows(support.numbers[name])} | support.backgrounds
            for zone in self._project.zones()
        }
        for item in items:
            if views := self._features.get(item.key):
                prediction = fitted.classifier.predict(views)
                if item.zone in states:
                    prediction = in_zone(prediction, states[item.zone], was_blocked=item.guess is None)
                is_overturned = item.guess in support.names and prediction.best != item.guess
                doubt = 1.0 if is_overturned else doubt_of(prediction, support.backgrounds)
                if doubt >= DOUBTFUL or isinstance(item.key, Path):
                    doubtful.append(replace(item, guess=prediction.best, doubt=doubt))
                    points.append(on_one_sphere(views)[0])
        if not doubtful:
            return []
        doubts, guesses = np.array([item.doubt for item in doubtful]), [item.guess for item in doubtful]
        found = groups(np.array(points), doubts, guesses, on_one_sphere(support.views))
        return [[doubtful[at] for at in group] for group in found]

    def _first(self, queue: list[list[_Item]], unseen: int) -> ReviewChanged:
        for at, group in enumerate(queue):
            if questions := tuple(filter(None, map(self._question, group))):
                return ReviewChanged(questions, group[0].guess, sum(map(len, queue[at:])) + unseen)
        return ReviewChanged()

    def _question(self, item: _Item) -> Question | None:
        try:
            jpeg = encode_preview(self._corrections.picture(item.key), PREVIEW_SIDE)
        except PictureError:
            return None
        return Question(item.key, item.key.name if isinstance(item.key, Path) else item.zone or "", jpeg)
