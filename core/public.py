"""The public names. Import them from `fewcam.core`."""

from ..app.library import OpenProject, Stream, open_project
from .benchmark.episodes import Episodes, sample_episodes
from .benchmark.evaluator import Estimate, Result, evaluate
from .benchmark.feature_set import FeatureSet
from .benchmark.plan import Plan
from .benchmark.selection import load_features
from .errors import FewcamError
from .heads.catalogue import load_head
from .heads.interface import FittedHead, Head
from .results import FoundObject, Prediction

__all__ = [
    "Episodes",
    "Estimate",
    "FeatureSet",
    "FewcamError",
    "FittedHead",
    "FoundObject",
    "Head",
    "OpenProject",
    "Plan",
    "Prediction",
    "Result",
    "Stream",
    "evaluate",
    "load_features",
    "load_head",
    "open_project",
    "sample_episodes",
]
