from functools import partial

import numpy as np
import pytest

from fewcam.core.heads.linear import logistic, ridge
from fewcam.core.heads.self_training import LogisticLearner, RidgeLearner, self_trained
from helpers.features import cifar_features


def step_by_step(rows, fit, patience, each_class):
    """Algorithm 1 for one episode of five shots, refitted from nothing at each round."""
    labels, calm = dict(enumerate(range(5))), 0

    def decisions():
        return fit(rows[list(labels)], np.eye(5)[list(labels.values())], 0.1).decisions(rows)

    now = decisions()
    while len(labels) < len(rows) and calm < patience:
        waiting = sorted(set(range(len(rows))) - set(labels), key=lambda row: now[:, row].max())
        surest = {now[:, row].argmax() if each_class else None: row for row in waiting}
        labels |= {row: now[:, row].argmax() for row in surest.values()}
        before, now = now, decisions()
        changed = any(before[:, row].argmax() != now[:, row].argmax() for row in waiting if row not in labels)
        calm = 0 if changed else calm + 1
    return labels


@pytest.mark.parametrize(("fit", "learner"), [(ridge, RidgeLearner), (logistic, LogisticLearner)])
@pytest.mark.parametrize(("patience", "each_class"), [(2, True), (99, True), (4, False)])
def test_a_batch_adopts_what_each_episode_would_step_by_step(fit, learner, patience, each_class):
    rows = cifar_features().views[0].astype(float).reshape(4, 5, 36, 384)[:, :, :8].swapaxes(1, 2).reshape(4, 40, 384)

    labels = self_trained(rows, np.eye(5), partial(learner, mu=0.1), patience, each_class=each_class)

    for episode, ours in zip(rows, labels, strict=True):
        assert dict(np.argwhere(ours).tolist()) == step_by_step(episode, fit, patience, each_class)
    assert (labels.sum() == 160) == (patience == 99)
