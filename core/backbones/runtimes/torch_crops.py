"""Cutting and resizing every crop at once on a GPU, as two matrix products."""

import torch
from torch import Tensor


def cut_crops(pictures: Tensor, boxes: Tensor, size: int) -> Tensor:
    """Pillow, which the CPU runtime uses, resizes across and then down, and rounds after each. DINOv2 notices.

    pictures: (pictures, height, width, 3). boxes: (pictures, crops, 4). Returns (pictures × crops, 3, size, size).
    """
    left, top, right, bottom = boxes.unbind(-1)
    across, down = _weights(left, right, pictures.shape[2], size), _weights(top, bottom, pictures.shape[1], size)
    narrow = torch.einsum("phwc,pnxw->pnhxc", pictures.float(), across).round().clamp(0, 255)
    return torch.einsum("pnyh,pnhxc->pnyxc", down, narrow).round().clamp(0, 255).flatten(0, 1).permute(0, 3, 1, 2)


def _weights(start: Tensor, stop: Tensor, length: int, size: int) -> Tensor:
    """Each input pixel's share in each output pixel, by the antialiased bicubic filter: (..., size, length)."""
    start, stop = start[..., None, None], stop[..., None, None]
    inputs, outputs = (torch.arange(count, device=start.device) + 0.5 for count in (length, size))
    scale = (stop - start) / size
    x = ((inputs - start - outputs[:, None] * scale) / scale.clamp(min=1)).abs().clamp(max=2)
    cubic = torch.where(x < 1, (1.5 * x - 2.5) * x * x + 1, ((-0.5 * x + 2.5) * x - 4) * x + 2)
    inside = cubic * ((inputs > start) & (inputs < stop))
    return inside / inside.sum(dim=-1, keepdim=True)
