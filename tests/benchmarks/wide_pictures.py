"""Both layouts of crops on pictures that are not square, composed from photographs that had no part in the choice."""

import itertools
import random
from dataclasses import replace

import numpy as np
from PIL import Image, ImageOps

from fewcam.core import FeatureSet, Plan, evaluate
from fewcam.core.backbones.model import load_model
from helpers.data import data

WIDE, PICTURES = (640, 360), 11
chance, noise = random.Random(1), np.random.default_rng(1)


def photograph(*folder):
    return Image.open(chance.choice(sorted(data(*folder).rglob("*.[jp][pn]g")))).convert("RGB")


def as_a_camera_sees(picture):
    left, top = chance.randrange(10), chance.randrange(10)
    pixels = np.asarray(picture.crop((left, top, left + WIDE[0] - 10, top + WIDE[1] - 10))) * chance.uniform(0.7, 1.2)
    return (pixels + noise.normal(0, 3, pixels.shape)).clip(0, 255).astype(np.uint8)


def gates(folder, left, busy):
    scene, gate = photograph(*folder).resize(WIDE), photograph("objects", "grocery").resize((128, 260))
    for shut, _ in itertools.product((0, 1), range(PICTURES)):
        picture = scene.copy()
        if shut:
            picture.paste(gate, (left, 60))
        if busy:
            passing = photograph("objects", "grocery").resize((110, 110))
            picture.paste(passing, (chance.randrange(175, 375), chance.randrange(25, 225)))
        yield str(shut), as_a_camera_sees(picture)


def dogs_amid_clutter(size):
    for folder in sorted(data("objects", "eth80-dogs").iterdir()):
        for path in chance.sample(sorted(folder.iterdir()), PICTURES):
            picture, side = photograph("scenes").resize(size), min(size)
            picture.paste(ImageOps.fit(Image.open(path), (side, side)), ((size[0] - side) // 2, (size[1] - side) // 2))
            yield folder.name, np.asarray(picture)


def accuracy(model, labelled):
    labels, pictures = zip(*labelled, strict=True)
    crops = tuple(map(np.stack, zip(*(model.embed(picture, range(8)).views for picture in pictures), strict=True)))
    features = replace(FeatureSet.of([view.mean(axis=1) for view in crops], labels), crops=crops)
    plan = Plan(ways=min(len(set(labels)), 5), shots=5, queries=PICTURES - 5, episodes=200)
    return evaluate(features, ["fusion"], plan).accuracy["fusion"].mean


if __name__ == "__main__":
    places = list(itertools.product([("scenes", "nuts"), ("rooms", "b"), ("parts", "cookies", "train")], (0, 512)))
    trials = {
        "A gate in the outer fifth": [list(gates(*place, busy=False)) for place in places],
        "The same, with things passing": [list(gates(*place, busy=True)) for place in places],
        "A centred object, 16:9": [list(dogs_amid_clutter(WIDE))],
        "A centred object, 3:4": [list(dogs_amid_clutter((360, 480)))],
    }
    model = load_model("default", "cpu")
    for title, sets in trials.items():
        print(title, f"{np.mean([accuracy(model, each) for each in sets]):.1f}", flush=True)
