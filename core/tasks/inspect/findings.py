"""From the views' heat to a verdict, with its reasons and its faulty places."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Features
from ...backbones.grids import neighbourhoods
from ...boxes import areas, intersections
from ...pictures.frame import Frame
from ...pictures.region import Region
from ...pictures.rotated_box import RotatedBox
from ...results import NO_CLASS, Form, FoundObject, Prediction, Result
from ...shapes import HeatMap, Outline, Shapes
from .cut import centres_of
from .verdicts import FAULTY, GOOD, VERDICTS
from .views import WHOLE_PART, WORDS, View

SHARPNESS = 8
"""Of the scores of the two verdicts."""
MAX_PLACES = 10
LESSER_CLAIM = 0.7
"""Of the strongest. A gross fault upsets many views a little, and those are not given as reasons."""
FAULT_COLOUR = "#ff5a4d"


def _verdict_in_words(prediction: Prediction) -> str:
    if not prediction.label:
        return prediction.form.nothing
    why = "".join(f": {WORDS[reason]}" for reason in prediction.values["reasons"][:1])
    return f"{prediction.label.title()}, anomaly {prediction.anomaly:.2f}{why}"


FORM = Form(
    {"anomaly": None, "objects": (), "reasons": ()},
    nothing="No part",
    summary=_verdict_in_words,
    graded=False,
    words=("reasons",),
)


class Finding(NamedTuple):
    view: View
    heat: Features
    """Where 1 is the view's threshold."""
    box: RotatedBox
    """Where that grid lies."""

    @property
    def anomaly(self) -> float:
        return self.view.score(self.heat)

    @property
    def claim(self) -> float:
        """To be the reason."""
        return self.anomaly * self.view.telling


@dataclass(frozen=True, eq=False)
class Examination:
    findings: Sequence[Finding]
    pose: RotatedBox | None
    """None where the part was not found."""

    @property
    def anomaly(self) -> float:
        return max(each.anomaly for each in self.findings)


def result_of(examination: Examination | None, frame: Frame, region: Region, note: str | None) -> Result:
    if not examination:
        return Result(frame.source, frame.index, FORM.prediction(), NO_CLASS, note)
    (left, top), anomaly = frame.origin_of(region), examination.anomaly
    findings = [
        each._replace(box=each.box._replace(x=each.box.x + left, y=each.box.y + top)) for each in examination.findings
    ]
    failed = sorted((each for each in findings if each.anomaly > 1), key=lambda each: -each.claim)
    failed = [each for each in failed if each.claim >= LESSER_CLAIM * failed[0].claim]
    verdict, places = FAULTY if failed else GOOD, _faulty_places(failed, frame)
    name = VERDICTS[verdict]
    prediction = FORM.prediction(
        name,
        name,
        {VERDICTS[GOOD]: 1 - _faultiness(anomaly), VERDICTS[FAULTY]: _faultiness(anomaly)},
        1 / (1 + anomaly**2),
        anomaly=anomaly,
        objects=tuple(place for place, _ in places),
        reasons=tuple(dict.fromkeys(each.view.reason for each in failed)),
    )
    told = [reason for _, reason in places]
    outlines = tuple(
        Outline(frame.shares_of(place.box), "" if reason in told[:at] else WORDS[reason], FAULT_COLOUR)
        for at, (place, reason) in enumerate(places)
    )
    # A good part shows what was examined, and a faulty one shows the grid on which it failed.
    box = (failed[0] if failed else next(each for each in findings if each.view in WHOLE_PART)).box
    shown = [each for each in findings if each.box == box and (each.view not in WHOLE_PART or each.anomaly > 1)]
    heat = HeatMap(np.max([each.heat for each in shown], axis=0), box)
    return Result(frame.source, frame.index, prediction, verdict, note, Shapes(outlines[::-1], heat=heat))


def _faultiness(anomaly: float) -> float:
    return 1 - 1 / (1 + anomaly**SHARPNESS)


def _faulty_places(failed: Sequence[Finding], frame: Frame) -> list[tuple[FoundObject, str]]:
    """Each with its reason. Where views mark the same place, the stronger one names it."""
    places, taken = [], np.zeros((0, 4))
    for finding in failed:
        for heat, points in _hot_spots(finding):
            shares = points / frame.pixels.shape[1::-1]
            corners = np.concatenate([shares.min(axis=0), shares.max(axis=0)])
            if not (intersections(corners[None], taken)[0] > 0.5 * np.minimum(areas(corners), areas(taken))).any():
                found = FoundObject(VERDICTS[FAULTY], _faultiness(heat), frame.pixel_box(corners), number=FAULTY)
                places.append((found, finding.view.reason))
                taken = np.vstack([taken, corners])
    return sorted(places[:MAX_PLACES], key=lambda place: -place[0].score)


def _hot_spots(finding: Finding) -> Iterator[tuple[float, Features]]:
    """The heat and the cells' corners of each patch of touching hot cells, the hottest first."""
    heat, half = finding.heat, 0.5 / np.array(finding.heat.shape[::-1])
    is_whole = finding.view in WHOLE_PART
    left = heat >= max(heat.max() / 2, 0 if is_whole else 1)
    for _ in range(1 if is_whole else MAX_PLACES):
        if not left.any():
            return
        cells = left & (heat == heat[left].max())
        while (grown := np.any(neighbourhoods(cells), axis=0) & left).sum() > cells.sum():
            cells = grown
        left &= ~cells
        corners = centres_of(heat.shape)[cells][:, None] + half * [[-1, -1], [-1, 1], [1, -1], [1, 1]]
        yield float(heat[cells].max()), finding.box.place(corners.reshape(-1, 2))
