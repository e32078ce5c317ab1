"""From a data set's pictures to their features, each of which is computed only once."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Features, Views
from ..backbones.cropping import Cropping
from ..backbones.model import Model
from ..data.samples import Sample
from ..errors import DataError, PictureError
from ..pictures.folders import Skip
from ..progress import Progress, Report
from .feature_cache import FeatureCache, feature_cache, feature_key
from .feature_set import FeatureSet

CROPS_A_BATCH = {"cpu": 32, "gpu": 32, "mps": 64, "cuda": 128}


@dataclass(frozen=True)
class Extracted:
    features: FeatureSet
    digest: str
    """Of the labels and the pictures' contents, in order."""
    copies: int
    """Pictures that are the same, byte for byte, as an earlier one."""


@dataclass(frozen=True)
class _Entry:
    label: str
    sample: Sample
    digest: bytes


def extract(
    classes: Mapping[str, Sequence[Sample]], model: Model, cropping: Cropping, data: str, skip: Skip, report: Report
) -> Extracted:
    """An unreadable picture is skipped."""
    entries = list(_digested(classes, data, skip, report))
    with feature_cache() as cache:
        rows = [_cached(cache, entry, model, cropping) for entry in entries]
        lacking = [at for at, row in enumerate(rows) if row is None]
        step = max(CROPS_A_BATCH[model.device.name] // cropping.count, 1)
        for done in range(0, len(lacking), step):
            report(Progress(f"Extracting the features of {len(lacking)} pictures of {data}", done, len(lacking)))
            cache.put(list(_embedded([entries[at] for at in lacking[done : done + step]], model, cropping, skip)))
        for at in lacking:
            rows[at] = _cached(cache, entries[at], model, cropping)

    entries = [entry for entry, row in zip(entries, rows, strict=True) if row]
    if not entries:
        raise DataError(f"{data} has no readable pictures.")
    stacks = [np.stack(view) for view in zip(*filter(None, rows), strict=True)]
    views = [stack[:, 0] for stack in stacks]
    features = FeatureSet.of(views, [entry.label for entry in entries])
    if cropping.kept:
        features = replace(features, crops=tuple(stack[:, 1:] for stack in stacks))
    whole = hashlib.sha256(b"".join(ascii(entry.label).encode() + entry.digest for entry in entries))
    if any(backbone.base_mean for backbone in model.backbones):
        means = (np.broadcast_to(mean, view[0].shape) for mean, view in zip(model.base_means, views, strict=True))
        features = replace(features, base_mean=tuple(means))
    return Extracted(
        replace(features, titles=model.titles, pictures=tuple(e.sample.name for e in entries), alike=model.alike),
        whole.hexdigest(),
        len(entries) - len({entry.digest for entry in entries}),
    )


def _digested(classes: Mapping[str, Sequence[Sample]], data: str, skip: Skip, report: Report) -> Iterator[_Entry]:
    for done, label in enumerate(sorted(classes)):
        report(Progress(f"Checking the pictures of {data}", done, len(classes)))
        for sample in classes[label]:
            try:
                yield _Entry(label, sample, sample.digest())
            except PictureError as error:
                skip(error)


def _keys(model: Model) -> list[str]:
    """A figure must come from the precision that it is said to."""
    pairs = zip(model.weight_keys, model.engines, strict=True)
    return [key if engine.precision == "float32" else f"{key} {engine.precision}" for key, engine in pairs]


def _cached(cache: FeatureCache, entry: _Entry, model: Model, cropping: Cropping) -> Views | None:
    """For each view, the average and then the kept crops."""
    found = [cache.get(feature_key(entry.digest, backbone, cropping)) for backbone in _keys(model)]
    views = tuple(view.reshape(1 + cropping.kept, -1) for view in found if view is not None)
    return views if len(views) == len(found) else None


def _embedded(
    batch: Sequence[_Entry], model: Model, cropping: Cropping, skip: Skip
) -> Iterator[tuple[bytes, Features]]:
    cuts, digests = [], []
    for entry in batch:
        try:
            picture = entry.sample.read()
        except PictureError as error:
            skip(error)
            continue
        cuts.append((picture, cropping.boxes(picture.shape[1], picture.shape[0], entry.digest)))
        digests.append(entry.digest)
    if not cuts:
        return
    for backbone, view in zip(_keys(model), model.embed_cuts(cuts), strict=True):
        rows = view.reshape(len(cuts), cropping.count, -1)
        for digest, (picture, boxes), crops in zip(digests, cuts, rows, strict=True):
            yield feature_key(digest, backbone, cropping), np.vstack([crops.mean(axis=0), crops[: cropping.kept]])
            if boxes[:1] == Cropping(1).boxes(picture.shape[1], picture.shape[0], digest):
                yield feature_key(digest, backbone, Cropping(1)), crops[0]
