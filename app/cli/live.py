"""`fewcam live`."""

import importlib
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .console import progress_display, say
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
    from ...core.pictures.region import Region
    from ...core.pictures.zone import Zone


@click.command(short_help="Open the window: teach and recognise from a camera.")
@click.argument("path", metavar="[PROJECT]", required=False, type=PATH)
@click.option("--source", metavar="S", help="camera:INDEX, camera:NAME, browser, demo, a URL, a video or a folder.")
@output_options
@history_option
@task_option
@region_option
@line_option
@zone_option
@hold_option
@method_options
def live(
    path: Path | None,
    source: str | None,
    outputs: tuple[str, ...],
    send: str | None,
    history: bool | None,
    task: str | None,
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
) -> int:
    """Open the window on PROJECT, which is created if it is missing, or else on the last project.

    The project keeps every option but --device and a head file.
    """
    from threadpoolctl import threadpool_limits

    from ...core.backbones.runtimes.devices import choose_device
    from ...core.errors import FewcamError
    from ...core.heads.catalogue import load_head
    from ..outputs.hub import check_files
    from ..outputs.targets import parse_target
    from ..session.launch import Flags, Launch, last_or_new_project, open_for_window
    from ..session.preferences import read_preferences
    from ..sources.cameras import ask_permission
    from ..sources.source import parse_source
    from .qt_needs import obstacle

    strictness = chosen_strictness(strictness, no_unknown)
    if send and not outputs:
        raise click.UsageError("--send is for the targets of --output. File > Send Answers changes a project's own.")
    targets = tuple(parse_target(text, send) for text in outputs)
    if head:
        load_head(head)
    if source is not None:
        parse_source(source, lambda error: None)
    if device != "auto":
        with progress_display() as report:
            choose_device(device, report)
    if path and path.exists():
        _check_project(path)
    if reason := obstacle():
        raise FewcamError(reason)

    check_files(targets)
    flags = Flags(model, head, crops, strictness, region, task, line, source, targets, zones=zones, hold=hold)
    flags, preferences = replace(flags, history=history), read_preferences()
    project, remark = (open_for_window(path, flags), None) if path else last_or_new_project(preferences, flags)
    # The heads' matrices are small, and the spinning threads of a matrix library would take the preview's core.
    with project, threadpool_limits(1, "blas"):
        if (source or project.settings.source or "camera:").startswith("camera:"):
            ask_permission()
        _load_runtimes(device)
        from ..gui.application import run_window

        return run_window(Launch(project, preferences, flags, device, remark), say)


def _check_project(path: Path) -> None:
    """So that a wrong file is named as such, even where no window could open."""
    from ...core.workflow.project import Project

    if not path.is_file() or path.stat().st_size:
        Project(path).close()


def _load_runtimes(device: str) -> None:
    """On Windows, either runtime fails to load its DLLs if it is imported after Qt."""
    from ...core.backbones.runtimes.onnx_sessions import import_onnxruntime
    from ...core.libraries import has_pytorch

    import_onnxruntime()
    if sys.platform == "win32" and device != "cpu" and shutil.which("nvidia-smi") and has_pytorch():
        importlib.import_module("torch")
