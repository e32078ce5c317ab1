"""What `fewcam benchmark` cannot measure: bursts of webcam frames, cuts in a video, and learning by watching."""

import contextlib
import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np

from fewcam.core import Plan, sample_episodes
from fewcam.core.backbones.cropping import Cropping
from fewcam.core.backbones.model import load_model
from fewcam.core.benchmark.extraction import extract
from fewcam.core.benchmark.inputs import open_data
from fewcam.core.benchmark.selection import Selection
from fewcam.core.classifier.classifier import Classifier
from fewcam.core.classifier.pseudo_labels import MAX_ADOPTED, POOL_SIZE, pseudo_label
from fewcam.core.classifier.shots import Shots
from fewcam.core.heads.fusion import Fusion
from fewcam.core.pictures.video import video_frames
from fewcam.core.progress import silent
from helpers.data import data, fruit_frames, reference_photographs, ten_products, write_video
from helpers.features import stream_answers

OBJECTS = ("grocery", "eth80-cups", "eth80-dogs", "sign-digits")
SCENE_FRAMES, WATCHED_EPISODES = 20, 25


def features_of(model, folder):
    with contextlib.ExitStack() as keep:
        classes = open_data(folder, Selection(), keep, sys.exit, silent).content
        return extract(classes, model, Cropping(8), "", sys.exit, silent).features


def taught(features, own, adopted=()):
    """`own` and `adopted` hold the rows of each class."""
    rounds = min(map(len, adopted), default=0)
    parts = own, [rows[:rounds] for rows in adopted], [rows[rounds:] for rows in adopted]
    rows, labels = np.array([(row, at) for part in parts for at, some in enumerate(part) for row in some]).T
    support = Shots(
        names=tuple(map(str, range(len(own)))),
        views=tuple(view[rows] for view in features.views),
        membership=np.eye(len(own), dtype=np.float32)[labels],
        crops=tuple(view[rows] for view in features.crops),
        adopted=sum(map(len, adopted)),
        waiting=sum(map(len, parts[2])),
    )
    return Classifier(Fusion(), support)


def frames(features, rows):
    return [tuple(view[[row]] for view in features.views) for row in rows]


def bursts(model, folder):
    features = features_of(model, fruit_frames(folder / "fruit", lambda number: number < 10 or number % 4 == 0))
    for at, name in enumerate(features.classes):
        others = features.rows_of_classes
        strangers = others.pop(at)
        classifier = taught(features, [rows[:10] for rows in others])
        later = np.concatenate([rows[10:] for rows in others])
        known, unknown = ([classifier.predict(f).label for f in frames(features, rows)] for rows in (later, strangers))
        print(f"{name} untaught: {1 - known.count(None) / len(known):.1%} accepted", end=", ")
        print(f"{unknown.count(None) / len(unknown):.1%} rejected", flush=True)


def cuts(model, folder):
    """Each product's sixth and seventh photograph in turn, swaying, with its first five taught."""
    features, products = features_of(model, data("objects", "grocery")), ten_products()
    classifier = taught(features, [features.rows_of_classes[features.classes.index(name)][:5] for name in products])
    files = [reference_photographs(name)[at] for at in (5, 6) for name in products]
    pictures = (
        frame.pixels[:, 140:500] for frame in video_frames(write_video(folder / "cuts.avi", files, SCENE_FRAMES))
    )
    labels = [answer.label for answer in stream_answers(model, classifier, pictures)]
    scenes = [labels[at : at + SCENE_FRAMES] for at in range(0, len(labels), SCENE_FRAMES)]
    final = [SCENE_FRAMES + 1 - len(list(next(itertools.groupby(scene[::-1]))[1])) for scene in scenes]
    print("The answer from which each scene's label stays:", final, flush=True)


def watching(model):
    """Each class shows one pool of other pictures, again and again. Further pictures are then judged."""
    sets = [features_of(model, data("objects", name)) for name in OBJECTS]
    for shots in (1, 5):
        gains = []
        for features in sets:
            (block,) = sample_episodes(features, Plan(ways=3, shots=shots, episodes=WATCHED_EPISODES))
            for support, queries, truth in zip(block.support, block.queries, block.truth, strict=True):
                own, shown, adopted = support.reshape(3, -1), [queries[truth == at] for at in range(3)], [[], [], []]
                before = after = taught(features, own)
                for rows in shown * MAX_ADOPTED:
                    if chosen := pseudo_label(after, frames(features, rows[:POOL_SIZE])):
                        adopted[int(chosen[1])].append(rows[chosen[0]])
                        after = taught(features, own, adopted)
                asked = [
                    (frame, str(at)) for at, rows in enumerate(shown) for frame in frames(features, rows[POOL_SIZE:])
                ]
                gains.append(
                    np.mean([int(after.predict(f).best == n) - (before.predict(f).best == n) for f, n in asked])
                )
        interval = 1.96 * np.std(gains) / len(gains) ** 0.5
        print(f"Watching, {shots}-shot: {100 * np.mean(gains):+.1f} ± {100 * interval:.1f} points", flush=True)


if __name__ == "__main__":
    loaded = load_model("default", "cpu")
    with tempfile.TemporaryDirectory() as scratch:
        cuts(loaded, Path(scratch))
        bursts(loaded, Path(scratch))
    watching(loaded)
