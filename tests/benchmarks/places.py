"""Teaching in one place and recognising in another. Usage: places.py [hands] [speed] [rooms] [backgrounds]."""

import functools
import itertools
import random
import statistics
import sys
import time
from dataclasses import replace

import numpy as np
from PIL import Image, ImageOps
from threadpoolctl import threadpool_limits

from fewcam.core.backbones.embedding import Embedding
from fewcam.core.backbones.model import load_model
from fewcam.core.heads.fusion import Fusion
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.miniature import border_of, miniature
from fewcam.core.pictures.region import Region
from fewcam.core.pictures.stills import read_picture
from fewcam.core.project.contents import Contents, Shot, TaughtClass
from fewcam.core.tasks.classify.learner import ClassifyLearner
from fewcam.core.tasks.interface import FitOptions, SupportSet
from helpers.data import data, photographs

WHOLE, SHOTS, DRAWS = Region(sides=(1, 1)), 5, 4
FRAMES_EACH, WARM_UP_EACH = 3, 8
"""A stream holds each picture for so many frames. It is scored after so many pictures of each class: about 3 s."""


@functools.cache
def extractor_of(name):
    """It remembers every picture's crops, which every draw uses again."""
    model, known = load_model(name, "cpu"), {}

    def embed(picture, crops, previous):
        key = picture.ctypes.data  # A stream gets a new view of the same pixels each time.
        if key not in known:
            known[key] = picture, model.embed(picture, range(model.default_crops))
        return Embedding(tuple(view[crops.start : crops.stop] for view in known[key][1].views))

    return replace(model.extractor(model.default_crops), run=embed)


def class_pictures(*folder):
    return {each.name: list(map(read_picture, sorted(each.iterdir()))) for each in sorted(data(*folder).iterdir())}


def taught(model, shots, adapts=True):
    extractor, pictures = extractor_of(model), [picture for some in shots.values() for picture in some]
    ids = itertools.count()
    classes = [
        TaughtClass(at, name, tuple(Shot(next(ids), b"", 0) for _ in shots[name])) for at, name in enumerate(shots)
    ]
    embeddings = {at: extractor.embed(picture, range(extractor.crops)) for at, picture in enumerate(pictures)}
    borders = [border_of(miniature(picture)) for picture in pictures if adapts]
    support = SupportSet(Contents(tuple(classes)), embeddings, extractor, borders)
    return ClassifyLearner().fit(support, FitOptions({"fusion": Fusion()}, "fusion", 0.5))


def rates(answers, names):
    """`best` and `label` on the taught classes, and the share of the others that is refused."""
    known = [(answer.best == truth, answer.label == truth) for truth, answer in answers if truth in names]
    refused = [answer.label is None for truth, answer in answers if truth not in names]
    return [*np.mean(known, axis=0), np.mean(refused) if refused else np.nan]


def streamed(fitted, classes, chance):
    """Class by class, first briefly and then in full."""
    stream, indexes, answers = fitted.open_stream(), itertools.count(), []
    for count in (WARM_UP_EACH, None):
        answers.clear()
        for name in chance.sample(list(classes), len(classes)):
            for picture, _ in itertools.product(classes[name][:count], range(FRAMES_EACH)):
                answers.append((name, stream.update(Frame(picture, "", next(indexes)), WHOLE).prediction))
    return answers


def show(title, rows):
    best, label, refused = 100 * np.mean(rows, axis=0)
    print(f"{title}: best {best:.1f}, label {label:.1f}" + f", refused {refused:.1f}" * bool(refused >= 0), flush=True)


def draws(rooms):
    chance = random.Random(0)
    for (here, there), _ in itertools.product(itertools.permutations(rooms, 2), range(DRAWS)):
        yield here + there, {name: chance.sample(some, SHOTS) for name, some in rooms[here].items()}, chance


