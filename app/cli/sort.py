"""`fewcam sort`."""

from pathlib import Path

import click

from .console import Skipped, one_line, progress_display, say
from .options import PATH, chosen_strictness, crops_option, device_option, model_option, strictness_options


@click.command(short_help="Copy pictures into a folder for each class.")
@click.argument("path", metavar="PROJECT", type=PATH)
@click.argument("folders", metavar="FOLDER...", nargs=-1, required=True, type=PATH)
@click.option("--into", required=True, type=PATH, metavar="DIR", help="Where the class folders go.")
@model_option()
@crops_option
@strictness_options
@device_option
def sort(
    path: Path,
    folders: tuple[Path, ...],
    into: Path,
    model: str | None,
    crops: int | None,
    strictness: float | None,
    no_unknown: bool,
    device: str,
) -> int:
    """Copy each FOLDER's pictures into DIR/CLASS, by the classes of PROJECT, and doubtful ones into DIR/_unsure.

    The originals stay as they are, and no file is overwritten. Run it again to go on after an interruption, or to
    place the unsure ones once you have taught more.
    """
    from ...core.sorting.sort import check_project, pictures_in, sort_pictures
    from ...core.workflow.fitting import FitContext, Overrides, fit
    from ...core.workflow.project import Project

    skip, overrides = Skipped(), Overrides(model, None, crops, chosen_strictness(strictness, no_unknown))
    with progress_display() as report:
        with Project(path) as project:
            check_project(project.task, project.contents())
            pictures = pictures_in(folders, into, skip)
            fitted = fit(project, overrides, FitContext(skip, report, device))
        for remark in filter(None, (fitted.model.device.advice, project.task.shortcoming(fitted.contents))):
            say(remark)
        done = sort_pictures(pictures, into, project.task, fitted.task, fitted.contents, fitted.region, report, skip)
    click.echo(one_line(done.summary))
    for folder, count in done.folders.items():
        click.echo(f"{count:6}  {one_line(folder)}")
    return skip.status
