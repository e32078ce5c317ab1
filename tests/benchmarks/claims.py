"""The papers' claims, each as a gain in points, paired episode by episode.

Usage: claims.py CIFAR100 RUNS [CLAIM...]

RUNS holds a trained model for each of the recipes bundled, bundled-plain and ablation-views, in a folder of its name.
Only the claims y-shaped and views read it.
"""

import contextlib
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from fewcam.core import Plan, evaluate
from fewcam.core.backbones.cropping import Cropping
from fewcam.core.backbones.model import load_model
from fewcam.core.benchmark.extraction import extract
from fewcam.core.benchmark.inputs import open_data
from fewcam.core.benchmark.presets import PRESETS
from fewcam.core.benchmark.selection import Selection
from fewcam.core.benchmark.splits import load_split
from fewcam.core.heads.geometry import unit
from fewcam.core.progress import silent
from helpers.data import data

EPISODES, SLOW_EPISODES, PER_CLASS = 2000, 200, 200
OBJECTS = "grocery", "eth80-cups", "eth80-dogs", "sign-digits"
EASY = PRESETS["easy"]
MDFM = PRESETS["mdfm"].heads("cifar-fs")["fusion (pca on episode)"]


def features_of(path, selection, model, cropping):
    with contextlib.ExitStack() as keep:
        classes = open_data(path, selection, keep, sys.exit, silent).content
        return extract(classes, load_model(str(model)), cropping, "", sys.exit, silent).features


@cache
def cifar(model="easy", crops=30, part="novel"):
    selection = Selection(load_split("cifar-fs"), part, PER_CLASS if part == "novel" else 30)
    return features_of(Path(sys.argv[1]), selection, model, EASY.cropping(crops, "cifar-fs"))


@cache
def objects(crops=8):
    return [features_of(data("objects", name), Selection(), "default", Cropping(crops)) for name in OBJECTS]


def accuracies(sets, head="ncm", episodes=EPISODES, **plan):
    """Returns (1 and 5 shots, episodes), as the mean over the sets."""

    def of(features, shots):
        outcomes = []
        evaluate(features, {"": head}, Plan(shots=shots, episodes=episodes, **plan), outcomes.append)
        return np.concatenate([outcome.accuracies[0] for outcome in outcomes])

    return np.array([np.mean([of(features, shots) for features in sets], axis=0) for shots in (1, 5)])


def as_easy(features, head="ncm"):
    return accuracies([EASY.prepare(features)], head)


def each_view(sets):
    return [[features.with_views([at]) for features in sets] for at in range(len(sets[0].views))]


def best_of(candidates):
    """Chosen with hindsight, for each number of shots."""
    return np.array([max(rows, key=np.mean) for rows in zip(*candidates, strict=True)])


def show(title, ours, baseline):
    gain = ours - baseline
    gains = "/".join(f"{value:+.1f}" for value in gain.mean(axis=1))
    before, after = ("/".join(f"{value:.1f}" for value in each.mean(axis=1)) for each in (baseline, ours))
    print(f"  {title}: {gains} ± {1.96 * gain.std(axis=1).max() / gain.shape[1] ** 0.5:.1f} ({before} to {after})")


def y_shaped():
    shaped, plain = (Path(sys.argv[2], name) for name in ("bundled", "bundled-plain"))
    for part in ("novel", "base"):
        ours, theirs = (each_view([cifar(model, 1, part)]) for model in (shaped, plain))
        for (features,) in ours:
            show(f"{features.titles[0]} over plain, {part} classes", as_easy(features), as_easy(*theirs[0]))
    for model in (shaped, plain):
        view = unit(cifar(model, 1).centred().views[0])
        shares = np.linalg.eigvalsh(np.cov(view.T)).clip(1e-12) / view.var(axis=0).sum()
        print(f"  {model.name}: an effective rank of {np.exp(-shares @ np.log(shares)):.0f} on the novel classes")


def crops():
    show("easy, 30 crops over one", as_easy(cifar()), as_easy(cifar(crops=1)))
    show("default, 8 crops over one", accuracies(objects()), accuracies(objects(1)))


def ensembles():
    show("easy, two over the better", as_easy(cifar()), best_of([as_easy(*one) for one in each_view([cifar()])]))
    show("default, two over the better", accuracies(objects()), best_of(map(accuracies, each_view(objects()))))


def centring():
    show("easy", as_easy(cifar()), as_easy(replace(cifar(), base_mean=None)))
    halves = []
    for features in objects():  # Every other class stands in for the base classes.
        base, novel = (features.with_classes(features.classes[start::2]) for start in (0, 1))
        halves.append(replace(novel, base_mean=tuple(view.mean(axis=0) for view in base.views)))
    show("default", accuracies([half.centred() for half in halves]), accuracies(halves))


def soft_kmeans():
    show("easy", as_easy(cifar(), "soft-kmeans"), as_easy(cifar()))
    show("default", accuracies(objects(), "soft-kmeans"), accuracies(objects()))


def views():
    four = [cifar(Path(sys.argv[2], "ablation-views"), 1)]
    singles = [accuracies(one, MDFM, SLOW_EPISODES) for one in each_view(four)]
    show("MDFM's four over the best", accuracies(four, MDFM, SLOW_EPISODES), best_of(singles))
    singles = [accuracies(one, "fusion") for one in each_view(objects())]
    show("default, two over the better", accuracies(objects(), "fusion"), best_of(singles))


def weights():
    fixed = [f"{share / 10}/{(10 - share) / 10}" for share in (1, 3, 5, 7, 9)]
    theirs = [accuracies([cifar()], replace(MDFM, weights=each), SLOW_EPISODES) for each in fixed]
    show("easy, over the best fixed", accuracies([cifar()], MDFM, SLOW_EPISODES), best_of(theirs))
    theirs = [accuracies(objects(), f"fusion:weights={each}", SLOW_EPISODES) for each in fixed]
    show("default, over the best fixed", accuracies(objects(), "fusion", SLOW_EPISODES), best_of(theirs))


def self_training():
    """The groceries have too few pictures a class for this."""
    for title, sets, head in (
        ("easy, the paper's head", [cifar()], MDFM),
        ("easy, ridge", [cifar().centred()], "fusion"),
        ("default, ridge", objects()[1:], "fusion"),
    ):
        pools = (accuracies(sets, head, SLOW_EPISODES, protocol="semi-supervised", unlabelled=n) for n in (100, 0))
        show(title, *pools)


CLAIMS = y_shaped, crops, ensembles, centring, soft_kmeans, views, weights, self_training

if __name__ == "__main__":
    by_name = {claim.__name__.replace("_", "-"): claim for claim in CLAIMS}
    for name in sys.argv[3:] or by_name:
        print(name, flush=True)
        by_name[name]()
