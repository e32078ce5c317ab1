"""Feature files: fewcam's own `.npz`, and the EASY authors' tensors."""

import json
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Features, Indexes, Views
from ..data.names import class_name
from ..errors import DataError
from ..files import replacing
from ..libraries import require_pytorch
from .feature_set import FeatureSet

FORMAT_VERSION = 1


@dataclass(frozen=True)
class FeatureFile:
    features: FeatureSet
    about: Mapping[str, Any]
    """How the features were made, if fewcam made them."""
    grid: bool
    """It was (classes, samples, dim): the classes have only their order, and short ones are padded with repeats."""


def save_features(path: Path, features: FeatureSet, about: Mapping[str, Any]) -> None:
    whole = features.concatenated()
    arrays: dict[str, Any] = {
        "features": whole.views[0],
        "labels": np.array(features.classes)[features.labels],
        "dims": [view.shape[1] for view in features.views],
        "views": features.titles,
        "pictures": features.pictures,
        "alike": features.alike,
        "about": json.dumps({**about, "format": FORMAT_VERSION}),
    }
    if whole.base_mean:
        arrays["base_mean"] = whole.base_mean[0]
    if whole.crops:
        arrays["crops"] = whole.crops[0]
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **arrays)


def read_feature_files(paths: Sequence[Path]) -> FeatureFile:
    """Several files are the views of one model, so they must hold the same pictures in the same order."""
    first, *others = files = [_read(path) for path in paths]
    if not others:
        return first
    for path, other in zip(paths[1:], others, strict=True):
        digests = {file.about.get("pictures_sha256") for file in (first, other)} - {None}
        same_labels = np.array_equal(first.features.labels, other.features.labels)
        if first.features.classes != other.features.classes or not same_labels or len(digests) > 1:
            raise DataError(f"{paths[0]} and {path} cannot be views of one model: their pictures or labels differ.")
    sets = [file.features for file in files]
    same_crops = len({each.crops[0].shape[1] if each.crops else 0 for each in sets}) == 1
    features = replace(
        first.features,
        alike=False,
        crops=(same_crops and tuple(view for each in sets for view in each.crops or ())) or None,
        views=tuple(view for each in sets for view in each.views),
        titles=tuple(
            path.stem if len(each.titles) == 1 else f"{path.stem} {title}"
            for path, each in zip(paths, sets, strict=True)
            for title in each.titles
        ),
        base_mean=tuple(m for each in sets for m in each.base_mean or ()) if all(s.base_mean for s in sets) else None,
    )
    shared = {key: value for key, value in first.about.items() if all(o.about.get(key) == value for o in others)}
    pretrained = any(file.about.get("pretrained") for file in files)
    trained_on = sorted({name for file in files for name in file.about.get("trained_on", ())})
    return FeatureFile(features, {**shared, "pretrained": pretrained, "trained_on": trained_on}, first.grid)


def without_padding(features: FeatureSet) -> FeatureSet:
    """A repeat could be both a shot and a query, and would flatter every head."""
    kept = []
    for rows in features.rows_of_classes:
        firsts = {b"".join(view[row].tobytes() for view in features.views): row for row in rows[::-1]}
        kept += sorted(firsts.values())
    return features if len(kept) == len(features.labels) else features.with_rows(np.array(kept))


def _read(path: Path) -> FeatureFile:
    try:
        return _from_arrays(_npz_arrays(path) if path.suffix.lower() == ".npz" else {"features": _tensor(path)})
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (DataError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise DataError(f"{path} is not a usable feature file. {str(error).rstrip('.')}.") from error


def _npz_arrays(path: Path) -> dict[str, Any]:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        return dict(archive)


def _tensor(path: Path) -> Features:
    require_pytorch(f"Reading {path.name}, which is no .npz,")
    import torch

    with path.open("rb") as file:
        try:
            loaded = torch.load(file, map_location="cpu", weights_only=True)
        except Exception as error:  # PyTorch's message would advise turning `weights_only` off.
            raise DataError("It is no .npz, and PyTorch cannot load it without running code from it") from error
    if not isinstance(loaded, torch.Tensor) or loaded.ndim != 3:
        raise DataError("It must hold one tensor of shape (classes, samples, dim)")
    return loaded.detach().float().numpy()


def _from_arrays(arrays: Mapping[str, Any]) -> FeatureFile:
    about = json.loads(str(arrays.get("about", "{}")))
    if not isinstance(about, dict) or about.get("format", 1) > FORMAT_VERSION:
        raise DataError("It was made by a newer fewcam")
    if "features" not in arrays:
        raise DataError(f"It has no array called features, only {', '.join(arrays)}")
    table, grid = arrays["features"], arrays["features"].ndim == 3
    if grid:
        labels = np.arange(len(table)).repeat(table.shape[1])
        table = table.reshape(-1, table.shape[2])
    elif table.ndim == 2 and "labels" in arrays:
        labels = arrays["labels"]
    else:
        raise DataError("Its features must be (classes, samples, dim), or else (pictures, dim) beside labels")
    dims = arrays.get("dims", np.array(table.shape[1:]))
    if dims.sum() != table.shape[1] or arrays.get("base_mean", table[:1]).size != table.shape[1]:
        raise DataError("Its dims or its base_mean do not match the width of its features")
    edges = dims.cumsum()[:-1]
    features = FeatureSet.of(np.split(table, edges, axis=1), labels)
    names = {"classes": tuple(map(class_name, features.classes))}
    for field, key in (("titles", "views"), ("pictures", "pictures")):
        if key in arrays:
            names[field] = tuple(map(str, arrays[key]))
            if len(names[field]) != len(getattr(features, field)):
                raise DataError(f"Its {key} do not match its features in number")
    mean = FeatureSet.of([arrays["base_mean"].reshape(1, -1)], [0]).views[0][0] if "base_mean" in arrays else None
    base_mean = None if mean is None else tuple(np.split(mean, edges))
    alike = bool(arrays.get("alike", False))
    crops = _crops(arrays["crops"], table.shape, edges) if "crops" in arrays else None
    return FeatureFile(replace(features, base_mean=base_mean, alike=alike, crops=crops, **names), about, grid)


def _crops(given: Features, shape: tuple[int, ...], edges: Indexes) -> Views:
    if given.ndim != 3 or given.shape[::2] != shape or not given.size or not np.isfinite(given).all():
        raise DataError("Its crops must be finite, and (pictures, crops, dim) like its features")
    return tuple(np.ascontiguousarray(view, np.float32) for view in np.split(given, edges, axis=-1))
