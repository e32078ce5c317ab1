"""What ten answers in Review do on the parking bays, beside ten labels of bays that are drawn at random."""

import io
import shutil
import sys
import tempfile
from contextlib import closing, redirect_stdout
from dataclasses import replace
from pathlib import Path

import numpy as np

from fewcam.app.cli.main import run
from fewcam.app.session import events
from fewcam.app.session.history import commands
from fewcam.core.data.annotations.data_set import annotated_pictures
from fewcam.core.data.annotations.outlines import labelled_zones
from fewcam.core.history.file import HistoryFile
from fewcam.core.history.observer import encode
from fewcam.core.pictures.frame import Frame
from fewcam.core.project.file import Burst
from fewcam.core.workflow.fitting import FitContext, Overrides, fit
from fewcam.core.workflow.project import Project
from fewcam.core.zones.streams import open_zone_stream
from helpers.command import wait_for
from helpers.data import data
from helpers.session import Client

ANSWERS, DRAWS = 10, 10


class Bays:
    """The test frames with their true labels. Each is judged on its own, and goes through the network only once."""

    def __init__(self, project, context):
        with Project(project) as file:
            self.zones, self.context, self.frames, self.features = file.zones(), context, [], {}
        centres = np.array([np.mean(zone.points, axis=0) for zone in self.zones])
        for annotated in annotated_pictures(data("zones", "bays", "test"), sys.exit):
            picture, shapes = labelled_zones(annotated)
            nearest = (np.linalg.norm(centres - np.mean(s.points, axis=0), axis=1).argmin() for _, s in shapes)
            truth = {self.zones[at].name: label for at, (label, _) in zip(nearest, shapes, strict=True)}
            assert len(truth) == len(self.zones)
            self.frames.append((picture, {zone.name: zone.region.cut(picture) for zone in self.zones}, truth))
        self.labelled = [(cuts[name], truth[name]) for _, cuts, truth in self.frames for name in cuts]

    def errors(self, project):
        with Project(project) as file:
            fitted, wrong = fit(file, Overrides(), self.context).task, 0
        for at, (picture, cuts, truth) in enumerate(self.frames):
            views = self.features[at] = self.features.get(at) or fitted.extractor.embed_whole(list(cuts.values()))
            cached = replace(fitted.extractor, run_whole=lambda _, views=views: views)
            stream = open_zone_stream(replace(fitted, extractor=cached))
            answers = stream.update(Frame(picture, ""), self.zones, cuts)
            wrong += sum(answer.prediction.label != truth[name] for name, answer in answers.items())
        return wrong


def review(project, bays):
    """Each group gets the label of its first picture, and any that differ are unticked. Returns the pictures taught."""
    truth, taught = {encode(picture): label for picture, label in bays.labelled}, 0
    model = bays.context.loaded_model
    with closing(Client(project, model, model=None, crops=None)) as client, HistoryFile(project) as history:

        def after(command, *arguments):
            seen = len(client.events)
            client.run(command, *arguments)
            changes = lambda: [e for e in client.events[seen:] if isinstance(e, events.ReviewChanged)]  # noqa: E731
            return wait_for(changes, 300)[0].group

        client.session.pause(True)
        after(commands.show_review, True)
        # A person takes longer over the first group than it takes to look at the rest of the queue.
        wait_for(lambda: not client.run(lambda workspace: workspace.review.step(workspace.fitter.fitted)), 600)
        group = after(commands.show_review, True)
        for _ in range(ANSWERS):
            if labels := {each.key: truth[history.picture_of_doubt(each.key)] for each in group}:
                keys = [key for key, label in labels.items() if label == labels[group[0].key]]
                group, taught = after(commands.answer_review, keys, labels[group[0].key]), taught + len(keys)
    return taught


def main(folder):
    project, context = folder / "bays.fewcam", FitContext(sys.exit, device="cpu")
    assert not run(["teach", str(project), str(data("zones", "bays", "shots")), "--as-zones"])
    bays = Bays(project, context)
    print(f"Before: {bays.errors(project)} of {len(bays.labelled)} labels are wrong.", flush=True)
    left = []
    for seed in range(DRAWS):
        with Project(copy := shutil.copyfile(project, folder / f"{seed}.fewcam"), write=True) as file:
            for at in np.random.default_rng(seed).permutation(len(bays.labelled))[:ANSWERS]:
                file.add_shot(*bays.labelled[at][::-1], Burst("file"))
        left.append(bays.errors(copy))
    print(f"After {ANSWERS} random labels: {np.mean(left):.1f} on average, of {sorted(left)}", flush=True)
    with redirect_stdout(io.StringIO()):
        assert not run(["predict", str(project), str(data("zones", "bays", "test")), "--history"])
    taught = review(project, bays)
    print(f"After {ANSWERS} answers in Review, which taught {taught} pictures: {bays.errors(project)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
