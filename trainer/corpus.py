"""The pictures of a run, read once."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ..core.arrays import Indexes, Picture
from ..core.backbones.crops import centred_square
from ..core.data.data_sets import Classes
from ..core.data.samples import PictureFile, Sample
from ..core.errors import DataError, PictureError
from ..core.pictures.folders import Skip
from ..core.progress import Progress, Report
from ..core.text import listed
from .class_split import ClassSplit
from .recipe import Recipe

HEADROOM = 1.5
"""Pictures are kept larger than the network's input, so that a crop of one still has detail."""


@dataclass(frozen=True, eq=False)
class Part:
    classes: tuple[str, ...]
    samples: list[Sample]
    labels: Indexes
    """Rising."""
    shapes: np.ndarray
    """Each picture's width over its height."""
    side: int
    pixels: Tensor | None
    """(pictures, 3, side, side) bytes, on the device. None if they are too many, and are read at every use."""
    digest: str


@dataclass(frozen=True)
class Corpus:
    base: Part
    """Whole pictures, stretched square. Cropping undoes the stretch."""
    validation: Part
    """Centred squares at the network's size, as `benchmark` would cut them."""


def stretched(picture: Picture, side: int) -> Tensor:
    resized = Image.fromarray(picture).resize((side, side), Image.Resampling.BICUBIC)
    return torch.from_numpy(np.array(resized)).permute(2, 0, 1)


def read_corpus(class_split: ClassSplit, recipe: Recipe, device: torch.device, skip: Skip, report: Report) -> Corpus:
    samples = [sample for some in class_split.base.values() for sample in some]
    side = min(max(_longer_sides(class_split.base), default=recipe.size), round(HEADROOM * recipe.size))
    resident = len(samples) * 3 * side**2 <= recipe.resident_mb << 20 or not isinstance(samples[0], PictureFile)

    def centre(picture: Picture) -> Tensor:
        left, top, right, bottom = centred_square(picture.shape[1], picture.shape[0])
        return stretched(picture[top:bottom, left:right], recipe.size)

    held = {name: some[: recipe.validation_pictures] for name, some in class_split.validation.items()}
    validation = _read("validation", held, recipe.size, centre, device, skip, report)
    sizes = Counter(validation.classes[label] for label in validation.labels)
    if lone := [name for name, size in sizes.items() if size < 2]:
        raise DataError(f"A validation class needs at least 2 pictures, and these have 1: {listed(lone)}.")
    shrink = (lambda picture: stretched(picture, side)) if resident else None
    return Corpus(_read("base", class_split.base, side, shrink, device, skip, report), validation)


def _longer_sides(classes: Classes) -> Iterator[int]:
    for samples in classes.values():
        with suppress(PictureError):  # It is named when its turn comes.
            yield max(samples[0].read().shape[:2])


def _read(
    part: str,
    classes: Classes,
    side: int,
    shrink: Callable[[Picture], Tensor] | None,
    device: torch.device,
    skip: Skip,
    report: Report,
) -> Part:
    def read(sample: Sample) -> tuple[bytes, float, Tensor | None] | PictureError:
        try:
            picture = sample.read()
            return sample.digest(), picture.shape[1] / picture.shape[0], shrink(picture) if shrink else None
        except PictureError as error:
            return error

    total, digest = sum(map(len, classes.values())), hashlib.sha256()
    pixels = torch.empty(total if shrink else 0, 3, side, side, dtype=torch.uint8)
    names, kept, shapes = [], [], []
    for name, samples in classes.items():
        report(Progress(f"Reading the {part} pictures", len(kept), total))
        files = all(isinstance(sample, PictureFile) for sample in samples)  # A project has one reader at a time.
        with ThreadPoolExecutor(os.cpu_count() if files else 1) as threads:
            for sample, outcome in zip(samples, threads.map(read, samples), strict=True):
                if isinstance(outcome, PictureError):
                    skip(outcome)
                    continue
                contents, shape, small = outcome
                if small is not None:
                    pixels[len(kept)] = small
                digest.update(ascii(name).encode() + contents)
                names.append(name)
                kept.append(sample)
                shapes.append(shape)
    present, labels = np.unique(names, return_inverse=True)
    if len(present) < 2:
        raise DataError(f"Training needs at least 2 {part} classes with readable pictures, and has {len(present)}.")
    resident = pixels[: len(kept)].to(device) if shrink else None
    return Part(tuple(present.tolist()), kept, labels, np.array(shapes), side, resident, digest.hexdigest())
