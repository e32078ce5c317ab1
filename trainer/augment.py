"""Random resized crop, flip and colour jitter, for a whole batch at once and on its own device."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample

from ..core.backbones.backbone import NORMALISATIONS
from .batches import to_device
from .recipe import Recipe

_TRIES = 10


class Augment:
    def __init__(self, recipe: Recipe, device: torch.device) -> None:
        self._recipe = recipe
        self._mean, self._std = 255 * torch.tensor(NORMALISATIONS[recipe.normalisation], device=device)[..., None, None]
        self._luma = torch.tensor([0.299, 0.587, 0.114], device=device)[:, None, None]

    def __call__(self, pixels: Tensor, shapes: np.ndarray, random: np.random.Generator) -> Tensor:
        """pixels: (pictures, 3, side, side) bytes, stretched from these widths over heights."""
        recipe = self._recipe
        windows = random_windows(shapes, recipe.smallest_area, random)
        if recipe.flip:
            windows[:, 0, 0] *= random.choice([-1, 1], len(windows))
        pictures = cut(pixels, windows, recipe.size)
        if recipe.jitter:
            pictures = self._jittered(pictures, 1 + recipe.jitter * random.uniform(-1, 1, (3, len(pictures), 1, 1, 1)))
        return self.normalised(pictures)

    def normalised(self, pictures: Tensor) -> Tensor:
        return ((pictures - self._mean) / self._std).contiguous(memory_format=torch.channels_last)

    def _jittered(self, pictures: Tensor, factors: np.ndarray) -> Tensor:
        brightness, contrast, saturation = to_device(torch.from_numpy(factors).float(), pictures.device)
        pictures = (brightness * pictures).clamp(max=255)
        pictures = self._grey(pictures).mean(dim=(2, 3), keepdim=True).lerp(pictures, contrast).clamp(0, 255)
        return self._grey(pictures).lerp(pictures, saturation).clamp(0, 255)

    def _grey(self, pictures: Tensor) -> Tensor:
        return (self._luma * pictures).sum(dim=1, keepdim=True)


def random_windows(shapes: np.ndarray, smallest_area: float, random: np.random.Generator) -> np.ndarray:
    """Boxes of a uniform area and a shape from 3:4 to 4:3, or else the centred square, as in torchvision.

    Returns (pictures, 2, 3): affine maps from each crop to its picture, where both run from −1 to 1.
    """
    area = random.uniform(smallest_area, 1, (_TRIES, len(shapes)))
    shape = (4 / 3) ** random.uniform(-1, 1, area.shape) / shapes
    tries = np.sqrt(np.stack([area * shape, area / shape], axis=-1))
    fits = (tries <= 1).all(axis=-1)
    found = fits.sum(axis=0)[:, None] > 0
    square = np.minimum(np.stack([1 / shapes, shapes], axis=-1), 1)
    sides = np.where(found, tries[fits.argmax(axis=0), np.arange(len(shapes))], square)
    centres = found * (1 - sides) * random.uniform(-1, 1, sides.shape)
    return np.concatenate([sides[:, None] * np.eye(2), centres[..., None]], axis=-1)


def cut(pixels: Tensor, windows: np.ndarray, size: int) -> Tensor:
    maps = to_device(torch.from_numpy(windows).float(), pixels.device)
    grid = affine_grid(maps, [len(pixels), 3, size, size], align_corners=False)
    # Only the outermost half pixel can be beyond the edge, where this repeats it. MPS lacks "border".
    return grid_sample(pixels.float(), grid, padding_mode="reflection", align_corners=False)
