"""On real features of a set that the constants were not chosen on."""

import numpy as np
import pytest

from fewcam.core import Plan, evaluate
from fewcam.core.classifier.classifier import Classifier
from fewcam.core.classifier.familiarity import Familiarity, _Span
from fewcam.core.classifier.shots import Shots
from fewcam.core.heads.fusion import Fusion
from fewcam.core.heads.geometry import unit
from helpers.features import cifar_features


@pytest.fixture(scope="module")
def grid():
    """(classes, pictures, dim)."""
    return cifar_features().views[0].reshape(20, 36, -1)


def test_classes_that_vary_far_more_than_objects_do_are_still_accepted():
    figures = evaluate(cifar_features(), ["ncm"], Plan("open-set", ways=3, shots=5, episodes=200)).open_set
    assert figures["auroc"].mean > 80
    assert figures["accepted"].mean > 85


def test_a_burst_of_near_copies_is_no_stricter_than_its_one_picture(grid):
    shots, noise = grid[:3, 0], np.random.default_rng(0).normal(0, 0.02 * grid.std(), (60, 384)).astype(np.float32)
    one, burst = (
        Familiarity((rows,), np.eye(3).repeat(len(rows) // 3, axis=0)).of((grid[:6, 1:].reshape(-1, 384),))
        for rows in (shots, shots.repeat(20, axis=0) + noise)
    )
    np.testing.assert_allclose(burst, one, atol=0.03)


def test_a_class_of_one_shot_keeps_its_reach_beside_a_class_of_many(grid):
    nearby = (unit(grid[0, :1]) + 0.6 * unit(grid[5, :1]),)
    for others in (1, 30):
        membership = np.eye(2)[[0] + [1] * others]
        assert Familiarity((np.vstack([grid[0, :1], grid[1, :others]]),), membership).of(nearby) > 0.5


def test_leaving_a_shot_out_needs_no_refit(grid):
    rows = unit(grid[:4, :3].astype(float))

    def span(rows):
        return _Span((rows.mean(axis=1),), (rows,))

    refitted = [span(np.delete(rows, at, axis=0)).residuals(unit(rows[at].sum(axis=0))[None]) for at in range(4)]
    assert span(rows).left_out == pytest.approx(np.mean(refitted))


def test_classes_remembered_from_an_earlier_fit_change_nothing():
    features, memo = cifar_features(), {}
    queries = (features.views[0][::7],)
    for first in (0, 0, 2):
        rows = np.concatenate([features.rows_of_classes[0][first : first + 4], features.rows_of_classes[1][:4]])
        given = (features.views[0][rows],), np.eye(2, dtype=np.float32).repeat(4, axis=0)
        np.testing.assert_array_equal(Familiarity(*given, memo=memo).of(queries), Familiarity(*given).of(queries))
        assert len(memo) == 2


def test_a_class_of_three_shots_holds_its_own_beside_one_of_twenty_six(grid):
    def labelled(others):
        right = []
        for small, large in zip(grid, np.roll(grid, 1, axis=0), strict=True):
            membership = np.eye(2, dtype=np.float32)[[0] * 3 + [1] * others]
            classifier = Classifier(Fusion(), Shots(("a", "b"), (np.vstack([small[:3], large[:others]]),), membership))
            right += [classifier.predict((query[None],)).label == "a" for query in small[-10:]]
        return np.mean(right)

    assert labelled(26) > max(labelled(3) - 0.08, 0.75)
