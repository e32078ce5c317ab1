"""How good a project that classifies is: on labelled pictures, or on its own shots, each left out in turn."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...data.examples import Example
from ...errors import DataError, PictureError
from ...pictures.frame import Frame
from ...pictures.region import Region
from ...pictures.stills import encode_thumbnail
from ...progress import Progress
from ...project.contents import Contents
from ...project.importing import clean_label
from ...reports import Table
from ...text import counted, listed
from ..evaluation import MAX_THUMBNAILS, Evaluating, Evaluation, Mistake, OwnShots, Trial
from ..interface import HasHeads

NONE = "None of these"


@dataclass(frozen=True)
class Case:
    source: str
    truth: str
    expected: str | None
    """The right label. None for a background class, and for a class that the project lacks."""
    label: str | None
    best: str | None
    score: float
    thumbnail: bytes = b""
    """Of a mistake."""

    @property
    def answer(self) -> str:
        return f"{self.label} ({self.score:.0%})" if self.label else f"{NONE}, most like {self.best}"


@dataclass(frozen=True)
class Tally:
    classes: tuple[str, ...]
    """The project's."""
    cases: tuple[Case, ...]
    notes: tuple[str, ...]

    @property
    def mistakes(self) -> list[Case]:
        """The most confident first."""
        return sorted((case for case in self.cases if case.label != case.expected), key=lambda case: -case.score)

    @property
    def figures(self) -> dict[str, float | None]:
        """In percent. None where no picture bears on one."""
        outcomes = {
            "accuracy": [case.best == case.truth for case in self.cases if case.truth in self.classes],
            "label_accuracy": [case.label == case.expected for case in self.cases if case.expected],
            "unknown_rejected": [case.label is None for case in self.cases if not case.expected],
        }
        return {name: 100 * sum(some) / len(some) if some else None for name, some in outcomes.items()}

    @property
    def summary(self) -> list[str]:
        sentences = {
            "accuracy": f"Accuracy on {counted(len(self.cases), 'picture')}: the top score is right for {{:.1f}}%.",
            "label_accuracy": "At this strictness, the label is right for {:.1f}% of taught things.",
            "unknown_rejected": "Of untaught things and backgrounds, {:.1f}% are rejected.",
        }
        return [sentences[name].format(figure) for name, figure in self.figures.items() if figure is not None]

    @property
    def confusion(self) -> tuple[list[str], list[str | None], list[list[int]]]:
        """The true classes, the labels, and how many pictures of each class got each label."""
        counts = Counter((case.truth, case.label) for case in self.cases)
        shown = dict.fromkeys(case.truth for case in self.cases)
        truths = [name for name in dict.fromkeys([*self.classes, *shown]) if name in shown]
        used = {*shown, *(case.label for case in self.cases)}
        labels = [*(name for name in self.classes if name in used), None]
        return truths, labels, [[counts[truth, label] for label in labels] for truth in truths]

    def evaluation(self) -> Evaluation:
        keys, (truths, labels, counts) = ("source", "truth", "label", "best", "score"), self.confusion
        rows = [[truth, *map(str, row)] for truth, row in zip(truths, counts, strict=True)]
        title = "Confusion matrix: each row is a class, and each column an answer"
        table = Table(title, ["Class", *(label or NONE for label in labels)], rows, len(labels))
        mistakes = [Mistake(case.source, case.truth, case.answer, case.thumbnail) for case in self.mistakes]
        figures = {
            "pictures": len(self.cases),
            **self.figures,
            "confusion": dict(zip(("classes", "labels", "counts"), self.confusion, strict=True)),
            "mistakes": [{key: getattr(case, key) for key in keys} for case in self.mistakes],
        }
        return Evaluation(self.summary, self.notes, table, mistakes, figures)


def on_pictures(trial: Trial, examples: Sequence[Example]) -> Evaluating:
    """A picture at a time, each classified on its own, as `predict` does."""
    expected, cases, mistakes = expected_labels(trial.contents), [], 0
    for done, example in enumerate(examples):
        try:
            truth = str(clean_label(example.label))
            for picture in example.pictures(trial.region):
                yield Progress("Evaluating", done, len(examples))
                said = trial.fitted.predict(Frame(picture, ""), Region()).prediction
                mistakes += (wrong := said.label != expected.get(truth))
                thumbnail = encode_thumbnail(picture) if wrong and mistakes <= MAX_THUMBNAILS else b""
                cases.append(
                    Case(str(example.path), truth, expected.get(truth), said.label, said.best, said.score, thumbnail)
                )
        except PictureError as error:
            trial.skip(error)
    if not cases:
        raise DataError("No picture could be read, so there is nothing to evaluate.")
    untaught = [f"“{name}”" for name in dict.fromkeys(case.truth for case in cases) if name not in expected]
    note = f"The project has no shots of {listed(untaught, 5)}, so the right answer for those is “{NONE}”."
    return Tally(tuple(expected), tuple(cases), (note,) * bool(untaught)).evaluation()


def on_own_shots(own: OwnShots) -> Evaluating:
    assert isinstance(own.fitted, HasHeads)
    expected = expected_labels(contents := own.contents)
    check = yield from own.fitted.checking(own.head, contents)
    if not check.verdicts:
        raise DataError(
            "To leave shots out, a project needs two classes, and a class with shots from two key presses or files. "
            "Give a folder of other pictures as DATA."
        )
    shots = {
        shot.id: (f"{entry.name}, shot {at}", shot.thumbnail)
        for entry in contents.classes
        for at, shot in enumerate(entry.shots, 1)
    }
    cases = (
        Case(shots[v.shot][0], v.truth, expected[v.truth], v.label, v.answer, v.score, shots[v.shot][1])
        for v in check.verdicts
    )
    return Tally(tuple(expected), tuple(cases), (check.warning,) if check.warning else ()).evaluation()


def expected_labels(contents: Contents) -> dict[str, str | None]:
    if not any(entry.shots for entry in contents.classes):
        raise DataError("The project has no shots, so there is nothing to evaluate. Teach it first.")
    return {entry.name: None if entry.background else entry.name for entry in contents.classes if entry.shots}
