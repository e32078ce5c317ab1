"""Finding hands and their 21 landmarks, with MediaPipe's two networks (Zhang et al., 2020)."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ...arrays import Features, Picture
from ...heads.geometry import unit
from .hand import FINGERTIPS, MIDDLE_KNUCKLE, PALM, WRIST, Hand
from .landmarker import Landmarker, anchors, detections
from .light import Looks
from .windows import UP, as_input, cut, in_picture, mirrored, tiles, whole, window

PALM_SIDE, HAND_SIDE = 192, 224

MIN_PALM_SCORES = 0.15, 0.5
"""For the first hand and the second. The landmark network vets each, so the first can be far below MediaPipe's 0.5."""

MIN_HINTS = 0.05, 0.5
"""The same where palms score low: in grey, and when they are far."""

WEAK_PALM = 0.25
"""Below this score, the landmark network must be sure."""

FAINT, POSSIBLE, LIKELY, SURE, CERTAIN = 0.1, 0.5, 0.7, 0.9, 0.96
"""Levels of the landmark network's confidence. An ear or a chin often seems likely to be a hand, and seldom certain."""

CLOSE_WINDOWS = (1.5, 0), (1.2, -60), (1.2, 60), (1.1, 0), (1.2, 180)
"""Zooms and turns in degrees, at which the landmark network looks for a hand that fills the picture."""

MIN_SECOND_SIZE = 0.5
"""A hand that is smaller than this share of the other belongs to a bystander."""

FAR_SIZE = 0.15
"""Of the picture's shorter side. The palm network places a smaller hand badly, and misses another beside it."""

SEARCH_EVERY = 4
"""While a stream follows a hand, only one frame in so many is searched for another."""

_ANCHORS = anchors(PALM_SIDE, [(24, 2), (12, 6)])

Hands = tuple[Hand, ...]
Search = Callable[[], Hands]


class Guess(NamedTuple):
    window: Features
    needed: float = LIKELY
    """The score that a hand in it must reach."""


