"""Why a picture got its answer: the shots that are nearest to it, and the parts of it that count."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass

import numpy as np

from ..arrays import Features, Picture, Views
from ..heads.geometry import on_one_sphere
from ..heads.ncm import class_means
from ..progress import Progress
from .shots import Shots

NEAREST = 4
CELLS, PATCH = 6, 2
"""The picture is so many cells a side, and a patch of it is so many."""


@dataclass(frozen=True)
class Neighbour:
    shot: int
    name: str
    cosine: float


@dataclass(frozen=True, eq=False)
class Evidence:
    picture: Picture
    heat: Features
    """(CELLS, CELLS), from 0 to 1."""


def nearest_shots(support: Shots, query: Views) -> tuple[Neighbour, ...]:
    """query: (1, dim) for each view."""
    cosines = on_one_sphere(support.views) @ on_one_sphere(query)[0]
    rows = np.argsort(-cosines, kind="stable")[:NEAREST]
    return tuple(Neighbour(support.ids[row], support.names[support.labels[row]], float(cosines[row])) for row in rows)


def finding_evidence(
    embed: Callable[[Picture], Views], picture: Picture, support: Shots, name: str
) -> Generator[Progress, None, Evidence]:
    """Show the backbones each patch by itself, and see how like the class it is.

    That works for any backbone in any runtime, where gradients would need PyTorch. Covering patches instead shows
    little, since the rest of an object gives it away. Likeness is measured along the line from the other classes' mean
    to this one's, so what they all share, such as the table, counts for little.
    """
    means = class_means(on_one_sphere(support.views), support.membership)
    own = support.names.index(name)
    direction = means[own] - (means.sum(axis=0) - means[own]) / max(len(means) - 1, 1)
    rows, columns = map(_spans, picture.shape[:2])
    likeness, patches = np.zeros((2, CELLS, CELLS))
    for done, (row, column) in enumerate(np.ndindex(len(rows), len(columns))):
        yield Progress("Finding the evidence", done, len(rows) * len(columns))
        cells = slice(row, row + PATCH), slice(column, column + PATCH)
        likeness[cells] += on_one_sphere(embed(picture[rows[row], columns[column]]))[0] @ direction
        patches[cells] += 1
    heat = likeness / patches
    heat = np.maximum(heat - max(heat.min(), 0), 0)
    return Evidence(picture, heat / max(heat.max(), 1e-9))


def _spans(length: int) -> list[slice]:
    edges = np.linspace(0, length, CELLS + 1)
    return [slice(math.floor(edges[at]), math.ceil(edges[at + PATCH])) for at in range(CELLS - PATCH + 1)]
