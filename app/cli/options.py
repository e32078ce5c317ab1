"""Arguments that several commands take. A wrong one stops the command before it has done anything."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from ...core.backbones.crops import MAX_CROPS
from ...core.errors import UsageError

Function = TypeVar("Function", bound=Callable[..., Any])

# fewcam's own readers say more about a path that cannot be read than Click's check does.
PATH = click.Path(path_type=Path, readable=False)

crops_option = click.option("--crops", type=click.IntRange(1, MAX_CROPS), metavar="N", help="Crops a picture.")
split_option = click.option(
    "--split", metavar="S", help="cifar-fs, fc100, mini-imagenet, tiered-imagenet, cub-chen, cub-feat or a JSON file."
)
device_option = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "gpu", "cuda", "mps"]),
    default="auto",
    help="Where the model runs. auto takes the fastest there is, and gpu any kind of GPU.",
)
task_option = click.option(
    "--task",
    metavar="TASK",
    help="For a new project: classify names the whole picture, detect finds and counts, inspect looks for faults, "
    "and moves recognises movements.",
)
precision_option = click.option(
    "--precision",
    type=click.Choice(["auto", "float32"]),
    help="auto takes int8 on a CPU where that is faster, and float16 on CUDA.",
)


def refuse_repeats(command: click.Command) -> click.Command:
    """Of an option that is given twice and takes one value, Click would keep the last and say nothing."""
    parse = command.parse_args

    def parse_args(ctx: click.Context, args: list[str]) -> list[str]:
        _, _, given = command.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
                ctx.fail(f"{' or '.join(option.opts)} takes one value, and was given {times} times.")
        return parse(ctx, args)

    command.parse_args = parse_args
    return command


def region_option(command: Function) -> Function:
    def parsed(context: click.Context, parameter: click.Parameter, text: str | None) -> object:
        from ...core.pictures.region import Region

        return None if text is None else Region.of_percentages(text.replace("%", "").split(","))

    meaning = "Look only at this rectangle, in stills too: its left, top, width and height, in percent."
    return click.option("--region", metavar="L,T,W,H", callback=parsed, help=meaning)(command)


def line_option(command: Function) -> Function:
    def parsed(context: click.Context, parameter: click.Parameter, text: str | None) -> object:
        from ...core.boxes import line_of_percentages

        return None if text is None else line_of_percentages(text.replace("%", "").split(","))

    meaning = "In a project that detects, count the objects that cross this line. Its ends are in percent."
    return click.option("--line", metavar="X,Y,X,Y", callback=parsed, help=meaning)(command)


def zone_option(command: Function) -> Function:
    def parsed(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> object:
        if not texts:
            return ()
        from ...core.pictures.zone import Zone
        from ...core.project.zones import checked

        if nameless := [text for text in texts if "=" not in text]:
            raise UsageError(f"--zone takes a name and its numbers, as in gate=10,20,30,40, and not {nameless[0]!r}.")
        parts = (text.rpartition("=") for text in texts)
        return checked(Zone.of_percentages(name, numbers.replace("%", "").split(",")) for name, _, numbers in parts)

    meaning = "A part of the picture with its own answer, in percent. A polygon is X,Y,X,Y,X,Y... May be repeated."
    option = click.option("--zone", "zones", metavar="NAME=X,Y,W,H", multiple=True, callback=parsed, help=meaning)
    return option(command)


def hold_option(command: Function) -> Function:
    def parsed(context: click.Context, parameter: click.Parameter, seconds: float | None) -> float | None:
        from ...core.project.settings import checked_hold

        return None if seconds is None else checked_hold(seconds)

    meaning = "In a video or a camera, a new state counts only once it has lasted so long."
    return click.option("--hold", type=float, metavar="SECONDS", callback=parsed, help=meaning)(command)


def model_option(*, multiple: bool = False) -> Callable[[Function], Function]:
    meaning = "default, accurate, fast, hands, body, easy, timm:NAME or a trained model's path. Commas join several."
    return _checked_option("--model", _check_model, meaning, multiple)


def head_option(*, multiple: bool = False) -> Callable[[Function], Function]:
    meaning = "ncm, soft-kmeans, fusion, transductive-fusion or FILE.py, with any options, as in fusion:mu=0.03."
    return _checked_option("--head", _check_head, meaning, multiple)


def output_options(command: Function) -> Function:
    """With `--trust`, which is for the source too."""

    def expect(context: click.Context, parameter: click.Parameter, fingerprints: tuple[str, ...]) -> None:
        for fingerprint in fingerprints:
            from .. import certificates

            certificates.expect(fingerprint)

    trusting = "Trust the camera or broker whose certificate has this SHA-256 fingerprint, from now on."
    command = click.option(
        "--trust", multiple=True, metavar="FINGERPRINT", callback=expect, expose_value=False, help=trusting
    )(command)
    forms = "FILE.jsonl, FILE.csv, osc://host:port, mqtt[s]://host/topic or serial:PORT?baud=115200"
    output = click.option("--output", "outputs", multiple=True, metavar="TARGET", help=f"Send answers to {forms}.")
    meaning = "Which answers the outputs get. A target can say for itself, as in FILE.csv?send=changes."
    return output(
        click.option("--send", type=click.Choice(["every", "changes", "request", "objects"]), help=meaning)(command)
    )


def strictness_options(command: Function) -> Function:
    """The command gets both, and `chosen_strictness` makes one of them."""
    meaning = 'How readily the answer is "none of these", from 0 (never) to 1. It starts at 0.5.'
    meaning += " In a project that detects, it is the least score that is reported."
    strictness = click.option("--strictness", "--min-score", "strictness", type=float, metavar="S", help=meaning)
    return strictness(click.option("--no-unknown", is_flag=True, help="The same as --strictness 0.")(command))


def chosen_strictness(strictness: float | None, no_unknown: bool) -> float | None:
    if strictness is not None and not 0 <= strictness <= 1:
        raise UsageError(f"--strictness must be from 0 to 1, not {strictness}.")
    if no_unknown and strictness:
        raise UsageError("--no-unknown means --strictness 0. Give one or the other.")
    return 0.0 if no_unknown else strictness


def method_options(command: Function) -> Function:
    return model_option()(head_option()(crops_option(strictness_options(device_option(command)))))


def _check_model(text: str) -> None:
    from ...core.backbones.catalogue import parse_model

    parse_model(text)


def _check_head(text: str) -> None:
    from ...core.heads.catalogue import is_head_file, parse_head

    if not is_head_file(text):
        parse_head(text)


def _checked_option(
    flag: str, check: Callable[[str], object], meaning: str, multiple: bool
) -> Callable[[Function], Function]:
    def checked(context: click.Context, parameter: click.Parameter, given: Any) -> Any:
        for text in given if multiple else [] if given is None else [given]:
            check(text)
        return given

    meaning += " May be repeated." if multiple else ""
    return click.option(flag, metavar="NAME", multiple=multiple, callback=checked, help=meaning)
