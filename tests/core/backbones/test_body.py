"""The `body` model, on real people."""

import json
import zipfile

import numpy as np
import pytest

from fewcam.core import open_project
from fewcam.core.backbones.landmarks.body import NOSE
from fewcam.core.backbones.model import load_model
from fewcam.core.pictures.stills import read_picture
from helpers.command import fewcam, json_lines
from helpers.data import SAMPLES, data, photographs
from helpers.people import at_a_desk, beside, poses_of, yoga


@pytest.fixture(scope="module")
def landmarker():
    return load_model("body", "cpu").extractor(1).landmarker


def test_the_landmarks_are_those_of_mediapipe(landmarker):
    for file, points in json.loads((SAMPLES / "mediapipe_poses.json").read_text()).items():
        (body,) = landmarker.track(read_picture(data(file)))
        assert np.linalg.norm(body.landmarks[:, :2] - points, axis=1).mean() < 0.03 * np.ptp(points, axis=0).max()


def test_left_and_right_arm_stay_apart_for_another_person_at_a_desk(landmarker, tmp_path):
    def ways(person):
        return {name: at_a_desk(landmarker, picture) for name, picture in poses_of(person).items()}

    project = open_project(tmp_path / "p.fewcam", model="body", device="cpu", crops=2)
    others = ways("P2")
    for name, picture in ways("P1").items():
        if name == "left arm":  # Only the right arm is taught so far.
            assert project.predict(others[name]).label is None
        project.teach(name, picture)
    for name, picture in others.items():
        answer = project.predict(picture)
        assert answer.label == name
        assert answer.bodies[0].seen.max() < 25  # No knee or foot is drawn.


def test_a_smaller_bystander_is_ignored_in_a_still_and_in_a_stream(landmarker):
    player, bystander = read_picture(yoga("tree")[0]), read_picture(yoga("goddess")[0])
    picture, (alone,), figures = beside(player, bystander), landmarker.track(player), None
    for step in range(9):
        (body,) = figures = landmarker.track(picture, figures, step)
        assert np.hypot(*(body.landmarks - alone.landmarks)[NOSE, :2]) < alone.size / 5


def test_a_teachable_machine_pose_project_is_taught_with_the_body_model(tmp_path):
    with zipfile.ZipFile(tmp_path / "yoga.tm", "w") as archive:
        archive.writestr("manifest.json", '{"type": "pose"}')
        for pose in ("tree", "plank"):
            archive.writestr(f"{pose}-!-0.json", "{}")
            for at, file in enumerate(yoga(pose)[:2]):
                archive.write(file, f"{pose}-!-{at}.jpg")
    assert fewcam("teach", "p.fewcam", "yoga.tm", cwd=tmp_path).returncode == 0
    done = fewcam("predict", "p.fewcam", yoga("tree")[3], photographs("Lime")[0], "--json", cwd=tmp_path)
    person, nobody = json_lines(done.stdout)
    assert (person["label"], np.shape(person["bodies"][0]["landmarks"])) == ("tree", (33, 3))
    assert (nobody["label"], nobody["bodies"]) == (None, [])
