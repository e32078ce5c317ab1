"""Real photographs through the real model, a frame at a time."""

import numpy as np
import pytest
from PIL import Image

from fewcam.core.classifier.classifier import Classifier
from fewcam.core.classifier.shots import Shots
from fewcam.core.heads.fusion import Fusion
from fewcam.core.pictures.stills import read_picture
from fewcam.core.pictures.video import video_frames
from fewcam.core.results import Prediction
from fewcam.core.tasks.classify.scene_cuts import SceneCutDetector
from fewcam.core.tasks.classify.smoothing import PATIENCE, LabelSmoother
from helpers.data import data, photographs, write_video
from helpers.features import stream_answers

FRUIT = ("Banana", "Lime")
RANDOM = np.random.default_rng


def picture(product, at=0):
    return read_picture(photographs(product)[at])


def noisy(pixels, random, sigma=8):
    return (pixels * random.uniform(0.97, 1.03) + random.normal(0, sigma, pixels.shape)).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def classifier(fast_model):
    crops = np.stack([fast_model.embed(picture(name), range(8)).views[0] for name in FRUIT])
    return Classifier(Fusion(), Shots(FRUIT, (crops.mean(axis=1),), np.eye(2, dtype=np.float32), crops=(crops,)))


def test_a_cut_changes_the_label_at_once_and_ends_on_the_stills_answer(fast_model, classifier):
    answers = stream_answers(fast_model, classifier, [picture("Banana")] * 11 + [picture("Lime")] * 8)
    assert [answer.label for answer in answers] == ["Banana"] * 11 + ["Lime"] * 8
    still = classifier.predict((fast_model.embed(picture("Lime"), range(8)).views[0].mean(axis=0, keepdims=True),))
    assert (answers[-1].score, answers[-1].familiarity) == pytest.approx((still.score, still.familiarity), abs=1e-4)


def test_a_noisy_scene_on_the_very_threshold_does_not_flicker(fast_model, classifier):
    random, scene = RANDOM(0), picture("Lime", 3)
    frames = [noisy(scene, random) for _ in range(70)]
    values = [answer.familiarity for answer in stream_answers(fast_model, classifier, frames)[8:]]
    torn = Classifier(Fusion(), classifier.support, strictness=np.median(values))
    assert np.count_nonzero(np.diff(values >= torn.strictness)) > 2  # It would, if it were not smoothed.
    assert len({answer.label for answer in stream_answers(fast_model, torn, frames)[8:]}) == 1


def test_a_clear_change_takes_two_answers_and_a_narrow_one_takes_patience(classifier):
    def delay(score):
        old, new = (
            Prediction("a", "a", {"a": 0.6, "b": 0.4}, 0.9),
            Prediction("b", "b", {"a": 1 - score, "b": score}, 0.9),
        )
        smoother = LabelSmoother()
        smoother.answer(old, classifier, reset=True)
        return 1 + [smoother.answer(new, classifier, reset=False) for _ in range(50)].index(new)

    assert (delay(0.9), delay(0.55)) == (2, PATIENCE)


def cuts(frames):
    scene = SceneCutDetector()
    return [at for at, frame in enumerate(frames) if scene.is_cut(frame)]


def test_noise_flicker_and_a_swaying_hand_are_no_cuts(tmp_path):
    video, random = write_video(tmp_path / "v.avi", [photographs(name)[0] for name in FRUIT], 40), RANDOM(0)
    assert cuts(noisy(frame.pixels[:, 140:500], random) for frame in video_frames(video)) == [0, 40]


def test_a_cut_between_like_objects_on_one_background_is_seen():
    cups = [read_picture(min(folder.iterdir())) for folder in sorted(data("objects", "eth80-cups").iterdir())]
    frames = (np.asarray(Image.fromarray(cup).resize((300, 300))) for cup in cups for _ in range(4))
    assert cuts(frames) == list(range(0, 40, 4))
