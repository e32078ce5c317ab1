"""The `hands` model, on real hands where the reference data is at hand."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from fewcam.core import FewcamError, open_project
from fewcam.core.backbones.landmarks.hand import Hand
from fewcam.core.backbones.landmarks.hand_shape import UPRIGHT_DIM, shape_features
from fewcam.core.backbones.model import load_model
from fewcam.core.backbones.networks.tflite_to_onnx import translated
from fewcam.core.backbones.runtimes.onnx_sessions import import_onnxruntime
from fewcam.core.backbones.weights import landmark_weights
from fewcam.core.errors import Cancelled, DownloadError, ModelError
from fewcam.core.heads.geometry import unit
from fewcam.core.pictures.opencv import cv2
from fewcam.core.pictures.stills import read_picture
from fewcam.core.progress import silent
from helpers.command import fewcam, json_lines
from helpers.data import SAMPLES, class_folders, data, photographs, plain, write_video
from helpers.people import face_of, poses_of
from helpers.servers import Quiet, serving

WEIGHTS = Path(os.environ["FEWCAM_WEIGHTS"])
GENERATIONS = {file.name: file.generation for file in landmark_weights.FILES["hands"]}
SIGNS = ("paper", "rock", "scissors")


@pytest.fixture(scope="module")
def model():
    return load_model("hands", "cpu")


def frames(room, sign):
    return sorted(data("rooms", room, sign).iterdir())


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """Taught in room a."""
    project = open_project(tmp_path_factory.mktemp("game") / "p.fewcam", model="hands", device="cpu")
    for sign in SIGNS:
        project.teach(sign, *frames("a", sign)[::4])
    return project


@pytest.mark.parametrize(("name", "side"), list(zip(GENERATIONS, (192, 224), strict=True)))
def test_the_translated_network_gives_what_opencv_makes_of_the_original(name, side):
    pixels = (
        np.asarray(Image.open(photographs("Banana")[0]).resize((side, side)), np.float32).transpose(2, 0, 1)[None] / 255
    )
    ours = (
        import_onnxruntime().InferenceSession(translated((WEIGHTS / name).read_bytes())).run(None, {"pixels": pixels})
    )
    network = cv2.dnn.readNetFromTFLite(str(WEIGHTS / name))
    network.setInput(pixels)
    for mine, theirs in zip(ours, network.forward(network.getUnconnectedOutLayersNames()), strict=True):
        np.testing.assert_allclose(mine, theirs, atol=0.01)


def test_the_landmarks_are_those_of_mediapipe(model):
    for file, points in json.loads((SAMPLES / "mediapipe_landmarks.json").read_text()).items():
        (hand,) = model.embed(read_picture(data(file)), range(1)).figures
        assert np.linalg.norm(hand.landmarks[:, :2] - points, axis=1).mean() < 0.08 * np.ptp(points, axis=0).max()


@pytest.mark.parametrize("change", ["none", "mirrored", "dark"])
def test_another_person_in_another_room_is_recognised(game, change):
    changed = {"none": np.asarray, "mirrored": np.fliplr, "dark": lambda picture: picture // 5}[change]
    answers = [(sign, game.predict(changed(read_picture(file)))) for sign in SIGNS for file in frames("c", sign)[::4]]
    assert [answer.best for _, answer in answers] == [sign for sign, _ in answers]
    assert np.mean([answer.label == sign for sign, answer in answers]) >= 0.85
    assert {answer.hands[0].right for _, answer in answers} == {change != "mirrored"}


def test_an_untaught_sign_and_the_room_with_no_hand_get_no_label(game):
    picture = read_picture(frames("a", "rock")[0])
    empty = cv2.inpaint(picture, np.pad(np.ones((260, 200), np.uint8), ((120, 0), (60, 140))), 3, cv2.INPAINT_TELEA)
    assert (game.predict(empty).label, game.predict(empty).hands) == (None, ())
    # The digits 0, 2, 4 and 5 are rock, scissors and paper, or all but.
    untaught = [file for digit in "136789" for file in sorted(data("objects", "sign-digits", digit).iterdir())[:5]]
    assert np.mean([game.predict(file).label is None for file in untaught]) >= 0.85


def test_close_hands_in_red_light_are_recognised(game):
    answers = [(sign, game.predict(file).label) for sign in SIGNS for file in frames("e", sign)[:4]]
    assert sum(sign == label for sign, label in answers) >= 11


@pytest.mark.parametrize("sways", [True, False])
def test_a_far_hand_that_enters_a_stream_is_found_and_followed_even_if_it_holds_still(model, sways):
    picture = read_picture(data("faults", "hands-far", "test", "far90-5", "0.jpg"))
    embedding, found = model.embed(np.full_like(picture, picture[0, 0]), range(1)), []
    for step in range(20 if sways else 3):  # A stream stops embedding a scene after three frames without a change.
        embedding = model.embed(np.roll(picture, 4 * step * sways, axis=1), range(1, 2), embedding)
        found.append(len(embedding.figures))
    assert found == sorted(found)
    assert found[-1] == 1


def test_no_hand_is_found_on_a_face_and_one_that_has_left_does_not_stay_on_it(model):
    hands, bodies = (each.extractor(1).landmarker for each in (model, load_model("body", "cpu")))
    for person in ("P1", "P2", "P3"):
        face = face_of(bodies, poses_of(person)["rest"])
        assert hands.track(face) == ()
        figures = hands.track(read_picture(frames("c", "rock")[0]))
        for step in range(1, 5):
            figures = hands.track(face, figures, step)
        assert figures == ()


def test_with_no_hand_found_only_a_class_that_was_taught_without_one_is_a_label(tmp_path):
    project = open_project(tmp_path / "p.fewcam", model="hands", device="cpu", crops=2)
    room = read_picture(frames("b", "scissors")[15])  # The hand has left the picture.
    project.teach("scissors", *frames("b", "scissors")[:3], room[4:])
    project.teach("rock", *frames("b", "rock")[:3])
    answer = project.predict(room)
    assert (answer.hands, answer.label, answer.familiarity) == ((), None, 0)
    project.teach("nothing", room[:, 4:], room[:, :-4])
    assert project.predict(room).label == "nothing"


def test_a_sign_differs_from_itself_upside_down_and_from_two_of_it(tmp_path):
    def ways(file):
        picture = read_picture(file)
        return {"up": picture, "down": picture[::-1], "both": np.hstack([picture, picture[:, ::-1]])}

    project = open_project(tmp_path / "p.fewcam", model="hands", device="cpu", crops=2)
    for file in frames("a", "scissors")[::7]:
        for name, picture in ways(file).items():
            project.teach(name, picture)
    answers = {name: project.predict(picture) for name, picture in ways(frames("c", "scissors")[0]).items()}
    assert {name: (answer.label, len(answer.hands)) for name, answer in answers.items()} == {
        "up": ("up", 1),
        "down": ("down", 1),
        "both": ("both", 2),
    }


def fist(thumb):
    """On its side, with its thumb stretched along this direction of the picture."""
    points = np.zeros((21, 3))
    points[1:5, :2] = np.outer([1, 2, 3, 4], thumb) + np.array([1, 0])
    curled = np.array([[3, 0, 0], [3.5, 0, 1], [2.7, 0, 1.4], [2.3, 0, 0.8]])
    for finger in range(4):
        points[5 + 4 * finger : 9 + 4 * finger] = curled + np.multiply([*thumb, 0], 1.2 - 0.8 * finger)
    return Hand(30 * points, points / 40, True, 1.0)


def test_thumbs_up_is_far_from_thumbs_down_and_the_same_as_its_mirror_image():
    up, down = fist((0, -1)), fist((0, 1))
    left = replace(up, landmarks=up.landmarks * [-1, 1, 1], pose=up.pose * [-1, 1, 1], right=False)
    up, down, left = (shape_features([hand]) for hand in (up, down, left))
    assert up @ left == pytest.approx(1, abs=1e-5)
    assert unit(up[:UPRIGHT_DIM]) @ unit(down[:UPRIGHT_DIM]) < 0.92
    assert up @ down < 0.85


def test_a_video_has_landmarks_in_the_frames_own_pixels(game, tmp_path):
    still = frames("c", "paper")[0]
    video = write_video(tmp_path / "v.avi", [still], 8, (640, 300))
    lines = json_lines(fewcam("predict", game.path, still, video, "--json").stdout)
    assert [line["label"] for line in lines] == ["paper"] * 9
    alone, *moving = (np.array(line["hands"][0]["landmarks"])[:, :2] for line in lines)
    assert max(np.abs((points - alone).mean(axis=0) - (170, 0)).max() for points in moving) < 12


def test_where_no_hand_is_found_appearance_decides_and_onnx_export_is_refused(tmp_path):
    project = open_project(tmp_path / "p.fewcam", model="hands", device="cpu")
    project.teach_classes(class_folders(tmp_path / "fruit", ["Cantaloupe", "Lime"], slice(4)))
    answers = [project.predict(file) for file in photographs("Lime")[4:]]
    assert all((each.best, each.as_dict("", None)["hands"]) == ("Lime", []) for each in answers)
    assert np.mean([each.label == "Lime" for each in answers]) >= 0.5
    assert project.predict(plain(90, 1, 900)).label is None
    with pytest.raises(FewcamError, match="hands cannot be exported as ONNX"):
        project.export(tmp_path / "p.onnx")
    with pytest.raises(FewcamError, match="cannot be joined"):
        open_project(project.path, model="hands,fast")


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Serves a folder as Google's storage does, with an empty cache and no FEWCAM_WEIGHTS."""

    class Storage(Quiet):
        def do_GET(self):
            name, _, generation = self.path[1:].partition("?generation=")
            found = (folder / name).exists() and int(generation) == GENERATIONS[name]
            body = (folder / name).read_bytes() if found else b"<Error><Code>NoSuchKey</Code></Error>"
            self.reply(200 if found else 404, {"Content-Length": len(body)})
            self.wfile.write(body)

    folder = shutil.copytree(WEIGHTS, tmp_path / "site")
    monkeypatch.delenv("FEWCAM_WEIGHTS")
    monkeypatch.setenv("FEWCAM_CACHE", str(tmp_path / "cache"))
    with serving(Storage) as server:
        monkeypatch.setattr(landmark_weights, "SITE", f"http://{server.address}")
        yield folder


