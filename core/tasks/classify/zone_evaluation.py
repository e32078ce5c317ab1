"""How good a project with zones is. Each labelled shape of a picture is one case."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Picture
from ...boxes import iou
from ...data.annotations.annotated import AnnotatedPicture
from ...data.annotations.outlines import labelled_zones
from ...data.examples import Example
from ...errors import DataError, PictureError
from ...pictures.frame import Frame
from ...pictures.region import Region
from ...pictures.stills import encode_thumbnail, shot_digest
from ...pictures.zone import Zone, rectangle
from ...progress import Progress
from ...project.importing import clean_label
from ...text import counted
from ..evaluation import MAX_THUMBNAILS, Evaluating, Trial
from .evaluation import Case, Tally, expected_labels
from .learner import FittedClassifyTask

SAME_ZONE_IOU = 0.7


def on_zones(trial: Trial, examples: Sequence[Example | AnnotatedPicture]) -> Evaluating:
    """A shape that lies on one of the project's zones is judged as that zone, and any other by its own outline."""
    fitted, contents = trial.fitted, trial.contents
    assert isinstance(fitted, FittedClassifyTask)
    expected, cases, pictures, taught, mistakes = expected_labels(contents), [], 0, 0, 0
    for done, example in enumerate(examples):
        try:
            for picture, shapes in _shapes(example, contents.zones):
                yield Progress("Evaluating", done, len(examples))
                frame, zones = Frame(picture, ""), [replace(zone, name=str(at)) for at, (_, zone) in enumerate(shapes)]
                cuts = {zone.name: frame.within(zone.region) for zone in zones}
                stream = fitted.open_zone_stream(None)  # Each picture is judged on its own.
                answers = stream.update(frame, zones, cuts) if stream else {}
                for (truth, named), zone in zip(shapes, zones, strict=True):
                    said = (answers.get(zone.name) or fitted.predict(frame, zone.region)).prediction
                    mistakes += (wrong := said.label != expected.get(truth))
                    thumbnail = encode_thumbnail(cuts[zone.name]) if wrong and mistakes <= MAX_THUMBNAILS else b""
                    source = f"{example.path}, zone {named.name}" if named.name else str(example.path)
                    cases.append(Case(source, truth, expected.get(truth), said.label, said.best, said.score, thumbnail))
                pictures += 1
                taught += any(shot_digest(cut) in contents.digests for cut in cuts.values())
        except PictureError as error:
            trial.skip(error)
    if not cases:
        raise DataError("No labelled picture could be read, so there is nothing to evaluate.")
    evaluation = Tally(tuple(expected), tuple(cases), ()).evaluation()
    size = f"{counted(len(cases), 'zone')} of {counted(pictures, 'picture')}"
    return replace(
        evaluation,
        summary=[each.replace(f" {counted(len(cases), 'picture')}:", f" {size}:") for each in evaluation.summary],
        figures=evaluation.figures | {"pictures": pictures, "shapes": len(cases), "among_shots": taught},
    )


def _shapes(
    example: Example | AnnotatedPicture, zones: Sequence[Zone]
) -> Iterator[tuple[Picture, list[tuple[str, Zone]]]]:
    """A class folder's picture shows the project's one zone. Where there are several, it is a close-up of any."""
    if isinstance(example, AnnotatedPicture):
        picture, shapes = labelled_zones(example)
        yield picture, [(str(clean_label(label)), _zone_at(shape, zones)) for label, shape in shapes]
    else:
        zone = zones[0] if len(zones) == 1 else Zone("", rectangle((0, 0, 1, 1)))
        for picture in example.pictures(Region(sides=(1, 1))):
            yield picture, [(str(clean_label(example.label)), zone)]


def _zone_at(shape: Zone, zones: Sequence[Zone]) -> Zone:
    overlaps = iou(np.array([shape.corners]), np.array([zone.corners for zone in zones]))[0]
    return zones[overlaps.argmax()] if overlaps.max() > SAME_ZONE_IOU else replace(shape, name="")