class HandLandmarker(Landmarker[Hand]):
    """It gives two hands at most."""

    def _find(self, picture: Picture) -> Hands:
        looks = Looks(picture)
        found = _first([*self._usual(looks), *self._close(looks)])
        return found or _largest(hand for search in self._far(picture) for hand in search())

    def _follow(self, picture: Picture, previous: Hands, step: int) -> Hands:
        looks = Looks(picture)
        usual = self._usual(looks)
        if not previous:
            rare = [*self._close(looks), *self._far(picture)]
            return _first([usual[step % len(usual)], rare[step % len(rare)]])
        if step % SEARCH_EVERY:
            return self._followed(looks, previous) or _first(usual[:2])
        turn = step // SEARCH_EVERY
        if turn % 2 and _is_far(previous[0], picture):
            far = self._far(picture)
            found = far[turn // 2 % len(far)]()
        elif len(found := usual[0]()) >= len(previous):
            return found
        # A window that a hand has left may hold on to the face behind it, so it is checked like a new one.
        guesses = [Guess(_window_around(hand)) for hand in previous]
        return _largest([*found, *(self._vetted(picture, guesses) or self._vetted(looks.grey, guesses))])

    def _followed(self, looks: Looks, previous: Hands) -> Hands:
        hands = []
        for affine in map(_window_around, previous):
            if (hand := self._mark(looks.plain, affine)).score < LIKELY:
                hand = max(hand, self._mark(looks.grey, affine), key=lambda each: each.score)
            hands += [hand] * (hand.score >= POSSIBLE)
        return _largest(hands)

    def _usual(self, looks: Looks) -> list[Search]:
        """The palm network wants a margin around a large hand. A dark hand, or one before strong colours, shows better
        in grey or with its shadows lifted.
        """

        def search(pixels: Picture, zoom: float, min_scores: Iterable[float] = MIN_PALM_SCORES) -> Hands:
            return self._vetted(pixels, self._palms(pixels, whole(pixels, zoom, PALM_SIDE), min_scores))

        return [
            lambda: search(looks.plain, 1.4),
            lambda: search(looks.grey, 1.4, MIN_HINTS),
            lambda: search(looks.plain, 1),
            lambda: search(looks.lifted, 1),
        ]

    def _close(self, looks: Looks) -> list[Search]:
        """For hands that the palm network misses, because they fill the picture or are lit in a strong colour."""
        size = np.array(looks.plain.shape[1::-1])

        def by_palm(zoom: float) -> Hands:
            pixels = looks.balanced
            return self._vetted(pixels, self._palms(pixels, whole(pixels, zoom, PALM_SIDE)), CERTAIN)

        def directly(zoom: float, degrees: float) -> Hands:
            up = np.array([np.sin(np.radians(degrees)), -np.cos(np.radians(degrees))])
            return self._vetted(looks.balanced, [Guess(window(size / 2, zoom * size.min(), up, HAND_SIDE))], CERTAIN)

        return [partial(by_palm, 2.2), partial(by_palm, 1.2), *(partial(directly, *each) for each in CLOSE_WINDOWS)]

    def _far(self, picture: Picture) -> list[Search]:
        def search(tile: Features) -> Hands:
            guesses = list(self._palms(picture, tile, MIN_HINTS))
            if (hands := self._vetted(picture, guesses, CERTAIN)) or not guesses:
                return hands
            centre = guesses[0].window @ [HAND_SIDE / 2, HAND_SIDE / 2, 1]
            closer = window(centre, PALM_SIDE * tile[0, 0] / 2, UP, PALM_SIDE)
            return self._vetted(picture, self._palms(picture, closer), CERTAIN)

        return [partial(search, tile) for tile in tiles(picture, PALM_SIDE)]

    def _vetted(self, picture: Picture, guesses: Iterable[Guess], least: float = LIKELY) -> Hands:
        """Each window closes in on what it holds, which must then reach the needed score in a mirror too.

        The more guesses a search makes, the higher is its `least`.
        """
        hands = []
        for affine, needed in guesses:
            hand, needed = self._mark(picture, affine), max(needed, least)
            if hand.score >= CERTAIN > needed and not _is_far(hand, picture):
                hands.append(hand)
                continue
            if hand.score >= FAINT:
                hand = self._mark(picture, affine := _window_around(hand))
            if POSSIBLE <= hand.score < needed:
                hand = self._mark(picture, affine := _window_around(hand))
            tips = hand.landmarks[list(FINGERTIPS), :2]
            if (tips != tips.clip(0, picture.shape[1::-1])).any():  # The streaks that pad a window look like fingers.
                needed = max(needed, SURE)
            if hand.score >= needed and self._mark(picture, mirrored(affine, HAND_SIDE)).score >= needed:
                hands.append(hand)
        return _largest(hands)

    def _palms(
        self, picture: Picture, affine: Features, min_scores: Iterable[float] = MIN_PALM_SCORES
    ) -> Iterator[Guess]:
        """The surest comes first."""
        outputs = self._detector(as_input(cut(picture, affine, PALM_SIDE)))
        for score, size, points in detections(outputs, _ANCHORS, min_scores):
            centre, wrist, knuckle = in_picture(points[[0, 1, 3]], affine)
            size, up = size * affine[0, 0], unit(knuckle - wrist)
            yield Guess(
                window(centre + size * up / 2, 2.6 * size, up, HAND_SIDE), SURE if score < WEAK_PALM else LIKELY
            )

    def _mark(self, picture: Picture, affine: Features) -> Hand:
        points, presence, handedness, pose = self._marker(as_input(cut(picture, affine, HAND_SIDE)))
        landmarks = in_picture(points.reshape(21, 3), affine)
        return Hand(landmarks, pose.reshape(21, 3), handedness.item() > 0.5, presence.item())


def _window_around(hand: Hand) -> Features:
    """As MediaPipe tracks: twice the upright box around the palm and the joints nearest to it."""
    points = hand.landmarks[:, :2]
    up = unit(points[MIDDLE_KNUCKLE] - points[WRIST])
    axes = np.array([[-up[1], up[0]], -up])
    turned = points[[*PALM, 1, 2, 3, 6, 10, 14, 18]] @ axes.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    return window((low + high) / 2 @ axes + 0.1 * (high - low)[1] * up, 2 * (high - low).max(), up, HAND_SIDE)


def _is_far(hand: Hand, picture: Picture) -> bool:
    return hand.size < FAR_SIZE * min(picture.shape[:2])


def _first(searches: Iterable[Search]) -> Hands:
    return next(filter(None, (search() for search in searches)), ())


def _largest(hands: Iterable[Hand]) -> Hands:
    ordered = sorted(hands, key=lambda hand: -hand.size)
    return (*ordered[:1], *(other for other in ordered[1:] if _is_second(other, ordered[0])))[:2]


def _is_second(other: Hand, first: Hand) -> bool:
    apart = np.linalg.norm(other.landmarks[:, :2] - first.landmarks[:, :2], axis=1).mean()
    return other.size >= MIN_SECOND_SIZE * first.size and bool(apart > first.size / 4)
