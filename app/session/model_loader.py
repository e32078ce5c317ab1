"""Loading a model in the background, for use by several threads."""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from ...core.arrays import Views
from ...core.backbones.backbone import Backbone
from ...core.backbones.catalogue import full_name
from ...core.backbones.crops import Cuts
from ...core.backbones.model import Model, Runtime, load_first_model, load_model
from ...core.backbones.runtimes.engines import Engine
from ...core.errors import Cancelled
from ...core.progress import Progress
from ..notices import Notice, Offer
from .events import Publish, Working
from .sharing import Shared
from .worker import resolve

NICENESS = 5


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
    """The model may use every core, because its threads give way to the preview's and the project worker's."""
    thread = ThreadPoolExecutor(1, "model", _lower_priority)
    model = thread.submit(load).result()
    if patches := model.patches:
        model = replace(model, patches=replace(patches, run=lambda pixels: thread.submit(patches.run, pixels).result()))
    return replace(model, runtime=SerialisedRuntime(model.runtime, thread))


def _lower_priority() -> None:
    """On Linux this holds for one thread and those that it starts. Other systems favour the window by themselves."""
    if sys.platform == "linux":
        os.nice(NICENESS)


class ModelLoader:
    """One attempt. With no name, it loads a project's first model, and `retry` is offered if that is not the best."""

    def __init__(
        self,
        name: str | None,
        patches: Backbone | None,
        device: str,
        retry: Offer,
        publish: Publish,
        shared: Shared | None,
    ) -> None:
        self.model: Future[Model] = Future()
        self._device, self._retry, self._publish = device, retry, publish
        self._patches, self._shared = patches, shared
        self._cancelled = threading.Event()
        self._reporting = threading.Lock()
        threading.Thread(target=resolve, args=(self.model, partial(self._load, name)), name="loader").start()

    def cancel(self) -> None:
        """No progress is reported after this."""
        with self._reporting:
            self._cancelled.set()

    def _load(self, name: str | None) -> Model:
        def load(name: str) -> Model:
            anew = partial(
                on_its_own_thread, partial(load_model, name, self._device, self._report, "auto", self._patches)
            )
            return self._shared.models.get((full_name(name), self._patches), anew) if self._shared else anew()

        def explain(why: str) -> None:
            self._publish(Notice(why, offer=self._retry))

        return load_first_model(load, explain) if name is None else load(name)

    def _report(self, progress: Progress) -> None:
        with self._reporting:
            if self._cancelled.is_set():
                raise Cancelled
            self._publish(Working("model", progress))
