import numpy as np
import pytest

from fewcam.core.errors import UsageError
from fewcam.core.heads.catalogue import BUILT_IN_HEADS, parse_head
from fewcam.core.heads.fusion import Fusion

MEMBERSHIP = np.eye(3).repeat(2, axis=0)


def views(*shape, seed):
    return tuple(np.random.default_rng(seed).normal(size=(*shape, dim)) for dim in (16, 9))


@pytest.mark.parametrize(
    "name",
    [
        *BUILT_IN_HEADS,
        "fusion:classifier=logistic,subspace=pca",
        "fusion:subspace=pca,subspace_on=episode,dimensions=3",
    ],
)
def test_a_batch_of_episodes_scores_as_each_does_alone(name):
    head, support, queries = parse_head(name), views(4, 6, seed=0), views(4, 7, seed=1)
    together = head.fit(support, MEMBERSHIP).scores(queries)
    for at in range(4):
        alone = head.fit(tuple(view[at] for view in support), MEMBERSHIP).scores(tuple(view[at] for view in queries))
        np.testing.assert_allclose(together[at], alone, atol=1e-9)


@pytest.mark.parametrize("name", BUILT_IN_HEADS)
def test_a_backbone_with_larger_numbers_does_not_outvote_the_other(name):
    def scores(scale):
        support, queries = ((first, second * scale) for first, second in (views(6, seed=0), views(7, seed=1)))
        return parse_head(name).fit(support, MEMBERSHIP).scores(queries)

    np.testing.assert_allclose(scores(1000), scores(1), atol=1e-9)


def test_options_follow_the_name():
    assert parse_head("fusion: mu=0.03, losses=literal") == Fusion(mu=0.03, losses="literal")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("knn", "Choose ncm, soft-kmeans, fusion"),
        ("ncm:mu=1", "no option 'mu'"),
        ("fusion:mu=0", "a number from"),
        ("fusion:eta=nan", "a number from"),
        ("fusion:weights=1/-1", "shares such as 0.3/0.7"),
        ("theirs.py", "which is code"),
        ("fusion:losses=x", "unit or literal"),
        ("soft-kmeans:iterations=1.5", "whole number"),
    ],
)
def test_a_wrong_head_is_named_with_the_cure(text, message):
    with pytest.raises(UsageError, match=message):
        parse_head(text)
