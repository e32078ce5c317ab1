"""`fewcam serve`."""

import signal
import sys
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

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


@click.command(short_help="Run a project with no window, for a web page and other programs.")
@click.argument("path", metavar="PROJECT", type=PATH)
@click.option("--source", metavar="S", help="camera:INDEX, camera:NAME, demo, a stream's URL, a video or a folder.")
@click.option("--host", default="127.0.0.1", metavar="H", help="0.0.0.0 lets other devices in, and :: adds IPv6.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="It starts at 8720. 0 takes any free one.")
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
def serve(path: Path, source: str | None, host: str, port: int | None, allow_actions: bool, **options: Any) -> int:
    """Answer for PROJECT over HTTP and a WebSocket, and serve a page that teaches it. It is created if it is missing.

    It prints its link, with the token that every request needs. It waits for a camera that is not there yet, and runs
    until Ctrl+C or SIGTERM.
    """
    import segno
    from threadpoolctl import threadpool_limits

    from ...core.errors import FewcamError
    from ..addresses import is_remote, without_secrets
    from ..outputs.targets import parse_target
    from ..server.listener import listen
    from ..server.server import DEFAULT_PORT, Server
    from ..session import commands, events
    from ..session.launch import Flags, open_for_window
    from ..session.preferences import read_preferences
    from ..session.session import Session
    from ..sources.cameras import ask_permission
    from ..sources.source import parse_source

    if options["send"] and not options["outputs"]:
        raise click.UsageError("--send is for the targets of --output.")
    targets = tuple(parse_target(text, options["send"]) for text in options["outputs"])
    method = {name: options[name] for name in ("model", "head", "crops", "region", "task", "line", "zones", "hold")}
    flags = Flags(**method, strictness=chosen_strictness(options["strictness"], options["no_unknown"]), outputs=targets)
    if source:
        parse_source(source, lambda error: None)
    stopping, preferences = threading.Event(), read_preferences()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())

    def log(event: events.Event) -> None:
        match event:
            case events.Notice(text, offer=offer, about=about) if text:
                cure = "--allow-actions" if about == "actions" else "--output"
                say(f"{text} To agree, start it with {cure}." if offer and offer.title == "Allow" else text)
            case events.HistoryChanged(settings) if settings.recording:
                say("A history is being kept, with pictures. To stop that, start it with --no-history.")
            case events.SourceState(title=title, trouble=trouble, live=live) if trouble or live:
                say(f"{trouble} Trying again every second." if trouble else f"Watching {title}.")

    with listen(host, DEFAULT_PORT if port is None else port) as listener, open_for_window(path, flags) as project:
        stored = project.settings.source
        if not source and stored and is_remote(stored) and stored not in preferences.agreed:
            raise FewcamError(
                f"{path} takes its pictures from {without_secrets(stored)}. To agree, give it with --source."
            )
        if (source := source or stored or "camera:0").startswith("camera:"):
            ask_permission()
        session = Session(project, options["device"], preferences)
        try:
            if allow_actions:
                session.submit(commands.allow_actions).result()
            session.subscribe(log)
            session.submit(commands.start, replace(flags, source=source, history=options["history"])).result()
            server = Server(session, listener)
            click.echo(server.link)
            if not server.loopback:
                segno.make_qr(server.link).terminal(sys.stdout, compact=True)
                sys.stdout.flush()
            with threadpool_limits(1, "blas"):
                while not stopping.wait(0.2):  # On Windows, Ctrl+C cannot interrupt a wait that has no time-out.
                    pass
            server.stop()
        finally:
            session.close()
    return 0
