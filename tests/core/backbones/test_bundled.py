"""The weights in `assets`."""

import json

import numpy as np
import pytest

from fewcam.core.backbones.catalogue import BUNDLED_FOLDER
from fewcam.core.backbones.model import load_model
from fewcam.core.benchmark.splits import load_split
from fewcam.core.classifier.classifier import Classifier
from fewcam.core.heads.geometry import softmax, unit
from fewcam.core.heads.ncm import NCM
from fewcam.core.pictures.stills import read_picture
from fewcam.core.progress import silent
from fewcam.core.project.file import Burst
from fewcam.core.workflow.crop_features import CropFeatures
from fewcam.core.workflow.project import Project
from fewcam.trainer.recipe import load_recipe, recipe_from
from helpers.command import fewcam
from helpers.data import PRODUCTS, cifar_folders, class_folders, photographs
from helpers.features import support_of

CARD = json.loads((BUNDLED_FOLDER / "card.json").read_bytes())
CIFAR_FS = load_split("cifar-fs").parts


def test_they_are_small_and_learned_from_base_classes_alone_by_the_recipe_they_name():
    assert sum(path.stat().st_size for path in BUNDLED_FOLDER.iterdir()) <= 30e6
    assert len(CARD["backbones"]) >= 2
    assert CARD["data"]["base_classes"] == sorted(CIFAR_FS["base"])
    assert CARD["data"]["validation_classes"] == sorted(CIFAR_FS["validation"])
    assert CARD["shortened"] or recipe_from(CARD["recipe"]) == load_recipe(CARD["recipe_name"])


def test_they_score_what_their_card_says(tmp_path):
    stated = CARD["validation"]
    cifar_folders(tmp_path, CIFAR_FS["validation"], stated["per_class"])
    flags = [part for key in ("head", "crops", "ways", "episodes") for part in (f"--{key}", stated[key])]
    rows = json.loads(fewcam("benchmark", tmp_path, "--model", "easy", *flags, "--json").stdout)["results"]
    assert {str(row["shots"]): row["accuracy"] for row in rows} == pytest.approx(stated["accuracy"], abs=0.1)
    assert not any(row["pretraining_overlap"] for row in rows)


def test_a_benchmark_on_classes_that_they_learned_from_says_so(tmp_path):
    for product, name in zip(PRODUCTS[:5], CIFAR_FS["base"], strict=False):
        (class_folders(tmp_path, [product], slice(2)) / product).rename(tmp_path / name)
    done = fewcam("benchmark", tmp_path, "--model", "easy", "--shots", 1, "--queries", 1, "--episodes", 5)
    assert "The pretraining of easy overlaps the test classes" in done.stdout


def test_a_project_answers_in_the_papers_order(tmp_path):
    """Join the raw features, take away the base mean, and normalise once."""
    model = load_model("easy", "cpu")
    with Project(tmp_path / "p.fewcam", write=True) as project:
        for number, product in enumerate(("Banana", "Lime", "Garlic"), 1):
            project.add_shot(number, read_picture(photographs(product)[0])[:128, :128], Burst("key"))
        pictures = [project.picture(shot) for shot in sorted(project.contents().shot_ids)]
        features = CropFeatures(project, model, 1, pytest.fail)
        features.complete(silent)
        support = support_of(features)
    query = read_picture(photographs("Lime")[1])[:128, :128]
    raw = np.hstack(model.runtime.embed([(picture, [(0, 0, 128, 128)]) for picture in [*pictures, query]]))
    *shots, point = unit(raw - np.hstack(model.base_means))
    expected = softmax(-NCM().beta * np.square(shots - point).sum(axis=1, keepdims=True))[:, 0]
    scores = Classifier(NCM(), support).predict(model.embed(query, range(1)).views).scores
    assert list(scores.values()) == pytest.approx(expected, abs=1e-4)
