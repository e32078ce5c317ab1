"""Sorting folders of pictures by a fitted task."""

import contextlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from ..benchmark.feature_cache import feature_cache
from ..errors import PictureError, ProjectError, UsageError
from ..history.doubt import DOUBTFUL, doubt_of
from ..pictures.folders import PICTURE_SUFFIXES, Skip, walk
from ..pictures.region import Region
from ..pictures.stills import read_frame
from ..pipeline import Pipeline, Watch
from ..progress import Progress, Report
from ..project.contents import Contents
from ..tasks.interface import FittedTask, HasHeads
from ..tasks.task import Task
from ..text import counted
from .folders import UNSURE, SortedFolders, sorting_into
from .judging import features_of, judged

T = TypeVar("T")


@dataclass(frozen=True)
class Sorted:
    into: Path
    folders: dict[str, int]
    """How many of the pictures each has."""
    unsure: tuple[Path, ...]
    """The originals."""
    already: int
    """How many were where they are before this sort."""

    @property
    def summary(self) -> str:
        total, unsure = sum(self.folders.values()), len(self.unsure)
        verb = "was" if self.already == 1 else "were"
        already = f" {self.already} of them {verb} there already." if self.already else ""
        parts = f"{total - unsure} in class folders and {unsure} in {UNSURE}"
        return f"Sorted {counted(total, 'picture')} into {self.into}: {parts}.{already}"


def check_project(task: Task, contents: Contents) -> None:
    if task.form.momentary:
        raise UsageError(f"A project whose task is {task} has no answer for a still picture, so it cannot sort.")
    if len(contents.zones) > 1 and all(zone.expected is None for zone in contents.zones):
        raise UsageError(
            "A picture can go into one folder only, and this project has an answer for each of its zones. "
            "Give the zones expected classes, to sort into pass and fail."
        )
    if not contents.shot_ids:
        raise ProjectError("Nothing has been taught yet. Teach about three pictures of each class, and then sort.")


def pictures_in(folders: Sequence[Path], into: Path, skip: Skip) -> list[Path]:
    """At any depth, and each once. Where the class folders lie inside a folder, they are left out."""
    found, target = dict[Path, Path](), into.resolve()
    for folder in folders:
        if folder.resolve() == target:
            raise UsageError(f"Sort {folder} into another folder, such as {folder / 'sorted'}.")
        if not folder.exists():
            raise PictureError(f"There is no folder at {folder}.")
        is_inside = folder.resolve().is_relative_to(target)
        for path in walk(folder, PICTURE_SUFFIXES, skip) if folder.is_dir() else [folder]:
            if is_inside or not path.resolve().is_relative_to(target):
                found.setdefault(path.resolve(), path)
    if not found:
        raise PictureError(f"There are no pictures in {', '.join(map(str, folders))}.")
    return list(found.values())


def sort_pictures(
    paths: Sequence[Path],
    into: Path,
    task: Task,
    fitted: FittedTask,
    contents: Contents,
    region: Region,
    report: Report,
    skip: Skip,
) -> Sorted:
    def of_each(look: Callable[[Path], T]) -> dict[Path, T]:
        seen = {}
        for done, path in enumerate(paths):
            report(Progress("Looking at the pictures", done, len(paths)))
            try:
                seen[path] = look(path)
            except PictureError as error:
                skip(error)
        return seen

    with sorting_into(into), contextlib.ExitStack() as resources:
        if isinstance(fitted, HasHeads) and fitted.classifier.fitted and not contents.zones:
            cache = resources.enter_context(feature_cache())
            features = of_each(partial(features_of, fitted=fitted, region=region, cache=cache))
            labels = dict(zip(features, judged(fitted.classifier, list(features.values())), strict=True))
        else:
            labels = of_each(partial(_alone, Pipeline(task.form), fitted, Watch(region, zones=contents.zones)))
        names = dict.fromkeys([*(entry.name for entry in contents.classes), *filter(None, labels.values())])
        folders, places = SortedFolders(into, names, paths), dict[Path, tuple[str, bool]]()
        for done, (path, label) in enumerate(labels.items()):
            report(Progress("Copying the pictures", done, len(labels)))
            places[path] = folders.place(path, label)
    unsure = tuple(path for path, (folder, _) in places.items() if folder == UNSURE)
    counts = Counter(folder for folder, _ in places.values())
    return Sorted(into, dict(sorted(counts.items())), unsure, sum(already for _, already in places.values()))


def _alone(pipeline: Pipeline, fitted: FittedTask, watch: Watch, path: Path) -> str | None:
    """A verdict is as doubtful as the most doubtful zone that has a say in it."""
    prediction = pipeline.predict(read_frame(path), fitted, watch).prediction
    deciding = [zone for zone in watch.zones if zone.expected is not None] or watch.zones
    answers = [(prediction.zones or {})[zone.name] for zone in deciding] or [prediction]
    return prediction.label if max(map(doubt_of, answers)) < DOUBTFUL else None
