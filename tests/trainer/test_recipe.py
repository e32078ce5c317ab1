import re
from dataclasses import fields

import pytest
import torch

from fewcam.core.errors import UsageError
from fewcam.trainer.budget import shortened
from fewcam.trainer.recipe import Recipe, load_recipe, recipe_names
from helpers.data import CHECKOUT


def test_every_ensemble_of_the_papers_has_a_recipe():
    recipes = {name: load_recipe(name) for name in recipe_names()}
    for data in ("mini-imagenet", "tiered-imagenet", "cifar-fs", "fc100", "cub"):
        sizes = [(len(r.members), r.widths[0]) for r in (recipes[f"easy-{data}{end}"] for end in ("", "-2x", "-3x"))]
        assert sizes == [(1, 64), (2, 45), (3, 64)]
    assert [member.name for member in recipes["mdfm-fc100"].members] == ["plain-0", "meta-1", "rotation-2", "mirror-3"]
    cifar = recipes["easy-cifar-fs-2x"]
    assert (cifar.size, cifar.epochs, cifar.steps_an_epoch(38_400)) == (32, 1500, 100)


def test_the_manual_has_every_key():
    manual = (CHECKOUT / "docs" / "training.md").read_text("utf-8")
    assert [field.name for field in fields(Recipe) if not re.search(rf"`{field.name}[ `]", manual)] == []


def test_each_cycle_is_pytorchs_cosine_from_a_lower_top():
    for cycle in range(5):
        optimiser = torch.optim.SGD([torch.zeros(1)], 0.1 * 0.9**cycle)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 20)
        for step in range(20):
            assert Recipe().rate_at(20 * cycle + step, 100) == pytest.approx(schedule.get_last_lr()[0])
            optimiser.step()
            schedule.step()


def test_a_shorter_schedule_has_fewer_cycles_of_at_least_the_same_length():
    shorter = [shortened(load_recipe("easy-cifar-fs"), epochs) for epochs in (1500, 700, 100)]
    assert [(recipe.cycles, recipe.choose_among) for recipe in shorter] == [(5, 50), (2, 23), (1, 3)]


def test_a_file_from_notepad_extends_one_beside_it(tmp_path):
    (tmp_path / "first.toml").write_text('extends = "smoke"\nepochs = 7')
    (tmp_path / "mine.toml").write_bytes('\ufeffextends = "first.toml"\r\nrate = 1 # café\r\n'.encode())
    recipe = load_recipe(str(tmp_path / "mine.toml"))
    assert (recipe.size, recipe.epochs, recipe.rate) == (32, 7, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("epoch = 3", "unknown key, 'epoch'. Did you mean epochs"),
        ("[training]\nepochs = 3", "unknown key, 'training'"),
        ("epochs = 2.5", "epochs must be a whole number of 1 or more, not 2.5"),
        ("epochs = true", "epochs must be a whole number"),
        ("epochs = 3", "5 cycles in 3 epochs"),
        ("rate = nan", "rate must be a number above 0"),
        ('rate = "0.1"', "rate must be a number above 0"),
        ("widths = [8, 16]", "four whole numbers"),
        ('methods = ["mixup"]', "some of y, plain, meta, rotation, mirror"),
        ("size = 8", "from 16"),
        ("dropout = 1", "from 0 to below 1"),
        ('extends = "mine.toml"', "extends itself"),
        ('extends = "easy"', "no recipe called 'easy'"),
        ("epochs 3", "line 1"),
        ("", "is empty"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        load_recipe(str(tmp_path / "mine.toml"))
