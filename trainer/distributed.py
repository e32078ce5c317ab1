"""The processes that share a run: one, or however many `torchrun` started."""

import contextlib
import os
import platform
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
import torch.distributed as distributed
from torch import Tensor


@dataclass(frozen=True)
class ProcessGroup:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        """Only the main process validates, writes files and prints."""
        return self.rank == 0

    def mean(self, values: Tensor) -> list[float]:
        """Over the processes, each of which waits here for the others."""
        if self.size > 1:
            distributed.all_reduce(values)
        return (values / self.size).tolist()

    def barrier(self) -> None:
        self.mean(torch.zeros(1, device=self.device))

    @property
    def hardware(self) -> str:
        if self.device.type == "cuda":
            return f"{self.size} × {torch.cuda.get_device_name(self.device)}"
        if self.device.type == "mps":
            return "Apple MPS"
        return f"{_processor()}, {self.size * torch.get_num_threads()} thread(s)"


@contextlib.contextmanager
def join_process_group(device: str) -> Iterator[ProcessGroup]:
    where = torch.device(device)
    if device == "cuda":
        where = torch.device(device, int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(where)
        torch.backends.cudnn.benchmark = True
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield ProcessGroup(where)
        return
    distributed.init_process_group("nccl" if device == "cuda" else "gloo")
    try:
        yield ProcessGroup(where, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()


def _processor() -> str:
    with contextlib.suppress(OSError, StopIteration):  # Only Linux has this file, and there `platform` has no name.
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        return next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return platform.processor() or platform.machine()
