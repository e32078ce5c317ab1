import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from fewcam.core.heads.fusion import Fusion, ridge, view_weights


def solved_weights(losses, eta):
    return minimize(
        lambda weights: weights @ losses + eta * weights @ weights,
        np.full(len(losses), 1 / len(losses)),
        bounds=[(0, 1)] * len(losses),
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
        tol=1e-12,
    ).x


@pytest.mark.parametrize(("shots", "dim"), [(6, 40), (60, 8)], ids=["dual", "primal"])
def test_ridge_agrees_with_scikit_learn(shots, dim):
    support, membership = np.random.default_rng(0).normal(size=(shots, dim)), np.eye(3)[np.arange(shots) % 3]
    expected = Ridge(alpha=0.1, fit_intercept=False).fit(support, membership).coef_.T
    np.testing.assert_allclose(ridge(support, membership, 0.1), expected, atol=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_view_weights_agree_with_a_general_solver(seed):
    random = np.random.default_rng(seed)
    losses, eta = random.uniform(0, 3, size=1 + seed % 5), random.uniform(0.1, 2)
    np.testing.assert_allclose(view_weights(losses, eta), solved_weights(losses, eta), atol=1e-5)


@pytest.mark.parametrize("form", ["unit", "literal"])
def test_the_whole_head_agrees_with_one_built_from_scikit_learn_and_scipy(form):
    random, membership = np.random.default_rng(1), np.eye(3).repeat(4, axis=0)
    support, queries = ([random.normal(size=(rows, dim)) for dim in (30, 14)] for rows in (12, 9))
    fits = [Ridge(alpha=0.1, fit_intercept=False).fit(normalize(view), membership) for view in support]
    losses = np.array(
        [
            np.square(fit.predict(normalize(view)) - membership).sum() + 0.1 * np.square(fit.coef_).sum()
            for fit, view in zip(fits, support, strict=True)
        ]
    )
    weights = solved_weights(losses / np.linalg.norm(losses) if form == "unit" else losses, 0.5)
    powers = np.exp(10 * sum(w * fit.predict(normalize(q)) for w, fit, q in zip(weights, fits, queries, strict=True)))

    scores = Fusion(losses=form).fit(tuple(support), membership).scores(tuple(queries))

    np.testing.assert_allclose(scores, powers / powers.sum(axis=1, keepdims=True), atol=1e-4)
