"""From a project's takes to its movements."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from ...backbones.embedding import Extractor
from ...backbones.landmarks.landmarker import Landmarker
from ...pictures.clip import Clip
from ...project.contents import Contents
from ...text import listed
from ..interface import Arrays, FitOptions, Step, SupportSet
from .matching import Matcher, Take
from .stream import Movements, landmarker_of
from .trail import Follower, Sighting, Trail


def _key(extractor: Extractor) -> str:
    return f"take-v1 {extractor.key}"


def plan(contents: Contents, extractor: Extractor) -> Mapping[int, Sequence[Step]]:
    steps = [{_key(extractor): partial(longest_trail, landmarker_of(extractor))}]
    return dict.fromkeys(contents.shot_ids, steps)


def longest_trail(landmarker: Landmarker, clip: Clip) -> Arrays:
    """The fields of a `Trail`, which are empty if nothing is seen."""
    trail = max(_trails(landmarker, clip), key=lambda each: len(each.times), default=None)
    return (trail.times, trail.places, trail.sizes, trail.unseen) if trail else (np.zeros(0),) * 4


def _trails(landmarker: Landmarker, clip: Clip) -> Iterator[Trail]:
    """A take need not keep up with a camera, so a lost figure gets the whole search."""
    follower, figures = Follower(), ()
    for at, time in enumerate(clip.times):
        figures = landmarker.track(clip.picture(at), figures or None, at)
        follower.add(time, list(map(Sighting.of, figures)))
        if trail := follower.trail:
            yield trail


class MovesLearner:
    def __init__(self) -> None:
        self._takes: dict[tuple[int, str], Take | None] = {}

    def fit(self, support: SupportSet, options: FitOptions) -> Movements:
        key, classes, useless = _key(support.extractor), [], []
        for entry in support.contents.classes:
            takes = []
            for at, shot in enumerate(entry.shots, 1):
                if (shot.id, key) not in self._takes and (arrays := support.arrays(shot.id, key)):
                    self._takes[shot.id, key] = Take.of(Trail(*arrays))
                if take := self._takes.get((shot.id, key)):
                    takes.append(take)
                elif (shot.id, key) in self._takes and not entry.background:
                    useless.append(f"take {at} of “{entry.name}”")
            classes += [(entry, takes)] if takes else []
        numbers = {
            entry.name: entry.number for entry in support.contents.classes if entry.shots and not entry.background
        }
        note = (
            f"Left out, because nothing is seen to move: {listed(useless, 5)}. "
            "The model hands follows a hand, and the model body a whole person."
        )
        matcher = Matcher(classes) if classes else None
        return Movements(support.extractor, matcher, numbers, options.strictness, note if useless else None)
