"""Keeping the fitted task in step with the project, through edits and changes of model. Runs on the project worker."""

import contextlib
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial

from ...core.backbones.catalogue import full_name
from ...core.backbones.embedding import Ablation
from ...core.backbones.model import Model
from ...core.errors import Cancelled, FewcamError
from ...core.progress import Progress
from ...core.project.contents import Contents
from ...core.tasks.interface import FitOptions, FittedTask
from ...core.workflow.feature_store import FeatureStore
from ...core.workflow.fitting import features_for
from ...core.workflow.project import Project
from ..notices import Notice, Offer, RetryableError, report_error, user_error
from .events import Backlog, ModelInUse, Publish, StrictnessChosen, Working
from .heads import HeadSelection
from .model_loader import ModelLoader
from .sharing import Shared
from .worker import Post

REFIT_SECONDS = 0.5
"""While shots wait for their further crops, the task is refitted no more often than this."""

REST_FOR_SHOTS, REST_FOR_CROPS = 3, 10
"""While many shots or crops are waiting, so many times as long as a fit takes goes by before the next."""


@dataclass(eq=False)
class _ModelChange:
    """A change of model or of crops. The model is loaded first, and then embeds every shot."""

    retry: Offer
    loader: ModelLoader | None = None
    features: FeatureStore | None = None
    done: Future[None] = field(default_factory=Future)


