import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageEnhance

from fewcam.core import open_project
from fewcam.core.project.file import Burst
from fewcam.core.tasks.catalogue import TASKS
from fewcam.core.tasks.inspect import bank, learner
from fewcam.core.tasks.inspect.threshold import threshold_of
from fewcam.core.workflow.fitting import FitContext, Overrides, fit
from fewcam.core.workflow.project import Project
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
    heats, poses = zip(*(inspector.examine(np.asarray(picture)) for picture in pictures[6:]), strict=True)
    assert len({pose.angle == 0 for pose in poses}) == 1
    assert np.median([bank.score_of(heat) for heat in heats]) < 1


@pytest.mark.parametrize("fault", ["stain", "missing"])
def test_a_fault_is_caught_and_boxed(tags, fault):
    for picture, box in (part(seed, fault) for seed in (30, 31)):
        answer = tags.predict(picture)
        assert (answer.label, answer.anomaly > 1, answer.scores["faulty"] > 0.5) == ("faulty", True, True)
        assert overlap(answer.objects[0].box, box) > 0.1


def test_an_empty_bench_is_no_part(tags):
    line = tags.predict(table(5, colour=(70, 80, 95))).as_dict("bench", None)
    assert (line["label"], line["anomaly"], line["objects"]) == (None, None, [])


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
    monkeypatch.setattr(learner, "BASE_SHOTS", base_shots)
    project, odd = open_project(shutil.copy(tag_project, tmp_path)), part(30, "stain")[0]
    project.teach("good", odd)
    assert [project.predict(picture).label for picture in (odd, part(31, "missing")[0])] == ["good", "faulty"]


def test_one_held_key_works_and_says_that_the_threshold_needs_more_parts(tmp_path):
    with Project(tmp_path / "p.fewcam", write=True) as project:
        project.choose_task(TASKS["inspect"])
        burst = Burst("key")
        for seed in range(3):
            project.add_shot(1, np.asarray(part(seed)[0]), burst)
        assert "too few different parts" in fit(project, Overrides(), FitContext(pytest.fail)).task.note
    assert open_project(tmp_path / "p.fewcam").predict(part(9)[0]).label == "good"


def test_the_bank_does_not_grow_past_its_capacity(tag_project, monkeypatch):
    for name, value in (("BASE_SHOTS", 3), ("CAPACITY", 1000), ("NOVEL_ROOM", 200)):
        monkeypatch.setattr(learner, name, value)
    with Project(tag_project) as project:
        fitted = fit(project, Overrides(), FitContext(pytest.fail))
        good, faulty = fitted.contents.classes
        fewer = fitted.refit(replace(fitted.contents, classes=(replace(good, shots=good.shots[:4]), faulty)))
    assert len(fitted.task.bank.patches) == len(fewer.bank.patches) == 1000 < bank.CAPACITY


def test_faulty_examples_move_the_threshold_but_never_among_the_good_ones():
    good = [0.10, 0.11, 0.12, 0.10, 0.11]
    alone = threshold_of(good, [])
    assert max(good) < threshold_of(good, [0.97 * alone]) < 0.97 * alone < alone < threshold_of(good, [0.5]) < 0.5
    assert threshold_of(good, [0.01]) > np.median(good)
    assert threshold_of([*good, 0.9], []) < 1.3 * alone
