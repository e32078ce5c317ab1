"""A whole run: start it or take it up again, train each backbone, and write the card."""

import contextlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from ..core.backbones.weights.local import CARD, RUN
from ..core.benchmark.inputs import find_pictures
from ..core.benchmark.splits import Split
from ..core.errors import DataError, TrainingError, UsageError
from ..core.pictures.folders import Skip
from ..core.progress import Progress, Report
from .budget import fitted_recipe
from .card import make_card, provenance
from .class_split import split_classes
from .corpus import Corpus, read_corpus
from .distributed import ProcessGroup
from .first_weights import earlier_training
from .folder import Folder
from .metrics import write_metrics
from .recipe import Member, Recipe, recipe_from
from .schedule import RunContext, TrainingSchedule
from .validation import Validation


@dataclass(frozen=True)
class RunConfig:
    data: Path
    recipe: Recipe
    recipe_name: str
    out: Path
    split: Split | None = None
    only: Sequence[str] = ()
    """Names of the backbones that this process is to train. None means all."""
    fit_minutes: float | None = None
    compiled: bool = False
    start_from: Path | None = None
    """A finished model, whose backbones of the same names give the first weights."""

    @property
    def members(self) -> list[Member]:
        return [member for member in self.recipe.members if member.name in self.only or not self.only]


@dataclass(frozen=True)
class Callbacks:
    """How a run reports to its user, and learns that it should stop."""

    skip: Skip
    report: Report
    remark: Callable[[str], None]
    must_stop: Callable[[], bool]


def train(config: RunConfig, group: ProcessGroup, callbacks: Callbacks) -> dict[str, Any] | None:
    """The card, once every backbone is trained. Only the main process gets it."""
    try:
        _check(config, group)
        return _train(config, group, callbacks)
    except OSError as error:
        raise TrainingError(f"Cannot use {error.filename or config.out}: {error.strerror or error}.") from error
    except torch.OutOfMemoryError as error:
        raise TrainingError("The device ran out of memory. Lower `batch` or `resident_mb` in the recipe.") from error


def _check(config: RunConfig, group: ProcessGroup) -> None:
    """Whatever can be known to be wrong before the pictures are read."""
    names = [member.name for member in config.recipe.members]
    if unknown := [name for name in config.only if name not in names]:
        raise UsageError(f"The recipe has no backbone called {unknown[0]}. With --only, choose {', '.join(names)}.")
    if config.out.resolve().is_relative_to(config.data.resolve()):
        raise UsageError(f"{config.out} is inside the data, where it would be taken for a class. Choose another --out.")
    if config.recipe.batch < 4 * group.size:
        raise UsageError(f"{group.size} processes need a `batch` of at least {4 * group.size}.")
    if started_as := Folder(config.out).started_as():
        _check_same(config.out, started_as["asked"], _asked(config))


def _train(config: RunConfig, group: ProcessGroup, callbacks: Callbacks) -> dict[str, Any] | None:
    with contextlib.ExitStack() as keep:
        found, _ = find_pictures(config.data, keep, callbacks.skip, callbacks.report)
        if found is None:
            raise DataError(f"{config.data} has no pictures to train on. Give a folder of class folders.")
        class_split = split_classes(found, config.split, str(config.data))
        for remark in class_split.remarks:
            callbacks.remark(remark)
        corpus = read_corpus(class_split, config.recipe, group.device, callbacks.skip, callbacks.report)
    folder, validation = Folder(config.out), Validation(config.recipe, corpus, group.device)
    context = RunContext(
        config.recipe, corpus, group, folder, validation, config.compiled, callbacks.must_stop, callbacks.report
    )
    started_as = _start(config, context)
    start_from = config.start_from and Folder(config.start_from)
    context = replace(context, recipe=recipe_from(started_as["recipe"]), start_from=start_from)
    if started_as["shortened"]:
        callbacks.remark(f"The schedule is shortened: {started_as['shortened']}.")

    waiting = [member for member in config.members if not folder.weights(member).exists()]
    for done, member in enumerate(waiting, 1):
        with folder.claim(member.name) if group.is_main else contextlib.nullcontext():
            if folder.weights(member).exists():
                continue
            if step := folder.record(member).step:
                callbacks.remark(f"Resuming {member.name} after step {step}.")
            if not TrainingSchedule(context, member).run(later=len(waiting) - done):
                return None
    return _conclude(context, started_as) if group.is_main else None


def _start(config: RunConfig, context: RunContext) -> dict[str, Any]:
    """Write `run.json`, or check that the folder's run is this one."""
    folder, group, data = context.folder, context.group, _described(config, context.corpus)
    earlier = config.start_from and earlier_training(config.start_from, config.recipe, data["base_classes"])
    with folder.claim("run", wait=True) if group.is_main else contextlib.nullcontext():
        fresh = folder.started_as() is None
        group.barrier()
        recipe = config.recipe
        if fresh and config.fit_minutes:
            context.report(Progress("Timing some steps"))
            recipe = fitted_recipe(context, config.fit_minutes)
        if fresh and group.is_main:
            cut = f"{recipe.epochs} of {config.recipe.epochs} epochs, to fit {config.fit_minutes or 0:g} minutes"
            plan = {"recipe_name": config.recipe_name, "shortened": None if recipe == config.recipe else cut}
            plan |= {"started_from": earlier, **provenance(), "recipe": asdict(recipe)}
            folder.write_json(RUN, {**plan, "asked": _asked(config), "data": data})
    group.barrier()
    started_as = folder.started_as()
    assert started_as is not None
    _check_same(config.out, started_as["asked"], _asked(config))
    if started_as["data"]["sha256"] != data["sha256"]:
        raise TrainingError(
            f"The run in {config.out} began on other pictures or classes. Give the same data, or choose another --out."
        )
    if started_as.get("started_from") != earlier:
        raise TrainingError(f"The run in {config.out} began with another --start-from. Choose another --out.")
    return started_as


def _conclude(context: RunContext, started_as: Mapping[str, Any]) -> dict[str, Any] | None:
    folder, members = context.folder, context.recipe.members
    write_metrics(folder, members)
    with folder.claim("card", wait=True):
        if not all(folder.weights(member).exists() for member in members):
            return None
        card = make_card(context, {key: value for key, value in started_as.items() if key != "asked"})
        if not (folder.path / CARD).exists():
            folder.write_json(CARD, card)
    return card


def _asked(config: RunConfig) -> dict[str, Any]:
    """All that decides the weights. What is left out may change between one sitting and the next."""
    asked = json.loads(json.dumps(asdict(config.recipe))) | {"--fit-minutes": config.fit_minutes}
    return {key: value for key, value in asked.items() if key not in ("resident_mb", "checkpoint_seconds", "precision")}


def _check_same(out: Path, before: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    if changes := [f"{key} was {before.get(key)}, not {now[key]}" for key in now if before.get(key) != now[key]]:
        raise TrainingError(f"{out} holds a different run: {'; '.join(changes)}. Choose another --out.")


def _described(config: RunConfig, corpus: Corpus) -> dict[str, Any]:
    """Names without their folders, since a model is passed around."""
    return {
        "name": config.data.resolve().name,
        "split": config.split and Path(config.split.name).name,
        "base_pictures": len(corpus.base.labels),
        "sha256": {"base": corpus.base.digest, "validation": corpus.validation.digest},
        "base_classes": corpus.base.classes,
        "validation_classes": corpus.validation.classes,
    }
