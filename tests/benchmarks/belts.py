"""One answer for each object, on composed belts and on the reference videos. Usage: belts.py [belts] [kinds] [video]"""

import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np
from detection import VIDEO_STRIDE, bottles_in, fitted_project

from fewcam.core import open_project
from fewcam.core.events.passages import Passages
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.region import Region
from fewcam.core.pictures.video import video_frames
from fewcam.core.results import Prediction, Result
from helpers.belt import HEIGHT, KINDS, WIDTH, Belt
from helpers.data import data, photographs, reference_photographs, ten_products

OBJECTS = 200


def belts(folder):
    products, project, region = ten_products(), open_project(folder / "belt.fewcam"), Region()
    for name in products[:8]:
        stills = [Belt(0).picture([(file, WIDTH / 2, HEIGHT / 2)]) for file in reference_photographs(name)[:5]]
        project.teach(name, *map(region.cut, stills))
    task = fitted_project(project.path).task
    for speed, colour in ((200, (70, 75, 80)), (500, (70, 75, 80)), (350, (150, 160, 140))):
        belt, counter = Belt(speed, colour), Passages(region)
        files = [
            reference_photographs(products[at])[belt.chance.integers(5, 20)]
            for at in belt.chance.integers(10, size=OBJECTS)
        ]
        said = [[] for _ in files]
        for frame in belt.frames(files, speed):
            for each in counter.update(frame, Result("", frame.index, Prediction()), task):
                # A message is for the object that is nearest to a point a little past the middle.
                places = belt.starts + speed * frame.time
                said[np.abs(places - WIDTH / 2 - 70).argmin()].append(each.prediction.label)
        truths = [file.parent.name if file.parent.name in products[:8] else None for file in files]
        still = [
            task.predict(Frame(belt.picture([(file, WIDTH / 2, HEIGHT / 2)]), "", 0), region).prediction.label
            for file in files
        ]
        right = [some[:1] == [truth] for some, truth in zip(said, truths, strict=True)]
        print(
            f"{speed} px/s on {colour}: {sum(map(len, said))} messages for {OBJECTS} objects,",
            f"exactly one for {100 * np.mean([len(some) == 1 for some in said]):.1f}%;",
            f"right label {100 * np.mean(right):.1f}%,",
            f"held still {100 * np.mean(np.array(still, object) == np.array(truths, object)):.1f}%",
            flush=True,
        )


def kinds(folder):
    """Six objects in each run. The seeds were not used while the rules were made."""
    names, region = ("Lime", "Vine-Tomato"), Region()
    files = [photographs(name)[at] for at in (6, 7) for name in (*names, "Garlic")]
    for number, (kind, looks) in enumerate(KINDS.items()):
        project = open_project(folder / f"{number}.fewcam", model="fast", crops=1)
        for shift, name in enumerate(names):
            places = zip(photographs(name), range(160 + shift, 250, 20), range(130, 180, 10), strict=False)
            project.teach(name, *(region.cut(Belt(0, **looks).picture([place])) for place in places))
        task, counts = fitted_project(project.path).task, []
        for seed, (speed, rate, first) in enumerate(((400, 15, None), (450, 6, None), (350, 10, 190)), 1000):
            counter, frames = Passages(region), Belt(seed, **looks).frames(files, speed, rate, first)
            counts.append(sum(len(counter.update(each, Result("", each.index, Prediction()), task)) for each in frames))
        print(f"{kind}: {counts[:2]} messages, and {counts[2]} with the first in view at the start", flush=True)


def video(folder):
    frames = list(itertools.islice(video_frames(data("video", "bottle-detection.mp4")), 0, None, VIDEO_STRIDE))
    open_project(folder / "finds.fewcam").teach_boxes(
        frames[0].pixels, [("bottle", box) for box in bottles_in(frames[0].pixels)]
    )
    open_project(folder / "names.fewcam").teach("bottle", frames[0].pixels)
    for name in ("finds", "names"):
        task, whole = fitted_project(folder / f"{name}.fewcam").task, Region(sides=(1, 1))
        stream, counter = task.open_stream(), Passages(whole)
        times = [
            round(frame.time, 1) for frame in frames for _ in counter.update(frame, stream.update(frame, whole), task)
        ]
        print(f"A project that {name}: messages at {times} s")
    counts = [(round(frame.time, 1), len(boxes)) for frame in frames if (boxes := bottles_in(frame.pixels)) is not None]
    print(
        "Bottles in view, after each time that the hand was:",
        [now for last, now in itertools.pairwise(counts) if now[0] > last[0] + 0.3],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or ("belts", "kinds", "video"):
            globals()[part](Path(scratch))
