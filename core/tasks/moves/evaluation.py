"""How good a project is: each video is played as a stream, and must give its own class once, and nothing else."""

from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass

from ...data.examples import Example
from ...errors import DataError, PictureError
from ...pictures.clip import Clip
from ...pictures.frame import Frame
from ...pictures.region import Region
from ...pictures.stills import encode_thumbnail
from ...progress import Progress
from ...project.contents import Contents
from ...project.importing import clean_label
from ...reports import Table
from ...text import counted, listed
from ..evaluation import Evaluating, Evaluation, Mistake, OwnShots, Trial, in_turn, percent, without_burst
from ..interface import FittedTask

NOTHING, SEVERAL = "No movement", "Several"


@dataclass(frozen=True)
class _Case:
    source: str
    truth: str
    labels: tuple[str, ...]
    """One for each event."""
    best: str | None
    """Of the stretch that came nearest to any class."""
    seconds: float
    thumbnail: bytes


def on_videos(trial: Trial, examples: Sequence[Example]) -> Evaluating:
    if not trial.contents.shot_ids:
        raise DataError("The project has no takes, so there is nothing to evaluate. Teach it first.")
    cases = []
    for done, example in enumerate(examples):
        try:
            truth, clip = str(clean_label(example.label)), example.clip(trial.region)
            cases.append(
                (
                    yield from _playing(
                        trial.fitted, clip, str(example.path), truth, Progress("Evaluating", done, len(examples))
                    )
                )
            )
        except PictureError as error:
            trial.skip(error)
    if not cases:
        raise DataError("No video could be read, so there is nothing to evaluate.")
    return _evaluation(trial.contents, cases)


def on_own_takes(own: OwnShots) -> Evaluating:
    takes = [
        (entry, at, shot) for entry in own.contents.classes for at, shot in enumerate(entry.shots, 1) if entry.shots[1:]
    ]
    if not takes:
        raise DataError(
            "To leave takes out, a class needs two. Record another, or give a folder of other videos as DATA."
        )
    cases = []
    for progress, (entry, at, shot) in in_turn(takes):
        fitted = own.refit(without_burst(own.contents, shot.burst))
        cases.append((yield from _playing(fitted, own.read(shot.id), f"{entry.name}, take {at}", entry.name, progress)))
    return _evaluation(own.contents, cases)


def _playing(
    fitted: FittedTask, clip: Clip, source: str, truth: str, progress: Progress
) -> Generator[Progress, None, _Case]:
    stream, answers, count = fitted.open_stream(), [], len(clip.times)
    for at, time in enumerate(clip.times):
        yield progress
        frame = Frame(clip.picture(at), source, at, taken=time, last=at == count - 1)
        answers.append(stream.update(frame, Region(sides=(1, 1))).prediction)
    labels = tuple(each.label for each in answers if each.label)
    best = max(answers, key=lambda each: -1 if each.familiarity is None else each.familiarity).best
    return _Case(source, truth, labels, best, clip.seconds, encode_thumbnail(clip.picture(count // 2)))


def _evaluation(contents: Contents, cases: Sequence[_Case]) -> Evaluation:
    known = [entry.name for entry in contents.classes if entry.shots]
    moves = [entry.name for entry in contents.classes if entry.shots and not entry.background]
    taught, others = (
        [case for case in cases if case.truth in moves],
        [case for case in cases if case.truth not in moves],
    )
    false_events, seconds = sum(len(case.labels) for case in others), sum(case.seconds for case in others)
    figures = {
        "accuracy": percent(sum(case.best == case.truth for case in taught), len(taught)),
        "label_accuracy": percent(sum(case.labels == (case.truth,) for case in taught), len(taught)),
        "unknown_rejected": percent(sum(not case.labels for case in others), len(others)),
        "false_events_per_minute": 60 * false_events / seconds if seconds else None,
    }
    sentences = (
        f"Accuracy on {counted(len(taught), 'video')}: the nearest take is of the right class for {{:.1f}}%.",
        "At this strictness, {:.1f}% give exactly one event, and the right one.",
        f"Of {counted(len(others), 'video')} of other movement, {{:.1f}}% give no event.",
        "That makes {:.1f} false events a minute.",
    )
    summary = [text.format(value) for text, value in zip(sentences, figures.values(), strict=True) if value is not None]
    truths = list(dict.fromkeys(case.truth for case in cases))
    outcomes = Counter((case.truth, case.labels if len(case.labels) < 2 else SEVERAL) for case in cases)
    counts = [[outcomes[truth, each] for each in (*((name,) for name in moves), (), SEVERAL)] for truth in truths]
    rows = [[truth, *map(str, row)] for truth, row in zip(truths, counts, strict=True)]
    table = Table(
        "Each row is a class, and each column the event that it gave",
        ["Class", *moves, NOTHING, SEVERAL],
        rows,
        len(moves) + 2,
    )
    wrong = [case for case in cases if case.labels != (case.truth,) * (case.truth in moves)]
    untaught = [f"“{name}”" for name in truths if name not in known]
    notes = [f"The project has no takes of {listed(untaught, 5)}, so those should give no event."] * bool(untaught)
    mistakes = [Mistake(case.source, case.truth, listed(case.labels, 5) or NOTHING, case.thumbnail) for case in wrong]
    listing = [{"source": case.source, "truth": case.truth, "labels": case.labels, "best": case.best} for case in wrong]
    return Evaluation(summary, notes, table, mistakes, {"pictures": len(cases), **figures, "mistakes": listing})
