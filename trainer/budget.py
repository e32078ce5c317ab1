"""Shortening a schedule to fit a time budget."""

import time
from dataclasses import replace

import torch

from ..core.errors import TrainingError
from .learner import Learner
from .recipe import Member, Recipe
from .schedule import FINAL_MEAN_PICTURES, ROUGH_MEAN_PICTURES, RunContext

WARM_STEPS, MAX_STEPS = 5, 200
GPU_WARM_STEPS = 40
"""Enough for mixup to have entered at every block, each of which is recorded once."""
TIMING_SHARE = 0.02
"""Of the budget, at most, goes on timing."""
MARGIN = 0.95


def fitted_recipe(context: RunContext, minutes: float) -> Recipe:
    """Times each method on a backbone that is thrown away, and a validation."""
    recipe, methods = context.recipe, dict.fromkeys(context.recipe.methods)
    an_epoch, pictures = recipe.steps_an_epoch(len(context.corpus.base.labels)), len(context.corpus.base.labels)
    timed = {method: _timed(context, method, TIMING_SHARE * 60 * minutes / len(methods)) for method in methods}
    epoch_seconds = sum(an_epoch * timed[member.method][0] for member in recipe.members)
    validation_seconds = sum(timed[member.method][1] for member in recipe.members)
    held = len(context.corpus.validation.labels)
    final = (min(FINAL_MEAN_PICTURES, pictures) + 2 * held) / (min(ROUGH_MEAN_PICTURES, pictures) + held)

    def seconds(shorter: Recipe) -> float:
        among = min(shorter.choose_among, shorter.epochs)
        validations = among + (shorter.epochs - among) // shorter.validate_every + final
        return shorter.epochs * epoch_seconds + validations * validation_seconds

    for epochs in range(recipe.epochs, 0, -1):
        if seconds(shorter := shortened(recipe, epochs)) <= MARGIN * 60 * minutes:
            return shorter
    least = seconds(shortened(recipe, 1)) / 60 / MARGIN
    raise TrainingError(
        f"Not even one epoch fits in {minutes:g} minutes: it takes about {least:.2g}. "
        "Allow more time, or lower `widths`, `size` or `epoch_pictures` in the recipe."
    )


def shortened(recipe: Recipe, epochs: int) -> Recipe:
    """It has fewer cycles, not shorter ones, and chooses among the same share of its last epochs."""
    share = epochs / recipe.epochs
    cycles, among = (max(int(share * count), 1) for count in (recipe.cycles, recipe.choose_among))
    return replace(recipe, epochs=epochs, cycles=cycles, choose_among=among)


def _timed(context: RunContext, method: str, allowed: float) -> tuple[float, float]:
    """The seconds of a step and of a validation, agreed among the processes."""
    group, validation = context.group, context.validation
    learner = Learner(context.recipe, Member(method, 0), context.corpus.base, group, compiled=context.compiled)
    untrained = validation.network(learner.weights())  # Should the steps diverge, the run will say so.
    began, spent, steps = 0.0, 0.0, 0
    warming = GPU_WARM_STEPS if learner.records_steps else WARM_STEPS
    for steps, loss in enumerate(learner.losses(range(warming + MAX_STEPS)), 1 - warming):
        if steps >= 0 and steps % WARM_STEPS == 0:
            loss.item()  # A GPU has then caught up.
            began = began or time.monotonic()
            (spent,) = group.mean(torch.tensor([time.monotonic() - began], device=group.device))
            if steps and spent > allowed:
                break
    began = time.monotonic()
    validation.accuracy([validation.features(untrained, validation.base_mean(untrained, ROUGH_MEAN_PICTURES))])
    (validating,) = group.mean(torch.tensor([time.monotonic() - began], device=group.device))
    return spent / steps, validating
