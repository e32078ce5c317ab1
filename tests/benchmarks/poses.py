"""The model `body`, on other people and on a stream. Usage: poses.py [people] [speed]."""

import itertools
import sys
import time
from dataclasses import replace

import numpy as np
from places import WHOLE, rates, show, taught
from threadpoolctl import threadpool_limits

from fewcam.core.backbones.model import load_model
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.stills import read_picture
from fewcam.core.pictures.video import video_frames
from helpers.data import data
from helpers.people import at_a_desk, beside, poses_of, yoga


def people():
    """One person teaches one shot of each pose, and the others are classified in each of their three takes."""
    landmarker, bystander = load_model("body", "cpu").extractor(1).landmarker, read_picture(yoga("goddess")[0])
    poses = {person: [poses_of(person, take) for take in (1, 2, 3)] for person in ("P1", "P2", "P3")}
    changes = {
        "as they are": lambda picture: picture,
        "cut off above the hips": lambda picture: at_a_desk(landmarker, picture),
        "beside a bystander": lambda picture: beside(picture, bystander),
    }
    for title, change in changes.items():
        queries = {who: [(name, change(p)) for take in poses[who] for name, p in take.items()] for who in poses}
        fitted = {who: taught("body", {name: [p] for name, p in queries[who][:4]}) for who in poses}
        rows = [
            rates([(name, fitted[a].predict(Frame(p, ""), WHOLE).prediction) for name, p in queries[b]], poses[a][0])
            for a, b in itertools.permutations(poses, 2)
        ]
        show(f"body, {title}", rows)


def speed():
    fitted = taught("body", {name: [picture] for name, picture in poses_of("P1").items()})
    stream = replace(fitted, extractor=load_model("body", "cpu").extractor(4)).open_stream()
    frames = list(video_frames(data("moves", "arms", "A1", "P1T1.mp4")))[20:-20]
    for title, some in (("one person", frames), ("nobody", [replace(f, pixels=f.pixels[250:, 420:]) for f in frames])):
        started = time.perf_counter()
        for index, frame in enumerate(some):  # They sway, since no network runs on a scene that is still.
            stream.update(Frame(np.roll(frame.pixels, 4 * abs(index % 10 - 5), axis=1), "", index), WHOLE)
        print(f"body, {title}: {len(some) / (time.perf_counter() - started):.1f} answers a second", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):  # As in the window.
        for experiment in sys.argv[1:] or ["people", "speed"]:
            globals()[experiment]()
