"""What an exported page needs of a classifier: its ONNX graph, and what zones are judged by besides."""

from dataclasses import replace

import numpy as np
from onnx import TensorProto

from ...classifier import early_stopping
from ...heads.geometry import unit
from ..onnx import Exported, Networks
from . import zones
from .learner import FittedClassifyTask
from .onnx import exported


def for_web(fitted: FittedClassifyTask, networks: Networks) -> Exported | None:
    """It adds `likeness`, which is `Likeness.of` for each class."""
    if not (plain := exported(fitted, networks)):
        return None
    support, terms = fitted.classifier.support, []
    for (_, features_of), shots in zip(networks.backbones, support.views, strict=True):
        query = features_of(networks.image).op("ReduceMean", [0])
        standardised = unit(shots - shots.mean(axis=-1, keepdims=True)) / len(support.views)
        terms.append((query - query.op("ReduceMean")).unit() @ standardised.T)
    correlations = networks.image.graph.op("Sum", *terms)[0]
    members = (np.flatnonzero(column) for column in support.membership.T)
    likeness = correlations.graph.op("Concat", *(correlations[rows].op("ReduceMax") for rows in members), axis=0)
    names = "BLOCKED", "FEATURELESS", "ENOUGH_ZONES", "MIN_DETAIL", "SURE_ODDS", "PATIENCE"
    stopping = {name: getattr(early_stopping, name) for name in ("LEAD", "ABOVE", "BELOW")}
    return replace(
        plain,
        outputs={**plain.outputs, "likeness": (TensorProto.FLOAT, [len(support.names)])},
        values=[*plain.values, likeness],
        metadata={
            **plain.metadata,
            "zoneRules": {name: getattr(zones, name) for name in names},
            "earlyStopping": stopping if fitted.extractor.stops_early else None,
        },
    )
