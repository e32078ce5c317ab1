"""The GPU runtime. It also runs on the CPU, where the tests hold it against ONNX Runtime."""

from collections.abc import Sequence

import torch
from torch.nn.functional import interpolate

from ..arrays import Picture, Views
from ..errors import ModelError
from .backbone import Backbone
from .cache import Fetched
from .crops import Box, Cuts
from .networks import build_network


class TorchRuntime:
    def __init__(self, backbones: Sequence[Backbone], fetched: Sequence[Fetched], device: str) -> None:
        networks = [build_network(backbone, entry) for backbone, entry in zip(backbones, fetched, strict=True)]
        try:
            self._networks = [network.to(device) for network in networks]
        except (RuntimeError, AssertionError) as error:  # A build without CUDA asserts.
            raise _failure(device, error) from error
        self._sizes = [entry.size for entry in fetched]
        self._device = device

    @torch.inference_mode()
    def embed(self, cuts: Cuts) -> Views:
        """Each picture is uploaded once, and each backbone takes all the crops in one batch."""
        try:
            images = [(self._uploaded(picture), boxes) for picture, boxes in cuts]
            views = [
                network(torch.cat([_crops(image, boxes, size) for image, boxes in images]))
                for network, size in zip(self._networks, self._sizes, strict=True)
            ]
            return tuple(view.cpu().numpy() for view in views)
        except RuntimeError as error:
            raise _failure(self._device, error) from error

    def _uploaded(self, picture: Picture) -> torch.Tensor:
        return torch.tensor(picture, device=self._device).permute(2, 0, 1)[None].float().contiguous()


def _crops(image: torch.Tensor, boxes: Sequence[Box], size: int) -> torch.Tensor:
    """Pillow, which the CPU runtime uses, resizes across and then down, and rounds after each. DINOv2 notices."""
    across = [_resized(image[..., top:bottom, left:right], bottom - top, size) for left, top, right, bottom in boxes]
    return torch.cat([_resized(crop, size, size) for crop in across])


def _resized(image: torch.Tensor, height: int, width: int) -> torch.Tensor:
    return interpolate(image, (height, width), mode="bicubic", antialias=True).round().clamp(0, 255)


def _failure(device: str, error: Exception) -> ModelError:
    cause = str(error).strip().partition("\n")[0].partition(". ")[0]
    return ModelError(f"The model cannot run on {device} ({cause}). Try fewer crops, or --device cpu.")
