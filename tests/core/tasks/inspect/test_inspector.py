import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageEnhance

from fewcam.app.cli.main import run
from fewcam.core import open_project
from fewcam.core.project.file import Burst
from fewcam.core.tasks.catalogue import TASKS
from fewcam.core.tasks.inspect import bank, learner, shots, standard
from fewcam.core.tasks.inspect.threshold import threshold_of
from fewcam.core.tasks.inspect.views import LOCAL_COLOUR, SURFACE
from fewcam.core.workflow.fitting import FitContext, Overrides, fit
from fewcam.core.workflow.project import Project
from helpers.exported import session_of
from helpers.parts import strip, tag, tray
from helpers.scenes import lay, overlap, part, table


@pytest.fixture(scope="module")
def tags(tag_project):
    return open_project(tag_project)


def test_good_parts_pass_wherever_they_lie_in_less_light_and_beside_clutter(tags):
    pictures = [part(seed)[0] for seed in range(20, 26)]
    pictures[0] = ImageEnhance.Brightness(pictures[0]).enhance(0.8)
    lay(pictures[1], "Garlic", 0, (-30, -30, 110, 110))
    assert [tags.predict(picture).label for picture in pictures] == ["good"] * 6


def test_parts_that_are_only_slightly_oblong_are_all_cut_the_same_way(tmp_path):
    pictures = [part(seed, size=(260, 160))[0] for seed in (*range(6), *range(20, 28))]
    open_project(tmp_path / "p.fewcam", task="inspect").teach("good", *pictures[:6])
    with Project(tmp_path / "p.fewcam") as project:
        inspector = fit(project, Overrides(), FitContext(pytest.fail)).task
    examined = [inspector.examine(np.asarray(picture)) for picture in pictures[6:]]
    assert len({each.pose.angle == 0 for each in examined}) == 1
    assert np.median([each.anomaly for each in examined]) < 1


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("stain", "surface"), ("missing", "missing"), ("edge", "extra"), ("foreign", "foreign"), ("beside", "foreign")],
)
def test_a_fault_is_caught_boxed_and_named(tags, fault, reason):
    for picture, box in (tag(seed, fault) for seed in (31, 32)):
        answer = tags.predict(picture)
        assert (answer.label, answer.anomaly > 1, answer.scores["faulty"] > 0.5) == ("faulty", True, True)
        assert reason in answer.values["reasons"]
        assert max(overlap(place.box, box) for place in answer.objects) > 0.1


@pytest.mark.parametrize(
    ("fault", "words"), [("small", "size"), ("large", "size"), ("cut off", "size"), ("colour", "colour differs")]
)
def test_a_fault_of_the_whole_part_is_the_first_reason(tags, fault, words):
    answer = tags.predict(tag(30, fault)[0])
    assert (answer.label, answer.values["reasons"][0]) == ("faulty", words.split()[0])
    assert words in answer.summary


def test_a_gap_in_a_tray_is_marked_as_missing(tmp_path):
    project = open_project(tmp_path / "p.fewcam", task="inspect")
    project.teach("good", *(tray(seed)[0] for seed in range(8)))
    assert project.predict(tray(20)[0]).label == "good"
    answer = project.predict((gap := tray(20, "gap"))[0])
    assert (answer.label, "missing" in answer.values["reasons"]) == ("faulty", True)
    assert overlap(answer.objects[0].box, gap[1]) > 0.1


@pytest.mark.parametrize("light", [1, 0.7])
def test_an_empty_bench_is_no_part(tags, light):
    line = tags.predict(ImageEnhance.Brightness(table(5, colour=(70, 80, 95))).enhance(light)).as_dict("bench", None)
    assert (line["label"], line["anomaly"], line["objects"], line["reasons"]) == (None, None, [], [])


@pytest.mark.parametrize("fault", ["stain", "foreign", "small"])
def test_good_is_never_carried_over_to_the_next_part(tags, fault):
    stream = tags.stream()
    assert [stream.update(tag(31)[0], at / 10).label for at in range(3)] == ["good"] * 3
    assert stream.update(tag(31, fault)[0], 0.3).label == "faulty"


def test_a_missed_fault_teaches_those_like_it_and_good_parts_still_pass(tag_project, tmp_path):
    project = open_project(shutil.copy(tag_project, tmp_path), strictness=0.2)
    faulty = [part(seed, "smudge")[0] for seed in (30, 31, 32)]
    assert [project.predict(picture).label for picture in faulty] == ["good"] * 3
    project.teach("faulty", faulty[0])
    assert [project.predict(picture).label for picture in faulty] == ["faulty"] * 3
    usual = open_project(project.path, strictness=0.5)
    assert [usual.predict(part(seed)[0]).label for seed in (31, 32, 33)] == ["good"] * 3


