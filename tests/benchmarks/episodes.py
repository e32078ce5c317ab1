"""Episodes a second at 1,920 dimensions, beside easyfsl and plain PyTorch loops, all on the same episodes."""

import statistics
import sys
import time
from dataclasses import replace

import numpy as np
import torch
from easyfsl.methods import SimpleShot
from torch.nn.functional import normalize, one_hot

from fewcam.core.benchmark.episodes import sample_episodes
from fewcam.core.benchmark.evaluator import evaluate
from fewcam.core.benchmark.feature_set import FeatureSet
from fewcam.core.benchmark.plan import Plan

ROUNDS = int(sys.argv[1]) if sys.argv[1:] else 5
SIMPLE_SHOT = SimpleShot()


def simple_shot(support, labels, queries):
    SIMPLE_SHOT.process_support_set(support[0], labels)
    return SIMPLE_SHOT(queries[0])


def plain_soft_kmeans(support, labels, queries):
    mean = torch.cat([support[0], queries[0]]).mean(dim=0)
    shots, unlabelled = normalize(support[0] - mean), normalize(queries[0] - mean)
    membership = one_hot(labels).float()
    sums, counts = membership.T @ shots, membership.sum(dim=0)[:, None]
    centres = sums / counts
    for _ in range(30):
        weights = (-5 * torch.cdist(unlabelled, centres) ** 2).softmax(dim=1)
        centres = (sums + weights.T @ unlabelled) / (counts + weights.sum(dim=0)[:, None])
    return weights


def plain_fusion(support, labels, queries):
    membership, decisions, losses = one_hot(labels).float(), [], []
    for shots, view in zip(map(normalize, support), queries, strict=True):
        classifier = shots.T @ torch.linalg.solve(shots @ shots.T + 0.03 * torch.eye(len(shots)), membership)
        losses.append((membership - shots @ classifier).square().sum() + 0.03 * classifier.square().sum())
        decisions.append(normalize(view) @ classifier)
    point = -normalize(torch.stack(losses), dim=0)
    shift = ((point.sort(descending=True).values.cumsum(0) - 1) / torch.arange(1, len(point) + 1)).max()
    return torch.stack(decisions, dim=-1) @ (point - shift).clamp(min=0)


@torch.inference_mode()
def looped(baseline, features, blocks):
    """The episodes are drawn beforehand, which fewcam's time includes and this one does not."""
    views, right, total = [torch.from_numpy(view) for view in features.views], 0, 0
    for block in blocks:
        labels = torch.from_numpy(block.membership.argmax(axis=1))
        for shots, queries, truth in zip(
            *map(torch.from_numpy, (block.support, block.queries, block.truth)), strict=True
        ):
            scores = baseline(
                [v.index_select(0, shots) for v in views], labels, [v.index_select(0, queries) for v in views]
            )
            right, total = right + (scores.argmax(dim=1) == truth).sum().item(), total + len(truth)
    return 100 * right / total


def timed(run, *arguments):
    began = time.perf_counter()
    return run(*arguments), time.perf_counter() - began


def main():
    """The shape of the paper's 3 × ResNet12 on 20 novel classes of 600 pictures. The values do not affect the time."""
    random, labels = np.random.default_rng(0), np.arange(20).repeat(600)
    views = [0.12 * random.normal(size=(20, 640))[labels] + random.normal(size=(12_000, 640)) for _ in range(3)]
    three = FeatureSet.of(views, labels)
    one = three.concatenated()
    print("| Head | Shots | fewcam | Baseline | Ratio | Accuracies |")
    for head, baseline, features, episodes in (
        ("ncm", simple_shot, one, 2000),
        ("soft-kmeans", plain_soft_kmeans, one, 200),
        ("fusion", plain_fusion, three, 1000),
        ("fusion", plain_fusion, one, 1000),
    ):
        for plan in (replace(Plan(episodes=episodes), shots=shots) for shots in (1, 5)):
            blocks, ours, theirs = list(sample_episodes(features, plan)), [], []
            for _ in range(ROUNDS):
                ours.append(timed(evaluate, features, [head], plan))
                theirs.append(timed(looped, baseline, features, blocks))
            fast, slow = (episodes / statistics.median(seconds for _, seconds in runs) for runs in (ours, theirs))
            accuracies = f"{ours[0][0].accuracy[head].mean:.2f}, {theirs[0][0]:.2f}"
            name = f"{head}, {len(features.views)} × {features.views[0].shape[1]}"
            print(f"| {name} | {plan.shots} | {fast:,.0f} | {slow:,.0f} | {fast / slow:.1f}× | {accuracies} |")


if __name__ == "__main__":
    main()
