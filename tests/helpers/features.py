"""Real features."""

import numpy as np

from fewcam.core import FeatureSet
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.region import Region
from fewcam.core.tasks.classify.learner import FittedClassifyTask
from fewcam.core.tasks.classify.support_builder import SupportBuilder

from .data import SAMPLES


def cifar_features(views=1):
    """DINOv2-S on 36 pictures each of CIFAR-FS's 20 novel classes, cut into so many views."""
    grid = np.load(SAMPLES / "easy_parity.npz")["features"]
    return FeatureSet.of(np.split(grid.reshape(-1, 384), views, axis=1), np.arange(20).repeat(36))


def support_of(features):
    """What the heads take of a project's `CropFeatures`."""
    shots = features.support_set()
    return SupportBuilder(shots.extractor).build(shots)


def stream_answers(model, classifier, pictures):
    """As if the pictures were a camera's frames."""
    stream = FittedClassifyTask(model.extractor(8), {"head": classifier}, "head").open_stream()
    frames = (Frame(picture, "camera:0", index) for index, picture in enumerate(pictures))
    return [stream.update(frame, Region(sides=(1, 1))).prediction for frame in frames]
