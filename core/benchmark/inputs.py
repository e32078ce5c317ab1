"""Opening what a user names as data, and picking the classes to evaluate."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..backbones.weights.cache import cache_folder
from ..data.cifar import is_cifar, read_cifar
from ..data.data_sets import Classes, read_data_set
from ..data.samples import PictureSet
from ..errors import DataError
from ..pictures.folders import PICTURE_SUFFIXES, VIDEO_SUFFIXES, Skip
from ..progress import Report
from ..project.file import ProjectFile
from ..project.samples import shots_of
from ..project.settings import Settings
from .feature_files import read_feature_files
from .feature_set import FeatureSet
from .selection import Selection, selected_features

_ARCHIVES = {".7z", ".gz", ".rar", ".tar", ".tgz", ".tm", ".zip"}


@dataclass(frozen=True)
class Data:
    paths: tuple[Path, ...]
    content: Classes | FeatureSet
    split: str | None
    """The published split that the classes come from, if one is named or can be recognised."""
    notes: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)
    """A project's own model, crops and head."""
    about: Mapping[str, Any] = field(default_factory=dict)
    """What a feature file says of itself."""

    @property
    def sizes(self) -> dict[str, int]:
        if isinstance(self.content, FeatureSet):
            return self.content.sizes
        return {name: len(samples) for name, samples in self.content.items()}


def open_data(path: Path, selection: Selection, keep: contextlib.ExitStack, skip: Skip, report: Report) -> Data:
    found, settings = find_pictures(path, keep, skip, report)
    if found is None:
        return open_feature_files([path], selection)
    data = _pictures(path, found, selection)
    note = "Shots from one held key or one video are nearly alike, so a project's figures can flatter."
    return replace(data, settings=settings, notes=(note,)) if settings else data


def find_pictures(
    path: Path, keep: contextlib.ExitStack, skip: Skip, report: Report
) -> tuple[PictureSet | None, Settings | None]:
    """The pictures, unless it is a feature file, and a project's settings. `keep` holds their source open."""
    if is_cifar(path):
        return read_cifar(path, cache_folder() / "data", report), None
    if not path.exists():
        raise DataError(f"There is nothing at {path}. Give a folder of class folders, a project or a feature file.")
    if path.is_dir():
        return read_data_set(path, skip), None
    if path.suffix.lower() == ".fewcam":
        project = keep.enter_context(ProjectFile(path))
        return shots_of(project), project.settings
    if path.suffix.lower() in _ARCHIVES:
        raise DataError(f"{path} is an archive. Unpack it, and give the folder.")
    if path.suffix.lower() in PICTURE_SUFFIXES | VIDEO_SUFFIXES:
        raise DataError(f"{path} is a single picture or video. Give a folder of class folders.")
    return None, None


def open_feature_files(paths: Sequence[Path], selection: Selection) -> Data:
    file = read_feature_files(paths)
    features = selected_features(file, selection, paths[0])
    unsure = file.grid and not selection.split
    notes = (f"Every class of {paths[0]} is evaluated. If it has base classes too, give --split.",) if unsure else ()
    return Data(tuple(paths), features, selection.published(features.classes), notes, about=file.about)


def _pictures(path: Path, found: PictureSet, selection: Selection) -> Data:
    classes, notes = found.classes, ()
    if selection.split:
        classes = {name: classes[name] for name in selection.split.pick(selection.part, classes, str(path))}
    elif found.parts:
        if selection.part not in found.parts:
            raise DataError(f"{path} has no {selection.part} part. With --part, choose {' or '.join(found.parts)}.")
        classes, notes = found.parts[selection.part], (f"Only the {selection.part} part of {path} is evaluated.",)
    else:
        selection.check_undivided(path)
    classes = {name: classes[name][: selection.per_class] for name in sorted(classes)}
    return Data((path,), classes, selection.published(classes), notes)
