"""Names for the arrays that pass between modules."""

import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
"""RGB pixels: (height, width, 3)."""

Features = NDArray[np.floating]
"""Feature vectors: (..., pictures, dim)."""

Weights = NDArray[np.floating]
"""Non-negative numbers whose last axis sums to 1."""

Views = tuple[Features, ...]
"""The same pictures as each backbone sees them. Only `dim` differs between the entries."""

Indexes = NDArray[np.intp]
"""Positions along some axis."""
