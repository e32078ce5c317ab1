"""Composed belts for the tracker: small pictures, with the boxes that a fallible detector would find in them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from fewcam.core.events.crossings import Line
from fewcam.core.events.tracker import Tracker
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.opencv import cv2
from fewcam.core.results import FoundObject, Result
from fewcam.core.tasks.detect.detector import FORM

WIDTH, HEIGHT, SIDE = 320, 180, 36


@dataclass(frozen=True)
class Traffic:
    """Distances are in an object's length."""

    rate: float
    step: float
    """Between two answers."""
    count: int = 12
    spacing: tuple[float, float] = (1.15, 3.0)
    lanes: int = 1
    alike: bool = False
    grain: float = 0
    """Of the belt, in levels."""
    full: bool = False
    """Whether the first objects are in view at the start."""
    shake: float = 0
    cover: float = 0
    """The width of something that hides the line."""
    stops: bool = False
    uneven: bool = False
    """Whether answers come at uneven times."""
    bystanders: int = 0
    missed: float = 0.03
    noise: float = 0.04

    def answers(self, seed):
        """Yields each frame with its boxes in pixels. Returns how many objects have crossed the middle."""
        chance = np.random.default_rng(seed)
        starts = (WIDTH if self.full else 0) - SIDE * np.cumsum(chance.uniform(*self.spacing, self.count))
        starts = np.concatenate([starts - SIDE * chance.uniform(0, 1) * lane for lane in range(self.lanes)])
        heights = 30 + 42 * np.repeat(np.arange(self.lanes), self.count)
        looks = chance.uniform(110, 255, (1 if self.alike else len(starts), 3, 3, 3)).astype(np.uint8)
        looks = [cv2.resize(each, (SIDE, SIDE)) for each in looks]
        belt = (70 + self.grain * cv2.resize(chance.normal(size=(45, 250, 3)), (1000, HEIGHT))).astype(np.uint8)
        resting = [(WIDTH * (at + 0.5) / self.bystanders, 155) for at in range(self.bystanders)]
        gone, time, index = 0.0, 0.0, 0
        while starts.min() + gone < WIDTH + SIDE:
            picture, boxes = belt.take(np.arange(WIDTH) - round(gone), axis=1, mode="wrap"), []
            shake, covered = (
                chance.uniform(-1, 1, 2) * self.shake * SIDE,
                WIDTH / 2 + np.array([-0.5, 0.5]) * self.cover * SIDE,
            )
            for at, (x, y) in enumerate([*zip(starts + gone, heights, strict=True), *resting]):
                left, right = max(x - SIDE / 2, 0), min(x + SIDE / 2, WIDTH)
                if right - left < 1:
                    continue
                first, last, origin = round(left), round(right), round(x - SIDE / 2)
                part = looks[at % len(looks)][:, first - origin : last - origin]
                picture[y - SIDE // 2 : y + SIDE // 2, first : first + part.shape[1]] = part
                if self.cover:
                    left, right = (left, min(right, covered[0])) if x < WIDTH / 2 else (max(left, covered[1]), right)
                if right - left > 0.4 * SIDE and chance.random() > self.missed:
                    box = np.array([left, y - SIDE / 2, right, y + SIDE / 2]) + np.tile(shake, 2)
                    boxes.append(box + chance.normal(0, self.noise * SIDE, 4) * [left > 0, 1, right < WIDTH, 1])
            picture[:, round(covered[0]) : round(covered[1])] = 30
            picture = cv2.warpAffine(picture, np.c_[np.eye(2), shake], (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
            yield Frame(picture, "belt", index, taken=time), np.reshape(boxes, (-1, 4)).clip(0, [WIDTH, HEIGHT] * 2)
            share = chance.uniform(0.5, 1) if self.uneven else 1
            gone += share * self.step * SIDE * (not self.stops or index % 12 < 8)
            time, index = time + share / self.rate, index + 1
        return int((starts < WIDTH / 2).sum())

    def crossings(self, seed):
        """Returns the right number, and those that were counted to the right and to the left."""
        answers, counter = self.answers(seed), BoxCounter()
        while True:
            try:
                counter.update(*next(answers))
            except StopIteration as end:
                return end.value, counter.crossed["right"], counter.crossed["left"]


class BoxCounter:
    """A tracker, and a line down the middle."""

    def __init__(self):
        self.tracker, self.line, self.crossed = Tracker(), Line((0.5, 0, 0.5, 1), WIDTH / HEIGHT), Counter()
        self.classes = Counter()

    def update(self, frame, boxes, numbers=None):
        """Returns the boxes' track numbers."""
        corners = np.reshape(boxes, (-1, 4)) / (frame.size * 2)
        tracks = self.tracker.update(corners, np.ones(len(corners), bool), frame.time, frame.pixels)
        for track in tracks:
            track.number = track.number or next(self.tracker.numbers)
        objects = tuple(
            FoundObject("", 0.9, frame.pixel_box(track.corners), track.number, number)
            for track, number in zip(tracks, numbers or [1] * len(tracks), strict=True)
        )
        result = Result("belt", frame.index, FORM.prediction(objects=objects), numbers={"a": 1, "b": 2})
        for event in self.line.crossings(frame, result):
            self.crossed[event.direction] += 1
            self.classes[event.number] += 1
        return [track.number for track in tracks]


KINDS = {
    "Uneven gaps": {},
    "Alike and evenly spaced": {"alike": True, "spacing": (1.3, 1.3)},
    "The same, full at the start": {"alike": True, "spacing": (1.3, 1.3), "full": True, "grain": 6},
    "Far apart": {"spacing": (4, 12), "count": 5},
    "Three lanes": {"lanes": 3, "count": 6, "alike": True},
    "A shaking camera": {"shake": 0.2, "grain": 6, "uneven": True},
    "A cover over the line": {"cover": 2},
    "A belt that stops and starts": {"stops": True, "spacing": (1.15, 5)},
    "Six objects that lie beside the belt": {"bystanders": 6, "alike": True},
}
