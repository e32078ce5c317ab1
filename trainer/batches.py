"""Which pictures each step takes, and fetching them. A step's batch follows from its number, so a run can resume."""

import functools
import os
import signal
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from ..core.arrays import Indexes
from ..core.data.samples import Sample
from ..core.errors import PictureError
from .corpus import Part, stretched


def shuffled_rows(pictures: int, batch: int, seed: int, steps: range) -> Iterator[Indexes]:
    """Cut from one shuffle of all the pictures after another."""
    shuffle = functools.lru_cache(2)(lambda lap: np.random.default_rng([seed, 0, lap]).permutation(pictures))
    for step in steps:
        laps, places = np.divmod(np.arange(step * batch, (step + 1) * batch), pictures)
        yield np.concatenate([shuffle(lap)[places[laps == lap]] for lap in np.unique(laps).tolist()])


def episode_rows(labels: Indexes, ways: int, each: int, seed: Sequence[int], steps: range) -> Iterator[Indexes]:
    """So many pictures of each of some classes, class by class. They repeat only where a class runs out."""
    sizes = np.bincount(labels)
    starts = sizes.cumsum() - sizes
    for step in steps:
        random = np.random.default_rng([*seed, 1, step])
        classes = random.choice(len(sizes), ways, replace=False)
        yield np.concatenate([starts[at] + np.resize(random.permutation(sizes[at]), each) for at in classes])


def to_device(tensor: Tensor, device: torch.device) -> Tensor:
    """Without waiting for the GPU, where that is safe."""
    return tensor.to(device, non_blocking=device.type == "cuda")


def fetched(part: Part, batches: Iterable[Indexes], device: torch.device) -> Iterator[tuple[Indexes, Tensor]]:
    """Each batch's rows, with their bytes on the device."""
    if part.pixels is not None:
        for rows in batches:
            yield rows, part.pixels[to_device(torch.from_numpy(rows), device)]
        return
    workers = min(max((os.cpu_count() or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1, 1), 16)
    files = _Files(part.samples, part.side)
    pinned = device.type == "cuda"
    for batch in DataLoader(
        files, None, sampler=batches, num_workers=workers, pin_memory=pinned, worker_init_fn=_ignore_sigint
    ):
        if isinstance(batch, PictureError):
            raise PictureError(f"{batch} It was readable when this run began.")
        yield batch[0].numpy(), to_device(batch[1], device)


def _ignore_sigint(worker: int) -> None:
    """Ctrl+C reaches the workers too, and the run needs them until it has made its checkpoint."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


class _Files(Dataset[tuple[Indexes, Tensor] | PictureError]):
    def __init__(self, samples: Sequence[Sample], side: int) -> None:
        self._samples, self._side = samples, side

    def __getitem__(self, index: Indexes) -> tuple[Indexes, Tensor] | PictureError:
        try:
            return index, torch.stack([stretched(self._samples[row].read(), self._side) for row in index])
        except PictureError as error:  # Raised in a worker, it would come back wrapped in a traceback.
            return error
