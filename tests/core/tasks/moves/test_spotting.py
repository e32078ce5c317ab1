"""Spotting, on the landmarks of a drawn hand."""

import numpy as np
import pytest

from fewcam.core.project.contents import TaughtClass
from fewcam.core.tasks.moves.matching import Matcher, Take
from fewcam.core.tasks.moves.spotting import Spotter
from fewcam.core.tasks.moves.trail import Follower, Sighting

HAND = np.random.default_rng(0).uniform(-0.5, 0.5, (21, 2))
TURN = np.linspace(0, 2 * np.pi, 40)
WAYS = {
    "left": [(0, 0), (-2, 0)],
    "down": [(0, 0), (0, 2)],
    "corner": [(0, 0), (0, 2), (2, 2)],
    "circle": np.column_stack([np.cos(TURN) - 1, -np.sin(TURN)]),
    "hop": [(0, 0), (0, -2), (0, 0)],
}


class Actor:
    """Collects frames. A stroke starts and ends gently, as a person's does."""

    def __init__(self, rate=30, size=100, place=(300, 200), seed=0):
        self.rate, self.size, self.place, self.frames = rate, size, np.array(place, float), []
        self.chance, self.others = np.random.default_rng(seed), []

    @property
    def time(self):
        return len(self.frames) / self.rate

    def _show(self, place):
        places = [*self.others, place]
        hands = [each + self.size * (HAND + self.chance.normal(0, 0.006, HAND.shape)) for each in places]
        self.frames.append([Sighting(points, self.size, np.ones(21, bool)) for points in hands])

    def rest(self, seconds=0.8):
        for _ in range(round(seconds * self.rate)):
            self._show(self.place)
        return self

    def away(self, seconds):
        self.frames += [[]] * round(seconds * self.rate)
        return self

    def move(self, way, seconds=1.0, scale=1.0, gently=True):
        way = scale * self.size * np.array(WAYS[way] if isinstance(way, str) else way, float)
        shares = np.linspace(0, 1, round(seconds * self.rate) + 1)[1:]
        for at in (len(way) - 1) * ((1 - np.cos(np.pi * shares)) / 2 if gently else shares):
            self._show(self.place + [np.interp(at, range(len(way)), axis) for axis in way.T])
        self.place = self.place + way[-1]
        return self

    def take(self):
        follower = Follower()
        for at, figures in enumerate(self.frames):
            follower.add(at / self.rate, figures)
        return Take.of(follower.trail)

    def events(self, matcher, strictness=0.5):
        spotter = Spotter()
        attempts = [spotter.update(at / self.rate, each, matcher, strictness) for at, each in enumerate(self.frames)]
        return [(at / self.rate, each.match.taught.name) for at, each in enumerate(attempts) if each and each.accepted]

    def labels(self, matcher, strictness=0.5):
        return [name for _, name in self.events(matcher, strictness)]


def matcher_of(takes):
    return Matcher([(TaughtClass(at, name, ()), some) for at, (name, some) in enumerate(takes.items(), 1)])


@pytest.fixture(scope="module")
def matcher():
    return matcher_of({name: [Actor(15, seed=at).rest().move(name).rest().take() for at in range(3)] for name in WAYS})


@pytest.mark.parametrize("rate", [10, 30])
@pytest.mark.parametrize(("size", "scale", "seconds"), [(100, 1, 1), (30, 1.6, 0.7), (200, 0.6, 2.5)])
def test_each_movement_fires_once_as_it_ends_whatever_its_place_size_and_speed(matcher, rate, size, scale, seconds):
    actor, ends = Actor(rate, size, (900, 40)).rest(), []
    for name in WAYS:
        ends.append(actor.move(name, seconds, scale).time)
        actor.rest()
    times, names = zip(*actor.events(matcher), strict=True)
    assert list(names) == list(WAYS)
    assert all(-0.2 * seconds <= time - end <= 0.3 for time, end in zip(times, ends, strict=True))


