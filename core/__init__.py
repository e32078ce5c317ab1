"""The method, free of Qt. The names exported here are public; everything else is internal."""

from .errors import FewcamError
from .recognition.prediction import Prediction

__all__ = ["FewcamError", "Prediction"]
