"""Movements, from real videos to events."""

import json
import shutil

import pytest

from fewcam.core import FewcamError, open_project
from fewcam.core.workflow.project import Project
from helpers.command import fewcam, json_lines
from helpers.data import data, photographs
from helpers.receivers import board


def clip(name, number):
    return data("moves", "finger", name, f"{number:03}.mp4")


def folders(place, chosen):
    for name, numbers in chosen.items():
        (place / name).mkdir(parents=True)
        for number in numbers:
            shutil.copy(clip(name, number), place / name)
    return place


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    place = tmp_path_factory.mktemp("moves")
    takes = folders(place / "takes", {"left": [5, 6], "down": [6]})
    done = fewcam("teach", place / "p.fewcam", takes, "--task", "moves", "--model", "hands")
    assert (done.returncode, done.stdout.split(".")[0]) == (0, "Added 3 takes"), done.stderr
    return place / "p.fewcam"


def test_label_comes_on_one_frame_and_is_counted(game):
    answers = list(open_project(game).watch(clip("down", 7)))
    (at,) = [at for at, each in enumerate(answers) if each.label]
    assert answers[at].label == "down"
    assert (answers[at - 1].counts, answers[-1].counts) == ({"down": 0, "left": 0}, {"down": 1, "left": 0})
    assert len(answers[at].hands) == 1


def test_send_objects_gives_a_line_for_each_movement(game, tmp_path):
    with board(tmp_path) as port:
        videos = clip("down", 7), clip("up", 7)
        done = fewcam("predict", game, *videos, "--json", "--send", "objects", f"--output={port.target}?wait=0")
        assert port.take() == ["1,1.00,down\t1:1"]
    assert [(line["label"], line["counts"]) for line in json_lines(done.stdout)] == [("down", {"down": 1, "left": 0})]


def test_evaluate_counts_events_and_notices_its_own_takes(game, tmp_path):
    videos = folders(tmp_path, {"left": [6], "down": [7], "up": [7]})
    shutil.copy(clip("up", 7), videos / "left")
    figures = json.loads(fewcam("evaluate", game, videos, "--json").stdout)
    assert (round(figures["label_accuracy"]), figures["unknown_rejected"], figures["among_shots"]) == (67, 100, 1)
    assert [(each["truth"], each["labels"]) for each in figures["mistakes"]] == [("left", [])]


def test_exported_takes_come_back_as_they_were(game, tmp_path):
    open_project(game).export(tmp_path / "out")
    assert open_project(tmp_path / "again.fewcam", task="moves", model="hands").teach_classes(tmp_path / "out") == 3
    with Project(game) as first, Project(tmp_path / "again.fewcam") as second:
        assert first.contents().digests == second.contents().digests


def test_removed_take_leaves_the_file_at_once(game, tmp_path):
    with Project(path := shutil.copy(game, tmp_path / "p.fewcam"), write=True) as project:
        shot = project.contents().shot_ids[0]
        piece = project.taught(shot).jpegs[3][-600:-500]
        assert piece in path.read_bytes()
        project.remove_shots([shot])
        assert piece not in path.read_bytes()


def test_pictures_and_other_models_are_refused(game, tmp_path):
    with pytest.raises(FewcamError, match="is a still picture"):
        open_project(shutil.copy(game, tmp_path)).teach("lime", photographs("Lime")[0])
    with pytest.raises(FewcamError, match="needs the model hands or body"):
        open_project(tmp_path / "new.fewcam", task="moves", model="fast").teach("left", clip("left", 5))
    assert not (tmp_path / "new.fewcam").exists()
