"""The open project, and the parts that work on it. Only the project worker touches this."""

import contextlib
from collections.abc import Collection
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial

from ...core.backbones.model import Model
from ...core.boxes import Corners
from ...core.errors import Cancelled
from ...core.pipeline import ProcessedFrame
from ...core.project.contents import Contents
from ...core.tasks.interface import FittedTask
from ...core.tasks.task import Task
from ...core.workflow.project import Project
from ..addresses import scrubbed
from ..notices import Notice, Offer, report_failure, reporting_errors
from .action_runner import consents
from .connections import Connections
from .events import ContentsChanged, Event, HoldChosen, LineChosen, OutputsChosen, ProjectOpened, Publish
from .fitter import Fitter
from .follower import Follower
from .history.corrections import Corrections
from .history.keeper import Keeper
from .history.review import Review
from .history.sorter import Sorter
from .inference import InferenceLoop
from .jobs.exporter import Exporter
from .jobs.importer import Importer
from .jobs.insights import Insights, ProjectState
from .jobs.pseudo_labeler import PseudoLabeler
from .launch import Flags
from .preferences import Preferences, PreferenceStore
from .sharing import Shared
from .worker import Post, Step, resolve


@dataclass(frozen=True)
class _Switch:
    project: Project
    model: str | None
    """For a new project."""
    source: str | None
    done: Future[None] = field(default_factory=Future)


