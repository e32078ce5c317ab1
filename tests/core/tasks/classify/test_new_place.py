"""Taught before one backdrop, and shown before another."""

import itertools

import pytest

from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.region import Region
from fewcam.core.project.file import Burst
from fewcam.core.tasks.classify.new_place import ADAPTED, NEW_PLACE
from fewcam.core.workflow.fitting import FitContext, Overrides, fit
from fewcam.core.workflow.project import Project
from helpers.data import in_a_place, photographs

THINGS = ("Banana", "Garlic", "Oatly-Oat-Milk")
HOME, AWAY = "Floury-Potato", "Vine-Tomato"


@pytest.fixture(scope="module")
def fitted(tmp_path_factory, default_model):
    with Project(tmp_path_factory.mktemp("home") / "p.fewcam", write=True) as project:
        for name in THINGS:
            for file in photographs(name)[:4]:
                project.add_shot(name, in_a_place(file, HOME), Burst("file"))
        return fit(project, Overrides(crops=2), FitContext(pytest.fail, loaded_model=default_model)).task


@pytest.fixture
def show(fitted):
    """Gives the last result for each of a product's other photographs, all on one stream."""
    stream, indexes = fitted.open_stream(), itertools.count()

    def show(name, place):
        pictures = (in_a_place(file, place) for file in photographs(name)[4:])
        return [
            [stream.update(Frame(each, "", next(indexes)), Region(sides=(1, 1))) for _ in "12"][-1] for each in pictures
        ]

    return show


def test_it_notices_the_place_adapts_once_it_has_seen_several_things_and_stops_when_back(show):
    first = show(THINGS[0], AWAY)
    assert first[-1].note == NEW_PLACE
    assert {result.prediction.label for result in first} - {THINGS[0]} == {None}
    for name in THINGS[1:]:
        show(name, AWAY)
    later = [(name, result) for name in THINGS for result in show(name, AWAY)]
    assert {result.note for _, result in later} == {ADAPTED}
    assert sum(result.prediction.label == name for name, result in later) >= 14
    assert show(THINGS[0], HOME)[-1].note is None


def test_unknown_things_in_the_same_place_are_no_new_place(show):
    results = [result for name in ("Lime", "Aubergine", "Cantaloupe") for result in show(name, HOME)]
    assert {result.note for result in results} == {None}


def test_an_unknown_thing_in_a_new_place_is_not_adapted_to(show):
    assert {result.prediction.label for _ in "12" for result in show("Aubergine", AWAY)} == {None}


def test_unknown_things_among_the_taught_ones_stay_unknown_once_it_has_adapted(show):
    for name in THINGS:
        show(name, AWAY)
    results = [result for name in ("Aubergine", "Cantaloupe") for result in show(name, AWAY)]
    assert results[0].note == ADAPTED
    assert sum(result.prediction.label is None for result in results) >= 8
