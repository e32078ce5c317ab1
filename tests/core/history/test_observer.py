from datetime import UTC, datetime

import numpy as np

from fewcam.core.events.kinds import StateChanged
from fewcam.core.heads.geometry import unit
from fewcam.core.history.doubt import groups
from fewcam.core.history.entries import Doubt, Entry, State
from fewcam.core.history.observer import Observer
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.region import Region
from fewcam.core.pipeline import ProcessedFrame
from fewcam.core.results import Prediction, Result
from helpers.data import plain

NOW = datetime(2026, 1, 1, tzinfo=UTC)
NUMBERS = {"open": 1, "closed": 2, None: 0}


def shown(label, index, zone=None, score=0.99, shade=0):
    """A frame of a video with ten a second, on which the state has changed."""
    prediction = Prediction(label, label or "open", {label or "open": score, "other": 1 - score}, 0.9)
    result, frame = Result("gate", index, prediction, NUMBERS[label]), Frame(plain(shade), "gate", index, 0.1)
    return ProcessedFrame(frame, Region(), result, None, (StateChanged(result, zone),), {zone: frame.pixels})


def kept(observer, frames, kind=Entry):
    return [each for frame in frames for each in observer.records(frame, False, NOW) if isinstance(each, kind)]


def test_state_that_lasts_through_a_restart_is_no_new_event():
    states = {each.zone: each.state for each in kept(Observer({}), [shown("open", 0)], State)}
    assert [entry.label for entry in kept(Observer(states), [shown("open", 0), shown("closed", 1)])] == ["closed"]


def test_zone_that_was_blocked_is_not_counted_again_but_a_second_object_is():
    labels = ["open", None, "open"]
    for zone, amounts in ("gate", [1, 0, 0]), (None, [1, 0, 1]):
        entries = kept(Observer({}), [shown(label, at, zone) for at, label in enumerate(labels)])
        assert [(entry.label, entry.amount) for entry in entries] == list(zip(labels, amounts, strict=True))


def test_doubt_is_kept_once_it_has_lasted_and_again_only_for_another_picture():
    scores = [0.6] * 5 + [0.999] * 5 + [0.6] * 200
    frames = [shown("open", at, score=score, shade=90 * (at > 150)) for at, score in enumerate(scores)]
    assert kept(Observer({}), frames[:15], Doubt) == []
    assert len(kept(Observer({}), frames, Doubt)) == 2


def test_many_alike_are_asked_about_together_and_before_a_lone_oddity():
    centres = np.eye(8)
    points = unit(centres[[1, 2, 2, 2, 2]] + np.random.default_rng(0).normal(0, 0.02, (5, 8)))
    found = groups(points, np.array([1, 0.7, 0.7, 0.7, 0.7]), ["a", "a", "a", "a", "a"], centres[:1])
    assert list(map(sorted, found)) == [[1, 2, 3, 4], [0]]
    assert [4] in groups(points, np.ones(5), ["a", "a", "a", "a", "b"], centres[:1])
