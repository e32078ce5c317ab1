"""One backbone with its loss and optimiser, taking steps."""

from collections.abc import Iterator, Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel

from ..core.arrays import Indexes
from ..core.backbones.networks.resnet12 import ResNet12
from .augment import Augment
from .batches import episode_rows, fetched, shuffled_rows, to_device
from .corpus import Part
from .distributed import ProcessGroup
from .objectives import Mixup, make_objective
from .padding import GPU_MULTIPLE, padded_widths, resized
from .recipe import Member, Recipe
from .recorded_steps import RecordedStep


class Learner:
    def __init__(
        self,
        recipe: Recipe,
        member: Member,
        base: Part,
        group: ProcessGroup,
        *,
        compiled: bool = False,
        multiple: int = 0,
    ) -> None:
        """The widths are padded to `multiple`, or else to what suits the device."""
        self._recipe, self._member, self._base, self._group = recipe, member, base, group
        self.steps = recipe.epochs * recipe.steps_an_epoch(len(base.labels))
        self._ways = min(recipe.meta_ways, len(base.classes), recipe.batch // group.size // 2)
        torch.manual_seed(member.seed)
        on_cuda = group.device.type == "cuda"
        narrow = make_objective(member.method, ResNet12(recipe.widths), len(base.classes), self._ways).state_dict()
        self._shapes = {name: tensor.shape for name, tensor in narrow.items()}
        widths = padded_widths(recipe.widths, multiple or (GPU_MULTIPLE if on_cuda else 1))
        self.backbone = ResNet12(widths, recipe.dropout)
        self.objective = make_objective(member.method, self.backbone, len(base.classes), self._ways)
        self._load(narrow)
        self.objective.to(group.device, memory_format=torch.channels_last)  # pyright: ignore[reportCallIssue]
        if compiled:
            for block in self.backbone.layers:  # One by one, since mixup enters between any two.
                block.compile(dynamic=False)
        self._loss = DistributedDataParallel(self.objective) if group.size > 1 else self.objective
        self._optimiser = torch.optim.SGD(
            self.objective.parameters(),
            recipe.rate,
            recipe.momentum,
            weight_decay=recipe.weight_decay,
            nesterov=recipe.momentum > 0,
        )
        self._dtype = _precision(recipe.precision, group.device)
        self.scaler = torch.GradScaler(group.device.type, enabled=self._dtype == torch.float16)
        self._augment = Augment(recipe, group.device)
        self._recorded: dict[int, RecordedStep] = {}
        # A recording holds neither a solver, nor other processes, nor a new seed, nor a loss scale that changes.
        fixed = member.method != "meta" and group.size == 1 and not recipe.dropout and not self.scaler.is_enabled()
        self.records_steps = on_cuda and fixed

    def losses(self, steps: range) -> Iterator[Tensor]:
        """Take these steps. A loss stays on the device, since reading it would make a GPU wait."""
        member, device = self._member, self._group.device
        for step, (rows, pixels) in zip(steps, fetched(self._base, self._rows(steps), device), strict=True):
            random = np.random.default_rng([member.seed, self._group.rank, 2, step])
            if self._recipe.dropout:
                torch.manual_seed(int(random.integers(1 << 62)))
            pictures = self._augment(pixels, self._base.shapes[rows], random)
            labels = to_device(torch.from_numpy(self._base.labels[rows]), device)
            self._optimiser.param_groups[0]["lr"] = self._recipe.rate_at(step, self.steps)
            loss = self._replayed(pictures, labels, Mixup.drawn(random, device))
            self.scaler.step(self._optimiser)
            self.scaler.update()
            yield loss

    def _replayed(self, pictures: Tensor, labels: Tensor, mixup: Mixup) -> Tensor:
        block = mixup.block if self._member.method == "y" else 0
        if self.records_steps and block not in self._recorded:
            try:
                self._recorded[block] = RecordedStep(self.objective, self._backward, pictures, labels, mixup)
            except RuntimeError:  # Each recording keeps a step's memory, which a small card may not have.
                self.records_steps = False
                self._recorded.clear()
        return self._recorded.get(block, self._backward)(pictures, labels, mixup)

    def _backward(self, pictures: Tensor, labels: Tensor, mixup: Mixup) -> Tensor:
        self._optimiser.zero_grad()
        with torch.autocast(pictures.device.type, self._dtype, enabled=self._dtype != torch.float32):
            loss = self._loss(pictures, labels, mixup)
        self.scaler.scale(loss).backward()
        return loss.detach()

    def _rows(self, steps: range) -> Iterator[Indexes]:
        """This process's share of each batch. For meta-learning, that is an episode of its own."""
        labels, batch, group, seed = self._base.labels, self._recipe.batch, self._group, self._member.seed
        if self._member.method == "meta":
            return episode_rows(labels, self._ways, batch // group.size // self._ways, (seed, group.rank), steps)
        return (rows[group.rank :: group.size] for rows in shuffled_rows(len(labels), batch, seed, steps))

    def weights(self) -> dict[str, Tensor]:
        """A copy of the backbone's, at the recipe's widths."""
        return under("now.backbone.", self.state())

    def state(self) -> dict[str, Tensor]:
        now = {f"now.{name}": resized(now, self._shapes[name]) for name, now in self.objective.state_dict().items()}
        return now | {
            f"momentum.{name}": resized(buffer, self._shapes[name])
            for name, parameter in self.objective.named_parameters()
            if (buffer := self._optimiser.state[parameter].get("momentum_buffer")) is not None
        }

    def start_from(self, weights: Mapping[str, Tensor]) -> None:
        """A finished backbone's. Its heads were not kept, so they are learned again."""
        layers = {f"backbone.layers.{name}": tensor.float() for name, tensor in under("layers.", weights).items()}
        self._load(under("now.", self.state()) | layers)

    def restore(self, state: Mapping[str, Tensor]) -> None:
        self._load(under("now.", state))
        parameters = dict(self.objective.named_parameters())
        for name, buffer in under("momentum.", state).items():
            momentum = torch.empty_like(parameters[name]).copy_(resized(buffer, parameters[name].shape))
            self._optimiser.state[parameters[name]]["momentum_buffer"] = momentum

    def _load(self, narrow: Mapping[str, Tensor]) -> None:
        wide = self.objective.state_dict()
        self.objective.load_state_dict({name: resized(tensor, wide[name].shape) for name, tensor in narrow.items()})


def under(prefix: str, state: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {key.removeprefix(prefix): value for key, value in state.items() if key.startswith(prefix)}


def _precision(name: str, device: torch.device) -> torch.dtype:
    if name == "auto" and device.type == "cuda":
        name = "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    elif name == "auto" and device.type == "cpu":
        # Without these instructions bfloat16 is emulated, which is slower than float32.
        name = "bfloat16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32"
    return torch.float32 if name == "auto" else getattr(torch, name)
