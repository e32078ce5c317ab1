"""Movements in a continuous stream, taught from three takes. Usage: movements.py finger|arms RATE

The clips are shuffled and joined, and the landmarks are followed through the whole. Each set of takes is then tried on
that stream: as it is, and with each clip's last landmarks held for a second, as when a person pauses.
"""

import sys

import numpy as np

from fewcam.core.backbones.model import load_model
from fewcam.core.data.examples import Example
from fewcam.core.pictures.region import Region
from fewcam.core.pictures.video import video_frames
from fewcam.core.project.contents import TaughtClass
from fewcam.core.tasks.moves.learner import longest_trail
from fewcam.core.tasks.moves.matching import Matcher, Take
from fewcam.core.tasks.moves.spotting import Spotter
from fewcam.core.tasks.moves.trail import Sighting, Trail
from helpers.data import data

OTHER = "unclassified"
SETS = {"finger": ("hands", [["000", "001", "002"], ["005", "006", "007"]]), "arms": ("body", [["P1"], ["P2"], ["P3"]])}


def followed(landmarker, files, rate):
    """By file, the sightings in each frame."""
    stream, figures, step = {}, None, 0
    for file in files:
        stream[file] = []
        for frame in video_frames(file):
            if (due := int((frame.time + frame.seconds) * rate + 0.5) - len(stream[file])) > 0:
                figures = landmarker.track(frame.pixels, figures, step := step + 1)
                stream[file] += [list(map(Sighting.of, figures))] * due
    return stream


def matcher_of(trails):
    takes = {}
    for file, arrays in trails.items():
        if take := Take.of(Trail(*arrays)):
            takes.setdefault(file.parent.name, []).append(take)
    return Matcher([(TaughtClass(at, name, ()), some) for at, (name, some) in enumerate(takes.items(), 1)])


def end_of(frames):
    """The first frame from which the figure stays within a twentieth of its reach from where it ends."""
    seen = [at for at, figures in enumerate(frames) if figures]
    away = np.array([np.linalg.norm(frames[at][0].points - frames[seen[-1]][0].points) for at in seen])
    return seen[np.flatnonzero(away > away.max() / 20)[-1] + 1]


def events(matcher, stream, rate, pause):
    """By file, each event's label, with its frame in that file. It belongs to the clip in which most of it lay."""
    places = [(file, at) for file, frames in stream.items() for at in range(len(frames) + pause * rate)]
    spotter, found = Spotter(), {file: [] for file in stream}
    for now, (file, at) in enumerate(places):
        figures = stream[file][min(at, len(stream[file]) - 1)]
        if (made := spotter.update(now / rate, figures, matcher, 0.5, now == len(places) - 1)) and made.accepted:
            owner, since = places[middle := round((made.start + 3 * made.end) / 4 * rate)]
            found[owner].append((made.match.taught.name, since + now - middle))
    return found


def report(stream, teachers, rate):
    for pause in (0, 1):
        right, delays, false, minutes = [], [], 0, 0
        for trails in teachers:
            for file, found in events(matcher_of(trails), stream, rate, pause).items():
                if file.parent.name == OTHER:
                    false, minutes = false + len(found), minutes + len(stream[file]) / rate / 60
                elif file not in trails:
                    right.append([label for label, _ in found] == [file.parent.name])
                    delays += [(found[0][1] - end_of(stream[file])) / rate] if right[-1] else []
        print(
            f"{rate} frames a second, pauses of {pause} s: one right event for {sum(right)} of {len(right)};",
            f"{false} false events in {minutes:.1f} minutes; median delay {np.median(delays):.2f} s,",
            f"and {100 * np.mean(np.array(delays) < 0.301):.0f}% within 0.3 s",
        )


def prepared(name, rate):
    model, teachers = SETS[name]
    landmarker, files = load_model(model, "cpu").extractor(1).landmarker, sorted(data("moves", name).glob("*/*.mp4"))
    taught = [[f for f in files if f.name.startswith(tuple(some)) and f.parent.name != OTHER] for some in teachers]
    whole = Region(sides=(1, 1))
    trails = [{file: longest_trail(landmarker, Example("", file).clip(whole)) for file in some} for some in taught]
    return followed(landmarker, np.random.default_rng(0).permutation(files), rate), trails


if __name__ == "__main__":
    report(*prepared(sys.argv[1], int(sys.argv[2])), int(sys.argv[2]))
