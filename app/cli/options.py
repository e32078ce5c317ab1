"""Arguments that several commands take."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from ...core.backbones.catalogue import parse_model
from ...core.backbones.crops import MOST_CROPS

Function = TypeVar("Function", bound=Callable[..., Any])

# fewcam's own readers say more about a path that cannot be read than Click's check does.
PATH = click.Path(path_type=Path, readable=False)

output_option = click.option(
    "--output",
    "outputs",
    multiple=True,
    metavar="FILE.jsonl",
    help="Also add each answer to this file, as a JSON line.",
)


def method_options(command: Function) -> Function:
    """--model, --head, --crops and --device. A wrong one stops the command before it has done anything."""
    options = [
        click.option(
            "--model",
            metavar="NAME",
            callback=_checked_model,
            help="default, accurate, fast or timm:NAME. Commas join several into one ensemble.",
        ),
        click.option(
            "--head",
            metavar="NAME",
            callback=_checked_head,
            help="ncm, soft-kmeans or fusion, with any options, as in fusion:mu=0.03.",
        ),
        click.option("--crops", type=click.IntRange(1, MOST_CROPS), metavar="N", help="Crops averaged per picture."),
        click.option(
            "--device",
            type=click.Choice(["auto", "cpu", "cuda", "mps"]),
            default="auto",
            help="Where the model runs. auto takes the best there is.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _checked_model(context: click.Context, parameter: click.Parameter, text: str | None) -> str | None:
    if text is not None:
        parse_model(text)
    return text


def _checked_head(context: click.Context, parameter: click.Parameter, text: str | None) -> str | None:
    if text is not None:
        from ...core.heads.catalogue import parse_head

        parse_head(text)
    return text
