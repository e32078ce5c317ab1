"""`fewcam predict`."""

from pathlib import Path

import click

from .console import Skipped, one_line, progress_display, say
from .options import PATH, chosen_strictness, method_options, output_option, precision_option


@click.command(short_help="Name what pictures, videos or a camera show.")
@click.argument("path", metavar="PROJECT", type=PATH)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON line for each answer.")
@output_option
@click.option("--frames", type=click.IntRange(min=1), metavar="N", help="Stop each video or camera after N answers.")
@method_options
@precision_option
def predict(
    path: Path,
    inputs: tuple[str, ...],
    as_json: bool,
    outputs: tuple[str, ...],
    frames: int | None,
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
    from ...core.backbones.model import load_model
    from ...core.heads.catalogue import load_head, parse_head
    from ...core.project.features import ShotFeatures
    from ...core.project.project import Project
    from ...core.recognition.classifier import Classifier
    from ..live.batch import Batch
    from ..live.outputs import Outputs, parse_output

    skip = Skipped()
    strictness = chosen_strictness(strictness, no_unknown)
    outputs = tuple(map(parse_output, outputs))
    batch = Batch(inputs, skip)
    with Project(path) as project, progress_display() as report:
        settings = project.settings.overridden(model=model, head=head, crops=crops, strictness=strictness)
        chosen_head = load_head(head) if head else parse_head(settings.head)
        receivers = Outputs(outputs or _agreed(settings.outputs))
        loaded = load_model(settings.model, device, report, precision or "auto")
        features = ShotFeatures(project, loaded, settings.crops or loaded.usual_crops, skip)
        features.complete(report)
        remarks = loaded.device.advice, project.contents().shortcoming
    for remark in filter(None, remarks):
        say(remark)

    classifier = Classifier(chosen_head, features.support(), settings.strictness)
    for frame, prediction in batch.judged(loaded, features.crops, classifier, settings.region, frames):
        if as_json:
            click.echo(prediction.json_line(frame.source, frame.index))
        else:
            place = one_line(frame.source) + ("" if frame.still else f" frame {frame.index}")
            click.echo(f"{place}\t{prediction.label}\t{prediction.score:.0%}" if prediction.label else f"{place}\t-")
        receivers.send(prediction, frame)
    return skip.status


def _agreed(stored: tuple[str, ...]) -> list[str]:
    """The project's own outputs, unless it came from someone else."""
    from ..live.preferences import read_preferences

    agreed = read_preferences().agreed
    for target in stored:
        if target in agreed:
            say(f"Also writing to {target}, as the project is set to.")
        else:
            say(f"The project is set to write to {target}. To allow that, give it with --output.")
    return [target for target in stored if target in agreed]
