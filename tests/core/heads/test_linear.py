import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.preprocessing import normalize

from fewcam.core.heads.linear import logistic, ridge
from helpers.features import cifar_features

FORMS = pytest.mark.parametrize(("shots", "dim"), [(1, 384), (5, 384), (20, 16)], ids=["one shot", "dual", "primal"])


def episode(shots, dim):
    grid = cifar_features().views[0].reshape(20, 36, 384)[:5, :, :dim].astype(float)
    return grid[:, :shots].reshape(-1, dim), np.eye(5).repeat(shots, axis=0), grid[:, 20:].reshape(-1, dim)


@FORMS
def test_ridge_and_its_loss_agree_with_scikit_learn(shots, dim):
    support, membership, _ = episode(shots, dim)
    theirs = Ridge(alpha=0.1, fit_intercept=False).fit(normalize(support), membership)
    loss = np.square(theirs.predict(normalize(support)) - membership).sum() + 0.1 * np.square(theirs.coef_).sum()
    ours = ridge(support, membership, 0.1)
    np.testing.assert_allclose(ours.weights, theirs.coef_, atol=1e-9)
    assert ours.loss == pytest.approx(loss)


@FORMS
@pytest.mark.parametrize("mu", [1, 0.1, 0.01])
def test_logistic_regression_and_its_loss_agree_with_scikit_learn(shots, dim, mu):
    support, membership, queries = episode(shots, dim)
    theirs = LogisticRegression(C=1 / mu, tol=1e-10, max_iter=5000).fit(normalize(support), membership.argmax(axis=1))
    surprise = log_loss(membership, theirs.predict_proba(normalize(support)), normalize=False)
    ours = logistic(support, membership, mu)
    np.testing.assert_allclose(ours.decisions(queries).T, theirs.predict_proba(normalize(queries)), atol=2e-3)
    assert ours.loss == pytest.approx(surprise + mu / 2 * np.square(theirs.coef_).sum(), rel=1e-3)


@FORMS
@pytest.mark.parametrize("fit", [ridge, logistic])
def test_rows_without_a_label_take_no_part(fit, shots, dim):
    support, membership, queries = episode(shots, dim)
    padded = fit(np.vstack([support, queries[:9]]), np.vstack([membership, np.zeros((9, 5))]), 0.1)
    np.testing.assert_allclose(padded.decisions(queries), fit(support, membership, 0.1).decisions(queries), atol=1e-3)
