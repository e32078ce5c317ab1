import numpy as np
import pytest

from fewcam.core import FewcamError, load_head

SUPPORT, MEMBERSHIP = (np.eye(3, dtype=np.float32),), np.eye(3, dtype=np.float32)


def head_file(folder, scores="queries[0]", top="transductive = False"):
    (folder / "mine.py").write_text(
        "from dataclasses import dataclass\n"
        "@dataclass\n"
        "class Mine:\n"
        f"    {top}\n"
        "    scale: float = 1\n"
        "    def fit(self, support, membership):\n"
        "        support[0][:] = 0\n"
        "        return self\n"
        "    def scores(self, queries):\n"
        f"        return {scores}\n",
        encoding="utf-8-sig",
    )
    return str(folder / "mine.py")


def test_options_reach_the_head_and_raw_scores_become_shares(tmp_path):
    head = load_head(head_file(tmp_path, "self.scale * queries[0]") + ":scale=-2")
    scores = head.fit(SUPPORT, MEMBERSHIP).scores(SUPPORT)
    np.testing.assert_allclose(scores[0], np.exp([-2, 0, 0]) / (np.exp(-2) + 2))
    assert SUPPORT[0].any()


@pytest.mark.parametrize(("top", "axes"), [("transductive = False", 2), ("transductive, batched = False, True", 3)])
def test_only_a_batched_head_sees_several_episodes_at_once(tmp_path, top, axes):
    head, batch = load_head(head_file(tmp_path, f"queries[0] / (queries[0].ndim == {axes})", top)), SUPPORT[0][None]
    np.testing.assert_array_equal(head.fit((batch,), MEMBERSHIP).scores((batch,)), batch)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"scores": "missing"}, r"failed at line 10 of .*mine\.py\. NameError"),
        ({"scores": "(("}, r"SyntaxError.*line 10"),
        ({"scores": "queries[0][0]"}, r"scores of shape \(3,\), not \(3, 3\)"),
        ({"scores": "queries[0] * float('nan')"}, "NaN"),
        ({"top": "pass"}, "must set `transductive`"),
        ({"scores": "0\nclass Other:\n    fit = 0"}, "one class with a `fit` method, and it has 2"),
    ],
)
def test_a_faulty_head_is_named_with_its_fault(tmp_path, fault, message):
    with pytest.raises(FewcamError, match=message):
        load_head(head_file(tmp_path, **fault)).fit(SUPPORT, MEMBERSHIP).scores(SUPPORT)
