"""`fewcam export`."""

import os
from pathlib import Path

import click

from .console import Skipped, one_line, progress_display, say
from .options import PATH, chosen_strictness, method_options


@click.command(short_help="Write a project as one ONNX file, a web page, or folders of pictures.")
@click.argument("path", metavar="PROJECT", type=PATH)
@click.argument("out")
@click.option(
    "--format",
    type=click.Choice(["web", "coco", "yolo", "voc"]),
    help="web writes a page that runs the project. The others are for pictures with boxes, which start at coco.",
)
@method_options
def export(
    path: Path,
    out: str,
    format: str | None,
    model: str | None,
    head: str | None,
    crops: int | None,
    strictness: float | None,
    no_unknown: bool,
    device: str,
) -> int:
    """Write PROJECT, which is left unchanged, to OUT.

    An OUT that ends in .onnx gets one file that goes from a picture to its answer. Any other is a new folder, which
    gets the pictures, in a folder for each class or with their boxes. With --format web it gets a static page
    instead, which runs the project in a browser without fewcam.
    """
    from ...core.errors import UsageError
    from ...core.workflow.exporting import WEB, export_project, is_onnx
    from ...core.workflow.fitting import FitContext, Overrides

    skip, place = Skipped(), Path(out)
    overrides = Overrides(model, head, crops, chosen_strictness(strictness, no_unknown))
    if place.suffix and not (format == WEB or is_onnx(place) or out.endswith(("/", os.sep)) or place.is_dir()):
        raise UsageError(f"Cannot export as {place.suffix}. Give a name that ends in .onnx, or in / for a folder.")
    with progress_display() as report:
        summary = export_project(path, place, overrides, FitContext(skip, report, device), say, format)
    click.echo(one_line(summary))
    return skip.status
