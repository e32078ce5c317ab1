"""How good a project that inspects is."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...data.examples import Example
from ...drawing import annotated
from ...errors import DataError, PictureError
from ...pictures.frame import Frame
from ...pictures.region import Region
from ...pictures.stills import encode_preview
from ...progress import Progress
from ...reports import Table
from ...results import NO_CLASS, Result
from ...text import counted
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
from .shots import shots_in
from .verdicts import FAULTY, GOOD, VERDICTS


@dataclass(frozen=True)
class _Case:
    truth: int
    result: Result
    thumbnail: bytes

    @property
    def anomaly(self) -> float:
        """A part that is not found is not passed as good, so it ranks as the worst."""
        return np.inf if (anomaly := self.result.prediction.anomaly) is None else anomaly


def on_parts(trial: Trial, examples: Sequence[Example]) -> Evaluating:
    def samples() -> Iterator[tuple[Progress, FittedTask, Frame, int]]:
        for done, example in enumerate(examples):
            try:
                for picture in example.pictures(trial.region):
                    yield (
                        Progress("Evaluating", done, len(examples)),
                        trial.fitted,
                        Frame(picture, str(example.path)),
                        int(example.label),
                    )
            except PictureError as error:
                trial.skip(error)

    if not shots_in(trial.contents, GOOD):
        raise DataError("The project has no good shots, so there is nothing to evaluate. Teach it first.")
    return _evaluating(samples())


def on_own_parts(own: OwnShots) -> Evaluating:
    """The first shot of each burst stands for it."""
    firsts = {
        shot.burst: (shot.id, entry.number, f"{entry.name}, shot {at}")
        for entry in own.contents.classes
        for at, shot in reversed(list(enumerate(entry.shots, 1)))
    }
    if sum(truth == GOOD for _, truth, _ in firsts.values()) < 2:
        raise DataError("To leave parts out, a project needs good shots from two key presses or files. Give DATA.")
    return _evaluating(
        (progress, own.refit(without_burst(own.contents, burst)), Frame(own.read(shot), name), truth)
        for progress, (burst, (shot, truth, name)) in in_turn(sorted(firsts.items()))
    )


def _first_reasons(cases: Iterable[_Case]) -> dict[str, int]:
    """The commonest first."""
    return dict(Counter(each for case in cases for each in case.result.prediction.values["reasons"][:1]).most_common())


def _evaluating(samples: Iterable[tuple[Progress, FittedTask, Frame, int]]) -> Evaluating:
    cases, drawn = list[_Case](), 0
    for progress, fitted, frame, truth in samples:
        yield progress
        result = fitted.predict(frame, Region())
        drawn += (wrong := result.class_number != truth)
        thumbnail = encode_preview(annotated(frame, result), REPORT_SIDE) if wrong and drawn <= MAX_THUMBNAILS else b""
        cases.append(_Case(truth, result, thumbnail))
    if not cases:
        raise DataError("No picture could be read, so there is nothing to evaluate.")
    good, faulty = (np.array([case.anomaly for case in cases if case.truth == truth]) for truth in VERDICTS)
    counts = Counter((case.truth, case.result.class_number) for case in cases)
    wins = float((faulty[:, None] > good).sum() + (faulty[:, None] == good).sum() / 2)
    figures = {
        "auroc": percent(wins, len(good) * len(faulty)),
        "caught": percent(counts[FAULTY, FAULTY], len(faulty)),
        "false_alarms": percent(len(good) - counts[GOOD, GOOD], len(good)),
    }
    sentences = {
        "auroc": f"AUROC on {counted(len(cases), 'picture')}: {{:.1f}}%.",
        "caught": f"At this strictness, {{:.1f}}% of {counted(len(faulty), 'faulty part')} are caught.",
        "false_alarms": f"Of {counted(len(good), 'good part')}, {{:.1f}}% raise a false alarm.",
    }
    wrong = [case for case in cases if case.result.class_number != case.truth]
    wrong.sort(key=lambda case: -max(case.anomaly, 1 / max(case.anomaly, 1e-6)))
    rows = [[name, *(str(counts[truth, said]) for said in (*VERDICTS, NO_CLASS))] for truth, name in VERDICTS.items()]
    listed = [
        {
            "source": c.result.source,
            "truth": VERDICTS[c.truth],
            "label": c.result.prediction.label,
            "anomaly": c.result.prediction.anomaly,
            "reasons": list(c.result.prediction.values["reasons"]),
        }
        for c in wrong
    ]
    lines = [sentences[name].format(figure) for name, figure in figures.items() if figure is not None]
    reasons = {truth: _first_reasons(case for case in cases if case.truth == truth) for truth in VERDICTS}
    for truth, title in ((FAULTY, "caught faults"), (GOOD, "false alarms")):
        if listing := ", ".join(f"{reason} {count}" for reason, count in reasons[truth].items()):
            lines.append(f"The first reasons for {title}: {listing}.")
    return Evaluation(
        lines,
        list(dict.fromkeys(case.result.note for case in cases if case.result.note)),
        Table("Each row is a class, and each column an answer", ["Class", *VERDICTS.values(), "No part"], rows, 3),
        [Mistake(c.result.source, VERDICTS[c.truth], c.result.prediction.summary, c.thumbnail) for c in wrong],
        {"pictures": len(cases), **figures, "reasons": reasons[FAULTY], "mistakes": listed},
        drawn=True,
    )
