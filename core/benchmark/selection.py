"""Picking the classes to evaluate."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import DataError, UsageError
from .feature_files import FeatureFile, read_feature_files, without_padding
from .feature_set import FeatureSet
from .splits import PARTS, SPLITS, Split, load_split, recognised_split


@dataclass(frozen=True)
class Selection:
    split: Split | None = None
    part: str = "novel"
    per_class: int | None = None
    """Only the first so many pictures of each class."""

    def __post_init__(self) -> None:
        if self.part not in PARTS:
            raise UsageError(f"There is no part called {self.part!r}. Choose {', '.join(PARTS)}.")

    def check_undivided(self, path: Path) -> None:
        if self.part != "novel":
            raise UsageError(f"{path} is not divided into parts, so --part needs --split.")

    def published(self, classes: Collection[str]) -> str | None:
        """The published split that the picked classes come from, whether it was named or not."""
        return self.split.name if self.split and self.split.name in SPLITS else recognised_split(classes)


def load_features(*paths: str | Path, split: str | None = None, part: str = "novel") -> FeatureSet:
    """Read a feature file, such as `fewcam benchmark --save-features` writes.

    Several files become the views of one model. The base mean is subtracted, where it is known.

    >>> from fewcam.core import load_features
    >>> features = load_features("features.npz")
    >>> len(features.classes), features.views[0].shape
    (20, (720, 384))
    """
    files, selection = [Path(path) for path in paths], Selection(load_split(split) if split else None, part)
    return selected_features(read_feature_files(files), selection, files[0]).centred()


def selected_features(file: FeatureFile, selection: Selection, path: Path) -> FeatureSet:
    """Base classes in the file give the base mean."""
    features, split = without_padding(file.features) if file.grid else file.features, selection.split
    if split is None:
        selection.check_undivided(path)
        return features.with_classes(features.classes, selection.per_class) if selection.per_class else features
    if file.grid:
        split = _by_position(split, selection.part, features.classes, path)
    chosen, base = split.pick(selection.part, features.classes, str(path)), split.parts["base"]
    if features.base_mean is None and base and set(base) <= set(features.classes):
        in_base = np.isin(features.classes, base)[features.labels][:, None]
        means = tuple(view.mean(axis=0, where=in_base, dtype=float).astype(np.float32) for view in features.views)
        features = replace(features, base_mean=means)
    return features.with_classes(chosen, selection.per_class)


def _by_position(split: Split, part: str, classes: Sequence[str], path: Path) -> Split:
    """The EASY authors' files have base, validation and novel classes in that order, and no names."""
    counts = {name: len(members) for name, members in split.parts.items()}
    if len(classes) == counts[part]:
        counts = {name: count if name == part else 0 for name, count in counts.items()}
    if len(classes) != sum(counts.values()):
        wanted = " + ".join(map(str, counts.values()))
        raise DataError(f"{path} has {len(classes)} classes, and the split {split.name} has {wanted}.")
    remaining = iter(classes)
    return Split(split.name, {name: tuple(next(remaining) for _ in range(count)) for name, count in counts.items()})
