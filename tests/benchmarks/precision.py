"""How often int8 and float32 give the same answer on groceries, over random projects of 10 classes and 5 shots.

The last lines give the same for the rival in `fewcam speed`, calibrated on a photograph of each product.
"""

import contextlib
import sys
from dataclasses import replace

import numpy as np

from fewcam.core import Plan, load_head, sample_episodes
from fewcam.core.backbones.cropping import Cropping
from fewcam.core.backbones.model import load_model, prepare
from fewcam.core.backbones.runtimes.baselines import OpenVinoInt8Runtime, stock_network
from fewcam.core.benchmark.extraction import extract
from fewcam.core.benchmark.inputs import open_data
from fewcam.core.benchmark.selection import Selection
from fewcam.core.classifier.shots import Shots
from fewcam.core.progress import silent
from helpers.data import data

PLAN = Plan(ways=10, shots=5, episodes=100)


def answers(head, shots, queries):
    """Returns (projects, queries)."""
    found = []
    for episodes in sample_episodes(shots, PLAN):
        views, crops = (part and tuple(view[episodes.support] for view in part) for part in (shots.views, shots.crops))
        fitted = Shots((), views, episodes.membership, crops=crops).fitted(load_head(head))
        found.append(fitted.scores(tuple(view[episodes.queries] for view in queries.views)).argmax(axis=-1))
    return np.concatenate(found)


def by_openvino(model, classes):
    fetched = prepare(model.backbones, onnx=False)
    networks = list(map(stock_network, model.backbones, fetched))
    pictures = [samples[0].read() for samples in classes.values()]
    samples = [(picture, [(0, 0, *picture.shape[1::-1])]) for picture in pictures]
    runtime = OpenVinoInt8Runtime(networks, model.backbones, fetched, samples)
    return replace(model, runtime=runtime, weight_keys=tuple(f"{key} openvino" for key in model.weight_keys))


def main():
    models = [load_model("default", "cpu", precision=precision) for precision in ("float32", "auto")]
    print(*(", ".join(map(str, model.runtime.engines)) for model in models), sep=" against ")
    with contextlib.ExitStack() as keep:
        classes = open_data(data("objects", "grocery"), Selection(), keep, sys.exit, silent).content
    plain, tuned = models
    rival = by_openvino(plain, classes)
    for name, model, crops in (("fewcam", tuned, 8), ("fewcam", tuned, 1), ("openvino-int8", rival, 1)):
        exact, quick = (
            extract(classes, each, Cropping(crops), "", sys.exit, silent).features for each in (plain, model)
        )
        for head in ("fusion", "ncm"):
            for origin, shots in (("embedded again", quick), ("kept", exact)):
                same = 100 * (answers(head, shots, quick) == answers(head, exact, exact)).mean(axis=1)
                print(f"{name}, {crops} crops, {head}, shots {origin}: mean {same.mean():.1f}, worst {same.min():.1f}")


if __name__ == "__main__":
    main()
