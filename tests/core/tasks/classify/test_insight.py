"""The check, the map, the evidence and adoption."""

import numpy as np
import pytest
from PIL import Image

from fewcam.core.classifier.check import checking
from fewcam.core.classifier.classifier import Classifier
from fewcam.core.classifier.explanation import finding_evidence
from fewcam.core.classifier.feature_map import FeatureMap
from fewcam.core.classifier.pseudo_labels import MAX_ADOPTED, pseudo_label
from fewcam.core.classifier.shots import Shots
from fewcam.core.heads.fusion import Fusion
from fewcam.core.pictures.stills import read_picture
from fewcam.core.progress import finish, silent
from helpers.data import photographs
from helpers.features import cifar_features


@pytest.fixture(scope="module")
def grid():
    return cifar_features().views[0].reshape(20, 36, -1)


def support_of(rows, labels, **more):
    classes = max(labels) + 1
    membership = np.eye(classes, dtype=np.float32)[labels]
    return Shots(tuple("abcdefghij"[:classes]), (rows,), membership, ids=tuple(range(len(rows))), **more)


def finished(steps):
    return finish(steps, silent)


def test_holding_out_whole_bursts_does_not_flatter(grid):
    """The labels are arbitrary, so only a shot's own copies can give it away."""
    support = support_of(grid[0, :24].repeat(2, axis=0), np.arange(48) // 2 % 2)
    singly, by_burst = (finished(checking(Fusion(), support, {n: n // size for n in range(48)})) for size in (1, 2))
    assert singly.tallies == {"a": (24, 24), "b": (24, 24)}
    assert sum(right for right, _ in by_burst.tallies.values()) < 36


def test_a_misplaced_shot_is_the_first_suspect_and_one_burst_is_not_judged(grid):
    rows = np.vstack([grid[3, :30], grid[1, :30], grid[2, :3]])
    labels = np.array([0] * 31 + [1] * 29 + [2] * 3)
    check = finished(checking(Fusion(), support_of(rows, labels), {n: min(n, 60) for n in range(63)}))
    assert (check.suspects[0].shot, check.suspects[0].answer) == (30, "b")
    assert check.confusions[0][0] == ("a", "b")
    assert [judged for _, judged in check.tallies.values()] == [31, 29, 0]


def test_the_map_hardly_moves_as_shots_are_added(grid):
    drawn = None
    for count in range(12, 24):
        previous, drawn = (
            drawn,
            FeatureMap(support_of(grid[:3, :count].reshape(-1, 384), np.arange(3).repeat(count)), drawn),
        )
        assert previous is None or np.abs(drawn.means - previous.means).max() < 0.15
    assert drawn.place((grid[0, :1],)) == pytest.approx(drawn.shots[0], abs=1e-5)


def test_the_heat_lies_on_the_object_of_the_class_asked_about(fast_model):
    def embed(picture):
        return fast_model.embed(picture, range(1)).views

    lime, banana = ([read_picture(path) for path in photographs(name)[:4]] for name in ("Lime", "Banana"))
    support = support_of(np.vstack([embed(each)[0] for each in lime[1:] + banana[1:]]), np.arange(2).repeat(3))
    both = np.hstack([np.asarray(Image.fromarray(each).resize((300, 300)))[:, 75:225] for each in (lime[0], banana[0])])
    for name, here, there in (("a", slice(3), slice(3, 6)), ("b", slice(3, 6), slice(3))):
        heat = finished(finding_evidence(embed, both, support, name)).heat
        assert heat[:, here].sum() > 2 * heat[:, there].sum()


def test_only_a_sure_new_and_known_frame_is_adopted_and_only_up_to_the_limit(grid):
    shots, labels = grid[:2, :5].reshape(-1, 384), [0] * 5 + [1] * 5
    fresh, copies = ([(row[None],) for row in rows] for rows in (grid[1, 5:13], shots))
    classifier = Classifier(Fusion(), support_of(shots, labels))
    assert pseudo_label(classifier, fresh)[1] == "b"
    assert pseudo_label(classifier, copies) is None
    assert pseudo_label(Classifier(Fusion(), classifier.support, strictness=0.99), fresh) is None
    rows = np.vstack([shots, grid[1, -MAX_ADOPTED:]])
    full = support_of(rows, labels + [1] * MAX_ADOPTED, adopted=MAX_ADOPTED)
    assert pseudo_label(Classifier(Fusion(), full), fresh) is None
