"""The GPU runtime. It also runs on the CPU, where the tests hold it against ONNX Runtime."""

import contextlib
import itertools
import threading
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from ...arrays import Features, Views
from ...errors import ModelError
from ..backbone import Backbone
from ..crops import Cuts
from ..networks.torch_networks import build_network
from ..weights.cache import Fetched
from .cuda_graphs import Replayed
from .engines import Engine
from .torch_crops import cut_crops

_mps_lock = threading.Lock()
"""PyTorch aborts when two threads use Apple's GPU together, as the live one and the one that loads a model would."""


class TorchRuntime:
    """Each picture is uploaded once, and nothing waits for the device until the features of every view come back."""

    def __init__(
        self, backbones: Sequence[Backbone], fetched: Sequence[Fetched], device: str, precision: str = "float32"
    ) -> None:
        self._parts, self._device = list(zip(backbones, fetched, strict=True)), device
        self._sizes = [entry.size for entry in fetched]
        self._load(precision)

    @torch.inference_mode()
    def embed(self, cuts: Cuts) -> Views:
        with self._using_device():
            batches = list(_stacked(cuts))
            if self._device == "cuda" and len(batches) == 1:
                joined = self._replayed(lambda *batch: self._features([batch]), *batches[0])
            else:
                joined = self._features([(part.to(self._device), boxes.to(self._device)) for part, boxes in batches])
            features = joined.cpu().numpy()
        if self._dtype != torch.float32 and not np.isfinite(features).all():  # Some networks outgrow half precision.
            self._load("float32")
            return self.embed(cuts)
        return tuple(np.split(features, np.cumsum(self._dims)[:-1], axis=1))

    @torch.inference_mode()
    def cut(self, cuts: Cuts) -> None:
        with self._using_device():
            for pictures, boxes in _stacked(cuts):
                uploaded = pictures.to(self._device), boxes.to(self._device)
                for size in set(self._sizes):
                    cut_crops(*uploaded, size)[0, 0, 0, 0].item()

    @torch.inference_mode()
    def run_patches(self, pixels: Features) -> Features:
        """For a runtime of one patch network."""
        with self._using_device():
            grid = self._networks[0](torch.from_numpy(pixels).to(self._device, self._dtype)).float().cpu().numpy()
        if self._dtype != torch.float32 and not np.isfinite(grid).all():
            self._load("float32")
            return self.run_patches(pixels)
        return grid

    def _load(self, precision: str) -> None:
        self.engines = (Engine("torch", precision),) * len(self._parts)
        self._dtype = getattr(torch, precision)
        self._networks = [build_network(*part) for part in self._parts]
        self._replayed = Replayed()
        with self._using_device():
            for network in self._networks:
                network.to(self._device, self._dtype, memory_format=torch.channels_last)  # pyright: ignore[reportCallIssue]

    def _features(self, batches: Sequence[tuple[Tensor, ...]]) -> Tensor:
        """Every view side by side: (crops, all the dims)."""
        crops = {
            size: torch.cat([cut_crops(pictures, boxes, size) for pictures, boxes in batches]).to(
                self._dtype, memory_format=torch.channels_last
            )
            for size in set(self._sizes)
        }
        views = [network(crops[size]) for network, size in zip(self._networks, self._sizes, strict=True)]
        self._dims = [view.shape[1] for view in views]
        return torch.cat(views, dim=1).float()

    @contextlib.contextmanager
    def _using_device(self) -> Iterator[None]:
        try:
            with _mps_lock if self._device == "mps" else contextlib.nullcontext():
                yield
        except (RuntimeError, AssertionError) as error:  # A build without CUDA asserts.
            cause = str(error).strip().partition("\n")[0].partition(". ")[0]
            raise ModelError(
                f"The model cannot run on {self._device} ({cause}). Try fewer crops, or --device cpu."
            ) from error


def _stacked(cuts: Cuts) -> Iterator[tuple[Tensor, Tensor]]:
    """Neighbours of one shape go together."""
    for _, alike in itertools.groupby(cuts, lambda cut: (cut[0].shape, len(cut[1]))):
        pictures, boxes = zip(*alike, strict=True)
        yield torch.from_numpy(np.stack(pictures)), torch.tensor(boxes, dtype=torch.float32)
