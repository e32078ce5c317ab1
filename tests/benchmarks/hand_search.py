"""Hands that are far, close or oddly lit, and pictures that have none. Usage: hand_search.py [far] [hard] [none]."""

import sys

import numpy as np
from PIL import Image, ImageOps
from places import WHOLE, class_pictures, taught

from fewcam.core.backbones.model import load_model
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.stills import read_picture
from helpers.data import data
from helpers.people import face_of, poses_of, yoga


def score(title, fitted, queries):
    labels = [(truth, fitted.predict(Frame(picture, ""), WHOLE).prediction.label) for truth, picture in queries]
    right, wrong = sum(a == b for a, b in labels), sum(b not in (a, None) for a, b in labels)
    print(f"{title}: {right} of {len(labels)} right, and {wrong} wrong", flush=True)


def far():
    fitted, tests = taught("hands", class_pictures("faults", "hands-far", "teach")), ("faults", "hands-far", "test")
    score("far", fitted, [(name[-1], each) for name, some in class_pictures(*tests).items() for each in some])


def hard():
    """Three signs are taught, and other photographs of them are changed."""
    office = Image.fromarray(poses_of("P1")["rest"][:170, 420:]).resize((1280, 720))

    def in_the_office(picture):
        scene = office.copy()
        scene.paste(Image.fromarray(picture).resize((120, 120)), (230, 400))
        return np.asarray(scene)

    def close(picture):
        return np.asarray(ImageOps.crop(Image.fromarray(picture), len(picture) // 7).resize((400, 400)))

    changes = {
        "120 px in 1280 × 720": in_the_office,
        "close": close,
        "close, in blue light": lambda picture: (close(picture) * [0.3, 0.5, 1]).astype(np.uint8),
        "close, in green light": lambda picture: (close(picture) * [0.4, 1, 0.4]).astype(np.uint8),
    }
    files = {digit: sorted(data("objects", "sign-digits", digit).iterdir()) for digit in "135"}
    fitted = taught("hands", {digit: list(map(read_picture, some[:5])) for digit, some in files.items()})
    for title, change in changes.items():
        score(title, fitted, [(digit, change(read_picture(f))) for digit, some in files.items() for f in some[-6:]])


def none():
    hands, bodies = (load_model(name, "cpu").extractor(1).landmarker for name in ("hands", "body"))
    offices = [poses_of(person, 2)["rest"] for person in ("P1", "P2", "P3")]
    people = [*offices, *map(read_picture, yoga("warrior2")[12:])]
    groups = {
        "faces": [face_of(bodies, picture, 0.4) for picture in people if bodies.track(picture)],
        "rooms": [part for picture in offices for part in (picture[:, :230], picture[:, 440:], picture[:300])],
        "things and pets": [read_picture(max(each.iterdir())) for each in sorted(data("places", "subjects").iterdir())],
    }
    for title, pictures in groups.items():
        print(f"{title}: a hand in {sum(bool(hands.track(each)) for each in pictures)} of {len(pictures)}", flush=True)


if __name__ == "__main__":
    for experiment in sys.argv[1:] or ["far", "hard", "none"]:
        globals()[experiment]()
