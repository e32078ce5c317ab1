import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chisquare

from fewcam.core import FeatureSet, FewcamError, Plan, sample_episodes
from fewcam.core.benchmark.plan import PROTOCOLS


def classes_of(*sizes):
    labels = np.random.default_rng(0).permutation(np.arange(len(sizes)).repeat(sizes))
    return FeatureSet.of([np.zeros((len(labels), 1))], [f"class {label}" for label in labels])


ROOMY = classes_of(90, 100, 110, 120, 130, 300, 95)


def first_block(plan, features=ROOMY):
    return next(sample_episodes(features, plan))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_no_picture_comes_twice_and_each_has_its_own_label(protocol):
    block = first_block(Plan(protocol, shots=5, unlabelled=103))
    for row in np.hstack([block.support, block.queries, block.unlabelled]):
        assert len(set(row)) == len(row)
    assert all(len(set(row)) == len(row) for row in block.classes)
    assert (ROOMY.labels[block.queries] == np.take_along_axis(block.classes, block.truth, 1)).all()
    assert (ROOMY.labels[block.support] == block.classes[:, block.membership.argmax(axis=1)]).all()
    assert block.unlabelled.shape[1] == (103 if protocol == "semi-supervised" else 0)


def test_standard_queries_are_balanced_and_in_no_telling_order():
    truth = first_block(Plan()).truth
    assert all(np.bincount(row).tolist() == [15] * 5 for row in truth)
    assert set(truth[:, 0]) == set(range(5))


def test_every_picture_is_as_likely_to_be_a_shot_or_a_query():
    features = classes_of(*[20] * 7)
    blocks = list(sample_episodes(features, Plan(queries=3, episodes=3000)))
    for role in ("support", "queries"):
        assert chisquare(np.bincount(np.concatenate([getattr(b, role) for b in blocks]).ravel())).pvalue > 0.001


def test_the_seed_alone_decides_and_fewer_episodes_are_the_start_of_more():
    def queries(**plan):
        return np.concatenate([block.queries for block in sample_episodes(ROOMY, Plan(**plan))])

    assert (queries(episodes=450)[:250] == queries(episodes=250)).all()
    assert len(np.unique(queries(episodes=450), axis=0)) == 450
    assert (queries(episodes=250, seed=1) != queries(episodes=250)).any()
    assert (queries(episodes=250, protocol="semi-supervised") == queries(episodes=250)).all()


def test_imbalanced_shares_have_the_spread_of_a_dirichlet_with_alpha_2():
    truth = np.concatenate([block.truth for block in sample_episodes(ROOMY, Plan("imbalanced", episodes=4000))])
    shares = np.array([np.bincount(row, minlength=5) for row in truth]) / 75
    np.testing.assert_allclose(shares.mean(axis=0), 0.2, atol=0.01)
    np.testing.assert_allclose(shares.var(axis=0), 0.2 * 0.8 / 11, rtol=0.1)


@pytest.mark.parametrize(("length", "runs"), [(5, [5] * 15), (1, [1] * 75), (40, [40, 35]), (75, [75])])
def test_a_stream_comes_in_runs_of_one_class(length, runs):
    for row in first_block(Plan("stream", run_length=length)).truth:
        assert [len(list(run)) for _, run in itertools.groupby(row)] == runs


@pytest.mark.parametrize("protocol", ["stream", "imbalanced"])
def test_queries_repeat_only_when_a_class_has_run_out_and_are_never_shots(protocol):
    block = first_block(Plan(protocol, shots=5, run_length=75), classes_of(*[20] * 5))
    for shots, queries, truth in zip(block.support, block.queries, block.truth, strict=True):
        assert not set(shots) & set(queries)
        for way in range(5):
            assert len(set(queries[truth == way][:15])) == min((truth == way).sum(), 15)


def test_an_open_set_episode_has_queries_of_classes_with_no_shots():
    block = first_block(Plan("open-set", ways=3))
    assert (block.support.shape[1], np.bincount(block.truth[0]).tolist()) == (3, [15] * 5)


def test_too_few_classes_or_pictures_are_named():
    with pytest.raises(FewcamError, match=r"too few classes: 2 \(class 0, class 1\), and an episode takes 5"):
        first_block(Plan(), classes_of(20, 20))
    with pytest.raises(FewcamError, match=r"the 20 pictures .*: class 1 \(19\), class 4 \(3\)\. Lower --shots or"):
        first_block(replace(Plan(), shots=5), classes_of(20, 19, 20, 20, 3))
