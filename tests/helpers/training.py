"""Small training runs on real pictures."""

import itertools
import json
import math
from dataclasses import asdict, replace

import pytest
import torch
from safetensors.torch import load_file

from fewcam.core.progress import silent
from fewcam.trainer.distributed import ProcessGroup
from fewcam.trainer.recipe import Recipe
from fewcam.trainer.run import Callbacks, RunConfig, train

CPU = ProcessGroup(torch.device("cpu"))
TINY = Recipe(
    widths=(4, 8, 8, 16), size=16, epochs=3, epoch_pictures=64, cycles=1, batch=16, rate=0.02, validation_pictures=8
)


def trained(data, out, recipe=TINY, stop_after=math.inf, config=None, skip=pytest.fail, **changes):
    """The card, or None if it was stopped after so many steps."""
    steps = itertools.count(1)
    callbacks = Callbacks(skip, silent, lambda text: None, lambda: next(steps) >= stop_after)
    return train(RunConfig(data, replace(recipe, **changes), "tiny", out, **config or {}), CPU, callbacks)


def write_recipe(path, **changes):
    path.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in (asdict(TINY) | changes).items()))
    return path


def same_weights(first, second):
    files = sorted(path.name for path in first.glob("*.safetensors"))
    assert files
    pairs = [(load_file(first / name), load_file(second / name)) for name in files]
    return all(one.keys() == other.keys() and all(one[key].equal(other[key]) for key in one) for one, other in pairs)
