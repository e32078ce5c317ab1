"""`fewcam predict`."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .console import Skipped, one_line, progress_display, say
from .history import history_option
from .options import (
    PATH,
    chosen_strictness,
    hold_option,
    line_option,
    method_options,
    output_options,
    precision_option,
    region_option,
    zone_option,
)

if TYPE_CHECKING:
    from ...core.heads.base import BaseHead
    from ...core.pictures.region import Region
    from ...core.pictures.zone import Zone
    from ...core.results import Result
    from ...core.tasks.task import Task

READY_SECONDS, PATIENCE_SECONDS = 3, 2
"""The longest that a receiver can delay the first answer, and the end."""


class _Finished(KeyboardInterrupt):
    """SIGTERM is how a service manager ends a stream, and is no failure."""


@click.command(short_help="Name what pictures, videos or a camera show.")
@click.argument("path", metavar="PROJECT", type=PATH)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON line for each answer.")
@output_options
@history_option
@click.option("--frames", type=click.IntRange(min=1), metavar="N", help="Stop each video or camera after N answers.")
@click.option("--draw", type=PATH, metavar="DIR", help="Write each picture or video there, with its answers on it.")
@click.option("--together", is_flag=True, help="Let all the pictures help to name each other, before any is answered.")
@region_option
@line_option
@zone_option
@hold_option
@method_options
@precision_option
def predict(
    path: Path,
    inputs: tuple[str, ...],
    as_json: bool,
    outputs: tuple[str, ...],
    send: str | None,
    history: bool | None,
    frames: int | None,
    draw: Path | None,
    together: bool,
    region: "Region | None",
    line: tuple[float, float, float, float] | None,
    zones: "tuple[Zone, ...]",
    hold: float | None,
    model: str | None,
    head: str | None,
    crops: int | None,
    strictness: float | None,
    no_unknown: bool,
    device: str,
    precision: str | None,
) -> int:
    """Name what each INPUT shows, by the classes of PROJECT, which is left unchanged.

    An INPUT is a picture, a folder of pictures, a video, camera:INDEX, camera:NAME, a stream's URL, or demo.
    """
    from ...core.errors import FewcamError, UsageError
    from ...core.workflow.fitting import FitContext, Overrides
    from ...core.workflow.project import Project
    from ..outputs.targets import parse_target
    from ..session import commands
    from ..session.events import Answer
    from ..session.history.commands import record_once
    from ..session.session import Session
    from .drawn_files import DrawnFiles
    from .playback import Playback

    skip = Skipped()
    strictness = chosen_strictness(strictness, no_unknown)
    overrides = Overrides(model, head, crops, strictness, region, line=line, zones=zones, hold=hold)
    targets = [parse_target(text, send) for text in outputs]
    playback = Playback(inputs, skip)
    if together:
        playback.check_only_stills()

    def terminate(*_: object) -> None:  # By an exception, so that the outputs get what is on its way.
        raise _Finished if playback.only_streams_left else KeyboardInterrupt

    project = Project(path)
    settings, session, drawn = project.settings, Session(project, device), None
    try:
        drawn = draw and DrawnFiles(draw)
        signal.signal(signal.SIGTERM, terminate)
        session.subscribe(playback.handle)
        chosen_head = overrides.head_for(settings)
        if (zones or project.zones()) and not project.task.form.counts_objects and (together or send == "objects"):
            cure = "--together does not apply to" if together else "Use --send changes, and not objects, for"
            raise UsageError(f"{cure} a project with zones.")
        if together:
            chosen_head = _head_for_batches(chosen_head, project.task, named=head is not None)
        session.outputs.use(targets or [parse_target(text, send) for text in _agreed(settings.outputs)])
        if session.outputs.takes_requests:
            has_port = any(target.kind == "serial" for target in session.outputs.targets)
            _request_at_each_enter(session.outputs.request, has_port)
        elif send not in (None, "objects") and not session.outputs.targets:
            say(f"--send {send} does nothing without --output. Every answer is printed.")
        session.count_objects("predict", send == "objects")
        with progress_display() as report:
            context = FitContext(skip, playback.cancellable(report), device, precision or "auto")
            fitted = playback.fit(session, overrides, context, chosen_head)
            if together and project.task.together:
                judged = project.task.together(fitted.task, chosen_head, playback.stills(report), fitted.region)
                session.submit(commands.answer_with, judged).result()
        for remark in filter(None, (fitted.model.device.advice, project.task.shortcoming(fitted.contents))):
            say(remark)
        if history:
            session.submit(record_once).result()
        session.outputs.wait_until_ready(READY_SECONDS)
        for event in playback.results(session, frames):
            if isinstance(event, Answer) != (send == "objects"):
                click.echo(event.result.json_line() if as_json else _as_text(event.result))
            # The session waits until this turn of the loop is over, so this is the result's own frame.
            if drawn and isinstance(event, Answer) and (processed := session.processed):
                drawn.add(processed.frame, event.result)
    except _Finished:
        say("Stopped.")
    finally:
        playback.close()
        if drawn:
            drawn.close()
        for title in session.close(PATIENCE_SECONDS):
            skip(FewcamError(f"Some answers did not reach {title}."))
    return skip.status


def _head_for_batches(head: "BaseHead", task: "Task", *, named: bool) -> "BaseHead":
    from ...core.errors import UsageError
    from ...core.heads.transductive_fusion import TransductiveFusion

    if not task.together:
        raise UsageError(f"--together does not apply to a project whose task is {task}.")
    if named and not head.transductive:
        raise UsageError(f"The head {head.name} judges each picture alone. With --together, leave out --head.")
    return head if named else TransductiveFusion()


def _as_text(result: "Result") -> str:
    from ...core.zones.answers import in_brief

    place, answer = (
        one_line(result.source) + ("" if result.frame is None else f" frame {result.frame}"),
        result.prediction,
    )
    if answer.zones:
        verdict = [answer.summary] if answer.failed is not None else []
        return "\t".join([place, *verdict, *(f"{name}: {in_brief(each)}" for name, each in answer.zones.items())])
    if answer.values:
        ways = (
            f"{name} {way} {count}"
            for name, some in (answer.crossings or {}).items()
            for way, count in some.items()
            if count
        )
        return "\t".join([place, answer.summary, *ways])
    return f"{place}\t{answer.label}\t{answer.score:.0%}" if answer.label else f"{place}\t-"


def _request_at_each_enter(request: Callable[[], None], has_port: bool) -> None:
    def listen() -> None:
        with contextlib.suppress(OSError):  # There may be no standard input.
            while typed := os.read(0, 1):  # A thread that waited in `sys.stdin` would hold its lock at the exit.
                if typed == b"\n":
                    request()
        if not has_port:
            say(
                "Standard input has ended, and there is no serial port, so nothing can request another answer. "
                "Run this in a terminal, keep a pipe open, or use --send changes."
            )

    if os.isatty(0):
        say("Press Enter to request an answer.")
    if hasattr(signal, "SIGTTIN"):  # A job in the background would be stopped for reading the terminal.
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)
    threading.Thread(target=listen, name="keyboard", daemon=True).start()


def _agreed(stored: tuple[str, ...]) -> list[str]:
    """The project's own outputs, unless it came from someone else."""
    from ..private import whole_address
    from ..session.preferences import read_preferences

    agreed = read_preferences().agreed
    for target in stored:
        if target in agreed:
            say(f"Also sending answers to {target}, as the project is set to.")
        else:
            say(f"The project is set to send answers to {target}. To allow that, give it with --output.")
    return [whole_address(target) for target in stored if target in agreed]
