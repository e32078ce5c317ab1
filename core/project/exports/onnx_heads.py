"""Fitted heads and familiarity in ONNX. Each follows its NumPy twin, for one picture: a view is (1, dim)."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np
from onnx import TensorProto

from ...backbones.networks.onnx_graph import Value
from ...heads.concatenating import FittedConcatenating
from ...heads.fusion import FittedFusion
from ...heads.interface import FittedHead
from ...heads.linear import Linear
from ...heads.ncm import FittedNCM
from ...heads.subspace import LaplacianEigenmap, PrincipalComponents, Subspace
from ...tasks.classify.familiarity import ALONE, Familiarity


def scores(head: FittedHead, views: Sequence[Value]) -> Value:
    """Returns (1, classes)."""
    if isinstance(head, FittedConcatenating):
        return scores(head.fitted, [_joined(views)])
    if isinstance(head, FittedNCM):
        pairs = zip(views, head.means, strict=True)
        nearness = [_unit(view) @ (2 * means.T) - np.vecdot(means, means) for view, means in pairs]
        return (reduce(add, nearness) * (head.beta / len(views))).op("Softmax")
    assert isinstance(head, FittedFusion)
    parts = zip(views, head.subspaces, head.classifiers, head.view_weights, strict=True)
    decisions = [_decisions(linear, _placed(subspace, view)) * weight for view, subspace, linear, weight in parts]
    return (reduce(add, decisions) * float(head.beta)).op("Softmax")


def familiarity(fitted: Familiarity, views: Sequence[Value]) -> Value:
    """Returns a scalar."""
    graph, classes, ends = views[0].graph, len(fitted.sizes), fitted.sizes.cumsum()
    point = _unit(_joined([_unit(view) for view in views]))
    if fitted.nuisance is not None:
        point = _unit(point - point @ fitted.nuisance.T * fitted.shrinking @ fitted.nuisance)
    products = point @ fitted.basis.T
    # Each class's sum is a difference of running totals, which float32 would round too coarsely.
    totals = (products * products).op("Cast", to=TensorProto.DOUBLE).op("Pad", [0, 1, 0, 0]).op("CumSum", 1)
    rebuilt = totals.op("Gather", ends, axis=1) - totals.op("Gather", ends - fitted.sizes, axis=1)
    residuals = graph.op("Sub", 1.0, rebuilt.op("Cast", to=TensorProto.FLOAT)).op("Max", 1e-6)
    if classes > 1:
        others = (residuals.op("ReduceSum") - residuals).op("Max", 1e-6) / float(classes - 1)
    else:
        others = graph.op("Identity", ALONE)
    excess = (residuals / others.op("Sqrt") / fitted.allowed).op("ReduceMin", keepdims=0)
    return (excess * excess + 1.0).op("Reciprocal")


def _placed(subspace: Subspace, view: Value) -> Value:
    if isinstance(subspace, PrincipalComponents):
        return (_unit(view) - subspace.mean) @ subspace.axes
    if isinstance(subspace, LaplacianEigenmap):
        cosines = _unit(view) @ subspace.rows.T
        least = view.graph.op("TopK", cosines, [subspace.neighbours], outputs=2).op("ReduceMin")
        return cosines.op("GreaterOrEqual", least).op("Cast", to=TensorProto.FLOAT) @ subspace.points
    return view


def _decisions(linear: Linear, point: Value) -> Value:
    raw = _unit(point) @ linear.weights.T
    return raw if linear.bias is None else (raw + linear.bias.T).op("Softmax")


def _joined(views: Sequence[Value]) -> Value:
    return views[0].graph.op("Concat", *views, axis=1)


def _unit(view: Value) -> Value:
    return view / view.op("ReduceL2").op("Max", 1e-12)
