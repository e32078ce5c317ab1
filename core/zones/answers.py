"""One result from the answers of all zones, with the verdict where some have an expected class."""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..pictures.frame import Frame
from ..pictures.zone import Zone
from ..results import LOST, NO_CLASS, Form, Prediction, Result
from ..shapes import Outline, Shapes, colour_of
from ..text import listed

PASS, FAIL = "pass", "fail"
VERDICT_NUMBERS = {PASS: 1, FAIL: 2}
FAILED_COLOUR = "#ff4040"
NAMED_ZONES = 4
"""A summary names so many zones, and counts them if there are more."""


def combined(zones: Sequence[Zone], answers: Mapping[str, Result], whole: Result | None = None) -> Result:
    """`whole` is the answer that the zones' objects were taken from. It keeps its values and its shapes."""
    first = answers[zones[0].name]
    expecting = [zone for zone in zones if zone.expected is not None]
    failed = tuple(zone.name for zone in expecting if zone.expected not in answers[zone.name].in_view)
    labels = Counter(answer.prediction.label for answer in answers.values())
    names = [*first.numbers, *filter(None, labels)]
    values = {
        "zones": {name: answer.prediction for name, answer in answers.items()},
        **(whole.prediction.values if whole else {"counts": {name: labels[name] for name in names}}),
        **({"failed": failed} if expecting else {}),
    }
    form, said = _form(first.prediction.form, bool(expecting)), first.prediction
    prediction = Prediction(said.label, said.best, said.scores, said.familiarity, values=values, form=form)
    number = first.class_number
    if expecting and number != LOST:
        verdict = FAIL if failed else PASS
        familiarity = min(answers[zone.name].prediction.familiarity or 0.0 for zone in expecting)
        scores, number = {name: float(name == verdict) for name in VERDICT_NUMBERS}, VERDICT_NUMBERS[verdict]
        prediction = replace(prediction, label=verdict, best=verdict, scores=scores, familiarity=familiarity)
    shapes = whole.shapes if whole else _shapes_inside(list(answers.values()))
    outlines = (_outline(zone, answers[zone.name], zone.name in failed) for zone in zones)
    return replace(
        first,
        prediction=prediction,
        class_number=number,
        note=(whole or first).note,
        shapes=replace(shapes, outlines=(*outlines, *shapes.outlines)),
        workings=first.workings and replace(first.workings, settled=False),  # No frame is adopted as a shot.
        zones=answers,
    )


def objects_inside(zone: Zone, whole: Result, frame: Frame) -> Result:
    """An object is in a zone if the centre of its box is."""

    def is_inside(box: tuple[int, int, int, int]) -> bool:
        left, top, right, bottom = frame.shares_of(box)
        return zone.contains((left + right) / 2, (top + bottom) / 2)

    objects = tuple(each for each in whole.prediction.objects or () if zone.allows(each.number) and is_inside(each.box))
    found = Counter(each.label for each in objects)
    counts = {name: found[name] for name, number in whole.numbers.items() if zone.allows(number)}
    surest = [(each.label, each.label, {each.label: each.score}, each.score) for each in objects]
    prediction = whole.prediction.form.prediction(*next(iter(surest), ()), counts=counts, objects=objects)
    return replace(
        whole, prediction=prediction, class_number=objects[0].number if objects else NO_CLASS, shapes=Shapes()
    )


def in_brief(answer: Prediction) -> str:
    """One zone's."""
    return answer.summary if answer.form.counts_objects else answer.label or "unknown"


def _summary(prediction: Prediction) -> str:
    zones = prediction.zones or {}
    if prediction.failed is not None:
        return f"{FAIL}: {listed(prediction.failed, NAMED_ZONES)}" if prediction.failed else PASS
    if len(zones) <= NAMED_ZONES or prediction.form.counts_objects:
        return "; ".join(f"{name}: {in_brief(answer)}" for name, answer in zones.items())
    return ", ".join(f"{count} × {label}" for label, count in sorted(Counter(map(in_brief, zones.values())).items()))


@functools.cache
def _form(inner: Form, verdict: bool) -> Form:
    """Of the result for all zones, whose own answers have the `inner` form."""
    own, optional = (inner.empty, inner.optional) if inner.counts_objects else ({"counts": {}}, ())
    return Form({"zones": {}, **own, **({"failed": ()} if verdict else {})}, optional, inner.nothing, _summary)


def _outline(zone: Zone, answer: Result, failed: bool) -> Outline:
    answered = answer.prediction.best or answer.prediction.form.counts_objects
    caption = f"{zone.name}: {in_brief(answer.prediction)}" if answered else zone.name
    if failed:
        return Outline(zone.corners, f"✗ {caption}", FAILED_COLOUR, points=zone.points)
    return Outline(zone.corners, caption, colour_of(answer.class_number), points=zone.points)


def _shapes_inside(answers: Sequence[Result]) -> Shapes:
    """There is room for one heat map, so it is the hottest."""
    shapes = [answer.shapes for answer in answers]
    return Shapes(
        tuple(outline for each in shapes for outline in each.outlines),
        tuple(skeleton for each in shapes for skeleton in each.skeletons),
        max((each.heat for each in shapes if each.heat), key=lambda heat: heat.grid.max(), default=None),
    )
