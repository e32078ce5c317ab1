"""How many pictures `fewcam sort` puts in a wrong folder, and how many it leaves unsure. Usage: sorting.py [SET]..."""

import contextlib
import sys

import numpy as np

from fewcam.core.backbones.cropping import Cropping
from fewcam.core.backbones.model import load_model
from fewcam.core.benchmark.extraction import extract
from fewcam.core.benchmark.inputs import open_data
from fewcam.core.benchmark.selection import Selection
from fewcam.core.classifier.classifier import Classifier
from fewcam.core.classifier.shots import Shots
from fewcam.core.heads.fusion import Fusion
from fewcam.core.progress import silent
from fewcam.core.sorting.judging import judged
from helpers.data import data

SHOTS, PICTURES = 3, 20
CASES = (
    ("5 classes", 5, 60, False, 0),
    ("10 classes", 10, 30, False, 0),
    ("20 classes", 20, 20, False, 0),
    ("41 classes", 41, 20, False, 0),
    ("10 classes of uneven sizes", 10, 30, True, 0),
    ("8 classes, and 2 that were not taught", 8, 30, False, 2),
)


def features_of(model, name):
    with contextlib.ExitStack() as keep:
        classes = open_data(data("objects", name), Selection(), keep, sys.exit, silent).content
        some = {label: samples[:: len(samples) // PICTURES][:PICTURES] for label, samples in classes.items()}
        return extract(some, model, Cropping(8), "", sys.exit, silent).features


def draw(features, chance, ways, uneven, strangers):
    """Returns the classifier, the pictures to sort, and their labels, of which a stranger's is None."""
    chosen = chance.permutation(len(features.classes))[: ways + strangers]
    rows = [chance.permutation(features.rows_of_classes[at]) for at in chosen]
    shots = np.concatenate([each[:SHOTS] for each in rows[:ways]])
    support = Shots(
        names=tuple(features.classes[at] for at in chosen[:ways]),
        views=tuple(view[shots] for view in features.views),
        membership=np.eye(ways, dtype=np.float32).repeat(SHOTS, axis=0),
        crops=tuple(view[shots] for view in features.crops),
    )
    left = [each[SHOTS : chance.integers(SHOTS, len(each) + 1) if uneven else None] for each in rows]
    truth = [name for name, each in zip([*support.names, *[None] * strangers], left, strict=True) for _ in each]
    pictures = [tuple(view[[row]] for view in features.views) for row in np.concatenate(left)]
    return Classifier(Fusion(), support), pictures, truth


def main():
    model = load_model("default", "cpu", silent)
    print("| Pictures | Classes | Draws | In a wrong folder | Unsure | Wrong if each is judged alone |")
    for name in sys.argv[1:] or ("grocery", "eth80-dogs"):
        features = features_of(model, name)
        for title, ways, draws, uneven, strangers in CASES:
            if ways + strangers > len(features.classes):
                continue
            chance, rows = np.random.default_rng(2), []
            for _ in range(draws):
                classifier, pictures, truth = draw(features, chance, ways, uneven, strangers)
                alone = (classifier.predict(picture).label for picture in pictures)
                for right, label, single in zip(truth, judged(classifier, pictures), alone, strict=True):
                    rows.append((label not in (None, right), label is None, single not in (None, right)))
            print(f"| {name} | {title} | {draws} |", *(f"{share:.1%} |" for share in np.mean(rows, axis=0)), flush=True)


if __name__ == "__main__":
    main()
