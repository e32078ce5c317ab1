"""`fewcam train`."""

import contextlib
import json
import math
import os
import signal
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ...core.libraries import require_pytorch
from ...core.progress import silent
from .console import Skipped, one_line, progress_display, say
from .options import PATH, device_option, split_option

_MINUTES = click.FloatRange(0, 1e9, min_open=True)


@click.command(short_help="Train ResNet12 backbones, as the papers do.")
@click.argument("data", type=PATH)
@click.option("--recipe", required=True, metavar="R", help="A recipe's name, such as smoke, or a TOML file.")
@click.option("--out", required=True, type=PATH, metavar="DIR", help="A new folder, or one with a run to resume.")
@split_option
@device_option
@click.option("--seed", type=click.IntRange(0, 2**31), metavar="N", help="In place of the recipe's.")
@click.option("--max-minutes", type=_MINUTES, metavar="M", help="Stop after this long. The same command resumes.")
@click.option("--fit-minutes", type=_MINUTES, metavar="M", help="Shorten the schedule to take this long in all.")
@click.option("--only", multiple=True, metavar="NAME", help="Train only this backbone, such as y-1. May be repeated.")
@click.option("--start-from", type=PATH, metavar="MODEL", help="Train the backbones of this finished model further.")
@click.option("--compile", "compiled", is_flag=True, help="Use torch.compile.")
@click.option("--json", "as_json", is_flag=True, help="Print the model's card when it is finished.")
def train(data: Path, out: Path, **flags: Any) -> int:
    """Train backbones on the base classes of DATA, and write a model for --model to DIR.

    DATA is a folder of class folders, a data set as it is distributed, or a project. The word cifar100 downloads
    that set. If the run is stopped or killed, the same command resumes it.
    """
    deadline = time.monotonic() + 60 * (flags["max_minutes"] or math.inf)
    require_pytorch("Training")
    from ...core.benchmark.splits import load_split
    from ...trainer.recipe import load_recipe

    recipe = load_recipe(flags["recipe"])
    recipe = recipe if flags["seed"] is None else replace(recipe, seed=flags["seed"])
    split = None if flags["split"] is None else load_split(flags["split"])

    from ...core.backbones.runtimes.devices import choose_device
    from ...trainer import run
    from ...trainer.distributed import join_process_group

    name = Path(flags["recipe"]).name
    config = run.RunConfig(
        data, recipe, name, out, split, flags["only"], flags["fit_minutes"], flags["compiled"], flags["start_from"]
    )
    is_main, skip = os.environ.get("RANK", "0") == "0", Skipped()
    with progress_display() if is_main else contextlib.nullcontext(silent) as report:
        device = choose_device(flags["device"], report)
        if device.name == "gpu":
            raise click.UsageError("Training needs a GPU that PyTorch can use, and none was found. Use --device cpu.")
        if device.advice and is_main:
            say(device.advice)
        callbacks = run.Callbacks(
            skip if is_main else _discard, report, say if is_main else _discard, _stop_rule(deadline)
        )
        with join_process_group(device.name) as group:
            card = run.train(config, group, callbacks)
    if card:
        click.echo(json.dumps(card, indent=1) if flags["as_json"] else _summary(card, out))
    elif is_main:
        say(f"Stopped, with the work so far kept in {out}. Run `fewcam train` again to finish the model.")
    return skip.status


def _discard(message: object) -> None:
    """Under `torchrun`, only the first process speaks."""


def _stop_rule(deadline: float) -> Callable[[], bool]:
    """Once the steps have begun, a first Ctrl+C or SIGTERM asks for a checkpoint and a stop. A second one insists."""
    listening = asked = False

    def ask(*_: object) -> None:
        nonlocal asked
        asked = True
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def must_stop() -> bool:
        nonlocal listening
        if not listening:
            listening = True
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, ask)
        return asked or time.monotonic() > deadline

    return must_stop


def _summary(card: dict[str, Any], out: Path) -> str:
    rows = [(entry["title"], entry["validation"]) for entry in card["backbones"]]
    rows += [("Together", card["validation"]["accuracy"])] if len(rows) > 1 else []
    lines = [f"{title}: {', '.join(f'{v:.1f}% at {k}-shot' for k, v in figures.items())}" for title, figures in rows]
    heading = f"NCM on the validation classes, {card['validation']['ways']} ways, one crop"
    return "\n".join([heading, *lines, f"Use it with --model {one_line(str(out))}"])
