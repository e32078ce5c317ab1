import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import normalize

from fewcam.core.errors import UsageError
from fewcam.core.heads.fusion import Fusion, view_weights
from fewcam.core.heads.support import Support


def solved_weights(losses, eta):
    return minimize(
        lambda weights: weights @ losses + eta * weights @ weights,
        np.full(len(losses), 1 / len(losses)),
        bounds=[(0, 1)] * len(losses),
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
        tol=1e-12,
    ).x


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

    scores = Fusion(mu=0.1, beta=10, losses=form).fit(tuple(support), membership).scores(tuple(queries))

    np.testing.assert_allclose(scores, powers / powers.sum(axis=1, keepdims=True), atol=1e-4)


def episode(*dims):
    random = np.random.default_rng(2)
    support, queries = (tuple(random.normal(size=(rows, dim)) for dim in dims) for rows in (12, 9))
    return support, np.eye(3).repeat(4, axis=0), queries


@pytest.mark.parametrize("fitted_on", ["support", "episode"])
def test_logistic_regression_after_pca_agrees_with_scikit_learn(fitted_on):
    support, membership, queries = episode(30)
    shots, asked = normalize(support[0]), normalize(queries[0])
    pca = PCA(6).fit(shots if fitted_on == "support" else np.vstack([shots, asked]))
    model = LogisticRegression(tol=1e-9).fit(normalize(pca.transform(shots)), membership.argmax(axis=1))
    powers = np.exp(model.predict_proba(normalize(pca.transform(asked))))

    head = Fusion(classifier="logistic", mu=1, beta=1, subspace="pca", dimensions=6, subspace_on=fitted_on)

    expected = powers / powers.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(head.fit(support, membership).scores(queries), expected, atol=1e-3)


@pytest.mark.parametrize("subspace", ["none", "pca", "laplacian"])
@pytest.mark.parametrize("fitted_on", ["support", "episode"])
def test_it_is_called_transductive_exactly_when_other_queries_matter(subspace, fitted_on):
    head, (support, membership, queries) = Fusion(subspace=subspace, subspace_on=fitted_on, dimensions=4), episode(30)
    fitted = head.fit(support, membership)
    assert np.allclose(fitted.scores(queries)[:2], fitted.scores((queries[0][:2],))) != head.transductive


@pytest.mark.parametrize("classifier", ["ridge", "logistic"])
@pytest.mark.parametrize("subspace", ["none", "pca", "laplacian"])
@pytest.mark.parametrize("classes", [1, 2])
def test_shots_that_are_all_one_picture_still_give_scores(classifier, subspace, classes):
    head = Fusion(classifier=classifier, subspace=subspace, mu=0.0001)
    same = (np.ones((classes, 8), np.float32),)
    scores = head.fit_on(
        Support(same, np.eye(classes, dtype=np.float32), unlabelled=(np.ones((30, 8), np.float32),))
    ).scores(same)
    np.testing.assert_allclose(scores.sum(axis=1), 1, atol=1e-5)


def test_fixed_weights_replace_the_learned_ones():
    support, membership, queries = episode(30, 14)
    second_alone = Fusion().fit(support[1:], membership).scores(queries[1:])
    np.testing.assert_allclose(Fusion(weights="0/2").fit(support, membership).scores(queries), second_alone)
    assert Fusion(weights="equal").fit(support, membership).view_weights.tolist() == [0.5, 0.5]
    with pytest.raises(UsageError, match="has 3 shares, and the views number 2"):
        Fusion(weights="1/1/1").fit(support, membership)


def test_crops_as_rows_teach_ridge_to_ignore_how_crops_differ():
    """The shots' means differ most along the second axis, but so do the crops of each."""
    crops = np.array([[[1, 0.4, 3], [1, 2.4, 3]], [[-1, -0.4, 3], [-1, -2.4, 3]]])
    query, shots = (np.array([[1, -1.5, 3]]),), (crops.mean(axis=1),)
    answers = [
        Fusion(crops=kind).fit_on(Support(shots, np.eye(2), crops=(crops,))).scores(query).argmax()
        for kind in ("rows", "mean")
    ]
    assert answers == [0, 1]
