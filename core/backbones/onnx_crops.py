"""From a picture of any size to its crops, in ONNX, with Pillow's arithmetic."""

from ..onnx_graph import Value
from ..pictures.stills import MAX_SHOT_SIDE
from .crops import crop_shares, is_square
from .grids import MIN_CELLS, PATCH_SIDE


def shrunk(image: Value) -> tuple[Value, Value]:
    """As a still is read: (1, 3, height, width), and that height and width as fractions."""
    given = image.op("Shape", end=2).floats()
    shrinking = image.graph.op("Div", float(MAX_SHOT_SIDE), given.op("ReduceMax")).op("Min", 1.0)
    sides = (given * shrinking).op("Round").op("Max", 1.0)
    return _resized(image.op("Transpose", perm=[2, 0, 1]).op("Unsqueeze", [0]).floats(), sides.integers()), sides


def for_patches(planes: Value, sides: Value, patches: Value | float) -> Value:
    """Resized to `grid_shape`. `sides` are the height and the width that decide it."""
    count, least = patches if isinstance(patches, Value) else float(patches), float(MIN_CELLS)
    cells = (sides / sides.op("Gather", [1, 0]) * count).op("Sqrt")
    return _resized(planes, cells.op("Clip", least, count / least).op("Round").integers() * PATCH_SIDE)


def cropped(image: Value, crops: int) -> list[Value]:
    """image: uint8 (height, width, 3). Returns (1, 3, height, width) for each crop."""
    planes, sides = shrunk(image)
    shorter = sides.op("ReduceMin")
    cuts = []
    for index, (area, x, y) in enumerate(map(crop_shares, range(crops))):
        whole = shorter if is_square(index) else sides
        size = (whole * whole * area).op("Sqrt").op("Ceil")
        corner = ((sides - whole) * 0.5).op("Floor") + ((whole - size) * [y, x]).op("Round")
        cuts.append(planes.op("Slice", corner.integers(), (corner + size).integers(), [2, 3]))
    return cuts


def batch(cuts: list[Value], size: int) -> Value:
    """Returns (crops, 3, size, size)."""
    graph = cuts[0].graph
    sides = graph.op("Identity", [size, size])
    return graph.op("Concat", *(_resized(cut, sides) for cut in cuts), axis=0)


def _resized(planes: Value, sides: Value) -> Value:
    """Across and then down, with whole numbers after each, as Pillow's bicubic filter does it."""
    halfway = planes.op("Shape", end=3).op("Concat", sides.op("Gather", [1]), axis=0)
    for shape in (halfway, planes.graph.op("Concat", [1, 3], sides, axis=0)):
        filtered = planes.op(
            "Resize", None, None, shape, mode="cubic", cubic_coeff_a=-0.5, antialias=1, exclude_outside=1
        )
        planes = filtered.op("Round").op("Clip", 0.0, 255.0)
    return planes
