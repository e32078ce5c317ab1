"""Any task's result, drawn on its frame."""

import numpy as np

from ..arrays import Picture
from ..boxes import Box, as_corners
from ..pictures.drawing import colour_of, with_boxes, with_heat
from ..pictures.frame import Frame
from ..tasks.inspect.inspector import InspectResult
from ..tasks.result import FoundObject, FrameResult


def shares_of(found: FoundObject, frame: Frame) -> tuple[float, float, float, float]:
    left, top, width, height = found.box
    return as_corners(np.array([left, top, left + width, top + height]) / (frame.size * 2))


def annotated(frame: Frame, result: FrameResult) -> Picture:
    picture, said = frame.pixels, result.prediction
    if isinstance(result, InspectResult):
        if result.heat is not None and result.pose:
            picture = with_heat(picture, result.heat, result.pose)
        boxes = [Box(("", "red"), shares_of(found, frame)) for found in said.objects or ()]
    else:
        boxes = [
            Box((found.caption, colour_of(found.number)), shares_of(found, frame))
            for found in (said.objects or ())[::-1]
        ]
    return with_boxes(picture, boxes, said.summary)
