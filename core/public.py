"""The public names. Import them from `fewcam.core`."""

from .errors import FewcamError
from .evaluation.episodes import Episodes, sample_episodes
from .evaluation.evaluator import Estimate, Result, evaluate
from .evaluation.feature_set import FeatureSet
from .evaluation.plan import Plan
from .evaluation.selection import load_features
from .heads.catalogue import load_head
from .heads.interface import FittedHead, Head
from .project.library import OpenProject, open_project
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
    "evaluate",
    "load_features",
    "load_head",
    "open_project",
    "sample_episodes",
]