@pytest.mark.parametrize("way", [[(0, 0), (2, 0)], [(0, 0), (-2, 2)], WAYS["circle"] * [1, -1], [(0, 0), (-0.3, 0)]])
def test_other_directions_and_twitches_are_silent(matcher, way):
    assert Actor().rest(3).move(way).rest(3).labels(matcher) == []


def test_lower_strictness_takes_a_crooked_stroke(matcher):
    actor = Actor().rest().move([(0, 0), (-2, 0.9)]).rest()
    assert (actor.labels(matcher), actor.labels(matcher, 0.1)) == ([], ["left"])


@pytest.mark.parametrize("rate", [10, 30])
@pytest.mark.parametrize(("name", "gently"), [("hop", True), ("circle", False)])
def test_repetitions_without_a_pause_are_counted(matcher, name, gently, rate):
    actor = Actor(rate).rest()
    for _ in range(8):
        actor.move(name, gently=gently)
    assert actor.rest().labels(matcher) == [name] * 8


def test_hesitation_does_not_make_two_strokes_of_one(matcher):
    assert Actor().rest().move("left").rest(0.3).move("left").rest().labels(matcher) == ["left"]


def test_hand_that_is_found_elsewhere_has_not_moved(matcher):
    actor = Actor().rest()
    for seconds in (0, 0.5):
        actor.place -= [200, 0]
        actor.away(seconds).rest()
    assert actor.labels(matcher) == []


def test_leaving_the_picture_ends_a_movement_and_a_moment_out_of_sight_does_not(matcher):
    assert Actor().move("left", gently=False).away(0.3).labels(matcher) == ["left"]
    actor = Actor().rest().move("circle", 2).rest()
    actor.frames[52:57] = [[]] * 5
    assert actor.labels(matcher) == ["circle"]


def test_resting_hand_does_not_hide_the_other(matcher):
    actor = Actor()
    actor.others = [np.array([900, 600])]
    assert actor.rest().move("left").rest().labels(matcher) == ["left"]


def test_opening_of_a_longer_movement_waits_for_the_rest_of_it():
    def stepped(actor):
        return actor.rest().move("down").rest(0.3).move([(0, 0), (2, 0)]).rest()

    both = matcher_of({"down": [Actor().move("down").take()], "step": [stepped(Actor()).take()]})
    assert stepped(Actor(seed=1)).move("down").rest().labels(both) == ["step", "down"]


def test_takes_that_differ_allow_more():
    def threshold(slope):
        takes = [Actor().move([(0, 0), (2, slope * at)]).take() for at in (-1, 0, 1)]
        return matcher_of({"right": takes}).thresholds[0]

    assert threshold(0.6) > 1.2 * threshold(0)


def test_rest_is_no_take():
    assert Actor().rest(2).take() is None


@pytest.mark.parametrize("rate", [10, 30])
@pytest.mark.parametrize("swings", [2, 3, 4, 5])
@pytest.mark.parametrize("seconds", [0.6, 1.0])
def test_wave_is_one_movement_however_many_swings_it_has(swings, rate, seconds):
    def waving(actor, count):
        way = [(np.sin(turn), 0) for turn in np.linspace(0, 2 * np.pi * count, 20 * count)]
        return actor.rest().move(way, seconds * count, gently=False).rest()

    takes = {"wave": [waving(Actor(15), 3).take()], "circle": [Actor().move("circle").take()]}
    assert waving(Actor(rate, seed=1), swings).labels(matcher_of(takes)) == ["wave"]


def test_hesitation_at_a_corner_fires_nothing_though_the_takes_had_none():
    actor = Actor().rest().move("down").rest(0.3).move([(0, 0), (2, 0)]).rest()
    sharp = matcher_of({name: [Actor().rest().move(name).rest().take()] for name in ("down", "corner")})
    assert actor.labels(sharp) == ["corner"]


def test_camera_that_repeats_its_frames_loses_no_movement(matcher):
    actor = Actor().rest().move("corner").rest()
    actor.frames = [actor.frames[at - at % 2] for at in range(len(actor.frames))]
    assert actor.labels(matcher) == ["corner"]