def hands():
    rooms = {room: class_pictures("rooms", room) for room in "abce"}
    noise = np.random.default_rng(0)
    changes = {
        "as they are": lambda picture: picture,
        "mirrored": lambda picture: picture[:, ::-1],
        "at a quarter of the light": lambda p: (p / 4 + noise.normal(0, 2, p.shape)).clip(0, 255).astype(np.uint8),
    }
    for title, change in changes.items():
        queries = {r: [(name, change(p)) for name, some in rooms[r].items() for p in some] for r in rooms}
        rows = {}
        for pair, shots, _ in draws(rooms):
            fitted = taught("hands", shots)
            answers = [(name, fitted.predict(Frame(p, ""), WHOLE).prediction) for name, p in queries[pair[1]]]
            rows.setdefault(pair, []).append(rates(answers, shots))
        show(f"hands, stills {title}", [row for some in rows.values() for row in some])
        print("  by pair:", {pair: (100 * np.mean(some, axis=0)[:2]).round().tolist() for pair, some in rows.items()})


def speed():
    """The frames sway, since no network runs on a scene that is still."""
    room = class_pictures("rooms", "a")
    fitted = taught("hands", {name: some[:SHOTS] for name, some in room.items()})
    stream = replace(fitted, extractor=load_model("hands", "cpu").extractor(4)).open_stream()
    frames = [np.asarray(Image.fromarray(picture).resize((612, 612))) for picture in room["paper"][::2]]
    scenes = {
        "one hand": frames,
        "two hands": [np.hstack([frame[::2, ::2], frame[::2, ::-2]]).repeat(2, axis=0) for frame in frames],
        "no hand": [np.asarray(Image.open(photographs("Lime")[0]).convert("RGB").resize((612, 612)))],
    }
    for title, pictures in scenes.items():
        seconds = []
        for index in range(100):
            pixels = np.roll(pictures[index // 10 % len(pictures)], 4 * abs(index % 10 - 5), axis=1)
            started = time.perf_counter()
            stream.update(Frame(pixels, "", index), WHOLE)
            seconds.append(time.perf_counter() - started)
        print(f"hands, {title}: {1 / statistics.mean(seconds):.1f} answers a second", flush=True)


def rooms():
    places = {room: class_pictures("rooms", room) for room in "abc"}
    for title, adapts in (("not adapting", False), ("adapting", True)):
        rows = [
            rates(streamed(taught("default", shots, adapts), places[pair[1]], chance), shots)
            for pair, shots, chance in draws(places)
        ]
        show(f"default, the rooms as streams, {title}", rows)


def backgrounds():
    """Four classes are taught, and a fifth is shown too."""
    chance = random.Random(0)
    files = [min(data("scenes", name, "test").glob("*.jpg")) for name in ("boards", "chess")]
    scenes = [Image.open(file) for file in (*files, min(data("rooms", "b", "rock").iterdir()))]

    def composed(scene, picture):
        whole = ImageOps.fit(scene.convert("RGB"), (320, 320))
        whole.paste(Image.fromarray(picture).resize((192, 192)), (chance.randint(44, 84), chance.randint(44, 84)))
        return np.asarray(whole)

    for objects, chosen in (("grocery", slice(1, None, 7)), ("eth80-cups", slice(4, None))):
        classes = {
            name: chance.sample(some, 15) for name, some in list(class_pictures("objects", objects).items())[chosen]
        }
        places = [
            {name: [composed(scene, each) for each in some] for name, some in classes.items()} for scene in scenes
        ]
        rows = {"same background": [], "new background, not adapting": [], "new background, adapting": []}
        for (here, there), _ in itertools.product(itertools.permutations(places, 2), range(DRAWS)):
            names = chance.sample(list(classes), 5)
            shots = {name: here[name][:SHOTS] for name in names[:4]}
            for row, place, adapts in zip(rows.values(), (here, there, there), (True, False, True), strict=True):
                shown = {name: place[name][SHOTS:] for name in names}
                row.append(rates(streamed(taught("default", shots, adapts), shown, chance), shots))
        for title, row in rows.items():
            show(f"default, {objects}, {title}", row)


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):  # As in the window.
        for experiment in sys.argv[1:] or ["hands", "speed", "rooms", "backgrounds"]:
            globals()[experiment]()
