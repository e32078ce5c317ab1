"""`fewcam serve`."""

import contextlib
import signal
import socket
import sys
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .console import say
from .history import history_option
from .options import (
    PATH,
    chosen_strictness,
    hold_option,
    line_option,
    method_options,
    output_options,
    region_option,
    task_option,
    zone_option,
)

if TYPE_CHECKING:
    from ..server.certificate import Certificate
    from ..session.events import Event
    from ..session.launch import Flags

_OF_ONE_PROJECT = {"task": "--task", "region": "--region", "line": "--line", "zones": "--zone"}


@click.command(short_help="Run projects with no window, for a web page and other programs.")
@click.argument("paths", metavar="PROJECT...", type=PATH, nargs=-1, required=True)
@click.option("--source", metavar="S", help="camera:INDEX, camera:NAME, browser, demo, a URL, a video or a folder.")
@click.option("--host", default="127.0.0.1", metavar="H", help="0.0.0.0 lets other devices in, and :: adds IPv6.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="It starts at 8720. 0 takes any free one.")
@click.option("--https/--no-https", default=None, help="It is on if --host lets other devices in.")
@click.option("--certificate", type=PATH, metavar="FILE", help="Your own, as PEM, in place of fewcam's.")
@click.option("--key", type=PATH, metavar="FILE", help="The certificate's key, if that is in a file of its own.")
@click.option(
    "--remote-actions", is_flag=True, help="Let anyone with the link choose keys to press and addresses to call."
)
@click.option(
    "--allow-actions", is_flag=True, help="Agree to the keys, calls and saved frames of the project's actions."
)
@output_options
@history_option
@task_option
@region_option
@line_option
@zone_option
@hold_option
@method_options
def serve(
    paths: tuple[Path, ...], source: str | None, host: str, port: int | None, allow_actions: bool, **options: Any
) -> int:
    """Answer for each PROJECT over HTTP and a WebSocket, and serve a page that teaches it. A missing one is created.

    It prints its link, with the token that every request needs. It waits for a camera that is not there yet, and runs
    until Ctrl+C or SIGTERM. Several projects share their cameras and networks.
    In --output, {project} stands for each one's name.
    """
    import segno
    from threadpoolctl import threadpool_limits

    from ...core.errors import FewcamError
    from ..addresses import is_remote, without_secrets
    from ..server.listener import listen
    from ..server.server import DEFAULT_PORT, Server
    from ..session import commands
    from ..session.launch import open_for_window
    from ..session.preferences import read_preferences
    from ..session.session import Session
    from ..session.sharing import Shared
    from ..sources.cameras import ask_permission
    from ..sources.source import parse_source

    if options["send"] and not options["outputs"]:
        raise click.UsageError("--send is for the targets of --output.")
    if (options["key"] and not options["certificate"]) or (options["certificate"] and options["https"] is False):
        raise click.UsageError("--key is for the file of --certificate, and that is for HTTPS.")
    if several := len(paths) > 1:
        _check_several(paths, options)
    flags = {path: _flags(path, options) for path in paths}
    if source:
        parse_source(source, lambda error: None)
    stopping, preferences, shared = threading.Event(), read_preferences(), Shared() if several else None
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())

    with listen(host, DEFAULT_PORT if port is None else port) as listener, contextlib.ExitStack() as closing:
        certificate = _certificate(listener, options)
        projects = {path: closing.enter_context(open_for_window(path, flags[path])) for path in paths}
        sources = {path: source or project.settings.source or "camera:0" for path, project in projects.items()}
        for path, address in sources.items():
            if not source and is_remote(address) and address not in preferences.agreed:
                cure = "serve it alone once, and give that with --source" if several else "give it with --source"
                raise FewcamError(f"{path} takes its pictures from {without_secrets(address)}. To agree, {cure}.")
        if any(address.startswith("camera:") for address in sources.values()):
            ask_permission()
        sessions = []
        for path, project in projects.items():
            sessions.append(session := Session(project, options["device"], preferences, shared))
            closing.callback(session.close)
            if allow_actions:
                session.submit(commands.allow_actions).result()
            session.subscribe(partial(_log, f"{path.stem}: " if several else ""))
            session.submit(commands.start, replace(flags[path], source=sources[path])).result()
        for title, count in Counter(each.title for session in sessions for each in session.outputs.targets).items():
            if count > 1 and several:
                say(f"Several projects send to {title}, where their answers are mixed. Put {{project}} in --output.")
        server = Server(
            sessions[0], listener, *sessions[1:], certificate=certificate, remote_actions=options["remote_actions"]
        )
        click.echo(server.link)
        if not server.loopback:
            segno.make_qr(server.link).terminal(sys.stdout, compact=True)
            sys.stdout.flush()
        with threadpool_limits(1, "blas"):
            while not stopping.wait(0.2):  # On Windows, Ctrl+C cannot interrupt a wait that has no time-out.
                pass
        server.stop()
    return 0


def _certificate(listener: socket.socket, options: dict[str, Any]) -> "Certificate | None":
    from ..server.certificate import OWN_CERTIFICATE, Certificate, own_certificate
    from ..server.listener import is_shared, reachable_host

    if options["certificate"]:
        return Certificate(options["certificate"], options["key"])
    if not (is_shared(listener) if options["https"] is None else options["https"]):
        return None
    own = own_certificate(reachable_host(listener))
    say(f"{OWN_CERTIFICATE} It is {own.file}, with the SHA-256 fingerprint {own.fingerprint}.")
    return own


def _check_several(paths: Sequence[Path], options: dict[str, Any]) -> None:
    if twice := [name for name, count in Counter(path.stem for path in paths).items() if count > 1]:
        raise click.UsageError(f"Two projects are called {twice[0]}, and a project's name is its address. Rename one.")
    if given := [flag for name, flag in _OF_ONE_PROJECT.items() if options[name]]:
        raise click.UsageError(f"{given[0]} would be stored in every project. Give it to one project alone first.")
    if any("{project}" not in text for text in options["outputs"]):
        raise click.UsageError("Each project needs an output of its own. Put {project} in it, as in {project}.csv.")


def _flags(path: Path, options: dict[str, Any]) -> "Flags":
    from ..outputs.targets import parse_target
    from ..session.launch import Flags

    targets = tuple(parse_target(text.replace("{project}", path.stem), options["send"]) for text in options["outputs"])
    given = {name: options[name] for name in ("model", "head", "crops", "hold", "history", *_OF_ONE_PROJECT)}
    return Flags(**given, strictness=chosen_strictness(options["strictness"], options["no_unknown"]), outputs=targets)


def _log(prefix: str, event: "Event") -> None:
    from ..session import events

    match event:
        case events.Notice(text, offer=offer, about=about) if text:
            cure = "--allow-actions" if about == "actions" else "--output"
            say(prefix + (f"{text} To agree, start it with {cure}." if offer and offer.title == "Allow" else text))
        case events.HistoryChanged(settings) if settings.recording:
            say(f"{prefix}A history is being kept, with pictures. To stop that, start it with --no-history.")
        case events.SourceState(title=title, trouble=trouble, live=live) if trouble or live:
            say(prefix + (f"{trouble} Trying again every second." if trouble else f"Watching {title}."))
