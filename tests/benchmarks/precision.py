"""How often int8 and float32 give the same answer on groceries, over random projects of 10 classes and 5 shots."""

import contextlib
import sys

import numpy as np

from fewcam.core import Plan, load_head, sample_episodes
from fewcam.core.backbones.cropping import Cropping
from fewcam.core.backbones.model import load_model
from fewcam.core.evaluation.extraction import extract
from fewcam.core.evaluation.inputs import open_data
from fewcam.core.evaluation.selection import Selection
from fewcam.core.progress import silent
from fewcam.core.tasks.classify.support import Support
from helpers.data import data

PLAN = Plan(ways=10, shots=5, episodes=100)


def answers(head, shots, queries):
    """Returns (projects, queries)."""
    found = []
    for episodes in sample_episodes(shots, PLAN):
        views, crops = (part and tuple(view[episodes.support] for view in part) for part in (shots.views, shots.crops))
        fitted = Support((), views, episodes.membership, crops=crops).fitted(load_head(head))
        found.append(fitted.scores(tuple(view[episodes.queries] for view in queries.views)).argmax(axis=-1))
    return np.concatenate(found)


def main():
    models = [load_model("default", "cpu", precision=precision) for precision in ("float32", "auto")]
    print(*(", ".join(map(str, model.runtime.engines)) for model in models), sep=" against ")
    with contextlib.ExitStack() as keep:
        classes = open_data(data("objects", "grocery"), Selection(), keep, sys.exit, silent).content
    for crops in (8, 1):
        exact, quick = (extract(classes, model, Cropping(crops), "", sys.exit, silent).features for model in models)
        for head in ("fusion", "ncm"):
            for name, shots in (("embedded again", quick), ("kept", exact)):
                same = 100 * (answers(head, shots, quick) == answers(head, exact, exact)).mean(axis=1)
                print(f"{crops} crops, {head}, shots {name}: mean {same.mean():.1f}, worst project {same.min():.1f}")


if __name__ == "__main__":
    main()
