"""Zones through the pipeline, with the real networks."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from fewcam.core import open_project
from fewcam.core.backbones.runtimes.cpu_runtime import CpuRuntime
from fewcam.core.data.annotations.data_set import annotated_pictures
from fewcam.core.data.annotations.outlines import labelled_zones
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.opencv import cv2
from fewcam.core.pictures.stills import read_frame
from fewcam.core.pipeline import Pipeline, Watch
from fewcam.core.results import Form, Result
from fewcam.core.workflow.fitting import FitContext, Overrides, fit
from fewcam.core.workflow.project import Project
from helpers.data import data
from helpers.scenes import part, scene
from helpers.shelf import ZONES, shelf, thing


@pytest.fixture(scope="module")
def fitted(shelf_project, fast_model):
    with Project(shelf_project) as project:
        return fit(project, Overrides(), FitContext(print, loaded_model=fast_model))


def answer(fitted, picture, left=None, right=None, strictness=0.5):
    zones = tuple(replace(zone, **more or {}) for zone, more in zip(fitted.watch.zones, (left, right), strict=True))
    task, watch = fitted.task.with_strictness(strictness), replace(fitted.watch, zones=zones)
    return Pipeline(Form()).predict(Frame(picture, ""), task, watch).prediction


def played(fitted, pictures, **watch):
    pipeline, watch = Pipeline(Form()), replace(fitted.watch, **watch)
    return [pipeline.update(Frame(each, "", at, 1.0), fitted.task, watch) for at, each in enumerate(pictures)]


def test_the_six_keys_are_those_of_the_first_zone(fitted):
    line = answer(fitted, shelf("lime", "tomato", 5)).as_dict("", None)
    assert list(line) == ["source", "frame", "label", "best", "scores", "familiarity", "zones", "counts"]
    assert line["zones"]["left"] == {key: line[key] for key in ("label", "best", "scores", "familiarity")}
    assert (line["label"], line["zones"]["right"]["label"]) == ("lime", "tomato")
    assert line["counts"] == {"lime": 1, "tomato": 1, "milk": 0}


def test_a_zone_is_unknown_only_if_it_is_blocked_or_unusable(fitted):
    dusk = shelf("lime", "black") // 2
    unfamiliar = answer(fitted, dusk, strictness=answer(fitted, dusk).familiarity + 0.01)
    assert (unfamiliar.label, answer(fitted, dusk).zones["right"].label) == ("lime", None)
    misted = cv2.GaussianBlur(shelf("lime", "tomato"), (0, 0), 60)
    assert answer(fitted, misted).counts == {"lime": 0, "tomato": 0, "milk": 0}
    assert answer(fitted, shelf("black", "white"), strictness=0).zones["right"].label


def test_a_limited_zone_chooses_among_its_own_classes(fitted):
    picture = shelf("lime", "lime", 5)
    zones = answer(fitted, picture, {"classes": frozenset({2, 3})}, {"classes": frozenset({2})}, 0).zones
    assert (set(zones["left"].scores), sum(zones["left"].scores.values())) == ({"tomato", "milk"}, pytest.approx(1))
    assert (zones["left"].label in ("tomato", "milk"), zones["right"].label) == (True, None)


@pytest.mark.parametrize(("right", "failed"), [("tomato", ()), ("milk", ("right",)), ("black", ("right",))])
def test_the_verdict_names_the_zones_that_lack_their_expected_class(fitted, right, failed):
    verdict = answer(fitted, shelf("lime", right, 5), {"expected": 1}, {"expected": 2})
    assert (verdict.label, verdict.failed) == ("fail" if failed else "pass", failed)


def test_only_zones_that_changed_go_through_the_network_and_in_one_batch(fitted, monkeypatch):
    batches, embed, noise = [], CpuRuntime.embed, np.random.default_rng(0)
    monkeypatch.setattr(CpuRuntime, "embed", lambda self, cuts: batches.append(len(cuts)) or embed(self, cuts))
    pictures = [shelf("lime", "tomato")] * 5 + [shelf("lime", "milk")] * 5
    noisy = [(each + noise.normal(0, 4, each.shape)).clip(0, 255).astype(np.uint8) for each in pictures]
    assert played(fitted, noisy)[-1].result.prediction.zones["right"].label == "milk"
    assert batches == [2, 1]


def test_a_passer_by_is_no_event_and_each_zone_has_its_own(fitted):
    rights = ["tomato"] * 4 + ["black", "milk"] + ["tomato"] * 2 + ["milk"] * 4
    left, right = fitted.watch.zones
    frames = played(fitted, [shelf("lime", name) for name in rights], hold=2, zones=(left, replace(right, expected=2)))
    assert [(each.frame.index, e.zone, e.result.prediction.label) for each in frames for e in each.events] == [
        (2, "left", "lime"),
        (2, "right", "tomato"),
        (2, None, "pass"),
        (10, "right", "milk"),
        (10, None, "fail"),
    ]
    assert [each.result.prediction.label for each in frames] == ["pass"] * 10 + ["fail"] * 2
    assert np.array_equal(frames[-1].picture_of("right"), shelf("lime", "milk")[:, 200:])


def test_the_hold_time_applies_without_zones_too(fitted):
    pictures = [shelf(name, name) for name in ["lime"] * 3 + ["milk"] + ["lime"] * 2]
    events = [[e for each in played(fitted, pictures, zones=(), hold=hold) for e in each.events] for hold in (0, 2)]
    assert [len(each) for each in events] == [3, 1]


def test_a_project_that_detects_counts_in_each_zone(fruit_project):
    picture, boxes = scene(["lime", "lime", "tomato"], 80)
    project = open_project(fruit_project, zones=ZONES)
    for found in project.predict(picture), project.stream().update(picture):
        for name, is_left in ("left", True), ("right", False):
            inside = [label for label, box in boxes if (2 * box[0] + box[2] < np.shape(picture)[1]) == is_left]
            assert found.zones[name].counts == {label: inside.count(label) for label in ("lime", "tomato")}
        assert found.counts == {"lime": 2, "tomato": 1}


def test_a_project_that_inspects_judges_each_zone(tag_project):
    picture = np.hstack([part(20)[0], part(21, "stain")[0]])
    found = open_project(tag_project, zones=ZONES).predict(Image.fromarray(picture))
    assert found.zones["left"].anomaly < 1 < found.zones["right"].anomaly
    assert found.summary == "left: good; right: faulty"


def test_a_verdict_is_a_state_even_though_it_lists_faulty_places():
    form = Form({"anomaly": None, "objects": ()}, graded=False)
    good, faulty = (Result("", 0, form.prediction(name, name), at) for at, name in enumerate(["good", "faulty"], 1))
    assert good.state != faulty.state
    assert (good.in_view, faulty.in_view) == ({1: 1.0}, {2: 1.0})


@pytest.fixture(scope="module")
def bays(tmp_path_factory):
    path = tmp_path_factory.mktemp("bays") / "bays.fewcam"
    picture, shapes = labelled_zones(annotated_pictures(data("zones", "bays", "shots"), print)[0])
    for state in "free", "taken":
        open_project(path).teach(state, *(z.region.cut(picture) for label, z in shapes if label == state))
    with Project(path) as project:
        return fit(project, Overrides(zones=tuple(zone for _, zone in shapes)), FitContext(print))


def test_a_covered_lens_makes_every_zone_unknown(bays):
    cover = Frame(np.asarray(Image.fromarray(thing("lime")).resize((1024, 576))), "")
    zones = Pipeline(Form()).predict(cover, bays.task, Watch(zones=bays.watch.zones[::4])).prediction.zones
    assert {each.label for each in zones.values()} == {None}


def test_a_shadow_changes_no_state_unless_the_zone_expects_a_class(bays):
    """Trees shade this bay more and more. On their own, some of the pictures pass for a car."""
    frames = [read_frame(file) for file in sorted(data("zones", "bays", "empty-day").glob("*.jpg"))[3:13]]

    def answers(zone):
        pipeline, watch = Pipeline(Form()), Watch(zones=(zone,))
        return [pipeline.update(frame, bays.task, watch).result.prediction.zones["38"] for frame in frames]

    steady, strict = answers(bay := bays.watch.zones[37]), answers(replace(bay, expected=1))
    assert ({each.label for each in steady}, {each.best for each in steady}) == ({"free"}, {"free", "taken"})
    assert [each.label for each in strict] == [each.best for each in steady]
