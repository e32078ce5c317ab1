"""Counting at a line. Usage: crossings.py [boxes] [detector] [videos]

`boxes` runs the tracker alone on composed belts, `detector` the whole pipeline on composed belts of photographed nuts,
and `videos` the same on the reference videos.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

from fewcam.core import open_project
from fewcam.core.pictures.video import video_frames
from helpers.data import data
from helpers.traffic import KINDS, Traffic

PACES = (30, 0.25), (30, 2), (15, 0.7), (8, 1.5), (4, 1), (4, 2)
"""Answers in a second, and lengths between two answers."""
SEEDS = range(200, 202)
"""None of them was used while the tracker was made."""
PACKETS = {100: (204, 254, 48, 28), 184: (242, 278, 54, 34), 318: (176, 240, 66, 50)}
"""By frame. These boxes are model-labelled, by a colour rule that finds what is not green."""
LINE = 50, 0, 50, 100


def boxes(_):
    for name, kind in KINDS.items():
        passed, right, left = np.transpose([Traffic(*pace, **kind).crossings(seed) for pace in PACES for seed in SEEDS])
        print(
            f"{name}: {passed.sum()} crossings, {np.abs(right - passed).sum()} wrong, {left.sum()} backwards",
            flush=True,
        )


def counted(project, timed_pictures):
    stream = project.stream()
    answers = [stream.update(picture, time=time) for picture, time in timed_pictures]
    return dict(sum(map(Counter, answers[-1].crossings.values()), Counter()))


def nut_project(folder):
    project = open_project(folder / "nuts.fewcam", line=LINE)
    project.teach_classes(data("faults", "belt-low-fps", "teach"))
    return project


def detector(folder):
    project, chance, side = nut_project(folder), np.random.default_rng(0), 56
    taught = Image.open(data("faults", "belt-low-fps", "teach", "0.jpg")).convert("RGB")
    nuts = [taught.crop((x - 28, y - 28, x + 28, y + 28)) for x, y in ((70, 70), (240, 140), (400, 200))]
    for rate, step, shake in ((30, 2, 0), (10, 0.8, 6), (4, 2, 0), (4, 1.5, 6)):
        starts, pictures = -side * np.cumsum(chance.uniform(1.1, 2.2, 12)), []
        for index in range(round((300 - starts[-1]) / (step * side)) + 1):
            picture, (right, down) = (
                Image.new("RGB", taught.size, taught.getpixel((5, 5))),
                chance.uniform(-shake, shake, 2),
            )
            for at, start in enumerate(starts):
                picture.paste(nuts[at % 3], (round(start + index * step * side + right), round(107 + down)))
            pictures.append((picture, index / rate))
        print(
            f"12 nuts, {rate} answers a second, step {step}, shake {shake} px:", counted(project, pictures), flush=True
        )


def videos(folder):
    nuts, packets = nut_project(folder), open_project(folder / "packets.fewcam", line=LINE)
    for file in (
        file for name in ("belt-low-fps", "line-jitter") for file in sorted(data("faults", name).glob("*.mp4"))
    ):
        print(file.name, counted(nuts, ((frame.pixels, frame.time) for frame in video_frames(file))), flush=True)
    frames = list(video_frames(data("video", "belt-3-packets.mp4")))
    for index, box in PACKETS.items():
        packets.teach_boxes(frames[index].pixels, [("packet", box)])
    for stride in (5, 1):
        print(
            f"Packets, one frame in {stride}:",
            counted(packets, ((f.pixels, f.time) for f in frames[::stride])),
            flush=True,
        )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("boxes", "detector", "videos"):
        with tempfile.TemporaryDirectory() as scratch:
            globals()[part](Path(scratch))
