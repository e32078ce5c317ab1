"""The threshold for "none of these", on real features."""

import numpy as np
import pytest
from onnx import TensorProto, helper
from onnxruntime import InferenceSession

from fewcam.core import Plan, evaluate
from fewcam.core.backbones.model import load_model
from fewcam.core.classifier.classifier import Classifier
from fewcam.core.classifier.familiarity import Familiarity
from fewcam.core.classifier.shots import Shots
from fewcam.core.heads.fusion import Fusion
from fewcam.core.heads.geometry import unit
from fewcam.core.onnx_graph import Graph, Value
from fewcam.core.pictures.stills import read_picture
from helpers.data import photographs
from helpers.features import cifar_features


@pytest.fixture(scope="module")
def grid():
    """(classes, pictures, dim)."""
    return cifar_features().views[0].reshape(20, 36, -1)


def test_classes_that_vary_far_more_than_objects_do_are_still_accepted():
    figures = evaluate(cifar_features(), ["ncm"], Plan("open-set", ways=3, shots=5, episodes=200)).open_set
    assert figures["auroc"].mean > 80
    assert figures["accepted"].mean > 85


def test_a_burst_of_near_copies_is_no_stricter_than_its_one_picture(grid):
    shots, noise = grid[:3, 0], np.random.default_rng(0).normal(0, 0.02 * grid.std(), (60, 384)).astype(np.float32)
    one, burst = (
        Familiarity((rows,), np.eye(3).repeat(len(rows) // 3, axis=0)).of((grid[:6, 1:].reshape(-1, 384),))
        for rows in (shots, shots.repeat(20, axis=0) + noise)
    )
    np.testing.assert_allclose(burst, one, atol=0.03)


def test_a_class_of_one_shot_keeps_its_reach_beside_a_class_of_many(grid):
    nearby = (unit(grid[0, :1]) + 0.6 * unit(grid[5, :1]),)
    for others in (1, 30):
        membership = np.eye(2)[[0] + [1] * others]
        assert Familiarity((np.vstack([grid[0, :1], grid[1, :others]]),), membership).of(nearby) > 0.5


def test_a_class_reaches_less_far_when_a_look_alike_is_taught_beside_it(grid):
    shot, other, change = unit(grid[:3, 0])
    query = (unit(shot + 1.5 * change)[None],)
    far, near = (np.stack([shot, rival]) for rival in (other, unit(shot + 0.4 * other)))
    assert Familiarity((far,), np.eye(2)).of(query) > 0.5 > Familiarity((near,), np.eye(2)).of(query)


def test_the_radius_foretells_how_far_the_other_pictures_of_a_class_lie(grid):
    familiarity = Familiarity((grid[:, :5].reshape(100, -1),), np.eye(20, dtype=np.float32).repeat(5, axis=0))
    later = [familiarity.distances((pictures[5:],))[at].mean() for at, pictures in enumerate(grid)]
    assert familiarity.radii.mean() == pytest.approx(np.mean(later), rel=0.1)


def test_one_shot_of_another_look_among_hundreds_makes_that_look_familiar(grid):
    noise = np.random.default_rng(0).normal(0, 0.1 * grid.std(), (402, 384)).astype(np.float32)
    usual, odd = grid[:2, 0].repeat(200, axis=0) + noise[:400], grid[7, :1] + noise[400:]
    membership = np.eye(2, dtype=np.float32).repeat(200, axis=0)
    assert Familiarity((usual,), membership).of((odd[1:],)) < 0.5
    usual[101] = odd[0]
    assert Familiarity((usual,), membership).of((odd[1:],)) > 0.9


def test_a_batch_of_projects_answers_as_each_does_alone(grid):
    crops, membership = grid[:6, :12].reshape(2, 9, 4, -1), np.eye(3, dtype=np.float32).repeat(3, axis=0)
    queries = grid[:6, 12:].reshape(2, -1, 384)
    together = Familiarity((crops.mean(axis=-2),), membership, (crops,)).of((queries,))
    for own, asked, expected in zip(crops, queries, together, strict=True):
        alone = Familiarity((own.mean(axis=-2),), membership, (own,)).of((asked,))
        np.testing.assert_allclose(alone, expected, atol=1e-4)


@pytest.mark.parametrize("labels", [[0], [0, 0, 0], [0, 1], [2, 0, 0, 1, 0, 2, 0, 0]])
def test_onnx_agrees_for_classes_of_any_sizes(grid, labels):
    shots, queries = grid[labels, range(len(labels))], np.vstack([grid[:4, -3:].reshape(-1, 384), 0 * grid[0, :1]])
    familiarity = Familiarity((shots,), np.eye(max(labels) + 1, dtype=np.float32)[labels])
    graph = Graph()
    graph.name(familiarity.in_onnx([Value(graph, "x")]), "y")
    ends = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in "xy")
    whole = helper.make_graph(graph.nodes, "familiarity", *ends, graph.constants)
    model = helper.make_model(whole, ir_version=8, opset_imports=[helper.make_opsetid("", 18)])
    session = InferenceSession(model.SerializeToString())
    exported = [session.run(None, {"x": query[None]})[0] for query in queries]
    np.testing.assert_allclose(exported, familiarity.of((queries,)), atol=1e-4)


def test_the_same_picture_in_two_classes_is_familiar_and_no_other_is(grid):
    familiarity = Familiarity((grid[[0, 0], 0],), np.eye(2, dtype=np.float32))
    taught, other = familiarity.of((grid[[0, 9], 0],))
    assert taught > 0.9 > 0.5 > other


@pytest.mark.parametrize(("name", "least"), [("default", 0.9), ("fast", 0.85), ("easy", 0.7)])
def test_each_model_accepts_taught_products_and_refuses_unrelated_ones(name, least):
    model = load_model(name, "cpu")

    def embedded(products, chosen):
        files = [file for product in products for file in photographs(product)[chosen]]
        return tuple(map(np.stack, zip(*(model.embed(read_picture(f), range(2)).views for f in files), strict=True)))

    produce = ("Banana", "Garlic", "Lime")
    crops = embedded(produce, slice(0, None, 2))
    familiarity = Familiarity(tuple(view.mean(axis=1) for view in crops), np.eye(3).repeat(5, axis=0), crops)
    taught, cartons = (
        familiarity.of(tuple(view.mean(axis=1) for view in embedded(products, slice(1, None, 2)))) >= 0.5
        for products in (produce, ("Arla-Standard-Milk", "Oatly-Oat-Milk"))
    )
    assert taught.mean() >= least
    assert not cartons.any()


def test_a_class_of_three_shots_holds_its_own_beside_one_of_twenty_six(grid):
    def labelled(others):
        right = []
        for small, large in zip(grid, np.roll(grid, 1, axis=0), strict=True):
            membership = np.eye(2, dtype=np.float32)[[0] * 3 + [1] * others]
            classifier = Classifier(Fusion(), Shots(("a", "b"), (np.vstack([small[:3], large[:others]]),), membership))
            right += [classifier.predict((query[None],)).label == "a" for query in small[-10:]]
        return np.mean(right)

    assert labelled(26) > max(labelled(3) - 0.08, 0.75)


def test_a_picture_at_half_the_distance_of_the_rival_is_accepted_however_alike_the_shots_are():
    axes = np.eye(23, dtype=np.float32)
    shots = axes[:2].repeat(10, axis=0) + 0.25 * axes[2:22]
    familiarity, query = Familiarity((shots,), np.eye(2).repeat(10, axis=0)), (axes[:1] + 1.7 * axes[22:],)
    near, far = familiarity.distances(query)[:, 0]
    assert near / far == pytest.approx(0.5, abs=0.03)
    assert familiarity.of(query) > 0.5
