"""The CPU runtime. The backbones run side by side, so that one's single-threaded steps fill the gaps in another's."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image

from ...arrays import Features, Views
from ..backbone import Backbone
from ..crops import Box, Cuts
from ..weights.cache import Fetched
from .engines import Engine, Run

MAX_THREADS = 8
"""One small crop cannot keep more busy."""


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # On a large processor, half are the second threads of the others, or slower cores.
    return min(max(cores // 2, min(cores, 4)), MAX_THREADS)


class CpuRuntime:
    def __init__(self, backbones: Sequence[Backbone], fetched: Sequence[Fetched], engines: Sequence[Engine]) -> None:
        self.engines = tuple(engines)
        self._sizes = [entry.size for entry in fetched]
        self._others = ThreadPoolExecutor(max(len(backbones) - 1, 1), "backbone")
        # The catalogue lists the largest first, and it has the cores to itself once the others have ended.
        threads = [usable_cores()] + [max(usable_cores() // len(backbones), 1)] * (len(backbones) - 1)
        self._runs = [
            engine.load(backbone, size, count)
            for engine, backbone, size, count in zip(engines, backbones, self._sizes, threads, strict=True)
        ]

    def embed(self, cuts: Cuts) -> Views:
        return self._side_by_side(cuts, self._runs)

    def cut(self, cuts: Cuts) -> None:
        self._side_by_side(cuts, [np.asarray] * len(self._runs))

    def run_patches(self, pixels: Features) -> Features:
        """For a runtime of one patch network."""
        return self._runs[0](pixels)

    def _side_by_side(self, cuts: Cuts, runs: Sequence[Run]) -> Views:
        images = [(Image.fromarray(np.ascontiguousarray(picture)), boxes) for picture, boxes in cuts]

        def lane(run: Run, size: int) -> Callable[[], Features]:
            crops = (resized(image, box, size) for image, boxes in images for box in boxes)
            return lambda: np.concatenate([run(pixels) for pixels in crops])

        first, *rest = map(lane, runs, self._sizes)
        others = [self._others.submit(other) for other in rest]
        return (first(), *(other.result() for other in others))


def resized(image: Image.Image, box: Box, size: int) -> Features:
    """Returns (1, 3, size, size)."""
    small = np.asarray(image.crop(box).resize((size, size), Image.Resampling.BICUBIC))
    return np.ascontiguousarray(small.transpose(2, 0, 1)[None], np.float32)
