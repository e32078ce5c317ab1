"""One backbone's training from wherever it stopped: epochs, validation, checkpoints, and the final weights."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..core.errors import TrainingError
from ..core.progress import Progress, Report
from .corpus import Corpus
from .distributed import ProcessGroup
from .folder import Folder
from .learner import Learner, under
from .metrics import write_metrics
from .recipe import Member, Recipe
from .validation import Accuracy, Validation

GPU_STEPS_PER_SYNC = 25
"""Looking at the loss makes a GPU wait, so it is not done at every step."""

STATUS_SECONDS = 15

ROUGH_MEAN_PICTURES, FINAL_MEAN_PICTURES = 1024, 12_800


@dataclass(frozen=True)
class RunContext:
    """What all the backbones of a run share."""

    recipe: Recipe
    corpus: Corpus
    group: ProcessGroup
    folder: Folder
    validation: Validation
    compiled: bool
    must_stop: Callable[[], bool]
    report: Report
    start_from: Folder | None = None


class TrainingSchedule:
    def __init__(self, context: RunContext, member: Member) -> None:
        self._context, self._member = context, member
        self._recipe, self._group, self._folder = context.recipe, context.group, context.folder
        self._learner = Learner(self._recipe, member, context.corpus.base, self._group, compiled=context.compiled)
        self._an_epoch = self._learner.steps // self._recipe.epochs
        self._record, self._kept = self._folder.record(member), {}
        if self._record.step:
            state = self._folder.tensors(self._folder.checkpoint(member))
            self._learner.restore(state)
            self._kept = under("kept.", state)
        elif context.start_from:
            self._learner.start_from(context.start_from.tensors(context.start_from.weights(member)))
        if self._record.scaler:
            self._learner.scaler.load_state_dict(self._record.scaler)
        self._record.hardware = list(dict.fromkeys([*self._record.hardware, self._group.hardware]))
        self._saved_step, self._status = self._record.step, ""
        self._looked_at = self._saved_at = self._plotted_at = self._status_at = time.monotonic()

    def run(self, later: int) -> bool:
        """Whether it reached the end. `later` backbones follow this one, and count in the time left."""
        record, steps, device = self._record, self._learner.steps, self._group.device
        pending = []
        for loss in self._learner.losses(range(record.step, steps)):
            pending.append(loss)
            step = record.step + len(pending)
            if device.type != "cpu" and len(pending) < GPU_STEPS_PER_SYNC and step % self._an_epoch:
                continue
            wish = torch.tensor(float(self._context.must_stop()), device=device)
            loss_sum, stopping = self._group.mean(torch.stack([torch.stack(pending).sum(), wish]))
            self._count(len(pending), loss_sum)
            pending.clear()
            if self._group.is_main:
                self._report_progress(later)
                if step % self._an_epoch == 0:
                    self._end_epoch()
                if stopping or time.monotonic() > self._saved_at + self._recipe.checkpoint_seconds:
                    self._save(stopping=bool(stopping))
            if stopping and step < steps:
                return False
        if self._group.is_main:
            self._finish()
        return True

    def _count(self, steps: int, loss_sum: float) -> None:
        self._check(math.isfinite(loss_sum), "loss")
        self._record.step += steps
        self._record.epoch_loss += loss_sum
        self._record.epoch_seconds += self._lap()

    def _lap(self) -> float:
        before, self._looked_at = self._looked_at, time.monotonic()
        self._record.seconds += self._looked_at - before
        return self._looked_at - before

    def _check(self, finite: bool, what: str) -> None:
        if not finite:
            path = self._folder.checkpoint(self._member)
            kept = f"The checkpoint of step {self._saved_step} is kept, in {path}. " if self._saved_step else ""
            raise TrainingError(
                f"The {what} of {self._member.name} became NaN or infinite after step {self._record.step}. {kept}"
                "Try a lower `rate` or some `warm_up` in the recipe, with a new --out."
            )

    def _report_progress(self, later: int) -> None:
        record, steps = self._record, self._learner.steps
        if not self._status or time.monotonic() > self._status_at + STATUS_SECONDS:
            epoch, within = divmod(record.step - 1, self._an_epoch)
            minutes = record.seconds / record.step * (steps * (1 + later) - record.step) / 60
            left = f"{minutes / 60:.1f} h" if minutes > 100 else f"{math.ceil(minutes)} min"
            pace = (within + 1) * self._recipe.batch / record.epoch_seconds
            self._status_at, self._status = (
                time.monotonic(),
                f"{self._member.name}: epoch {epoch + 1} of {self._recipe.epochs}, "
                f"loss {record.epoch_loss / (within + 1):.2f}, {pace:,.0f} pictures/s, {left} left",
            )
        self._context.report(Progress(self._status, record.step, steps))

    def _end_epoch(self) -> None:
        record, recipe = self._record, self._recipe
        epoch, accuracy = record.step // self._an_epoch, {}
        candidate = epoch > recipe.epochs - recipe.choose_among
        if candidate or epoch % recipe.validate_every == 0:
            state = self._learner.weights()
            _, accuracy = self._validate(state, ROUGH_MEAN_PICTURES)
            if candidate and sum(accuracy.values()) >= sum(record.validation.values()):
                self._kept = state
                record.kept_epoch, record.validation = epoch, accuracy
        self._lap()
        record.history.append(
            {
                "epoch": epoch,
                "minutes": round(record.seconds / 60, 2),
                "rate": float(f"{recipe.rate_at(record.step - self._an_epoch, self._learner.steps):.3g}"),
                "loss": round(record.epoch_loss / self._an_epoch, 4),
                "pictures_per_second": round(self._an_epoch * recipe.batch / record.epoch_seconds),
                **{f"validation_{shots}_shot": figure for shots, figure in accuracy.items()},
            }
        )
        record.epoch_loss = record.epoch_seconds = 0.0

    def _validate(self, state: dict[str, Tensor], mean_pictures: int) -> tuple[Tensor, Accuracy]:
        validation = self._context.validation
        network = validation.network(state)
        base_mean = validation.base_mean(network, mean_pictures)
        features = validation.features(network, base_mean)
        self._check(bool(np.isfinite(features).all()), "features")
        return base_mean, validation.accuracy([features])

    def _save(self, *, stopping: bool) -> None:
        state = self._learner.state() | {f"kept.{key}": value for key, value in self._kept.items()}
        self._check(all(value.isfinite().all() for value in state.values()), "weights")
        self._record.scaler = self._learner.scaler.state_dict()
        self._folder.write_tensors(self._folder.checkpoint(self._member), state, self._record)
        if stopping or time.monotonic() > self._plotted_at + STATUS_SECONDS:  # A plot costs more than a checkpoint.
            write_metrics(self._folder, self._recipe.members)
            self._plotted_at = time.monotonic()
        self._lap()
        self._saved_step, self._saved_at = self._record.step, time.monotonic()

    def _finish(self) -> None:
        """The kernels are stored in half precision, and the figures are those of what is stored."""
        self._context.report(Progress(f"{self._member.name}: finding the base mean"))
        state = {key: value.half() if value.ndim == 4 else value for key, value in self._kept.items()}
        base_mean, self._record.validation = self._validate(state, FINAL_MEAN_PICTURES)
        self._lap()
        self._folder.write_tensors(self._folder.weights(self._member), state | {"base_mean": base_mean}, self._record)
        self._folder.checkpoint(self._member).unlink(missing_ok=True)
