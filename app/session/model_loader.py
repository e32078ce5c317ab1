"""Loading a model in the background, for use by several threads."""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from ...core.arrays import Views
from ...core.backbones.crops import Cuts
from ...core.backbones.model import Model, Runtime, load_first_model, load_model
from ...core.backbones.runtimes.engines import Engine
from ...core.errors import Cancelled
from ...core.progress import Progress
from .events import Notice, Offer, Publish, Working, reporting_errors

NICENESS = 5

Finished = Callable[["ModelLoader", Model | None], None]


class SerialisedRuntime:
    """First come, first served: a live frame never waits for more than one step of the work on shots."""

    def __init__(self, runtime: Runtime, thread: ThreadPoolExecutor) -> None:
        self._runtime, self._thread, self.cut = runtime, thread, runtime.cut

    @property
    def engines(self) -> tuple[Engine, ...]:
        return self._runtime.engines

    def embed(self, cuts: Cuts) -> Views:
        return self._thread.submit(self._runtime.embed, cuts).result()


def on_its_own_thread(load: Callable[[], Model]) -> Model:
    """The model may use every core, because its threads give way to the preview's and the keeper's."""
    thread = ThreadPoolExecutor(1, "model", _lower_priority)
    model = thread.submit(load).result()
    return replace(model, runtime=SerialisedRuntime(model.runtime, thread))


def _lower_priority() -> None:
    """On Linux this holds for one thread and those that it starts. Other systems favour the window by themselves."""
    if sys.platform == "linux":
        os.nice(NICENESS)


class ModelLoader:
    """One attempt. `finished` gets the model or None, from the loading thread, unless the attempt is cancelled.

    With no name, it is a project's first model.
    """

    def __init__(self, name: str | None, device: str, finished: Finished, retry: Offer, publish: Publish) -> None:
        self._publish = publish
        self._cancelled = threading.Event()
        self._reporting = threading.Lock()
        self._thread = threading.Thread(target=self._run, args=(name, device, finished, retry), name="loader")
        self._thread.start()

    def cancel(self) -> None:
        """No progress is reported after this."""
        with self._reporting:
            self._cancelled.set()

    def _run(self, name: str | None, device: str, finished: Finished, retry: Offer) -> None:
        def load(name: str) -> Model:
            return on_its_own_thread(partial(load_model, name, device, self._report))

        model = None
        with reporting_errors(self._publish, retry):
            model = (
                load(name) if name else load_first_model(load, lambda text: self._publish(Notice(text, offer=retry)))
            )
        if not self._cancelled.is_set():
            finished(self, model)

    def _report(self, progress: Progress) -> None:
        with self._reporting:
            if self._cancelled.is_set():
                raise Cancelled
            self._publish(Working("model", progress))
