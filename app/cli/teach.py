"""`fewcam teach`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .console import Skipped, one_line, progress_display, say
from .options import PATH, chosen_strictness, line_option, method_options, region_option, task_option, zone_option

if TYPE_CHECKING:
    from ...core.pictures.region import Region
    from ...core.pictures.zone import Zone


@click.command(short_help="Add pictures, videos and archives to a project.")
@click.argument("path", metavar="PROJECT", type=PATH)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@click.option("--label", metavar="NAME", help="The class that every input shows.")
@click.option("--background", is_flag=True, help='Mark that class as background: its label is "none of these".')
@task_option
@region_option
@line_option
@zone_option
@click.option("--as-zones", is_flag=True, help="Make zones of the first picture's shapes, and teach every shape.")
@method_options
def teach(
    path: Path,
    inputs: tuple[Path, ...],
    label: str | None,
    background: bool,
    task: str | None,
    region: "Region | None",
    line: tuple[float, float, float, float] | None,
    zones: "tuple[Zone, ...]",
    as_zones: bool,
    model: str | None,
    head: str | None,
    crops: int | None,
    strictness: float | None,
    no_unknown: bool,
    device: str,
) -> int:
    """Add pictures and videos to PROJECT, which is created if it is missing.

    Each INPUT is a folder or a zip of class folders, a downloaded data set, or Teachable Machine's .tm or -samples.zip.
    Pictures with boxes, from COCO, YOLO or a labelling tool, make a new project one that detects.
    With --task moves, each class folder holds short videos, one take each.
    With --label, each is a picture, a video, or a folder or zip of them.
    The project keeps --model, --head, --crops, --region, --line, --zone and the strictness.
    """
    from ...core.errors import ProjectError, UsageError
    from ...core.heads.catalogue import parse_head
    from ...core.pictures.folders import ARCHIVE_SUFFIXES, EXAMPLE_SUFFIXES
    from ...core.project.contents import clean_name
    from ...core.project.importing import from_first_readable
    from ...core.text import counted
    from ...core.workflow import fitting

    skip = Skipped()
    strictness = chosen_strictness(strictness, no_unknown)
    if background and label is None:
        raise UsageError("--background marks one class. Name it with --label.")
    if head:
        parse_head(head)  # It is to be stored, which a head file cannot be.
    if path.suffix.lower() in EXAMPLE_SUFFIXES | ARCHIVE_SUFFIXES:
        raise UsageError(f"{path} is not a fewcam project. The project comes first, then what to teach it.")
    if label is not None:
        try:
            label = clean_name(label)
        except ProjectError as error:
            raise UsageError(f"--label will not do. {error}") from error
    if as_zones and (label is not None or zones):
        raise UsageError("--as-zones takes the zones and their labels from the data. Leave out --label and --zone.")
    chosen = fitting.task_to_teach(path, task, inputs if label is None and not as_zones else ())
    if as_zones and (chosen.rules.boxes or not chosen.has_states):
        raise UsageError(f"--as-zones does not apply to a project whose task is {chosen}.")
    overrides = fitting.Overrides(model, head, crops, strictness, region, chosen.name, line, zones=zones)
    if background and not chosen.rules.backgrounds:
        raise UsageError(f"--background does not apply to a project whose task is {chosen}.")
    overrides.check(chosen)
    if as_zones:
        zones, examples = fitting.shapes_to_teach(inputs, skip)
        overrides = replace(overrides, zones=zones)
    else:
        examples = fitting.examples_to_teach(path, chosen, label, inputs, skip)
    if not (examples := from_first_readable(examples, skip)):
        return skip.status

    with progress_display() as report:
        context = fitting.FitContext(skip, report, device)
        added, contents = fitting.teach(path, examples, overrides, context, say, label if background else None)

    for sentence in added.details:
        say(sentence)
    size = f"{counted(len(contents.shot_ids), chosen.rules.noun)} in {counted(len(contents.classes), 'class')}"
    size += f", and {counted(len(contents.zones), 'zone')}" if contents.zones else ""
    click.echo(f"{added.summary} {one_line(str(path))} has {size}.")
    for entry in contents.classes:
        amount = f"{counted(entry.boxes, 'box'):>12}" if chosen.rules.boxes else f"{len(entry.shots):6}"
        click.echo(f"{amount}  {one_line(entry.name)}")
    if shortcoming := chosen.shortcoming(contents):
        say(shortcoming)
    return skip.status
