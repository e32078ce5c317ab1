"""Choosing each picture's class, or none where that is in doubt."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arrays import Views
from ..benchmark.feature_cache import FeatureCache
from ..classifier.classifier import Classifier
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
MIN_ODDS = 12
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
    """All at once, so that they help to name each other. One that is like no shot takes no part, and is in doubt."""
    support, labels = classifier.support, list[str | None]([None] * len(pictures))
    # The more classes share out the scores, the sharper those must be for one picture to tell another anything.
    head = TransductiveFusion()
    beta = head.beta + max(math.log(len(support.names) / 5), 0)
    fitted = support.fitted(replace(head, beta=beta, iterations=ITERATIONS))
    shots, batches = on_one_sphere(support.own.views), math.ceil(len(pictures) / MAX_BATCH)
    for rows in (np.arange(start, len(pictures), batches) for start in range(batches)):
        views = tuple(map(np.concatenate, zip(*(pictures[row] for row in rows), strict=True)))
        if (familiar := support.familiarity.of(views) >= classifier.strictness).any():
            scores = fitted.scores(tuple(view[familiar] for view in views))
            second, first = np.sort(np.pad(scores, ((0, 0), (1, 0))))[:, -2:].T
            for row, best, is_sure in zip(
                rows[familiar], scores.argmax(axis=1), first > MIN_ODDS * second, strict=True
            ):
                labels[row] = support.names[best] if is_sure else None
        for row, cosines in zip(rows, on_one_sphere(views) @ shots.T, strict=True):
            if cosines.max() > SAME_PICTURE:
                labels[row] = support.names[support.own.labels[cosines.argmax()]]
    return labels
