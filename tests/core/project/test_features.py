from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from fewcam.core.classifier.classifier import Classifier
from fewcam.core.heads.fusion import Fusion
from fewcam.core.pictures.stills import read_picture
from fewcam.core.progress import silent
from fewcam.core.project.file import Burst
from fewcam.core.tasks.classify.support_builder import SupportBuilder
from fewcam.core.workflow.crop_features import CropFeatures
from fewcam.core.workflow.project import Project
from helpers.data import photographs
from helpers.features import support_of


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "p.fewcam", write=True) as project:
        for name in ("Banana", "Lime"):
            project.add_shot(name, read_picture(photographs(name)[0]), Burst("file"))
        yield project


def learn(project, model, crops, skip=pytest.fail):
    """The support set, and how many crops had to be embedded for it."""
    embedded = []

    def embed(cuts):
        embedded.extend(box for _, boxes in cuts for box in boxes)
        return model.runtime.embed(cuts)

    features = CropFeatures(project, replace(model, runtime=SimpleNamespace(embed=embed)), crops, skip)
    embedded.clear()
    features.complete(silent)
    return support_of(features), len(embedded)


def test_only_crops_that_are_not_stored_are_embedded(project, fast_model):
    results = [learn(project, fast_model, crops) for crops in (2, 2, 5, 2)]
    assert [embedded for _, embedded in results] == [4, 0, 6, 0]
    np.testing.assert_array_equal(results[0][0].views[0], results[-1][0].views[0])


def test_features_come_from_the_stored_picture(project, fast_model):
    (crops,) = fast_model.embed(project.picture(1), range(3)).views
    np.testing.assert_allclose(learn(project, fast_model, 3)[0].views[0][0], crops.mean(axis=0), atol=1e-5)


def test_switching_model_and_back_loses_nothing(project, fast_model, default_model):
    assert [learn(project, model, 2)[1] for model in (fast_model, default_model, fast_model)] == [4, 4, 0]


def test_an_empty_class_and_a_damaged_shot_are_left_out(project, fast_model):
    project.add_class(3)
    with project.database.writing() as sql:
        sql.execute("UPDATE pictures SET jpeg = x'00' WHERE shot = 1")
    skipped = []
    assert learn(project, fast_model, 1, skipped.append)[0].names == ("Lime",)
    assert "A shot of “Banana” is left out" in str(skipped[0])
    assert "want of shots: “Class 3”" in project.task.shortcoming(project.contents())


def test_adopted_shots_change_no_answer_until_every_class_has_one(project, fast_model):
    query = fast_model.embed(read_picture(photographs("Lime")[5]), range(1)).views

    def answer():
        return Classifier(Fusion(), learn(project, fast_model, 2)[0]).predict(query)

    before = answer()
    for at in (1, 2, 3):
        project.adopt("Banana", read_picture(photographs("Banana")[at]))
    assert answer() == before
    project.adopt("Lime", read_picture(photographs("Lime")[1]))
    assert answer().scores != before.scores
    assert answer().familiarity == before.familiarity
    project.remove_adopted()
    assert answer() == before


def test_a_large_projects_running_sums_give_what_a_fresh_fit_does(project, fast_model, monkeypatch):
    monkeypatch.setattr("fewcam.core.tasks.classify.support_builder.MIN_ROWS", 0)
    features = CropFeatures(project, fast_model, 2, pytest.fail)
    builder = SupportBuilder(fast_model.extractor(2))
    queries = fast_model.embed(read_picture(photographs("Lime")[9]), range(4)).views
    edits = [
        *(
            lambda name=name, at=at: project.add_shot(name, read_picture(photographs(name)[at]), Burst("file"))
            for name in ("Banana", "Lime", "Vine-Tomato")
            for at in (1, 2)
        ),
        lambda: project.adopt("Lime", read_picture(photographs("Lime")[3])),
        lambda: project.move_shots([1], 2),
        lambda: project.remove_shots([4]),
        lambda: project.remove_class(2),
        project.undo,
        lambda: project.remove_shots([1, 2, 3, 5, 7]),
    ]
    for edit in edits:
        edit()
        features.follow(project.contents())
        for _ in range(2):  # First with one crop of each new shot, and then with both.
            for shot in features.lacking(2):
                features.extend(shot, 1)
            support = builder.build(features.support_set())
            assert support.moments
            running, fresh = (each.fitted(Fusion()) for each in (support, replace(support, moments=())))
            np.testing.assert_allclose(running.scores(queries), fresh.scores(queries), atol=1e-3)
            np.testing.assert_allclose(running.classifiers[0].loss, fresh.classifiers[0].loss, atol=1e-3)
