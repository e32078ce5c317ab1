import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import SpectralEmbedding
from sklearn.preprocessing import normalize

from fewcam.core.heads.subspace import LaplacianEigenmap, PrincipalComponents

PICTURES = np.random.default_rng(0).normal(size=(80, 30))


def assert_same_but_for_the_axes_order_and_signs(ours, theirs):
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-6)


def test_pca_agrees_with_scikit_learn_on_new_pictures():
    theirs = PCA(16).fit(normalize(PICTURES[:25])).transform(normalize(PICTURES[25:]))
    assert_same_but_for_the_axes_order_and_signs(PrincipalComponents(PICTURES[:25], 16).place(PICTURES[25:]), theirs)


def test_the_eigenmap_agrees_with_scikit_learn():
    theirs = SpectralEmbedding(16, random_state=0).fit_transform(normalize(PICTURES))
    assert_same_but_for_the_axes_order_and_signs(LaplacianEigenmap(PICTURES, 16).points, theirs)


def test_a_new_picture_lies_among_its_neighbours_in_the_eigenmap():
    eigenmap = LaplacianEigenmap(PICTURES[:25], 16)
    between = normalize(PICTURES[[3, 17]]).sum(axis=0, keepdims=True)
    np.testing.assert_allclose(eigenmap.place(between)[0], eigenmap.points[[3, 17]].mean(axis=0))
