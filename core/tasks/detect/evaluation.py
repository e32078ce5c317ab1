"""How good a project that detects is, by COCO's rules at an overlap of 0.5."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...boxes import Box, areas, as_corners, corners_of, intersections, iou
from ...data.annotations.annotated import MIN_INSIDE, AnnotatedPicture
from ...drawing import with_outlines
from ...errors import DataError, PictureError
from ...pictures.frame import Frame
from ...pictures.region import Region
from ...pictures.stills import encode_preview
from ...progress import Progress
from ...project.contents import clean_name
from ...reports import Table
from ...shapes import Outline
from ...text import counted, listed
from ..evaluation import (
    MAX_THUMBNAILS,
    REPORT_SIDE,
    Evaluating,
    Evaluation,
    Mistake,
    OwnShots,
    Trial,
    in_turn,
    percent,
    without_burst,
)
from ..interface import FittedTask
from .detector import Detector

MIN_OVERLAP = 0.5
RECALLS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class _Sample:
    detector: FittedTask
    frame: Frame
    region: Region
    truths: Sequence[Box[str]]
    crowds: Sequence[Box[str]] = ()
    outside: int = 0
    """How many true boxes the region left out."""


@dataclass(frozen=True)
class _Judged:
    box: Box[str]
    score: float
    shown: bool
    truth: int | None
    """The index of the true box that it found."""


def on_annotated(trial: Trial, pictures: Sequence[AnnotatedPicture]) -> Evaluating:
    fitted, region = trial.fitted, trial.region

    def samples() -> Iterator[tuple[Progress, _Sample]]:
        for done, each in enumerate(pictures):
            try:
                picture, boxes, crowds = each.read()
            except PictureError as error:
                trial.skip(error)
                continue
            truths, heaps = (
                [Box(clean_name(box.label[:255]), box.corners) for box in some] for some in (boxes, crowds)
            )
            frame = Frame(picture, str(each.path))
            yield (
                Progress("Evaluating", done, len(pictures)),
                _within_region(_Sample(fitted, frame, region, truths, heaps)),
            )

    assert isinstance(fitted, Detector)
    if not fitted.classes:
        raise DataError("The project has no boxes, so there is nothing to evaluate. Teach it first.")
    return _evaluating(samples(), list(fitted.classes))


def _within_region(sample: _Sample) -> _Sample:
    """The objects that teaching would keep. The others count as crowds: finding a sliver is neither right nor wrong."""
    if not sample.region.stills:
        return sample
    edges = sample.frame.placed(np.array([0.0, 0, 1, 1]), sample.region)
    whole = corners_of(sample.truths)
    cut = whole.clip(np.tile(edges[:2], 2), np.tile(edges[2:], 2))
    inside = areas(cut) > MIN_INSIDE * areas(whole)
    truths = [Box(box.label, as_corners(cut[at])) for at, box in enumerate(sample.truths) if inside[at]]
    outside = [box for at, box in enumerate(sample.truths) if not inside[at]]
    return replace(sample, truths=truths, crowds=[*sample.crowds, *outside], outside=len(outside))


def on_own_scenes(own: OwnShots) -> Evaluating:
    contents = own.contents
    if len(contents.scenes) < 2:
        raise DataError("To leave pictures out, a project needs two. Give other pictures with boxes as DATA.")
    names = {entry.number: entry.name for entry in contents.classes if entry.boxes}

    def samples() -> Iterator[tuple[Progress, _Sample]]:
        for progress, (at, scene) in in_turn(list(enumerate(contents.scenes, 1))):
            truths = [Box(names[box.label], box.corners) for box in scene.boxes if box.label]
            frame = Frame(own.read(scene.shot.id), f"picture {at}")
            yield progress, _Sample(own.refit(without_burst(contents, scene.shot.burst)), frame, Region(), truths)

    return _evaluating(samples(), list(names.values()))


def _evaluating(samples: Iterable[tuple[Progress, _Sample]], taught: list[str]) -> Evaluating:
    judged, truths, errors, mistakes = list[_Judged](), Counter[str](), [], []
    outside = 0
    for progress, sample in samples:
        yield progress
        outside += sample.outside
        found = list(_judged(sample))
        shown, own = [each for each in found if each.shown], Counter(box.label for box in sample.truths)
        judged, truths = judged + found, truths + own
        counts = Counter(each.box.label for each in shown)
        errors.append(((counts - own) + (own - counts)).total())
        wrong, right = [each for each in shown if each.truth is None], {each.truth for each in shown}
        missed = [box for at, box in enumerate(sample.truths) if at not in right]
        if wrong or missed:
            marks = [Outline(each.box.corners, "", "#009e73") for each in shown if each.truth is not None]
            marks += [Outline(box.corners, f"missed {box.label}", "#f0e442") for box in missed]
            marks += [Outline(each.box.corners, f"wrong {each.box.label}", "#ff7f50") for each in wrong]
            drawn = (
                encode_preview(with_outlines(sample.frame.pixels, marks), REPORT_SIDE)
                if len(mistakes) < MAX_THUMBNAILS
                else b""
            )
            answer = f"{len(missed)} missed, {len(wrong)} wrong"
            mistakes.append(
                (len(missed), len(wrong), Mistake(sample.frame.source, counted(own.total(), "object"), answer, drawn))
            )
    if not errors:
        raise DataError("No picture could be read, so there is nothing to evaluate.")
    mistakes.sort(key=lambda each: -each[0] - each[1])

    by_class = {
        name: _figures([each for each in judged if each.box.label == name], truths[name])
        for name in {**dict.fromkeys(taught), **truths}
    }
    precisions = [each["ap50"] for each in by_class.values() if each["ap50"] is not None]
    whole = _figures(judged, truths.total()) | {"ap50": percent(sum(precisions) / 100, len(precisions))}
    figures = {
        "pictures": len(errors),
        **whole,
        "count_error": sum(errors) / len(errors),
        "classes": by_class,
        "mistakes": [{"source": each.source, "missed": missed, "wrong": wrong} for missed, wrong, each in mistakes],
    }
    summary = [
        f"AP50 on {counted(len(errors), 'picture')} with {counted(truths.total(), 'object')}: {_shown(whole['ap50'])}.",
        f"At this strictness, precision is {_shown(whole['precision'])} and recall is {_shown(whole['recall'])}.",
        f"A picture's counts are off by {figures['count_error']:.2f} objects on average.",
    ]
    rows = [
        [name, str(truths[name]), *(_shown(each[key]) for key in ("ap50", "precision", "recall"))]
        for name, each in by_class.items()
    ]
    untaught = [f"“{name}”" for name in truths if name not in taught]
    notes = [f"The project has no boxes of {listed(untaught, 5)}, so those objects count as missed."] * bool(untaught)
    notes += [f"Left out {counted(outside, 'object')} outside the region."] * bool(outside)
    table = Table("By class", ["Class", "Objects", "AP50", "Precision", "Recall"], rows, 4)
    return Evaluation(summary, notes, table, [each for *_, each in mistakes], figures, drawn=True)


def _judged(sample: _Sample) -> Iterator[_Judged]:
    """Every candidate, however faint. The surest takes a true box first, and one in a crowd is passed over."""
    detector = sample.detector
    assert isinstance(detector, Detector)
    free = np.ones(len(sample.truths), bool)
    for found in replace(detector, strictness=0).predict(sample.frame, sample.region).prediction.objects or ():
        box = Box(found.label, sample.frame.shares_of(found.box))
        own, crowds = corners_of([box]), corners_of([each for each in sample.crowds if each.label == box.label])
        fits = iou(own, corners_of(sample.truths))[0] * free * [each.label == box.label for each in sample.truths]
        if (truth := int(fits.argmax()) if fits.max(initial=0) >= MIN_OVERLAP else None) is not None:
            free[truth] = False
        if truth is not None or not (intersections(own, crowds) >= MIN_OVERLAP * areas(own)).any():
            yield _Judged(box, found.score, found.score >= detector.strictness, truth)


def _figures(judged: Sequence[_Judged], truths: int) -> dict[str, float | None]:
    hits = np.cumsum([each.truth is not None for each in sorted(judged, key=lambda each: -each.score)])
    precisions = np.maximum.accumulate((hits / np.arange(1, len(hits) + 1))[::-1])[::-1]
    average = np.append(precisions, 0)[np.searchsorted(hits / max(truths, 1), RECALLS)].mean()
    shown = [each.truth is not None for each in judged if each.shown]
    return {
        "ap50": 100 * float(average) if truths else None,
        "precision": percent(sum(shown), len(shown)),
        "recall": percent(sum(shown), truths),
        "f1": percent(2 * sum(shown), len(shown) + truths),
    }


def _shown(figure: float | None) -> str:
    return "–" if figure is None else f"{figure:.1f}%"
