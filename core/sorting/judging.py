"""Choosing each picture's class, or none where that is in doubt."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arrays import Views
from ..benchmark.feature_cache import FeatureCache
from ..classifier.classifier import Classifier
from ..classifier.shots import Shots
from ..errors import PictureError
from ..heads.geometry import on_one_sphere
from ..heads.transductive_fusion import TransductiveFusion
from ..pictures import stills
from ..pictures.region import Region
from ..tasks.interface import HasHeads

MAX_BATCH = 1000
"""More pictures are dealt into several batches, since the work grows with the cube of their number."""
ITERATIONS = 25
"""More than a live stream has time for. Many classes take that long to settle."""
FOLDS = 3
MIN_ODDS = 7
"""A picture is in doubt unless its class is so many times as likely as the next."""
SAME_PICTURE = 0.995
"""A picture whose features have this cosine to a shot's is that shot."""


def features_of(path: Path, fitted: HasHeads, region: Region, cache: FeatureCache) -> Views:
    """(1, dim) for each view: the mean of the crops. They are cached, so that a second sort takes seconds."""
    extractor = fitted.extractor
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
    except OSError as error:
        raise PictureError(f"Cannot read {path}: {error.strerror}.") from error
    method = extractor.key, extractor.backbones, extractor.crops, region.stills and region, stills.VERSION
    digest.update(repr(method).encode())
    if (joined := cache.get(digest.digest())) is None:
        views = extractor.embed(region.cut_still(stills.read_picture(path)), range(extractor.crops)).views
        cache.put([(digest.digest(), joined := np.concatenate([view.mean(axis=0) for view in views]))])
    ends = np.cumsum([view.shape[-1] for view in fitted.classifier.support.views])
    return tuple(np.split(joined[None], ends[:-1], axis=1))


def judged(classifier: Classifier, pictures: Sequence[Views]) -> list[str | None]:
    """All at once, so that they help to name each other. One that is like no shot takes no part, and is in doubt.

    Look-alikes confirm each other, so a whole group can be sure and wrong. Such a group mostly hangs on one shot, and
    so an answer must also hold with any third of the shots left out.
    """
    support, labels = classifier.support, list[str | None]([None] * len(pictures))
    # The more classes share out the scores, the sharper those must be for one picture to tell another anything.
    head = TransductiveFusion()
    head = replace(head, beta=head.beta + max(math.log(len(support.names) / 5), 0), iterations=ITERATIONS)
    fitted, checks = support.fitted(head), [part.fitted(head) for part in _folds(support.own)]
    shots, batches = on_one_sphere(support.own.views), math.ceil(len(pictures) / MAX_BATCH)
    for rows in (np.arange(start, len(pictures), batches) for start in range(batches)):
        views = tuple(map(np.concatenate, zip(*(pictures[row] for row in rows.tolist()), strict=True)))
        if (familiar := support.familiarity.of(views) >= classifier.strictness).any():
            scores = fitted.scores(queries := tuple(view[familiar] for view in views))
            best, (second, first) = scores.argmax(axis=1), np.sort(np.pad(scores, ((0, 0), (1, 0))))[:, -2:].T
            agreed = [check.scores(queries).argmax(axis=1) == best for check in checks]
            sure = np.all([first > MIN_ODDS * second, *agreed], axis=0)
            for row, at in zip(rows[familiar][sure], best[sure].tolist(), strict=True):
                labels[row] = support.names[at]
        for row, cosines in zip(rows, on_one_sphere(views) @ shots.T, strict=True):
            if cosines.max() > SAME_PICTURE:
                labels[row] = support.names[support.own.labels[cosines.argmax()]]
    return labels


def _folds(shots: Shots) -> Iterator[Shots]:
    """Each lacks another third of every class's shots. A class keeps its only one."""
    ranks = (shots.membership.cumsum(axis=0) * shots.membership).sum(axis=1)
    is_lone = shots.membership @ shots.membership.sum(axis=0) == 1
    for fold in range(FOLDS):
        if not (kept := is_lone | (ranks % FOLDS != fold)).all():
            yield shots.with_shots(np.flatnonzero(kept))
