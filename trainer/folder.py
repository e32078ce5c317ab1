"""A run's folder. Every file in it is replaced whole, so a run may be killed at any moment."""

import contextlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import filelock
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from ..core.backbones.weights.local import RUN
from ..core.errors import TrainingError
from ..core.files import replacing
from .recipe import Member
from .validation import Accuracy


@dataclass
class Record:
    """One backbone's training so far. It is kept inside the file of its weights, so that the two always agree."""

    step: int = 0
    seconds: float = 0.0
    """Validation included."""
    epoch_loss: float = 0.0
    epoch_seconds: float = 0.0
    """Sums over the steps of the epoch under way."""
    history: list[dict[str, Any]] = field(default_factory=list)
    kept_epoch: int = 0
    validation: Accuracy = field(default_factory=dict)
    """Of the kept epoch."""
    scaler: dict[str, Any] = field(default_factory=dict)
    hardware: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Folder:
    path: Path

    def weights(self, member: Member) -> Path:
        return self.path / f"{member.name}.safetensors"

    def checkpoint(self, member: Member) -> Path:
        return self.path / f"{member.name}.checkpoint"

    def started_as(self) -> dict[str, Any] | None:
        """What `run.json` says. A folder without one must be empty."""
        with contextlib.suppress(FileNotFoundError, ValueError):
            run = json.loads((self.path / RUN).read_bytes())
            if isinstance(run, dict) and run.keys() >= {"asked", "recipe", "data", "shortened"}:
                return run
        if self.path.exists() and any(not path.name.startswith(".") for path in self.path.iterdir()):
            raise TrainingError(f"{self.path} holds other files than a run to resume. Choose a new or empty folder.")
        return None

    @contextlib.contextmanager
    def claim(self, name: str, *, wait: bool = False) -> Iterator[None]:
        """The sole right to write the files whose names begin so."""
        (self.path / ".locks").mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.path / ".locks" / name).acquire(blocking=wait)
        except filelock.Timeout:
            raise TrainingError(f"Another fewcam is training {name} in {self.path}. Wait for it, or stop it.") from None
        with lock:
            for scratch in self.path.glob(f".[0-9]*.{name}.*"):  # Left by a run that was killed.
                scratch.unlink()
            yield

    def write(self, name: str, contents: bytes) -> None:
        with replacing(self.path / name) as scratch, scratch.open("wb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())  # Or a power cut could leave an empty file under the good one's name.

    def write_json(self, name: str, contents: Mapping[str, Any]) -> None:
        self.write(name, f"{json.dumps(contents, indent=1)}\n".encode())

    def write_tensors(self, path: Path, tensors: Mapping[str, Tensor], record: Record) -> None:
        plain = {key: value.cpu().contiguous() for key, value in tensors.items()}
        self.write(path.name, save(plain, {"record": json.dumps(asdict(record))}))

    def record(self, member: Member) -> Record:
        for path in (self.weights(member), self.checkpoint(member)):
            with contextlib.suppress(FileNotFoundError), _opened(path) as file:
                return Record(**json.loads(file.metadata()["record"]))
        return Record()

    def tensors(self, path: Path) -> dict[str, Tensor]:
        with _opened(path) as file:
            return {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with safe_open(path, "pt") as file:
            yield file
    except SafetensorError as error:
        raise TrainingError(f"{path} is damaged ({error}). Delete it to train that backbone afresh.") from error
