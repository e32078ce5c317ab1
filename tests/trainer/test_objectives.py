"""Each loss learns. It is judged on pictures that it never saw, beside the same network before training."""

from dataclasses import replace

import pytest
import torch

from fewcam.core.data.data_sets import read_data_set
from fewcam.core.progress import silent
from fewcam.trainer.augment import Augment
from fewcam.trainer.class_split import ClassSplit
from fewcam.trainer.corpus import read_corpus
from fewcam.trainer.learner import Learner
from fewcam.trainer.objectives import MIRRORS, TURNS, YShaped, changed
from fewcam.trainer.recipe import Member
from fewcam.trainer.validation import Validation
from helpers.data import cifar_folders
from helpers.training import CPU, TINY

RECIPE = replace(
    TINY,
    widths=(8, 16, 24, 32),
    epochs=1,
    epoch_pictures=4800,
    batch=32,
    rate=0.04,
    smallest_area=0.7,
    validation_pictures=40,
)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = cifar_folders(tmp_path_factory.mktemp("cifar"), ("bottle", "chair", "oak_tree", "skyscraper"), 190)
    classes = read_data_set(folder, pytest.fail).classes
    seen, unseen = ({name: some[part] for name, some in classes.items()} for part in (slice(40, None), slice(40)))
    return read_corpus(ClassSplit(seen, unseen, ()), RECIPE, CPU.device, pytest.fail, silent)


def ncm_accuracy(learner, corpus):
    validation = Validation(RECIPE, corpus, CPU.device)
    network = validation.network(learner.backbone.state_dict())
    return validation.accuracy([validation.features(network, validation.base_mean(network, 600))])["5"]


def share_right(head, backbone, pictures, truth):
    with torch.no_grad():
        return (head(backbone.eval()(pictures)).argmax(dim=1) == truth).float().mean()


@pytest.mark.parametrize("method", ["plain", "meta", "rotation", "mirror", "y", "mixup alone"])
def test_it_learns(method, corpus, monkeypatch):
    if method == "mixup alone":
        monkeypatch.setattr(YShaped, "forward", YShaped.mixup)
    learner = Learner(RECIPE, Member("y" if method == "mixup alone" else method, 0), corpus.base, CPU)
    before = ncm_accuracy(learner, corpus)
    list(learner.losses(range(learner.steps)))
    assert ncm_accuracy(learner, corpus) > before + 15

    pictures, objective = Augment(RECIPE, CPU.device).normalised(corpus.validation.pixels), learner.objective
    if method != "meta":
        assert share_right(objective.linear, learner.backbone, pictures, torch.tensor(corpus.validation.labels)) > 0.6
    if method in ("rotation", "mirror", "y"):
        mixed = pictures[torch.randperm(len(pictures), generator=torch.manual_seed(0))]
        chance = 1 / len(objective.changes)
        assert share_right(objective.which, learner.backbone, *changed(mixed, objective.changes)) > chance + 0.15


def test_each_share_of_a_batch_gets_its_own_change():
    corners = torch.tensor([[1.0, 2], [3, 4]]).expand(12, 3, 2, 2)
    for changes, tops in ((TURNS, [[1, 2], [2, 4], [4, 3], [3, 1]]), (MIRRORS, [[3, 4], [2, 1], [1, 3]])):
        pictures, which = changed(corners, changes)
        assert pictures[:, 0, 0].tolist() == [tops[at] for at in which]
        assert which.bincount().tolist() == [12 // len(changes)] * len(changes)


def test_channels_of_zeros_change_nothing_that_is_learned(six_classes, monkeypatch):
    """In float64, since rounding alone sets two float32 runs apart."""
    classes = read_data_set(six_classes, pytest.fail).classes
    corpus = read_corpus(ClassSplit(classes, classes, ()), RECIPE, CPU.device, pytest.fail, silent)
    normalised, recipe = Augment.normalised, replace(RECIPE, widths=(5, 7, 8, 11))
    monkeypatch.setattr(Augment, "normalised", lambda *given: normalised(*given).double())
    narrow, wide, resumed = (Learner(recipe, Member("y", 0), corpus.base, CPU, multiple=each) for each in (1, 8, 8))
    for learner in (narrow, wide, resumed):
        learner.objective.double()
    list(narrow.losses(range(4)))
    list(wide.losses(range(2)))
    resumed.restore(wide.state())
    list(resumed.losses(range(2, 4)))
    assert resumed.backbone.dim == 16
    assert not resumed.backbone.layers[3].conv3.weight[11:].any()
    torch.testing.assert_close(resumed.state(), narrow.state())
