"""Running a whole request: every data set, model, ablation and number of shots."""

import contextlib
import dataclasses
import functools
import hashlib
import itertools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..backbones.model import load_model
from ..errors import FewcamError, UsageError
from ..heads.base import BaseHead
from ..libraries import installed
from ..pictures.folders import Skip
from ..progress import Progress, Report
from .evaluator import Result, evaluate
from .feature_files import save_features
from .feature_set import FeatureSet
from .inputs import Data, open_data, open_feature_files
from .mistakes import find_mistakes
from .notes import notes_on
from .plan import Plan
from .protocols import Outcome
from .request import Request
from .results import Results, Row
from .subjects import Subject, subjects_of

MAX_ABLATED_VIEWS = 6

EpisodeLog = Callable[[Row, Sequence[str], int, Outcome], None]
"""Gets the case, the heads' labels, the number of the first episode, and some episodes' outcome."""


def run_benchmark(request: Request, skip: Skip, report: Report, log: EpisodeLog | None = None) -> Results:
    load = functools.cache(lambda name: load_model(name, request.device, report, request.precision))
    results = Results(_settings(request))
    with contextlib.ExitStack() as keep:
        if request.as_views:
            sets = [open_feature_files(request.paths, request.selection)]
        else:
            sets = [open_data(path, request.selection, keep, skip, report) for path in request.paths]
        names = _names(sets)
        _check(request, sets, names)  # Before any features are extracted, which can take an hour.
        for data, name in zip(sets, names, strict=True):
            for subject in subjects_of(data, name, request, load, skip, report):
                _Run(subject, request, results, report, log).run()
    results.notes = list(dict.fromkeys(results.notes))
    return results


@dataclasses.dataclass(frozen=True)
class _Run:
    subject: Subject
    request: Request
    results: Results
    report: Report
    log: EpisodeLog | None

    @functools.cached_property
    def heads(self) -> Mapping[str, BaseHead]:
        return self.request.heads_for(self.subject.data)

    def run(self) -> None:
        subject, request = self.subject, self.request
        ablated = subject.variant[1]
        if request.save_features and not ablated:
            self._save(request.save_features)
        for plan in request.plans:
            plan.check(subject.features.sizes, subject.name)  # Unreadable pictures may have left a class short.
        self._record()
        subsets = self._view_subsets()
        for places in subsets:
            features = request.prepared(subject.features.with_views(places))
            for plan in request.plans:
                case = self._case(places, plan)
                result = self._evaluate(features, plan, case)
                self.results.add(case, self.heads, result, (subject.variant, request.ablation and places, plan))
                if request.find_mistakes and not ablated and places is subsets[-1] and plan is request.plans[-1]:
                    self._find_mistakes(features, plan, result)

    def _view_subsets(self) -> list[tuple[int, ...]]:
        """All the views come last."""
        count = len(self.subject.features.views)
        if self.request.ablation and count > MAX_ABLATED_VIEWS:
            raise UsageError(f"--ablation tries every subset of views, so it takes {MAX_ABLATED_VIEWS}, not {count}.")
        sizes = range(1, count + 1) if self.request.ablation else [count]
        return [places for size in sizes for places in itertools.combinations(range(count), size)]

    def _case(self, places: Sequence[int], plan: Plan) -> Row:
        return {
            "data": self.subject.name,
            "model": self.subject.model,
            "views": " + ".join(self.subject.features.titles[at] for at in places),
            "crops": self.subject.about.get("crops"),
            "pretraining_overlap": self.subject.overlap,
            **{name: getattr(plan, name) for name in ("protocol", "ways", "shots", "queries", "episodes")},
            **plan.particulars,
        }

    def _evaluate(self, features: FeatureSet, plan: Plan, case: Row) -> Result:
        done = 0

        def watch(outcome: Outcome) -> None:
            nonlocal done
            if self.log:
                self.log(case, list(self.heads), done, outcome)
            done += len(outcome.episodes)
            self.report(Progress(f"Evaluating {self.subject.name}, {plan.shots}-shot", done, plan.episodes))

        return evaluate(features, self.heads, plan, watch)

    def _find_mistakes(self, features: FeatureSet, plan: Plan, result: Result) -> None:
        self.report(Progress(f"Finding the mistakes on {self.subject.name}"))
        best, content = max(self.heads, key=lambda label: result.accuracy[label].mean), self.subject.data.content
        samples = {} if isinstance(content, FeatureSet) else {s.name: s for some in content.values() for s in some}
        title = f"{self.subject.name}: {self.subject.model}, {best}, {plan.shots}-shot"
        self.results.mistakes.append(find_mistakes(title, features, self.heads[best], plan, samples))

    def _save(self, path: Path) -> None:
        try:
            save_features(path, self.subject.features, self.subject.about)
        except OSError as error:
            raise FewcamError(f"Cannot write {path}: {error.strerror}.") from error

    def _record(self) -> None:
        subject, results = self.subject, self.results
        results.notes += notes_on(subject, self.heads, self.request)
        results.settings["heads"].update({label: _options(head) for label, head in self.heads.items()})
        results.settings["data"].append(
            {
                **subject.about,
                "name": subject.name,
                "paths": list(map(str, subject.data.paths)),
                "classes": list(subject.features.classes),
                "pictures": len(subject.features.labels),
            }
        )
        split = subject.data.split
        if split and self.request.selection.part == "novel" and split not in results.published:
            results.published.append(split)


def _names(sets: Sequence[Data]) -> list[str]:
    """Short, unless two would be the same."""
    short = ["+".join(path.resolve().name for path in data.paths) for data in sets]
    return [name if short.count(name) == 1 else str(data.paths[0]) for name, data in zip(short, sets, strict=True)]


def _check(request: Request, sets: Sequence[Data], names: Sequence[str]) -> None:
    if (request.models or request.crops) and all(isinstance(data.content, FeatureSet) for data in sets):
        raise UsageError("--model and --crops apply to pictures. A feature file's features are made already.")
    if request.save_features and (len(sets) > 1 or len(request.models) > 1):
        raise UsageError("--save-features writes one file, so it takes one data set and one --model.")
    for data, name in zip(sets, names, strict=True):
        request.heads_for(data)
        for plan in reversed(request.plans):  # The largest first, so that one correction is enough.
            plan.check(data.sizes, name)


def _settings(request: Request) -> dict[str, Any]:
    plan, selection = request.plans[0], request.selection
    pools = {"unlabelled": sorted({each.pool for each in request.plans})} if "unlabelled" in plan.particulars else {}
    return {
        **{name: getattr(plan, name) for name in ("protocol", "ways", "queries", "episodes", "seed")},
        "shots": sorted({each.shots for each in request.plans}),
        **plan.particulars,
        **pools,
        "preset": request.preset,
        "split": selection.split and selection.split.name,
        "part": selection.part,
        "per_class": selection.per_class,
        "ablation": request.ablation,
        "precision": request.precision,
        "versions": {name: installed(name) for name in ("fewcam", "numpy", "onnxruntime", "torch", "pillow")},
        "heads": {},
        "data": [],
    }


def _options(head: BaseHead) -> dict[str, Any]:
    if head.file:
        return {"file": head.file, "sha256": hashlib.sha256(Path(head.file).read_bytes()).hexdigest()}
    return {"name": head.name, **vars(head)}
