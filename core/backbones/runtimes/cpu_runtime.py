"""The runtime without PyTorch, which cuts its crops on the CPU and gives each backbone to its engine.

The backbones run side by side, so that one's single-threaded steps fill the gaps in another's.
"""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
from PIL import Image

from ...arrays import Features, Picture, Views
from ...errors import ModelError
from ...pictures.opencv import cv2
from ..backbone import Backbone
from ..crops import Box, Cuts
from ..weights.cache import Fetched
from .engines import PLAIN, WEBGPU, Engine
from .onnx_sessions import Run
from .webgpu import GpuOrCpu

MAX_THREADS = 8
"""One small crop cannot keep more busy."""

MIN_BULK_CROPS = 6
MIN_QUICK_RATIO, HALVING_RATIO = 3, 5
"""Of a crop's side to the network's."""

_SHARPENING = np.array([-3, 38, -3], np.float32) / 32
"""Bicubic halving has the taps (−3, −9, 29, 111, 111, 29, −9, −3) / 256. They factor into (1, 2, 1), (1, 1), and these
at half the size, which is a fraction of the work.
"""


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # On a large processor, half are the second threads of the others, or slower cores.
    return min(max(cores // 2, min(cores, 4)), MAX_THREADS)


class CpuRuntime:
    def __init__(self, backbones: Sequence[Backbone], fetched: Sequence[Fetched], engines: Sequence[Engine]) -> None:
        self._engines = tuple(engines)
        self._backbones, self._sizes = backbones, [entry.size for entry in fetched]
        self._threads = ThreadPoolExecutor(max(len(backbones) - 1, usable_cores()), "backbone")
        # The catalogue lists the largest first, and it has the cores to itself once the others have ended.
        self._shares = [usable_cores()] + [max(usable_cores() // len(backbones), 1)] * (len(backbones) - 1)
        self._bulk_crops = min(MIN_BULK_CROPS, max(usable_cores(), 2))
        """Enough to give each core one."""
        self._runs = [self._load(at, threads) for at, threads in enumerate(self._shares)]

    @property
    def engines(self) -> tuple[Engine, ...]:
        """Those that run now, which differ from those asked for once a GPU has been lost."""
        lost = (isinstance(run, GpuOrCpu) and run.lost for run in self._runs)
        return tuple(PLAIN if gone else engine for engine, gone in zip(self._engines, lost, strict=True))

    def embed(self, cuts: Cuts) -> Views:
        several = sum(len(boxes) for _, boxes in cuts) >= self._bulk_crops
        return self._crop_by_crop(cuts) if several else self._side_by_side(cuts, self._runs)

    def cut(self, cuts: Cuts) -> None:
        self._side_by_side(cuts, [np.asarray] * len(self._runs))

    def run_patches(self, pixels: Features) -> Features:
        """For a runtime of one patch network."""
        return self._runs[0](pixels)

    @cached_property
    def _one_thread_runs(self) -> list[Run]:
        """Loaded when first needed, since a stream has no use for them."""
        try:
            fit = [share == 1 or engine == WEBGPU for share, engine in zip(self._shares, self._engines, strict=True)]
            return [run if fit[at] else self._load(at, 1) for at, run in enumerate(self._runs)]
        except ModelError:  # The cache may be deleted at any time.
            return self._runs

    def _load(self, at: int, threads: int) -> Run:
        return self._engines[at].load(self._backbones[at], self._sizes[at], threads)

    def _side_by_side(self, cuts: Cuts, runs: Sequence[Run]) -> Views:
        """The soonest answer for one crop."""

        def lane(at: int) -> Features:
            return np.concatenate([runs[at](self._pixels(at, cut, box)) for cut, boxes in cuts for box in boxes])

        others = self._threads.map(lane, range(1, len(runs)))
        return (lane(0), *others)

    def _crop_by_crop(self, cuts: Cuts) -> Views:
        """The most crops a second: each core takes whole crops, and never waits for another within a network."""

        def view(at: int, run: Run) -> Iterator[Features]:
            crops = ((picture, box) for picture, boxes in cuts for box in boxes)
            return self._threads.map(lambda crop: run(self._pixels(at, *crop)), crops)

        started = [view(at, run) for at, run in enumerate(self._one_thread_runs)]
        return tuple(np.concatenate(list(rows)) for rows in started)

    def _pixels(self, at: int, picture: Picture, box: Box) -> Features:
        return resized(picture, box, self._sizes[at], quick=self._engines[at].precision == "int8")


def resized(picture: Picture, box: Box, size: int, *, quick: bool = False) -> Features:
    """Returns (1, 3, size, size).

    `quick` takes a shortcut for a large crop, which moves the features less than int8 does.
    """
    left, top, right, bottom = box
    crop = picture[top:bottom, left:right]
    if quick and max(crop.shape[:2]) >= MIN_QUICK_RATIO * size:
        small = _resized_quickly(crop, size)
    else:
        small = np.asarray(Image.fromarray(np.ascontiguousarray(crop)).resize((size, size), Image.Resampling.BICUBIC))
    return np.ascontiguousarray(small.transpose(2, 0, 1)[None], np.float32)


def _resized_quickly(crop: Picture, size: int) -> Picture:
    """Linear steps down to twice the size, and then a bicubic halving, which removes most of their aliasing."""
    while max(crop.shape[:2]) > HALVING_RATIO * size:
        rows, columns = (side // 2 if side > HALVING_RATIO * size else side for side in crop.shape[:2])
        crop = np.asarray(cv2.resize(crop, (columns, rows)), np.uint8)
    double = cv2.resize(crop, (2 * size, 2 * size))
    soft = cv2.resize(cv2.GaussianBlur(double, (3, 3), 0), (size, size), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.sepFilter2D(soft, -1, _SHARPENING, _SHARPENING), np.uint8)
