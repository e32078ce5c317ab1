"""How often taught objects get a label, and others do not. Usage: unknown_objects.py [MODEL] [SET...]."""

import functools
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from fewcam.core.backbones.model import load_model
from fewcam.core.classifier.classifier import Classifier
from fewcam.core.classifier.familiarity import DEFAULT_STRICTNESS, spread
from fewcam.core.classifier.shots import Shots
from fewcam.core.heads.fusion import Fusion
from fewcam.core.pictures.stills import read_picture
from helpers.data import cifar_folders, data, fruit_frames

EPISODES, CROPS = 100, 8


def some(items, count):
    return [items[at] for at in spread(np.ones(len(items)), count)]


def class_pictures(folder, count, chosen=slice(None)):
    classes = sorted(folder.iterdir())[chosen]
    return {each.name: list(map(read_picture, some(sorted(each.iterdir()), count))) for each in classes}


def boxes_of(scene, count=10):
    """Each class's boxes, cut from the scene's test pictures."""
    folder = data("scenes", scene, "test")
    coco = json.loads(next(folder.glob("*.json")).read_text())
    files, classes = {image["id"]: folder / image["file_name"] for image in coco["images"]}, {}
    for box in coco["annotations"]:
        classes.setdefault(box["category_id"], []).append((files[box["image_id"]], *map(round, box["bbox"])))
    return {
        name: [read_picture(file)[y : y + high, x : x + wide] for file, x, y, wide, high in some(boxes, count)]
        for name, boxes in classes.items()
        if len(boxes) >= count
    }


def made(write):
    with tempfile.TemporaryDirectory() as scratch:
        return class_pictures(write(Path(scratch)), 16)


SHOP = {"Apple": "Red-Delicious", "Banana": "Banana", "Orange": "Satsumas"}
CIFAR = ("bicycle", "camel", "chair", "fox", "rose", "telephone", "train", "whale")
SETS = {
    "groceries-1": lambda: class_pictures(data("objects", "grocery"), 10, slice(0, None, 2)),
    "cups": lambda: class_pictures(data("objects", "eth80-cups"), 12),
    "signs": lambda: class_pictures(data("objects", "sign-digits"), 10),
    "places": lambda: class_pictures(data("places", "subjects"), 6),
    "groceries-2": lambda: class_pictures(data("objects", "grocery"), 10, slice(1, None, 2)),
    "dogs": lambda: class_pictures(data("objects", "eth80-dogs"), 12),
    "chess": lambda: boxes_of("chess"),
    "yoga": lambda: class_pictures(data("poses", "yoga"), 12),
    "cifar": lambda: made(lambda folder: cifar_folders(folder, CIFAR, 10)),
    "webcam": lambda: made(lambda folder: fruit_frames(folder, lambda number: number < 160 and number % 10 == 0)),
    "shop": lambda: {
        name: list(map(read_picture, some(sorted(data("objects", "grocery", product).iterdir()), 10)))
        for name, product in SHOP.items()
    },
}
TRIALS = {"places": ((5, 1), (5, 2)), "shop": ((2, 5),), "webcam": ()}
"""Ways and shots, where they are not three classes of one and of five."""


@functools.cache
def embedder(model):
    return functools.partial(load_model(model, "cpu").embed, crops=range(CROPS))


@functools.cache
def features_of(model, name):
    """For each class, (pictures, crops, dim) for each view."""
    return [
        tuple(map(np.stack, zip(*(embedder(model)(picture).views for picture in pictures), strict=True)))
        for pictures in SETS[name]().values()
    ]


def joined(parts):
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def averaged(crops):
    return tuple(view.mean(axis=1) for view in crops)


def trial(model, name, ways, shots):
    """Every other picture of the set is asked about, and every picture of an unrelated set."""
    taught, shown = features_of(model, name), features_of(model, "webcam" if name == "shop" else name)
    unrelated = averaged(joined(features_of(model, "cups" if name.startswith(("groc", "shop")) else "groceries-1")))
    queries, truth = averaged(joined(shown)), np.repeat(np.arange(len(shown)), [len(each[0]) for each in shown])
    chance, rows = np.random.default_rng(1), []
    for _ in range(EPISODES):
        classes = chance.permutation(len(taught))[:ways]
        picks = [chance.permutation(len(taught[at][0]))[:shots] for at in classes]
        crops = joined([tuple(view[pick] for view in taught[at]) for at, pick in zip(classes, picks, strict=True)])
        membership = np.eye(ways, dtype=np.float32).repeat(shots, axis=0)
        support = Shots(tuple(map(str, classes)), averaged(crops), membership, crops=crops)
        strangers = ~np.isin(truth, classes)
        known = ~strangers
        if shown is taught:
            known[np.concatenate([np.flatnonzero(truth == at)[p] for at, p in zip(classes, picks, strict=True)])] = (
                False
            )
        best = classes[Classifier(Fusion(), support).fitted.scores(queries).argmax(axis=1)] == truth
        accepted, far = (support.familiarity.of(each) >= DEFAULT_STRICTNESS for each in (queries, unrelated))
        parts = best[known], (best & accepted)[known], accepted[known], ~accepted[strangers], ~far
        rows.append([part.mean() for part in parts])
    return 100 * np.mean(rows, axis=0)


def main(model="default", *names):
    print("| Set | Ways, shots | `best` is right | `label` is right | Accepted | Similar refused | Unrelated refused |")
    for name in names or SETS:
        for ways, shots in TRIALS.get(name, ((3, 1), (3, 5))):
            figures = " | ".join(f"{figure:.1f}" for figure in trial(model, name, ways, shots))
            print(f"| {name} | {ways}, {shots} | {figures} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        main(*sys.argv[1:])
