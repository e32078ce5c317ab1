"""A whole run: start it or take it up again, train each backbone, and write the card."""

import contextlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from ..core.backbones.own_weights import CARD, RUN
from ..core.errors import DataError, TrainingError, UsageError
from ..core.evaluation.inputs import find_pictures
from ..core.evaluation.splits import Split
from ..core.pictures.folders import Skip
from ..core.progress import Progress, Report
from .budget import fitted_recipe
from .card import make_card, provenance
from .corpus import Corpus, read_corpus
from .course import Course, Setting
from .division import divide
from .folder import Folder
from .metrics import write_metrics
from .recipe import Member, Recipe, recipe_from
from .team import Team
from .validation import Validation


@dataclass(frozen=True)
class Order:
    data: Path
    recipe: Recipe
    recipe_name: str
    out: Path
    split: Split | None = None
    only: Sequence[str] = ()
    """Names of the backbones that this process is to train. None means all."""
    fit_minutes: float | None = None
    compiled: bool = False

    @property
    def members(self) -> list[Member]:
        return [member for member in self.recipe.members if member.name in self.only or not self.only]


@dataclass(frozen=True)
class Voice:
    """How a run speaks to its user, and hears from them."""

    skip: Skip
    report: Report
    remark: Callable[[str], None]
    must_stop: Callable[[], bool]


def train(order: Order, team: Team, voice: Voice) -> dict[str, Any] | None:
    """The card, once every backbone is trained. Only the team's leader gets it."""
    try:
        _check(order, team)
        return _train(order, team, voice)
    except OSError as error:
        raise TrainingError(f"Cannot use {error.filename or order.out}: {error.strerror or error}.") from error
    except torch.OutOfMemoryError as error:
        raise TrainingError("The device ran out of memory. Lower `batch` or `resident_mb` in the recipe.") from error


def _check(order: Order, team: Team) -> None:
    """Whatever can be known to be wrong before the pictures are read."""
    names = [member.name for member in order.recipe.members]
    if unknown := [name for name in order.only if name not in names]:
        raise UsageError(f"The recipe has no backbone called {unknown[0]}. With --only, choose {', '.join(names)}.")
    if order.out.resolve().is_relative_to(order.data.resolve()):
        raise UsageError(f"{order.out} is inside the data, where it would be taken for a class. Choose another --out.")
    if order.recipe.batch < 4 * team.size:
        raise UsageError(f"{team.size} processes need a `batch` of at least {4 * team.size}.")
    if started_as := Folder(order.out).started_as():
        _check_same(order.out, started_as["asked"], _asked(order))


def _train(order: Order, team: Team, voice: Voice) -> dict[str, Any] | None:
    with contextlib.ExitStack() as keep:
        found, _ = find_pictures(order.data, keep, voice.skip, voice.report)
        if found is None:
            raise DataError(f"{order.data} has no pictures to train on. Give a folder of class folders.")
        division = divide(found, order.split, str(order.data))
        for remark in division.remarks:
            voice.remark(remark)
        corpus = read_corpus(division, order.recipe, team.device, voice.skip, voice.report)
    folder, validation = Folder(order.out), Validation(order.recipe, corpus, team.device)
    setting = Setting(order.recipe, corpus, team, folder, validation, order.compiled, voice.must_stop, voice.report)
    started_as = _start(order, setting)
    setting = replace(setting, recipe=recipe_from(started_as["recipe"]))
    if started_as["shortened"]:
        voice.remark(f"The schedule is shortened: {started_as['shortened']}.")

    waiting = [member for member in order.members if not folder.weights(member).exists()]
    for done, member in enumerate(waiting, 1):
        with folder.claim(member.name) if team.leads else contextlib.nullcontext():
            if folder.weights(member).exists():
                continue
            if step := folder.record(member).step:
                voice.remark(f"Resuming {member.name} after step {step}.")
            if not Course(setting, member).run(later=len(waiting) - done):
                return None
    return _conclude(setting, started_as) if team.leads else None


def _start(order: Order, setting: Setting) -> dict[str, Any]:
    """Write `run.json`, or check that the folder's run is this one."""
    folder, team, data = setting.folder, setting.team, _described(order, setting.corpus)
    with folder.claim("run", wait=True) if team.leads else contextlib.nullcontext():
        fresh = folder.started_as() is None
        team.meet()
        recipe = order.recipe
        if fresh and order.fit_minutes:
            setting.report(Progress("Timing some steps"))
            recipe = fitted_recipe(setting, order.fit_minutes)
        if fresh and team.leads:
            cut = f"{recipe.epochs} of {order.recipe.epochs} epochs, to fit {order.fit_minutes or 0:g} minutes"
            plan = {"recipe_name": order.recipe_name, "shortened": None if recipe == order.recipe else cut}
            folder.write_json(
                RUN, {**plan, **provenance(), "recipe": asdict(recipe), "asked": _asked(order), "data": data}
            )
    team.meet()
    started_as = folder.started_as()
    assert started_as is not None
    _check_same(order.out, started_as["asked"], _asked(order))
    if started_as["data"]["sha256"] != data["sha256"]:
        raise TrainingError(
            f"The run in {order.out} began on other pictures or classes. Give the same data, or choose another --out."
        )
    return started_as


def _conclude(setting: Setting, started_as: Mapping[str, Any]) -> dict[str, Any] | None:
    folder, members = setting.folder, setting.recipe.members
    write_metrics(folder, members)
    with folder.claim("card", wait=True):
        if not all(folder.weights(member).exists() for member in members):
            return None
        card = make_card(setting, {key: value for key, value in started_as.items() if key != "asked"})
        if not (folder.path / CARD).exists():
            folder.write_json(CARD, card)
    return card


def _asked(order: Order) -> dict[str, Any]:
    """All that decides the weights. What is left out may change between one sitting and the next."""
    asked = json.loads(json.dumps(asdict(order.recipe))) | {"--fit-minutes": order.fit_minutes}
    return {key: value for key, value in asked.items() if key not in ("resident_mb", "checkpoint_seconds", "precision")}


def _check_same(out: Path, before: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    if changes := [f"{key} was {before.get(key)}, not {now[key]}" for key in now if before.get(key) != now[key]]:
        raise TrainingError(f"{out} holds a different run: {'; '.join(changes)}. Choose another --out.")


def _described(order: Order, corpus: Corpus) -> dict[str, Any]:
    """Names without their folders, since a model is passed around."""
    return {
        "name": order.data.resolve().name,
        "split": order.split and Path(order.split.name).name,
        "base_pictures": len(corpus.base.labels),
        "sha256": {"base": corpus.base.digest, "validation": corpus.validation.digest},
        "base_classes": corpus.base.classes,
        "validation_classes": corpus.validation.classes,
    }
