import json

import numpy as np
import pytest

from fewcam.core.classifier.classifier import Classifier
from fewcam.core.classifier.crop_averaging import CropAverager
from fewcam.core.classifier.shots import Shots
from fewcam.core.heads.catalogue import BUILT_IN_HEADS, parse_head


def classifier(head, *names):
    return Classifier(parse_head(head), Shots(names, (np.eye(4)[: len(names)],), np.eye(len(names))))


@pytest.mark.parametrize("head", BUILT_IN_HEADS)
def test_with_no_shots_every_answer_is_null(head):
    line = classifier(head).predict((np.ones((1, 4)),)).json_line("a.jpg", None)
    nothing = {"label": None, "best": None, "scores": {}, "familiarity": None}
    assert json.loads(line) == {"source": "a.jpg", "frame": None, **nothing}


@pytest.mark.parametrize("head", BUILT_IN_HEADS)
def test_a_lone_shot_recognises_itself(head):
    prediction = classifier(head, "mug").predict((np.eye(4)[:1],))
    assert (prediction.label, prediction.scores) == ("mug", {"mug": 1})
    assert prediction.familiarity > 0.99


def test_familiarity_is_lower_for_something_untaught():
    taught, untaught = (classifier("fusion", "mug", "key").predict((np.eye(4)[[at]] + 0.1,)) for at in (1, 3))
    assert taught.best == "key"
    assert untaught.familiarity < 0.4 < 0.9 < taught.familiarity


@pytest.mark.parametrize(("head", "swayed"), [("ncm", False), ("soft-kmeans", True), ("fusion", False)])
def test_only_soft_kmeans_is_swayed_by_earlier_frames(head, swayed):
    frames = np.random.default_rng(0).normal(size=(20, 4))
    after_others, alone = (classifier(head, "mug", "key").predict((rows,)) for rows in (frames, frames[-1:]))
    assert (after_others.scores != alone.scores) == swayed


def test_a_background_class_wins_no_label_at_any_strictness():
    support = Shots(("mug", "desk"), (np.eye(4)[:2],), np.eye(2), backgrounds=frozenset({"desk"}))
    prediction = Classifier(parse_head("fusion"), support, strictness=0).predict((np.eye(4)[[1]],))
    assert (prediction.label, prediction.best) == (None, "desk")


def test_a_stranger_gets_no_label_unless_strictness_is_0():
    support, stranger = Shots(("mug", "key"), (np.eye(4)[:2],), np.eye(2)), (np.array([[0.1, 0, 0, 1]]),)
    labels = [Classifier(parse_head("ncm"), support, strictness).predict(stranger).label for strictness in (0.5, 0)]
    assert labels == [None, "mug"]


@pytest.mark.parametrize("head", BUILT_IN_HEADS)
def test_one_picture_in_two_classes_and_a_blank_frame_give_finite_answers(head):
    support = Shots(("mug", "key"), (np.ones((4, 6), np.float32),), np.eye(2, dtype=np.float32).repeat(2, axis=0))
    for value in (0, 1):
        said = Classifier(parse_head(head), support).predict((np.full((3, 6), value, np.float32),))
        assert said.scores == pytest.approx({"mug": 0.5, "key": 0.5}, abs=0.01)
        assert 0 <= said.familiarity <= 1


def test_one_crop_a_frame_comes_to_the_average_of_all_crops():
    crops, stream = np.random.default_rng(0).normal(size=(8, 4)), CropAverager(8, one_crop_a_frame=True)
    for _ in range(11):
        wanted = stream.next_crops(still=False)
        assert len(wanted) == 1
        (recent,) = stream.add((crops[wanted],))
    np.testing.assert_allclose(recent[-1], crops.mean(axis=0))


def test_the_last_75_frames_are_kept():
    stream = CropAverager(1)
    for index in range(100):
        (recent,) = stream.add((np.array([[float(index)]]),))
    assert recent[:, 0].tolist() == list(range(25, 100))
