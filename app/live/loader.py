"""Loading a model in the background, for use by several threads."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from ...core.arrays import Views
from ...core.backbones.crops import Cuts
from ...core.backbones.model import Model, Runtime, load_first_model, load_model
from ...core.errors import Cancelled
from ...core.progress import Progress
from .events import Notice, Offer, Tell, Working, telling_errors

THREADS = min(max((os.cpu_count() or 1) // 2, 1), 4)
"""Half the cores stay free for the preview. One small crop cannot keep more than four busy."""

Finished = Callable[["Loading", Model | None], None]


class TakingTurns:
    """First come, first served: a live frame never waits for more than one step of the work on shots."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._thread = ThreadPoolExecutor(1, "model")

    def embed(self, cuts: Cuts) -> Views:
        return self._thread.submit(self._runtime.embed, cuts).result()


class Loading:
    """One attempt. `finished` gets the model or None, from the loading thread, unless the attempt is cancelled.

    With no name, it is a project's first model.
    """

    def __init__(self, name: str | None, device: str, finished: Finished, retry: Offer, tell: Tell) -> None:
        self._tell = tell
        self._cancelled = threading.Event()
        self._reporting = threading.Lock()
        self._thread = threading.Thread(target=self._run, args=(name, device, finished, retry), name="loader")
        self._thread.start()

    def cancel(self) -> None:
        """No progress is reported after this."""
        with self._reporting:
            self._cancelled.set()

    def _run(self, name: str | None, device: str, finished: Finished, retry: Offer) -> None:
        model, load = None, partial(load_model, device=device, report=self._report, threads=THREADS)
        with telling_errors(self._tell, retry):
            loaded = load(name) if name else load_first_model(load, lambda text: self._tell(Notice(text, offer=retry)))
            model = replace(loaded, runtime=TakingTurns(loaded.runtime))
        if not self._cancelled.is_set():
            finished(self, model)

    def _report(self, progress: Progress) -> None:
        with self._reporting:
            if self._cancelled.is_set():
                raise Cancelled
            self._tell(Working("model", progress))
