"""Any task's result, drawn on its frame."""

from ..arrays import Picture
from ..boxes import Box
from ..pictures.drawing import colour_of, with_boxes, with_heat
from ..pictures.frame import Frame
from ..tasks.inspect.inspector import InspectResult
from ..tasks.result import FrameResult


def annotated(frame: Frame, result: FrameResult) -> Picture:
    picture, said = frame.pixels, result.prediction
    if isinstance(result, InspectResult):
        if result.heat is not None and result.pose:
            picture = with_heat(picture, result.heat, result.pose)
        boxes = [Box(("", "red"), frame.shares_of(found.box)) for found in said.objects or ()]
    else:
        boxes = [
            Box((found.caption, colour_of(found.number)), frame.shares_of(found.box))
            for found in (said.objects or ())[::-1]
        ]
    return with_boxes(picture, boxes, said.summary)