class Fitter:
    """The model in use goes on answering until a new one has seen every shot. Only then does the project change."""

    def __init__(
        self,
        project: Project,
        device: str,
        on_fit: Callable[[FittedTask], None],
        post: Post,
        publish: Publish,
        shared: Shared | None,
    ) -> None:
        self.heads = HeadSelection(publish)
        self.fitted: FittedTask | None = None
        self._project, self._device, self._on_fit, self._post, self._publish = project, device, on_fit, post, publish
        self._shared = shared
        self._learner = project.task.learner()
        self._model_name, self._crops = project.settings.model, project.settings.crops
        """As last asked for. They differ from those in use while a change is under way."""
        self._strictness = project.settings.strictness
        self._ablation: Ablation | None = None
        self._change: _ModelChange | None = None
        self._active: FeatureStore | None = None
        self._patches = project.task.patches
        self._in_use: ModelInUse | None = None
        self._taught: object = None
        self._fitted_at = self._fit_seconds = 0.0

    @property
    def model(self) -> Model | None:
        return self._active.model if self._active else None

    @property
    def behind(self) -> bool:
        """Whether some shot does not count yet."""
        return bool(self._active and self._active.lacking(1))

    @property
    def refining(self) -> bool:
        """Whether some shot still waits for some of its crops."""
        return bool(self._active and self._active.lacking(self._active.steps))

    @property
    def starting(self) -> bool:
        """Whether the first model is on its way."""
        return self._active is None and self._change is not None

    @property
    def awaits_one_shot(self) -> bool:
        return bool(self._active and len(self._active.lacking(1)) == 1)

    def choose_head(self, text: str) -> None:
        self.heads.choose(text)
        self._fit()
        if self.heads.setting:
            self._project.change_settings(head=self.heads.setting)

    def choose_strictness(self, strictness: float) -> None:
        self._strictness = strictness
        self._publish(StrictnessChosen(strictness))
        if self.fitted:
            self._use(self.fitted.with_strictness(strictness))
        self._project.change_settings(strictness=strictness)

    def choose_ablation(self, ablation: Ablation | None) -> None:
        if ablation or self._ablation:
            self._ablation = ablation
            self._fit()

    def choose_model(
        self, name: str, crops: int | None = None, loaded: Model | None = None, *, first: bool = False
    ) -> Future[None]:
        """`loaded` is used if it is the model named. A project's `first` model may fall back on `easy`."""
        name, crops, loaded = full_name(self._project.task.model_for(name)), crops or self._crops, loaded or self.model
        self._end_change(Cancelled("Another model was chosen."))
        self._model_name, self._crops = name, crops
        self._change = change = _ModelChange(Offer("Try Again", lambda _: self.choose_model(name)))
        if loaded and loaded.is_loaded_as(name, self._patches):
            self._start_embedding(change, loaded)
        else:
            change.loader = ModelLoader(
                None if first else name, self._patches, self._device, change.retry, self._publish, self._shared
            )
            change.loader.model.add_done_callback(lambda model: self._post(partial(self._loaded, change, model)))
        return change.done

    def choose_crops(self, crops: int) -> Future[None]:
        """A change of model that is under way goes on, with these crops."""
        if (change := self._change) is None:
            return self.choose_model(self._model_name, crops)
        self._crops = crops
        if change.features:
            self._start_embedding(change, change.features.model)
        return change.done

    def check_processors(self) -> None:
        """Say so if the GPU has been lost. Any thread may call this."""
        if (model := self.model) and (said := self._in_use) and model.processors != said.device:
            self._post(lambda: self._announce(replace(said, device=model.processors)) if self._in_use is said else None)

    def cancel(self) -> None:
        """Stop a change of model, and stay with the one in use."""
        if self._change and not self._active:
            text = "No model is loaded. Shots are kept, but nothing is recognised."
            self._publish(Notice(text, offer=self._change.retry))
        self.close()

    def close(self) -> None:
        self._end_change(Cancelled("The change of model was stopped."))

    def follow(self, contents: Contents) -> None:
        """Catch up with an edit."""
        for features in filter(None, (self._active, self._change and self._change.features)):
            features.follow(contents)
        before, self._taught = (
            self._taught,
            ([entry for entry in contents.classes if entry.every_shot], contents.scenes),
        )
        if self._taught != before and not self.behind:  # If it is, the next step fits, with the new shot in.
            self._fit()

    def step(self) -> bool:
        """Do the most urgent piece of embedding. Returns False when there is none."""
        if self._active and (unseen := self._active.lacking(1)):
            _embed(self._active, unseen[-1])  # The newest is the one that the user is waiting for.
            self._fit(rest=REST_FOR_SHOTS * self._fit_seconds if len(unseen) > 1 else 0)
        elif self._change and self._change.features:
            with self._ending_on_error(self._change):
                self._advance(self._change.features)
        elif self._active and (unfinished := self._active.lacking(self._active.steps)):
            _embed(self._active, unfinished[0])
            more = self._active.lacking(self._active.steps)
            self._fit(rest=max(REFIT_SECONDS, REST_FOR_CROPS * self._fit_seconds) if more else 0)
        else:
            return False
        return True

    def _loaded(self, change: _ModelChange, model: Future[Model]) -> None:
        if change is self._change:
            with self._ending_on_error(change):
                if (advice := model.result().device.advice) and not self._active:
                    self._publish(Notice(advice))
                self._start_embedding(change, model.result())

    def _start_embedding(self, change: _ModelChange, model: Model) -> None:
        with self._ending_on_error(change):
            skip = partial(report_error, self._publish)
            change.features = features_for(self._project, model, self._crops or model.default_crops, skip)

    def _announce(self, in_use: ModelInUse) -> None:
        self._in_use = in_use
        self._publish(in_use)

    def _advance(self, features: FeatureStore) -> None:
        if unseen := features.lacking(1):
            self._publish(
                Working("model", Progress("Learning the shots", features.shots - len(unseen), features.shots))
            )
            _embed(features, unseen[0])
            return
        self._active, model = features, features.model
        titles = ((self._patches.title,) if self._patches else ()) + model.titles
        self._announce(ModelInUse(model.name, model.processors, titles, features.crops))
        self._fit()
        self._project.change_settings(model=model.name, crops=features.crops)
        self._end_change(None)

    @contextlib.contextmanager
    def _ending_on_error(self, change: _ModelChange) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._end_change(RetryableError(str(user_error(error)), change.retry))

    def _end_change(self, error: FewcamError | None) -> None:
        change, self._change = self._change, None
        if change is None:
            return
        if change.loader:
            change.loader.cancel()
        if self._active:
            self._model_name, self._crops = self._active.model.name, self._active.crops
        self._publish(Working("model", None))
        if error:
            change.done.set_exception(error)
        else:
            change.done.set_result(None)

    def _fit(self, *, rest: float = 0) -> None:
        """Unless the last fit ended less than `rest` seconds ago."""
        started = time.monotonic()
        if self._active is None or started < self._fitted_at + rest:
            return
        options = FitOptions({}, "", self._strictness, self._ablation)
        self._use(self.heads.fit(self._learner, self._active.support_set(), options))
        self._fitted_at = time.monotonic()
        self._fit_seconds = self._fitted_at - started
        self._publish(Backlog(len(self._active.lacking(self._active.steps))))

    def _use(self, fitted: FittedTask) -> None:
        self.fitted = fitted
        self._on_fit(fitted)


def _embed(features: FeatureStore, shot: int) -> None:
    features.extend(shot, 1 if features.model.crop_by_crop else features.steps)
