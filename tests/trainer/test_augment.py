import numpy as np
import pytest
import torch
from scipy.stats import ks_2samp
from torchvision.transforms import RandomResizedCrop
from torchvision.transforms import functional as vision

from fewcam.core.pictures.stills import read_picture
from fewcam.trainer.augment import Augment, cut, random_windows
from fewcam.trainer.corpus import stretched
from fewcam.trainer.recipe import Recipe
from helpers.data import photographs

CPU = torch.device("cpu")


@pytest.mark.parametrize(("width", "height"), [(500, 500), (800, 500), (300, 900)])
def test_boxes_are_spread_as_torchvisions_are(width, height):
    torch.manual_seed(0)
    picture = torch.empty(1, height, width)
    top, left, down, across = np.array(
        [RandomResizedCrop.get_params(picture, (0.08, 1), (0.75, 4 / 3)) for _ in range(1500)]
    ).T
    windows = random_windows(np.full(1500, width / height), 0.08, np.random.default_rng(0))
    sides, centres = windows[:, [0, 1], [0, 1]], windows[..., 2]
    assert (np.abs(centres) + sides).max() <= 1 + 1e-9
    ours = np.hstack([sides, (1 + centres - sides) / 2]) * [width, height, width, height]
    for mine, theirs in zip(ours.round().T, (across, down, left, top), strict=True):
        assert ks_2samp(mine, theirs).statistic < 0.06


def test_a_crop_of_a_stretched_picture_is_not_distorted():
    picture = np.hstack([read_picture(file)[:100, :100] for file in photographs("Banana")[:3]])
    (window,) = windows = random_windows(np.array([3.0]), 0.9, np.random.default_rng(0))  # Only the square can fit.
    assert window == pytest.approx(np.array([[1 / 3, 0, 0], [0, 1, 0]]))
    crop = cut(stretched(picture, 300)[None], windows, 100)[0].permute(1, 2, 0).numpy()
    assert np.abs(crop - picture[:, 100:200]).mean() < 2


def test_jitter_is_torchvisions():
    picture = stretched(read_picture(photographs("Banana")[0]), 32).float()
    ours = Augment(Recipe(), CPU)._jittered(picture[None], np.array([1.3, 0.7, 1.2]).reshape(3, 1, 1, 1, 1))
    theirs = vision.adjust_saturation(vision.adjust_contrast(vision.adjust_brightness(picture / 255, 1.3), 0.7), 1.2)
    torch.testing.assert_close(ours[0], 255 * theirs, atol=0.1, rtol=0)


@pytest.mark.parametrize(("flip", "share"), [(True, 0.5), (False, 0)])
def test_half_are_flipped_unless_the_recipe_says_not(flip, share):
    ramp = (8 * torch.arange(32, dtype=torch.uint8)).expand(400, 3, 32, 32)
    pictures = Augment(Recipe(size=16, flip=flip), CPU)(ramp, np.ones(400), np.random.default_rng(0))
    assert (pictures[:, 0, 0, 0] > pictures[:, 0, 0, -1]).float().mean() == pytest.approx(share, abs=0.07)
