"""Keeping the fitted heads in step with the project, through edits and changes of model. Runs on the keeper."""

import time
from collections.abc import Callable
from dataclasses import replace

from ...core.backbones.catalogue import full_name
from ...core.backbones.model import Model
from ...core.heads.interface import Head
from ...core.progress import Progress
from ...core.project.contents import Contents, TaughtClass
from ...core.project.features import ShotFeatures
from ...core.project.project import Project
from ...core.tasks.classify.feature_map import FeatureMap
from .events import Backlog, MapDrawn, ModelInUse, Notice, Offer, Publish, StrictnessChosen, Working, reporting_errors
from .heads import HeadSelection
from .model_loader import ModelLoader
from .recogniser import Ablation, Lens, Recogniser
from .worker import Command

REFIT_SECONDS = 0.5
"""While shots wait for their further crops, the heads are refitted no more often than this."""

REST_FOR_SHOTS, REST_FOR_CROPS = 3, 10
"""While many shots or crops are waiting, so many times as long as a fit takes goes by before the next."""


class Learner:
    """The model in use goes on answering until a new one has seen every shot. Only then does the project change."""

    def __init__(
        self,
        project: Project,
        device: str,
        use: Callable[[Recogniser], None],
        submit: Callable[[Command], None],
        publish: Publish,
    ) -> None:
        self._project, self._device, self._hand, self._submit, self._publish = (
            project,
            device,
            use,
            submit,
            publish,
        )
        self._heads = HeadSelection(publish)
        self._loading: ModelLoader | None = None
        self._retry: Offer | None = None
        self._incoming: ShotFeatures | None = None
        self._active: ShotFeatures | None = None
        self._fitted_at = self._fit_seconds = 0.0
        self._taught: list[TaughtClass] | None = None
        self._switches: Ablation | None = None
        self._map: FeatureMap | None = None
        self.recogniser: Recogniser | None = None
        """The last that was published."""

    @property
    def head(self) -> Head:
        return self._heads.head

    @property
    def model(self) -> Model | None:
        return self._active.model if self._active else None

    @property
    def behind(self) -> bool:
        """Whether some shot does not count yet."""
        return bool(self._active and self._active.lacking(1))

    def choose_head(self, text: str) -> None:
        self._heads.choose(text)
        self._fit()
        if self._heads.setting:
            self._project.change_settings(head=self._heads.setting)

    def next_head(self) -> None:
        self.choose_head(self._heads.following)

    def choose_strictness(self, strictness: float) -> None:
        self._project.change_settings(strictness=strictness)
        self._publish(StrictnessChosen(strictness))
        if old := self.recogniser:
            classifiers = {name: each.with_strictness(strictness) for name, each in old.classifiers.items()}
            self._use(replace(old, classifiers=classifiers))

    def show_map(self, switches: Ablation | None) -> None:
        """The switches hold for as long as the map is shown. None ends both."""
        if switches or self._switches:
            self._switches = switches
            self._fit()

    def choose_model(
        self, name: str, crops: int | None, loaded_model: Model | None = None, *, first: bool = False
    ) -> None:
        """`loaded_model` is used if it is the one named. A `first` one may fall back on `easy`."""
        name = full_name(name)
        self._abandon()
        self._retry = Offer("Try Again", lambda: self._submit(lambda: self._try_again(name, crops)))
        if loaded_model and loaded_model.name == name:
            self._take_in(loaded_model, crops)
            return

        def finished(loading: ModelLoader, model: Model | None) -> None:
            self._submit(lambda: self._loaded(loading, model, crops))

        self._loading = ModelLoader(None if first else name, self._device, finished, self._retry, self._publish)

    def cancel(self) -> None:
        """Stop a change of model, and stay with the one in use."""
        if (self._loading or self._incoming) and not self._active:
            self._publish(Notice("No model is loaded. Shots are kept, but nothing is recognised.", offer=self._retry))
        self._abandon()

    def close(self) -> None:
        self._retry = None
        self._abandon()

    def follow(self, contents: Contents) -> None:
        for features in filter(None, (self._active, self._incoming)):
            features.follow(contents)
        before, self._taught = self._taught, [entry for entry in contents.classes if entry.every_shot]
        if self._taught != before and not self.behind:  # If it is, the next step fits, with the new shot in.
            self._fit()

    def step(self) -> bool:
        """Do the most urgent piece of embedding. Returns False when there is none."""
        if self._active and (unseen := self._active.lacking(1)):
            self._embed(self._active, unseen[-1])  # The newest is the one that the user is waiting for.
            self._fit(rest=REST_FOR_SHOTS * self._fit_seconds if len(unseen) > 1 else 0)
        elif self._incoming:
            self._advance(self._incoming)
        elif self._active and (partial := self._active.lacking(self._active.crops)):
            self._embed(self._active, partial[0])
            more = self._active.lacking(self._active.crops)
            self._fit(rest=max(REFIT_SECONDS, REST_FOR_CROPS * self._fit_seconds) if more else 0)
        else:
            return False
        return True

    def _abandon(self) -> None:
        if self._loading:
            self._loading.cancel()
        self._loading = self._incoming = None
        self._publish(Working("model", None))

    def _try_again(self, name: str, crops: int | None) -> None:
        if self._retry:  # Otherwise the project has been closed since the offer was made.
            self.choose_model(name, crops)

    def _loaded(self, loading: ModelLoader, model: Model | None, crops: int | None) -> None:
        if loading is not self._loading:
            return
        self._loading = None
        self._publish(Working("model", None))
        if model:
            if model.device.advice and not self._active:
                self._publish(Notice(model.device.advice))
            self._take_in(model, crops)

    def _take_in(self, model: Model, crops: int | None) -> None:
        with reporting_errors(self._publish, self._retry):
            self._incoming = ShotFeatures(
                self._project,
                model,
                crops or model.default_crops,
                lambda error: self._publish(Notice(str(error), True)),
            )

    def _advance(self, incoming: ShotFeatures) -> None:
        if unseen := incoming.lacking(1):
            total = incoming.shots
            self._publish(Working("model", Progress("Learning the shots", total - len(unseen), total)))
            self._embed(incoming, unseen[0])
            return
        self._active, self._incoming = incoming, None
        model = incoming.model
        self._publish(Working("model", None))
        self._publish(ModelInUse(model.name, model.device.name, model.titles, incoming.crops))
        self._fit()
        self._project.change_settings(model=model.name, crops=incoming.crops)

    def _embed(self, features: ShotFeatures, shot: int) -> None:
        features.extend(shot, 1 if features.model.on_cpu else features.crops)

    def _fit(self, *, rest: float = 0) -> None:
        """Unless the last fit ended less than `rest` seconds ago."""
        started = time.monotonic()
        if self._active is None or started < self._fitted_at + rest:
            return
        lens = Lens.of(self._active.model, self._active.crops, self._switches or Ablation())
        support = lens.narrowed(self._active.support())
        classifiers = self._heads.fitted(support, self._project.settings.strictness)
        self._map = FeatureMap(support, self._map) if self._switches and len(support.ids) > 1 else None
        if self._switches:
            self._publish(MapDrawn(self._map))
        self._use(Recogniser(lens, classifiers, self._heads.chosen, self._map))
        self._fitted_at = time.monotonic()
        self._fit_seconds = self._fitted_at - started
        self._publish(Backlog(len(self._active.lacking(self._active.crops))))

    def _use(self, recogniser: Recogniser) -> None:
        self.recogniser = recogniser
        self._hand(recogniser)
