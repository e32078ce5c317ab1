"""Pictures a second of Y-shaped training, beside a plain torchvision loop.

Usage: training.py CIFAR100 RECIPE DEVICE [--compile]
"""

import contextlib
import itertools
import os
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torchvision import transforms

from fewcam.core.backbones.backbone import NORMALISATIONS
from fewcam.core.backbones.networks.resnet12 import ResNet12
from fewcam.core.benchmark.inputs import find_pictures
from fewcam.core.benchmark.splits import load_split
from fewcam.core.progress import silent
from fewcam.trainer import objectives
from fewcam.trainer.class_split import split_classes
from fewcam.trainer.corpus import read_corpus
from fewcam.trainer.distributed import join_process_group
from fewcam.trainer.learner import Learner
from fewcam.trainer.recipe import Member, load_recipe

ROUNDS, SECONDS = 3, 3


class InMemory(torch.utils.data.Dataset):
    """As torchvision's CIFAR100 serves its pictures."""

    def __init__(self, base, recipe):
        self.pixels, self.labels = base.pixels.cpu().permute(0, 2, 3, 1).contiguous().numpy(), base.labels
        self.transform = transforms.Compose(
            [
                transforms.RandomResizedCrop(recipe.size, (recipe.smallest_area, 1)),
                transforms.ColorJitter(*[recipe.jitter] * 3),
                transforms.RandomHorizontalFlip(),
                transforms.ToTensor(),
                transforms.Normalize(*NORMALISATIONS[recipe.normalisation]),
            ]
        )

    def __len__(self):
        return len(self.labels)

    def __getitem__(self, row):
        return self.transform(Image.fromarray(self.pixels[row])), self.labels[row]


def plain_losses(base, recipe, device):
    """The same network and losses, in float32 and PyTorch's usual layout, fed by a DataLoader."""
    objective = objectives.YShaped(ResNet12(recipe.widths), len(base.classes)).to(device)
    objective.backbone.layers[0].register_forward_pre_hook(lambda _, given: given[0].contiguous())
    optimiser = torch.optim.SGD(objective.parameters(), 0.01, 0.9, weight_decay=5e-4, nesterov=True)
    workers, random = 0 if device.type == "cpu" else min(os.cpu_count(), 8), np.random.default_rng(0)
    loader = torch.utils.data.DataLoader(
        InMemory(base, recipe), recipe.batch, True, num_workers=workers, drop_last=True, persistent_workers=workers > 0
    )
    for pictures, labels in itertools.chain.from_iterable(itertools.repeat(loader)):
        optimiser.zero_grad()
        loss = objective(pictures.to(device), labels.to(device), objectives.Mixup.drawn(random, device))
        loss.backward()
        optimiser.step()
        yield loss.detach()


def steps_a_second(losses):
    began = time.perf_counter()
    for steps, loss in enumerate(losses, 1):
        if time.perf_counter() > began + SECONDS:
            loss.item()  # Wait for the GPU.
            return steps / (time.perf_counter() - began)


def main(cifar, recipe, device, compiled):
    with contextlib.ExitStack() as keep, join_process_group(device) as group:
        found, _ = find_pictures(cifar, keep, sys.exit, silent)
        base = read_corpus(
            split_classes(found, load_split("cifar-fs"), ""), recipe, group.device, sys.exit, silent
        ).base
        loops = {"plain torchvision loop": plain_losses(base, recipe, group.device)}
        loops["fewcam"] = Learner(recipe, Member("y", 0), base, group, compiled=compiled).losses(range(10**9))
        for losses in loops.values():
            list(itertools.islice(losses, 5 if device == "cpu" and not compiled else 40))  # Warming up, and compiling.
        rounds = [[steps_a_second(losses) for losses in loops.values()] for _ in range(ROUNDS)]
        print(group.hardware)
        for name, paces in zip(loops, zip(*rounds, strict=True), strict=True):
            print(f"| {name} | {recipe.batch * statistics.median(paces):,.0f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), load_recipe(sys.argv[2]), sys.argv[3], "--compile" in sys.argv)
