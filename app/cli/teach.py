"""`fewcam teach`."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from .console import Skipped, one_line, progress_display, say
from .options import PATH, chosen_strictness, method_options


@click.command(short_help="Add pictures and videos to a project.")
@click.argument("path", metavar="PROJECT", type=PATH)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@click.option("--label", metavar="NAME", help="The class that every input shows.")
@click.option("--background", is_flag=True, help='Mark that class as background: its label is "none of these".')
@method_options
def teach(
    path: Path,
    inputs: tuple[Path, ...],
    label: str | None,
    background: bool,
    model: str | None,
    head: str | None,
    crops: int | None,
    strictness: float | None,
    no_unknown: bool,
    device: str,
) -> int:
    """Add pictures and videos to PROJECT, which is created if it is missing.

    Each INPUT is a folder of class folders. With --label, each is a picture, a video or a folder of them.
    The project keeps --model, --head, --crops and the strictness.
    """
    from ...core.backbones.model import load_first_model, load_model
    from ...core.errors import ProjectError, UsageError
    from ...core.heads.catalogue import parse_head
    from ...core.pictures.folders import PICTURE_SUFFIXES, VIDEO_SUFFIXES
    from ...core.pictures.lessons import lessons_of_class, lessons_of_class_folders
    from ...core.project.contents import clean_name
    from ...core.project.features import ShotFeatures
    from ...core.project.importing import Import, counted
    from ...core.project.project import Project
    from ...core.project.settings import Settings

    skip = Skipped()
    strictness = chosen_strictness(strictness, no_unknown)
    if background and label is None:
        raise UsageError("--background marks one class. Name it with --label.")
    if head:
        parse_head(head)  # It is to be stored, which a head file cannot be.
    if path.suffix.lower() in PICTURE_SUFFIXES | VIDEO_SUFFIXES:
        raise UsageError(f"{path} is not a fewcam project. The project comes first, then what to teach it.")
    if label is None:
        lessons = [lesson for folder in inputs for lesson in lessons_of_class_folders(folder, skip)]
    else:
        try:
            label = clean_name(label)
        except ProjectError as error:
            raise UsageError(f"--label will not do. {error}") from error
        lessons = lessons_of_class(label, inputs, skip)
    if not lessons:
        return skip.status

    work = Import()
    with ExitStack() as stack, progress_display() as report:
        # A project that is there is opened first, to fail early. A new one is made last, to leave nothing on failure.
        project = stack.enter_context(Project(path, write=True)) if path.exists() else None
        stored = project.settings if project else Settings()
        settings = stored.overridden(model=model, head=head, crops=crops, strictness=strictness)
        load = partial(load_model, device=device, report=report)
        loaded = load_first_model(load, say) if stored.awaits_model and not model else load(settings.model)
        if loaded.device.advice:
            say(loaded.device.advice)
        project = project or stack.enter_context(Project(path, write=True))
        crops = settings.crops or loaded.usual_crops
        project.change_settings(model=loaded.name, head=settings.head, crops=crops, strictness=settings.strictness)
        for progress in work.steps(project, lessons, skip):
            report(progress)
        if background and label and (work.added or work.repeated):
            project.mark_background(label, True)
        ShotFeatures(project, loaded, crops, skip).complete(report)
        contents = project.contents()

    size = f"{counted(len(contents.shot_ids), 'shot')} in {counted(len(contents.classes), 'class')}"
    click.echo(f"{work.summary} {one_line(str(path))} has {size}.")
    if contents.shortcoming:
        say(contents.shortcoming)
    return skip.status
