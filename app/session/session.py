"""Everything behind the window. Each method returns at once; what came of it arrives as events."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...core.backbones.model import Model
from ...core.errors import ProjectError
from ...core.pictures.region import Region
from ...core.pictures.video import Frame
from ...core.project.project import Burst, Project
from ...core.tasks.classify.check import Check
from ..outputs.links import serial_ports
from ..outputs.targets import Target
from ..sources.cameras import list_cameras
from .connections import Connections
from .events import (
    CamerasFound,
    Checked,
    ContentsChanged,
    Job,
    Notice,
    PortsFound,
    ProjectOpened,
    Publish,
    ShotStored,
    Watching,
    reporting_errors,
)
from .fitter import Learner
from .inference import Inference
from .jobs.exporter import Exporter
from .jobs.importer import Importer
from .jobs.insights import Insights
from .jobs.pseudo_labeler import PseudoLabeler
from .launch import Flags, Launch, open_for_window
from .preferences import Preferences, write_preferences
from .recogniser import Ablation, Sighting
from .worker import ProjectWorker


class Pipeline:
    def __init__(self, launch: Launch, publish: Publish) -> None:
        self.preferences = launch.preferences
        self._device, self._publish = launch.device, publish
        self._keeper = ProjectWorker(self._chore, publish)
        self._submit = self._keeper.submit
        self._adopter, self._insights = PseudoLabeler(self._adopt, self._submit), Insights(publish)
        self._exporter = Exporter(launch.device, publish)
        self._inference = Inference(self._adopter.watch, publish)
        self._connections = Connections(self._inference, self._agree, self._submit, publish)
        self._take(launch.project)
        self._submit(lambda: self._start(launch.flags, None, launch.remark))

    def close(self) -> None:
        """Returns when every shot and edit asked for is on disk."""
        self._submit(self._connections.close)
        self._submit(lambda: self._learner.close())
        self._keeper.stop()
        self._exporter.close()
        self._inference.stop()
        self._inference.outputs.use(())
        self._project.close()

    # Frames

    @property
    def frame(self) -> Frame | None:
        return self._inference.frame

    def choose_source(self, text: str) -> None:
        self._submit(lambda: self._connections.choose_source(text))

    def find_cameras(self) -> None:
        self._submit(lambda: self._publish(CamerasFound(tuple(list_cameras()))))

    def pause(self, paused: bool) -> None:
        self._connections.pause(paused)

    def look_at(self, region: Region, *, store: bool) -> None:
        self._inference.look_at(region)
        if store:
            self._submit(lambda: self._project.change_settings(region=region))

    def choose_outputs(self, targets: Sequence[Target]) -> None:
        self._submit(lambda: self._connections.choose_outputs(targets))

    def find_ports(self) -> None:
        self._submit(lambda: self._publish(PortsFound(tuple(serial_ports()))))

    def request_answer(self) -> None:
        self._inference.outputs.request()

    # Edits

    def capture(self, number: int, frame: Frame, burst: Burst) -> None:
        picture = frame.within(self._inference.region)
        self._edit(lambda project: project.add_shot(number, picture, burst), ShotStored(number))

    def add_class(self, number: int) -> None:
        self._edit(lambda project: project.add_class(number))

    def rename_class(self, number: int, name: str) -> None:
        self._edit(lambda project: project.rename_class(number, name))

    def remove_class(self, number: int) -> None:
        self._edit(lambda project: project.remove_class(number))

    def mark_background(self, number: int, background: bool) -> None:
        self._edit(lambda project: project.mark_background(number, background))

    def remove_adopted(self) -> None:
        self._edit(Project.remove_adopted)

    def move_shots(self, shots: Collection[int], number: int) -> None:
        self._edit(lambda project: project.move_shots(shots, number))

    def remove_shots(self, shots: Collection[int]) -> None:
        self._edit(lambda project: project.remove_shots(shots))

    def clear_shots(self) -> None:
        self.cancel("import")
        self._edit(Project.clear_shots)

    def undo(self) -> None:
        self.cancel("import")
        self._edit(Project.undo)

    def redo(self) -> None:
        self._edit(Project.redo)

    def add_files(self, paths: Sequence[Path], number: int | None) -> None:
        self._submit(lambda: self._importer.add(paths, number))

    # The method

    def choose_head(self, text: str) -> None:
        self._submit(lambda: self._learner.choose_head(text))

    def next_head(self) -> None:
        self._submit(lambda: self._learner.next_head())

    def choose_model(self, name: str) -> None:
        self._submit(lambda: self._learner.choose_model(name, self._project.settings.crops, self._learner.model))

    def choose_crops(self, crops: int) -> None:
        self._submit(lambda: self._learner.choose_model(self._project.settings.model, crops, self._learner.model))

    def choose_strictness(self, strictness: float) -> None:
        self._submit(lambda: self._learner.choose_strictness(strictness))

    def learn_by_watching(self, enabled: bool) -> None:
        self._adopter.enabled = enabled
        self._publish(Watching(enabled))

    def cancel(self, job: Job) -> None:
        def cancel() -> None:
            jobs = {
                "model": self._learner,
                "import": self._importer,
                "export": self._exporter,
                "insight": self._insights,
            }
            jobs[job].cancel()

        self._submit(cancel)

    # Insights

    def explain(self) -> None:
        sighting = self._inference.sighting
        self._submit(lambda: self._insights.explain(sighting))

    def check(self) -> None:
        self._submit(self._check)

    def show_map(self, switches: Ablation | None) -> None:
        self._submit(lambda: self._learner.show_map(switches))

    # Projects and preferences

    def open_project(self, path: Path, *, new: bool = False) -> None:
        """If it fails, the project that is open stays open."""
        self._submit(lambda: self._open(path, new))

    def export(self, out: Path) -> None:
        self._submit(lambda: self._exporter.start(self._project.path, out, self._learner.model))

    def prefer(self, **changes: Any) -> None:
        self._submit(lambda: self._save(replace(self.preferences, **changes)))

    # The rest runs on the keeper.

    def _take(self, project: Project) -> None:
        self._project = project
        self._learner = Learner(project, self._device, self._inference.use, self._submit, self._publish)
        self._importer = Importer(project, self._publish)

    def _start(self, flags: Flags, loaded_model: Model | None, remark: str | None = None) -> None:
        project = self._project
        settings = project.settings.overridden(**flags.method)
        self._save(self.preferences.having_opened(project.path))
        self._inference.look_at(settings.region)
        if flags.region:
            project.change_settings(region=flags.region)
        self._publish(ProjectOpened(project.path, settings.region))
        if remark:
            self._publish(Notice(remark))
        first = project.settings.awaits_model and not flags.model
        self._learner.choose_model(settings.model, settings.crops, loaded_model, first=first)
        self._changed()
        self._connections.restore(project, flags, self.preferences.agreed)
        self._learner.choose_head(settings.head)
        self._learner.choose_strictness(settings.strictness)
        if flags.head_file:
            self._learner.choose_head(flags.head_file)

    def _open(self, path: Path, new: bool) -> None:
        if new and path.exists():
            raise ProjectError(f"{path} is there already, and was left as it is. Choose another name.")
        if not new and not path.exists():
            raise ProjectError(f"There is no project at {path} any more.")
        if path.resolve() == self._project.path.resolve():
            return
        project, old, model = open_for_window(path, Flags()), self._project, self._learner.model
        if new:  # A person who starts afresh still sits before the same camera.
            kept = old.settings
            with reporting_errors(self._publish):
                region = replace(kept.region, stills=False)
                project.change_settings(source=kept.source, region=region, model=kept.model)
        self._learner.close()
        self._importer.cancel()
        self._insights.cancel()
        self._adopter.enabled = False
        self._inference.use(None)
        old.close()
        self._take(project)
        self._start(Flags(), model)

    def _edit(self, change: Callable[[Project], object], receipt: ShotStored | None = None) -> None:
        def command() -> None:
            change(self._project)
            self._changed(receipt)

        self._submit(command)

    def _changed(self, receipt: ShotStored | None = None) -> None:
        contents = self._project.contents()
        self._publish(ContentsChanged(contents))
        if receipt:
            self._publish(receipt)
        self._learner.follow(contents)

    def _adopt(self, sighting: Sighting, name: str) -> None:
        if sighting.recogniser is self._learner.recogniser:  # Otherwise an edit may have made its label wrong.
            self._project.adopt(name, sighting.picture)
            self._changed()

    def _check(self) -> None:
        if recogniser := self._learner.recogniser:
            self._insights.check(self._learner.head, recogniser.support, self._project.contents())
        else:
            self._publish(Checked(Check((), ())))

    def _chore(self) -> bool:
        learned = (not self._learner.behind and self._insights.step()) or self._learner.step()
        imported = True
        with reporting_errors(self._publish):  # An import that fails part of the way has still changed the project.
            imported = self._importer.step()
        if imported:
            self._changed()
        return learned or imported

    def _agree(self, addresses: Iterable[str]) -> None:
        self._save(self.preferences.agreeing_to(addresses))

    def _save(self, preferences: Preferences) -> None:
        if preferences != self.preferences:
            self.preferences = preferences
            with reporting_errors(self._publish):
                write_preferences(preferences)
