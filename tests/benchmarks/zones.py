"""Zones on 40 parking bays. Usage: zones.py [accuracy] [other-frames] [blocked] [speed]"""

import itertools
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from detection import fitted_project
from PIL import Image

from fewcam.core import open_project
from fewcam.core.data.annotations.data_set import annotated_pictures
from fewcam.core.data.annotations.outlines import labelled_zones
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.opencv import cv2
from fewcam.core.pictures.stills import read_picture
from fewcam.core.pipeline import Pipeline
from fewcam.core.results import Form
from helpers.command import fewcam, json_lines
from helpers.data import data, reference_photographs, ten_products

OTHER_FRAMES = "2013-02-22_07_10_01", "2013-03-09_11_20_06", "2013-04-15_07_15_01"


def bays(name):
    return data("zones", "bays", name)


def labelled():
    return {each.path.stem: labelled_zones(each) for each in annotated_pictures(bays("test"), print)}


def accuracy(project):
    figures = json.loads(fewcam("evaluate", project, bays("test"), "--json").stdout)
    print(f"Each picture alone: label {figures['label_accuracy']:.1f}% of {figures['shapes']} bays")
    in_turn(project)


def in_turn(project):
    truths = {name: [label for label, _ in shapes] for name, (_, shapes) in labelled().items()}
    lines = json_lines(fewcam("predict", project, bays("test"), "--json").stdout)
    for key in "label", "best":
        said = {Path(line["source"]).stem: [zone[key] for zone in line["zones"].values()] for line in lines}
        print(f"Test days in turn: {key} {100 * np.mean([np.equal(said[at], truths[at]) for at in truths]):.1f}%")
    lines = json_lines(fewcam("predict", project, bays("empty-day"), "--json").stdout)
    for key in "label", "best":
        states = [["free"] * 40] + [[zone[key] for zone in line["zones"].values()] for line in lines]
        changes = sum(np.not_equal(*pair).sum() for pair in itertools.pairwise(states))
        print(f"Empty day: {changes} changes of {key} in {len(lines)} pictures")


def other_frames(project):
    """Taught from one of the test pictures in place of the usual one."""
    pictures = labelled()
    for name in OTHER_FRAMES:
        picture, shapes = pictures[name]
        zones = {zone.name: 100 * np.ravel(zone.points) for _, zone in shapes}
        other = open_project(project.with_name(f"{name}.fewcam"), zones=zones)
        for state in "free", "taken":
            other.teach(state, *(zone.region.cut(picture) for label, zone in shapes if label == state))
        print(name)
        in_turn(other.path)


def blocked(project):
    fitted, picture = fitted_project(project), read_picture(bays("test") / "2013-03-09_09_30_04.jpg")
    covered, files = picture.copy(), [file for name in ten_products() for file in reference_photographs(name)[:4]]
    for zone, file in zip(fitted.watch.zones, files, strict=True):
        left, top, width, height = zone.region.box(*picture.shape[1::-1])
        covered[top : top + height, left : left + width] = Image.open(file).convert("RGB").resize((width, height))
    noise = np.random.default_rng(0).normal(0, 3, picture.shape)
    for name, pixels in {
        "Clear": picture,
        "A grocery over each bay": covered,
        "A close-up over the lens": np.asarray(Image.open(files[0]).convert("RGB").resize(picture.shape[1::-1])),
        "Dark": (0.02 * picture + noise).clip(0, 255).astype(np.uint8),
        "Glare": np.full_like(picture, 250),
        "Misted": cv2.GaussianBlur(picture, (0, 0), 15),
    }.items():
        zones = Pipeline(Form()).predict(Frame(pixels, ""), fitted.task, fitted.watch).prediction.zones
        print(f"{name}: {sum(each.label is None for each in zones.values())} of {len(zones)} unknown")


def speed(project):
    fitted, pipeline, chance = fitted_project(project), Pipeline(Form()), np.random.default_rng(0)
    files = sorted(bays("test").glob("*.jpg"))
    pair = [read_picture(file) for file in (files[0], files[-1])]
    noisy = [(pair[1] + chance.normal(0, 3, pair[1].shape)).clip(0, 255).astype(np.uint8) for _ in range(11)]
    indexes = itertools.count()
    for name, pictures in ("Every zone changes", pair * 6), ("Only the sensor's noise changes", noisy):
        seconds = []
        for picture in pictures:
            started = time.perf_counter()
            pipeline.update(Frame(picture, "", next(indexes)), fitted.task, fitted.watch)
            seconds.append(time.perf_counter() - started)
        middle, most = 1000 * statistics.median(seconds[1:]), 1000 * max(seconds[1:])
        print(f"{name}: {middle:.0f} ms for 40 zones, and at most {most:.0f}")


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "other-frames": other_frames, "blocked": blocked, "speed": speed}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bays.fewcam")
        print(fewcam("teach", path, bays("shots"), "--as-zones").stdout)
        for part in sys.argv[1:] or parts:
            parts[part](path)
