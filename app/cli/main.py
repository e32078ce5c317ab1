"""The `fewcam` command. Each subcommand imports what it needs only when it runs, so that `--help` is quick."""

import glob
import io
import sys
import threading
from pathlib import Path

import click

from ...core.errors import FewcamError, UsageError
from ..addresses import scrubbed
from ..log import log_fault, start_log
from .benchmark import benchmark
from .console import say
from .doctor import doctor
from .evaluate import evaluate
from .export import export
from .history import history
from .live import live
from .options import refuse_repeats
from .predict import predict
from .serve import serve
from .sort import sort
from .speed import speed
from .teach import teach
from .train import train

_COMMANDS = live, teach, predict, sort, history, evaluate, export, serve, benchmark, speed, train, doctor
_OWN_OPTIONS = ("-h", "--help", "--version")


@click.group(
    commands=[*map(refuse_repeats, _COMMANDS)],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="fewcam", message="fewcam %(version)s")
def fewcam() -> None:
    """Show a camera an object, press a key, and have it recognised at once.

    With no command, or with only a project, fewcam opens the window.
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    start_log()
    threading.excepthook = lambda failure: say(log_fault(failure.exc_value or failure.exc_type()))
    try:
        sys.exit(run(expanded(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:]))
    except Exception as error:
        say(log_fault(error))
        sys.exit(1)


def expanded(arguments: list[str]) -> list[str]:
    """Windows' shells leave `*.jpg` to the program. Brackets are part of a name there, and a label is no pattern."""
    result = []
    for before, text in zip(["", *arguments], arguments, strict=False):
        wild = ("*" in text or "?" in text) and before != "--label"
        result += (wild and sorted(glob.glob(text.replace("[", "[[]")))) or [text]  # noqa: PTH207
    return result


def run(arguments: list[str]) -> int:
    """The exit status: 0 done, 1 failed or some input skipped, 2 wrong usage."""
    if not arguments or _means_live(arguments[0]):
        arguments = ["live", *arguments]
    try:
        return fewcam.main(arguments, "fewcam", standalone_mode=False) or 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "fewcam"
        say(f"{scrubbed(' '.join(error.format_message().split()))} See `{command} --help`.")
        return 2
    except click.Abort:
        say("Stopped.")
        return 1
    except FewcamError as error:
        say(str(error))
        return 2 if isinstance(error, UsageError) else 1


def _means_live(first: str) -> bool:
    """A mistyped command must not become the name of a new project."""
    if first in fewcam.commands or first in _OWN_OPTIONS:
        return False
    return first.startswith("-") or first.lower().endswith(".fewcam") or Path(first).is_file()
