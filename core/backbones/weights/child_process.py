"""Running a job of `worker` in a child process, which keeps PyTorch out of this one and can be killed."""

import json
import logging
import subprocess
import sys
import tempfile
import threading
from dataclasses import asdict, replace
from typing import Any

from ...errors import DownloadError, HelperCrashed, ModelError
from ...progress import Progress, Report
from ..backbone import Backbone

WORKER_FLAG = "--worker"
"""The desktop bundle has no Python to start, so it starts itself with this."""

NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def brief(backbone: Backbone) -> dict[str, Any]:
    """A command line has no room for what the child does not need."""
    return asdict(replace(backbone, base_classes=(), base_mean=()))


def run_in_child(
    job: str, arguments: dict[str, Any], first: Progress, report: Report, seconds: float | None = None
) -> Any:
    """The job's result. The child writes one JSON object a line: `progress` again and again, then the outcome.

    A child that takes more than `seconds` is killed.
    """
    report(first)
    # -P keeps a user's own timm.py or torch.py, in the current folder, from shadowing the libraries.
    worker = [WORKER_FLAG] if getattr(sys, "frozen", False) else ["-P", "-m", f"{__package__}.worker"]
    command = [sys.executable, *worker, job, json.dumps(arguments)]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, creationflags=NO_CONSOLE
        ) as child,
    ):
        assert child.stdout is not None
        late = threading.Event()
        watchdog = threading.Timer(seconds or 0, lambda: (late.set(), child.kill()))
        if seconds:
            watchdog.start()
        try:
            for line in child.stdout:
                message = json.loads(line)
                if "error" in message:
                    raise (DownloadError if message.get("download") else ModelError)(message["error"])
                if "result" in message:
                    return message["result"]
                report(Progress(**message["progress"]) if message["progress"] else first)
        finally:
            watchdog.cancel()
            _stop(child)
        log.seek(0)
        # In a bundle, PyInstaller's loader adds a line of its own after the cause.
        printed = log.read().decode(errors="replace").partition("[PYI-")[0].strip()
    logging.getLogger("fewcam").info("The helper process ended with status %s. %s", child.returncode, printed)
    last_words = f"no answer came in {seconds:g} s" if late.is_set() else printed.rpartition("\n")[2]
    cause = last_words or f"the helper process ended with status {child.returncode}"
    raise HelperCrashed(f"{first.text} failed: {cause}")


def _stop(child: subprocess.Popen[bytes]) -> None:
    child.terminate()
    try:
        child.wait(timeout=2)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()
