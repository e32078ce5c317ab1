"""Real features, and the manual's examples."""

import re

import numpy as np

from fewcam.core import FeatureSet

from .data import CHECKOUT, data


def cifar_features(views=1):
    """DINOv2-S on 36 pictures each of CIFAR-FS's 20 novel classes, cut into so many views."""
    grid = np.load(data("easy_parity.npz"))["features"]
    return FeatureSet.of(np.split(grid.reshape(-1, 384), views, axis=1), np.arange(20).repeat(36))


def manual_examples():
    return re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs" / "own-head.md").read_text(), re.DOTALL)


def write_manual_head(folder):
    (folder / "my_head.py").write_text(manual_examples()[0])
    return folder / "my_head.py"
