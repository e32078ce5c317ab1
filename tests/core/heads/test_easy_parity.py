"""NCM and soft K-means against the answers of the EASY authors' own evaluator."""

import numpy as np
import pytest

from fewcam.core.heads.ncm import NCM
from fewcam.core.heads.soft_kmeans import SoftKMeans
from helpers.data import SAMPLES


@pytest.mark.parametrize("shots", [1, 5])
@pytest.mark.parametrize(("head", "key"), [(NCM(), "ncm"), (SoftKMeans(), "soft_kmeans")])
def test_the_same_count_is_right_on_99_percent_of_episodes(head, key, shots):
    reference = np.load(SAMPLES / "easy_parity.npz")
    features = reference["features"] - (0 if head.transductive else reference["base_mean"])
    episodes = features[reference[f"classes_{shots}shot"][..., None], reference[f"samples_{shots}shot"]]
    support, queries = (part.reshape(200, -1, 384) for part in np.split(episodes, [shots], axis=2))
    membership = np.eye(5, dtype=np.float32).repeat(shots, axis=0)

    scores = head.fit((support,), membership).scores((queries,))

    right = (scores.argmax(axis=-1) == np.arange(5).repeat(15)).sum(axis=-1)
    assert (right == reference[f"{key}_correct_{shots}shot"]).mean() >= 0.99
