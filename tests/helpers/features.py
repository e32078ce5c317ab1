"""Real features."""

import numpy as np

from fewcam.core import FeatureSet

from .data import SAMPLES


def cifar_features(views=1):
    """DINOv2-S on 36 pictures each of CIFAR-FS's 20 novel classes, cut into so many views."""
    grid = np.load(SAMPLES / "easy_parity.npz")["features"]
    return FeatureSet.of(np.split(grid.reshape(-1, 384), views, axis=1), np.arange(20).repeat(36))
