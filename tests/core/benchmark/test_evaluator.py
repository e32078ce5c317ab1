import tracemalloc

import numpy as np
import pytest
from scipy.stats import sem
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score

from fewcam.core import Plan, evaluate, load_head, sample_episodes
from fewcam.core.classifier.classifier import Classifier
from fewcam.core.classifier.crop_averaging import CropAverager
from fewcam.core.classifier.shots import Shots
from helpers.features import cifar_features

HEADS = ["ncm", "soft-kmeans", "fusion"]


def one_by_one(features, plan):
    """Each episode's support, membership, queries and truth."""
    for block in sample_episodes(features, plan):
        for shots, queries, truth in zip(block.support, block.queries, block.truth, strict=True):
            support, asked = (tuple(view[rows] for view in features.views) for rows in (shots, queries))
            yield support, block.membership, asked, truth


@pytest.mark.parametrize("protocol", ["standard", "imbalanced"])
def test_means_and_intervals_are_those_of_a_plain_loop(protocol):
    features, plan = cifar_features(2), Plan(protocol, episodes=230)
    each = {
        head: np.array(
            [
                100 * (load_head(head).fit(support, membership).scores(queries).argmax(axis=1) == truth).mean()
                for support, membership, queries, truth in one_by_one(features, plan)
            ]
        )
        for head in HEADS
    }
    result = evaluate(features, HEADS, plan)
    pairs = [(result.accuracy[head], each[head]) for head in HEADS]
    for estimate, values in [*pairs, (result.lead["fusion", "ncm"], each["fusion"] - each["ncm"])]:
        assert (estimate.mean, estimate.ci95) == pytest.approx((values.mean(), 1.96 * sem(values)), abs=0.02)


def test_the_stream_protocol_answers_as_the_window_would():
    features, plan, outcomes = cifar_features(2), Plan("stream", episodes=2, queries=17), []
    evaluate(features, HEADS, plan, outcomes.append)
    answers = np.concatenate([outcome.answers for outcome in outcomes], axis=1)
    for at, (support, membership, queries, _) in enumerate(one_by_one(features, plan)):
        for head, ours in zip(HEADS, answers[:, at], strict=True):
            classifier, stream = (
                Classifier(load_head(head), Shots(tuple("01234"), support, membership)),
                CropAverager(1),
            )
            frames = (tuple(view[[frame]] for view in queries) for frame in range(85))
            assert [int(classifier.predict(stream.add(frame)).best) for frame in frames] == ours.tolist()


def test_open_set_figures_are_those_of_the_windows_labels_and_of_scikit_learn():
    features, plan, expected = cifar_features(), Plan("open-set", ways=3, shots=5, episodes=40), []
    for support, membership, queries, truth in one_by_one(features, plan):
        classifier = Classifier(load_head("ncm"), Shots(tuple("abc"), support, membership))
        said = [classifier.predict((query[None],)) for query in queries[0]]
        familiar, passed = np.array([one.familiarity for one in said]), np.array([bool(one.label) for one in said])
        taught = truth < 3
        right = load_head("ncm").fit(support, membership).scores(queries).argmax(axis=1) == truth
        expected.append(
            [roc_auc_score(taught, familiar), passed[taught].mean(), 1 - passed[~taught].mean(), right[taught].mean()]
        )
    result = evaluate(features, ["ncm"], plan)
    figures = [*(result.open_set[name] for name in ("auroc", "accepted", "rejected")), result.accuracy["ncm"]]
    np.testing.assert_allclose([figure.mean for figure in figures], 100 * np.mean(expected, axis=0), atol=0.05)


@pytest.mark.parametrize("head", ["fusion", "fusion:classifier=logistic,mu=1,subspace=pca,subspace_on=episode"])
def test_unlabelled_pictures_help_fusion_at_one_shot(head):
    without, with_pool = (
        evaluate(cifar_features(2), [head], Plan("semi-supervised", episodes=60, unlabelled=pool)).accuracy[head].mean
        for pool in (0, 100)
    )
    assert with_pool > without + 3


def test_calibration_is_that_of_scikit_learns_curve():
    features, plan = cifar_features(2), Plan(episodes=60)
    pairs = [
        (load_head("fusion").fit(support, membership).scores(queries), truth)
        for support, membership, queries, truth in one_by_one(features, plan)
    ]
    scores, truth = map(np.concatenate, zip(*pairs, strict=True))
    top, right = scores.max(axis=1), scores.argmax(axis=1) == truth
    accuracy, claimed = calibration_curve(right, top, n_bins=10)
    counts = np.histogram(top, 10, (0, 1))[0]
    ours = evaluate(features, ["fusion"], plan).calibration["fusion"]
    assert ours.ece == pytest.approx(100 * np.average(abs(accuracy - claimed), weights=counts[counts > 0]), abs=0.05)
    assert ours.right_at_90 == pytest.approx(100 * right[(top >= 0.85) & (top < 0.95)].mean(), abs=0.2)


def test_a_frozen_stream_repeats_one_picture_through_each_run():
    (block,) = sample_episodes(cifar_features(), Plan("stream", episodes=20, frozen=True))
    runs = block.queries.reshape(20, 15, 5)
    assert (runs == runs[..., :1]).all()
    assert (cifar_features().labels[block.queries] == np.take_along_axis(block.classes, block.truth, 1)).all()


def test_a_head_that_keeps_its_state_in_self_is_safe():
    class Stateful:
        transductive = False

        def fit(self, support, membership):
            self.fitted = load_head("ncm").fit(support, membership)
            return self

        def scores(self, queries):
            return self.fitted.scores(queries)

    result = evaluate(cifar_features(), {"mine": Stateful(), "ncm": "ncm"}, Plan(episodes=300))
    assert result.lead["mine", "ncm"].mean == pytest.approx(0, abs=0.01)


def test_one_episode_has_no_interval():
    assert evaluate(cifar_features(), ["ncm"], Plan(episodes=1)).accuracy["ncm"].ci95 is None


def test_memory_does_not_grow_with_the_episodes():
    features = cifar_features(96).with_views([0])

    def held_at_the_end(episodes):
        readings = np.zeros(1)

        def read(outcome):
            readings[0] = tracemalloc.get_traced_memory()[0]

        tracemalloc.start()
        try:
            evaluate(features, ["ncm"], Plan(episodes=episodes), read)
        finally:
            tracemalloc.stop()
        return readings[0]

    assert held_at_the_end(60_000) < held_at_the_end(2_000) + 400_000  # One number an episode would be more.