def test_a_good_shot_that_is_also_taught_as_faulty_fails_no_part_and_is_pointed_out(tag_project, tmp_path):
    with Project(shutil.copy(tag_project, tmp_path / "p.fewcam"), write=True) as project:
        project.add_shot(2, np.asarray(part(0)[0]), Burst("key"))
        inspector = fit(project, Overrides(), FitContext(pytest.fail)).task
    assert "looks much like the good ones" in inspector.note
    assert inspector.examine(np.asarray(part(20)[0])).anomaly < 1


def test_a_small_fault_in_a_long_picture_is_found_in_tiles_here_and_in_onnx(tmp_path):
    project = open_project(path := tmp_path / "p.fewcam", task="inspect")
    project.teach("good", *(strip(seed)[0] for seed in range(4)))
    good, (faulty, box) = strip(20)[0], strip(21, "scratch")
    answer = project.predict(faulty)
    assert (project.predict(good).label, answer.label) == ("good", "faulty")
    assert overlap(answer.objects[0].box, box) > 0.1
    assert answer.anomaly > 1.3 * project.stream().update(faulty, 0).anomaly

    assert run(["export", str(path), str(tmp_path / "p.onnx")]) == 0
    anomaly, heat = session_of(tmp_path / "p.onnx").run(["anomaly", "heat"], {"image": np.asarray(faulty)})
    row, column = np.unravel_index(heat.argmax(), heat.shape)
    assert anomaly == pytest.approx(answer.anomaly, rel=0.15)  # The export is never quantised.
    assert overlap((column - 10, row - 10, 20, 20), box) > 0


def test_skipping_cool_cells_leaves_the_surface_score_as_it_is(tags, monkeypatch):
    pictures = part(20)[0], part(20, "smudge")[0]
    quick = [tags.predict(picture).anomaly for picture in pictures]
    monkeypatch.setattr(standard, "COOL", 0)
    assert [tags.predict(picture).anomaly for picture in pictures] == pytest.approx(quick, rel=1e-4)


def test_the_strictness_moves_the_threshold(tag_project, tags):
    picture = part(20)[0]
    assert open_project(tag_project, strictness=1).predict(picture).anomaly == pytest.approx(
        2 * tags.predict(picture).anomaly
    )


@pytest.mark.parametrize("base_shots", [16, 4])
def test_a_false_alarm_taught_as_good_passes_and_other_faults_are_still_caught(
    tag_project, tmp_path, monkeypatch, base_shots
):
    """Also in a project that has more shots than its bank takes whole."""
    monkeypatch.setattr(shots, "BASE_SHOTS", base_shots)
    project, odd = open_project(shutil.copy(tag_project, tmp_path)), part(30, "stain")[0]
    project.teach("good", odd)
    assert [project.predict(picture).label for picture in (odd, part(31, "missing")[0])] == ["good", "faulty"]


def test_one_held_key_leans_towards_faulty_and_says_why(tmp_path):
    with Project(tmp_path / "p.fewcam", write=True) as project:
        project.choose_task(TASKS["inspect"])
        burst = Burst("key")
        for seed in range(3):
            project.add_shot(1, np.asarray(part(seed)[0]), burst)
        assert "too few different parts" in fit(project, Overrides(), FitContext(pytest.fail)).task.note
    project = open_project(tmp_path / "p.fewcam")
    assert [project.predict(part(*each)[0]).label for each in ([1], [1, "stain"])] == ["good", "faulty"]


def test_the_bank_does_not_grow_past_its_capacity(tag_project, monkeypatch):
    monkeypatch.setattr(shots, "BASE_SHOTS", 3)
    for name, value in (("CAPACITY", 1000), ("NOVEL_ROOM", 200), ("FURTHER_REFERENCES", 4)):
        monkeypatch.setattr(learner, name, value)
    with Project(tag_project) as project:
        fitted = fit(project, Overrides(), FitContext(pytest.fail))
        good, faulty = fitted.contents.classes
        fewer = fitted.refit(replace(fitted.contents, classes=(replace(good, shots=good.shots[:4]), faulty)))
    kept = fitted.task.knowledge.standard
    assert len(kept.bank.patches) == len(fewer.knowledge.standard.bank.patches) == 1000 < bank.CAPACITY
    assert len(kept.references.bursts) == 2 * 3 + 4


def test_a_threshold_follows_the_spread_of_good_parts_and_is_tighter_with_few():
    good = [0.10, 0.11, 0.12, 0.10, 0.11] * 2
    alone = threshold_of(SURFACE, good, 10)
    assert max(good) < threshold_of(SURFACE, good, 3) < alone < threshold_of(SURFACE, [*good, 0.9], 11) < 1.3 * alone
    assert threshold_of(SURFACE, [0.5, 0.5], 2) == threshold_of(SURFACE, [], 1) == SURFACE.guess
    varied = np.geomspace(0.1, 0.6, 16).tolist()
    assert threshold_of(LOCAL_COLOUR, varied, 16) > max(varied)