class Workspace:
    def __init__(
        self,
        project: Project,
        device: str,
        preferences: Preferences,
        post: Post,
        publish: Publish,
        shared: Shared | None,
    ) -> None:
        self.project_id, self._shared = 0, shared
        self.post, self.publish, self._device = post, publish, device
        self.preferences = PreferenceStore(preferences, publish)
        self.pseudo_labeler = PseudoLabeler(self._adopt, post)
        self.inference = InferenceLoop(publish, self._observe)
        self.exporter, self.insights = Exporter(device, publish), Insights(self._state, publish)
        self._switch: _Switch | None = None
        self._follower: Follower | None = None
        self._attach(project)

    @property
    def steps(self) -> list[Step]:
        return [
            self._switch_when_idle,
            lambda: self._is_settled and self.insights.step(),
            lambda: self._is_settled and not self.fitter.refining and self.review.step(self.fitter.fitted),
            lambda: self._is_settled and not self.fitter.refining and self.sorter.step(),
            self._learn,
            lambda: self.importer.step(),
        ]

    @property
    def _is_settled(self) -> bool:
        return not (self.importer.busy or self.fitter.behind or self.fitter.starting)

    def start(self, flags: Flags, loaded_model: Model | None = None) -> None:
        """Take up the project's settings, or the flags in their place."""
        project, fitter = self.project, self.fitter
        with reporting_errors(self.publish):
            self.connections.take_secrets_out()
        settings = flags.applied_to(project.settings)
        self.preferences.add_recent(project.path)
        self.inference.begin(project.task.form, settings.region)
        self.publish(ProjectOpened(project.path, settings.region, self.project_id, project.task))
        first = project.settings.awaits_model and not flags.model
        report_failure(self.publish, fitter.choose_model(settings.model, settings.crops, loaded_model, first=first))
        with reporting_errors(self.publish):
            flags.store_zones(project)
        self.choose_hold(settings.hold)
        self.changed()
        self.history.start(flags.history)
        self._follower = Follower(project.path, partial(self.post, self.catch_up))
        self.connections.restore(flags)
        if flags.region:
            project.change_settings(region=flags.region)
        fitter.choose_head(settings.head)
        fitter.choose_strictness(settings.strictness)
        if "line" in project.task.options:
            self.choose_line(settings.line)
        if flags.head_file:
            fitter.choose_head(flags.head_file)

    def changed(self, receipt: Event | None = None) -> None:
        """Call this after each edit."""
        contents = self.project.contents()
        self.publish(ContentsChanged(contents))
        if receipt:
            self.publish(receipt)
        self.fitter.follow(contents)
        self.inference.watch(zones=contents.zones if self.project.task.has_states else ())
        self._follow_actions(contents)
        self.review.follow()
        self.corrections.follow()

    def catch_up(self) -> None:
        """With what another program has taught or set."""
        project, before = self.project, self.project.settings
        if not project.catch_up():
            return
        settings = project.settings
        if (settings.task, settings.region) != (before.task, before.region):
            self.choose_task(project.task)
        else:  # The counts go on.
            self.changed()
            if (settings.model, settings.crops) != (before.model, before.crops):
                report_failure(self.publish, self.fitter.choose_model(settings.model, settings.crops))
            if settings.strictness != before.strictness:
                self.fitter.choose_strictness(settings.strictness)
            self.choose_hold(settings.hold)
        if settings.head != before.head:
            self.fitter.choose_head(settings.head)
        if "line" in project.task.options:
            self.choose_line(settings.line)

    def allow_actions(self, numbers: Collection[int] | None = None) -> None:
        """Those of these classes, or of all."""
        chosen = (
            entry.actions for entry in self.project.contents().classes if numbers is None or entry.number in numbers
        )
        self.preferences.agree_to(
            each for actions in chosen if actions for each in consents(self.project.path, actions)
        )
        self.changed()

    def choose_line(self, line: Corners | None) -> None:
        self.project.change_settings(line=line)
        self.inference.watch(line=line)
        self.publish(LineChosen(line))

    def choose_hold(self, seconds: float) -> None:
        if seconds != self.project.settings.hold:
            self.project.change_settings(hold=seconds)
        self.inference.watch(hold=seconds)
        self.publish(HoldChosen(seconds))

    def choose_task(self, task: Task) -> None:
        """Of a project that has no shots. Its source and outputs stay open."""
        project = self.project
        project.choose_task(task)
        self.fitter.close()
        self.inference.begin(task.form, project.settings.region)
        self.fitter = Fitter(project, self._device, self._on_fit, self.post, self.publish, self._shared)
        self.publish(ProjectOpened(project.path, project.settings.region, self.project_id, task))
        self.publish(OutputsChosen(self.inference.outputs.targets))
        report_failure(self.publish, self.fitter.choose_model(project.settings.model))
        self.fitter.choose_strictness(project.settings.strictness)
        self.choose_hold(project.settings.hold)
        self.history.change()
        self.changed()

    def switch_to(self, project: Project, model: str | None, source: str | None = None) -> Future[None]:
        """It is a background step, so every command, import and export of the present project comes first."""
        self._switch = _Switch(project, model, source)
        if self.importer.busy or self.exporter.busy:
            job = "import" if self.importer.busy else "export"
            self.publish(Notice(f"{project.path.name} will open when the {job} has finished or is cancelled."))
        return self._switch.done

    def cancel_switch(self) -> None:
        switch, self._switch = self._switch, None
        if switch:
            switch.project.close()
            switch.done.set_exception(Cancelled(f"{switch.project.path} was not opened after all."))

    def close(self) -> None:
        """Imports and exports are finished first."""
        self.inference.stop()
        self.cancel_switch()
        self._detach()
        while self.importer.busy:
            with reporting_errors(self.publish):
                self.importer.step()
        self.exporter.close()
        self.project.close()

    def _follow_actions(self, contents: Contents) -> None:
        waiting = self.inference.actions.follow(self.project, contents, self.preferences.value.agreed)
        if waiting != self._unagreed:
            self._unagreed, offer = waiting, Offer("Allow", lambda _: self.allow_actions())
            question = scrubbed(f"This project's actions would {', '.join(waiting)}. Allow that?")
            self.publish(
                Notice(question, offer=offer, about="actions")
                if waiting
                else Notice("", transient=True, about="actions")
            )

    def _attach(self, project: Project) -> None:
        self._unagreed: list[str] = []
        self.project = project
        self.project_id += 1
        self.fitter = Fitter(project, self._device, self._on_fit, self.post, self.publish, self._shared)
        self.importer = Importer(project, self.changed, self.publish)
        self.connections = Connections(project, self.inference, self.preferences, self.post, self.publish, self._shared)
        self.history, self.corrections = Keeper(project, self.inference, self.publish), Corrections(project)
        self.review, self.sorter = Review(project, self.corrections, self.publish), Sorter(self._state, self.publish)

    def _detach(self) -> None:
        if self._follower:
            self._follower.close()
        self.history.record(False)
        self.sorter.close()
        self.fitter.close()

    def _state(self) -> ProjectState:
        project, fitter = self.project, self.fitter
        return ProjectState(project.task, fitter.fitted, fitter.heads.head, project.contents(), project.settings.region)

    def _learn(self) -> bool:
        """Taking turns with live frames, each of a new picture's boxes would wait for a whole patch grid."""
        urgent = self.project.task.plan and self.fitter.awaits_one_shot
        with self.inference.giving_way() if urgent else contextlib.nullcontext():
            return self.fitter.step()

    def _switch_when_idle(self) -> bool:
        if self._switch is None or self.importer.busy or self.exporter.busy:
            return False
        switch, self._switch = self._switch, None
        resolve(switch.done, partial(self._replace_project, switch.project, switch.model, switch.source))
        return True

    def _replace_project(self, project: Project, new_model: str | None, source: str | None) -> None:
        old, model = self.project, self.fitter.model
        if new_model is not None:  # A person who starts afresh still sits before the same camera.
            with reporting_errors(self.publish):
                region = (
                    replace(old.settings.region, stills=False) if old.task == project.task else project.settings.region
                )
                project.change_settings(source=old.settings.source, region=region, model=new_model)
        self._detach()
        self.insights.cancel()
        self.pseudo_labeler.enabled = False
        self.inference.begin(project.task.form, project.settings.region)
        self.inference.hold(None)
        self.inference.close_source()
        old.close()
        self._attach(project)
        self.start(Flags(source=source), model)

    def _on_fit(self, fitted: FittedTask) -> None:
        self.insights.follow(fitted)
        self.inference.set_fitted(fitted)

    def _observe(self, processed: ProcessedFrame) -> None:
        self.pseudo_labeler.observe(processed)
        self.fitter.check_processors()

    def _adopt(self, processed: ProcessedFrame, name: str) -> None:
        if processed.fitted is self.fitter.fitted:  # Otherwise an edit may have made its label wrong.
            self.project.adopt(name, processed.picture)
            self.changed()
