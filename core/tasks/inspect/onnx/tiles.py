"""A large picture's tiles, in ONNX."""

from ....backbones.grids import PATCH_SIDE
from ....onnx_graph import Value
from ....pictures.stills import MAX_SHOT_SIDE
from ..bank import BRIEF, MemoryBank
from ..tiles import MAX_PATCHES, MIN_PATCHES, SHARE, SMALL_SIDE, TILE_CELLS
from .arrays import Box, Image, above, centres_of, distances, flat, pooled, reduced, sampled_map, shape_of
from .cut import Cut


def tile_heat(bank: MemoryBank, cut: Cut, pose: Box, image: Image) -> tuple[Value, Box]:
    """Also where it lies. A small picture gets one tiny tile, and no heat."""
    box, longer = pose._replace(sides=pose.sides * SHARE), reduced("Max", image.size)
    large = above(longer, float(SMALL_SIDE))
    cell = (longer * (PATCH_SIDE / MAX_SHOT_SIDE)).op(
        "Max", (reduced("Prod", box.sides) / float(MAX_PATCHES)).op("Sqrt")
    )
    counts = (box.sides / cell / float(TILE_CELLS) * large).op("Ceil").op("Max", 1.0)
    sides, layout = box.sides / counts, counts[[1, 0]].integers()
    wanted = (reduced("Prod", sides) / (cell * cell) * large).op("Max", float(MIN_PATCHES))
    centres = flat(box.place(centres_of(layout)), 2)
    tiles = cell.graph.loop(reduced("Prod", layout), lambda at: image.grid(wanted, Box(centres[at], sides, box.turn)))

    tile = tiles.op("Shape", start=1)
    rows = tiles.op("Reshape", layout.op("Concat", tile, axis=0)).op("Transpose", perm=[0, 2, 1, 3, 4])
    grid = rows.op("Reshape", (layout * tile[[0, 1]]).op("Concat", [-1], axis=0))
    weights = sampled_map(cut.weights.op("Reshape", cut.shape), (centres_of(shape_of(grid)) - 0.5) * SHARE + 0.5)
    return distances((pooled(grid) @ BRIEF).op("LpNormalization"), bank.patches) * weights * large, box
