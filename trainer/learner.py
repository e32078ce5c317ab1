"""One backbone with its loss and optimiser, taking steps."""

from collections.abc import Iterator, Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel

from ..core.arrays import Indexes
from ..core.backbones.resnet12 import ResNet12
from .augment import Augment
from .batches import episode_rows, fetched, sent, shuffled_rows
from .corpus import Part
from .objectives import make_objective
from .recipe import Member, Recipe
from .team import Team


class Learner:
    def __init__(self, recipe: Recipe, member: Member, base: Part, team: Team, *, compiled: bool = False) -> None:
        self._recipe, self._member, self._base, self._team = recipe, member, base, team
        self.steps = recipe.epochs * recipe.steps_an_epoch(len(base.labels))
        self._ways = min(recipe.meta_ways, len(base.classes), recipe.batch // team.size // 2)
        torch.manual_seed(member.seed)
        self.backbone = ResNet12(recipe.widths, recipe.dropout)
        self.objective = make_objective(member.method, self.backbone, len(base.classes), self._ways)
        self.objective.to(team.device, memory_format=torch.channels_last)  # pyright: ignore[reportCallIssue]
        if compiled:
            for block in self.backbone.layers:  # One by one, since mixup enters between any two.
                block.compile(dynamic=False)
        self._loss = DistributedDataParallel(self.objective) if team.size > 1 else self.objective
        self._optimiser = torch.optim.SGD(
            self.objective.parameters(),
            recipe.rate,
            recipe.momentum,
            weight_decay=recipe.weight_decay,
            nesterov=recipe.momentum > 0,
        )
        self._dtype = _precision(recipe.precision, team.device)
        self.scaler = torch.GradScaler(team.device.type, enabled=self._dtype == torch.float16)
        self._augment = Augment(recipe, team.device)

    def losses(self, steps: range) -> Iterator[Tensor]:
        """Take these steps. A loss stays on the device, since reading it would make a GPU wait."""
        member, device = self._member, self._team.device
        for step, (rows, pixels) in zip(steps, fetched(self._base, self._rows(steps), device), strict=True):
            random = np.random.default_rng([member.seed, self._team.rank, 2, step])
            if self._recipe.dropout:
                torch.manual_seed(int(random.integers(1 << 62)))
            pictures = self._augment(pixels, self._base.shapes[rows], random)
            labels = sent(torch.from_numpy(self._base.labels[rows]), device)
            self._optimiser.param_groups[0]["lr"] = self._recipe.rate_at(step, self.steps)
            self._optimiser.zero_grad()
            with torch.autocast(device.type, self._dtype, enabled=self._dtype != torch.float32):
                loss = self._loss(pictures, labels, random)
            self.scaler.scale(loss).backward()
            self.scaler.step(self._optimiser)
            self.scaler.update()
            yield loss.detach()

    def _rows(self, steps: range) -> Iterator[Indexes]:
        """This process's share of each batch. For meta-learning, that is an episode of its own."""
        labels, batch, team, seed = self._base.labels, self._recipe.batch, self._team, self._member.seed
        if self._member.method == "meta":
            return episode_rows(labels, self._ways, batch // team.size // self._ways, (seed, team.rank), steps)
        return (rows[team.rank :: team.size] for rows in shuffled_rows(len(labels), batch, seed, steps))

    def state(self) -> dict[str, Tensor]:
        momenta = {
            f"momentum.{name}": buffer
            for name, parameter in self.objective.named_parameters()
            if (buffer := self._optimiser.state[parameter].get("momentum_buffer")) is not None
        }
        return self.objective.state_dict(prefix="now.") | momenta

    def restore(self, state: Mapping[str, Tensor]) -> None:
        self.objective.load_state_dict(under("now.", state))
        parameters = dict(self.objective.named_parameters())
        for name, buffer in under("momentum.", state).items():
            self._optimiser.state[parameters[name]]["momentum_buffer"] = torch.empty_like(parameters[name]).copy_(
                buffer
            )


def under(prefix: str, state: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {key.removeprefix(prefix): value for key, value in state.items() if key.startswith(prefix)}


def _precision(name: str, device: torch.device) -> torch.dtype:
    if name == "auto" and device.type == "cuda":
        name = "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    return torch.float32 if name == "auto" else getattr(torch, name)
