"""How many crops a still takes, and how often its label is that of all eight. Usage: early_stopping.py [SET...]."""

import sys
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits
from unknown_objects import CROPS, averaged, features_of, joined

from fewcam.core.backbones.embedding import Embedding
from fewcam.core.classifier.classifier import Classifier
from fewcam.core.classifier.early_stopping import embed_until_sure
from fewcam.core.classifier.shots import Shots
from fewcam.core.heads.fusion import Fusion

EPISODES, WAYS, SHOTS = 20, 5, 5


@dataclass
class Stored:
    """An extractor whose pictures are their own features."""

    crops: int = CROPS

    def embed(self, views, crops):
        return Embedding(tuple(view[crops] for view in views))


def trial(classes):
    chance, rows = np.random.default_rng(1), {"taught": [], "other": []}
    for _ in range(EPISODES):
        picks = {at: chance.permutation(len(classes[at][0]))[:SHOTS] for at in chance.permutation(len(classes))[:WAYS]}
        crops = joined([tuple(view[pick] for view in classes[at]) for at, pick in picks.items()])
        membership = np.eye(WAYS, dtype=np.float32).repeat(SHOTS, axis=0)
        classifier = Classifier(Fusion(), Shots(tuple(map(str, picks)), averaged(crops), membership, crops=crops))
        for at, pictures in enumerate(classes):
            for index in set(range(len(pictures[0]))) - set(picks.get(at, ())):
                whole = tuple(view[index] for view in pictures)
                early = embed_until_sure(Stored(), classifier, whole)
                said = [classifier.predict(averaged([view[None] for view in each])) for each in (early.views, whole)]
                rows["taught" if at in picks else "other"].append((early.crops, 100 * (said[0].label == said[1].label)))
    return {kind: np.mean(some, axis=0).round(2).tolist() for kind, some in rows.items() if some}


def main(*names):
    for name in names or ("groceries-2", "dogs", "chess", "yoga"):
        print(name, trial(features_of("default", name)), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        main(*sys.argv[1:])
