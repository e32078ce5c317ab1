"""fewcam beside easyfsl, on the same episodes. The argument is CIFAR-100, as `fewcam benchmark` takes it."""

import contextlib
import sys
import threading
from pathlib import Path

import numpy as np
import torch
from easyfsl import methods

from fewcam.core import Plan, evaluate
from fewcam.core.backbones.cropping import Cropping
from fewcam.core.backbones.model import load_model
from fewcam.core.benchmark.extraction import extract
from fewcam.core.benchmark.inputs import open_data
from fewcam.core.benchmark.selection import Selection
from fewcam.core.benchmark.splits import load_split
from fewcam.core.heads.geometry import joined
from fewcam.core.progress import silent
from helpers.data import data

EPISODES, CIFAR_PICTURES = 100, 60
OBJECTS = ("grocery", "eth80-cups", "eth80-dogs", "sign-digits")
INDUCTIVE = ("PrototypicalNetworks", "SimpleShot", "Finetune")
TRANSDUCTIVE = ("BDCSPN", "LaplacianShot", "PTMAP", "TIM", "TransductiveFinetuning")
ONE_AT_A_TIME = threading.Lock()  # Their loops are in Python, so two threads only slow each other.


class EasyFsl:
    """One of easyfsl's methods, with its own defaults."""

    def __init__(self, method, **options):
        self._make = lambda: getattr(methods, method)(**options)
        self.transductive = method in TRANSDUCTIVE

    def fit(self, support, membership):
        self._method = self._make()
        self._method.process_support_set(torch.from_numpy(joined(support)), torch.from_numpy(membership.argmax(axis=1)))
        return self

    def scores(self, queries):
        with ONE_AT_A_TIME, torch.no_grad():
            return self._method(torch.from_numpy(joined(queries))).detach().numpy()


def accuracies(classes, crops):
    """For each row of the table, the accuracy at 1 and at 5 shots."""

    def run(model, cropping, heads):
        features = extract(classes, load_model(model), cropping, "", sys.exit, silent).features
        results = [evaluate(features, heads, Plan(shots=shots, episodes=EPISODES)) for shots in (1, 5)]
        print("widest interval", max(e.ci95 for r in results for e in r.accuracy.values()), file=sys.stderr)
        return {name: np.array([result.accuracy[name].mean for result in results]) for name in heads}

    ours = {head: head for head in ("fusion", "ncm", "soft-kmeans", "transductive-fusion")}
    theirs = {name: EasyFsl(name, feature_normalization=2) for name in INDUCTIVE + TRANSDUCTIVE}
    stock = {"SimpleShot on ResNet-18 at 224 px": EasyFsl("SimpleShot")}
    return run("default", Cropping(crops), ours | theirs) | run(
        "timm:resnet18.a1_in1k", Cropping(1, centre=224 / 256), stock
    )


def main(cifar):
    """A line for each set as it ends, since the whole takes a quarter of an hour."""
    torch.set_num_threads(1)
    sets = {name: (data("objects", name), Selection(), 8) for name in OBJECTS}
    sets |= {name: (cifar, Selection(load_split(name), per_class=CIFAR_PICTURES), 1) for name in ("cifar-fs", "fc100")}
    results = {}
    for name, (path, selection, crops) in sets.items():
        with contextlib.ExitStack() as keep:
            results[name] = accuracies(open_data(path, selection, keep, sys.exit, silent).content, crops)
        show(name, results[name])
    show("mean of four", {row: np.mean([results[name][row] for name in OBJECTS], axis=0) for row in results["fc100"]})


def show(name, rows):
    print(f"{name}:", ", ".join(f"{row} {one:.1f}/{five:.1f}" for row, (one, five) in rows.items()), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