def test_the_weights_are_downloaded_once_and_a_download_can_be_cancelled(site):
    def cancel(progress):
        if progress.done:
            raise Cancelled

    with pytest.raises(Cancelled):
        landmark_weights.prepare_networks("hands", cancel)
    paths = landmark_weights.prepare_networks("hands", silent)
    shutil.rmtree(site)
    assert [path.is_file() for path in landmark_weights.prepare_networks("hands", silent)] == [True] * len(paths)


def test_weights_that_are_missing_or_differ_are_named_and_not_used(site, monkeypatch):
    palm = site / "palm_detection_full.tflite"
    palm.write_bytes(palm.read_bytes()[:-1] + b"!")
    with pytest.raises(ModelError, match="SHA-256 differs"):
        landmark_weights.prepare_networks("hands", silent)
    palm.unlink()
    with pytest.raises(DownloadError, match=r"404.*FEWCAM_WEIGHTS"):
        landmark_weights.prepare_networks("hands", silent)
    monkeypatch.setenv("FEWCAM_WEIGHTS", str(site))
    with pytest.raises(ModelError, match=r"palm_detection_full\.tflite, in FEWCAM_WEIGHTS: No such file"):
        landmark_weights.prepare_networks("hands", silent)
    assert not any(path.exists() for path in landmark_weights.converted_paths("hands"))
