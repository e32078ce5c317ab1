"""The entry point of the desktop bundle."""

import multiprocessing
import os
import sys

from ..core.backbones.weights.child_process import WORKER_FLAG
from .cli.main import main as command


def main() -> None:
    for name in ("stdout", "stderr"):  # A program with no console has neither.
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
    multiprocessing.freeze_support()  # A library's helper process is this program too, and must not open a window.
    if sys.argv[1:2] == [WORKER_FLAG]:
        from ..core.backbones.weights.worker import main as work

        work(*sys.argv[2:])
    else:
        command()
