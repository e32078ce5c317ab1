"""On the CIFAR-FS features of the EASY authors' evaluator, which the head was not tuned on."""

import numpy as np
import pytest

from fewcam.core import Plan, evaluate
from fewcam.core.heads.transductive_fusion import TransductiveFusion
from helpers.features import cifar_features


def lead_over_fusion(plan):
    result = evaluate(cifar_features(2), ["fusion", "transductive-fusion"], plan)
    return result.lead["transductive-fusion", "fusion"].mean


def test_it_gains_much_on_a_balanced_batch_at_one_shot():
    assert lead_over_fusion(Plan(episodes=100, shots=1)) > 4


@pytest.mark.parametrize("shots", [1, 5])
@pytest.mark.parametrize("stream", [{"run_length": 1}, {"run_length": 75}, {"frozen": True}])
def test_it_is_not_a_point_behind_fusion_on_a_stream(shots, stream):
    assert lead_over_fusion(Plan("stream", episodes=12, shots=shots, **stream)) > -1


@pytest.mark.parametrize("counts", [(30, 0, 0, 0, 0), (28, 3, 1, 1, 0)])
def test_it_does_not_even_out_classes_that_really_are_uneven(counts):
    random, head = np.random.default_rng(0), TransductiveFusion()
    grid, truth, right = cifar_features().views[0].reshape(20, 36, -1), np.arange(5).repeat(counts), []
    for _ in range(100):
        classes = [random.permutation(grid[at]) for at in random.permutation(20)[:5]]
        shots = np.stack([rows[0] for rows in classes])
        queries = [rows[1:][:count] for rows, count in zip(classes, counts, strict=True)]
        fitted = (each.fit((shots,), np.eye(5, dtype=np.float32)) for each in (head, head.fusion))
        right.append([(each.scores((np.concatenate(queries),)).argmax(axis=1) == truth).mean() for each in fitted])
    together, alone = np.mean(right, axis=0)
    assert together > alone - 0.01
