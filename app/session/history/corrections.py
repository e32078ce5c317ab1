"""Labels that the user gives to kept pictures. Each is one step of the project's undo. Runs on the project worker."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ....core.arrays import Picture
from ....core.boxes import Box
from ....core.errors import PictureError, ProjectError
from ....core.history.entries import Entry
from ....core.history.file import HistoryFile
from ....core.pictures.region import Region
from ....core.pictures.stills import decode_shot, read_picture, shot_digest
from ....core.project.contents import clean_name
from ....core.project.file import Burst
from ....core.project.undo import Edit
from ....core.project.zones import region_to_teach
from ....core.workflow.project import Project
from .events import Key


@dataclass(eq=False)
class _Step:
    """What a correction does outside the project. It is the gesture of what it does inside."""

    keys: Sequence[Key]
    before: dict[int, str | None]
    """The label of each event that it corrects."""
    label: str | None = None
    applied: bool = False


class Corrections:
    def __init__(self, project: Project) -> None:
        self.answered_files: set[Path] = set()
        self._project, self._steps = project, list[_Step]()

    @property
    def region(self) -> Region:
        """The part of a file's picture that is asked about, and taught."""
        return region_to_teach(self._project.zones(), self._project.rules, self._project.settings.region)

    def picture(self, key: Key) -> Picture:
        if isinstance(key, Path):
            return self.region.cut_still(read_picture(key))
        with HistoryFile(self._project.path) as history:
            if (jpeg := history.picture_of_doubt(key)) is None:
                raise PictureError("That picture is no longer in the history.")
        return decode_shot(jpeg)

    def answer(self, keys: Sequence[Key], target: int | str | None) -> None:
        """Teach these waiting pictures, and correct their events. With no class, they only leave the queue."""
        pictures, before = [], {}
        for key in keys if target is not None else ():
            with contextlib.suppress(PictureError):  # It may have grown too old meanwhile.
                pictures.append(self.picture(key))
        if target is not None and (doubts := [key for key in keys if isinstance(key, int)]):
            with HistoryFile(self._project.path) as history:
                entries = filter(None, map(history.entry, history.same_picture((), doubts)[0]))
                before = {entry.id: entry.label for entry in entries}
        step = _Step(keys, before)
        self._take("review", step, target, lambda: [self._teach(picture, target, step) for picture in pictures])

    def correct(self, events: Sequence[int], target: int | str | None) -> None:
        """Give these events that class, or "none of these", and teach their pictures."""
        with HistoryFile(self._project.path) as history:
            if not (entries := list(filter(None, map(history.entry, events)))):
                raise ProjectError("Those events are no longer in the history.")
            if any(entry.is_verdict for entry in entries):
                raise ProjectError(
                    "A pass or a fail follows from the zones. Correct the event of the zone that is wrong."
                )
            jpegs = [history.picture_of_event(entry.id) for entry in entries]
            step = _Step(history.same_picture(events, ())[1], {entry.id: entry.label for entry in entries})

        def teach() -> None:
            for entry, jpeg in zip(entries, jpegs, strict=True):
                if jpeg and self._project.rules.boxes:
                    self._teach_object(decode_shot(jpeg), entry, target, step)
                elif jpeg and not self._project.rules.clips:
                    self._teach(decode_shot(jpeg), target, step)

        self._take("correction", step, target, teach)

    def follow(self) -> None:
        """Catch up with an undo or a redo."""
        if not self._steps:
            return
        edits = self._project.edits
        done, undone = (
            {edit.gesture for edit in stack if isinstance(edit.gesture, _Step)} for stack in (edits.done, edits.undone)
        )
        self._steps = [step for step in self._steps if step in done or step in undone]
        due = [step for step in reversed(self._steps) if step.applied and step in undone]
        due += [step for step in self._steps if not step.applied and step in done]
        for step in due:
            self._apply(step, not step.applied)

    def _take(self, title: str, step: _Step, target: int | str | None, teach: Callable[[], object]) -> None:
        project = self._project
        project.edits.record(Edit(title, gesture=step))  # So that there is a step to undo, even if nothing is taught.
        try:
            teach()
            if target is not None:
                if (number := project.number_of(target)) is None and isinstance(target, int):
                    raise ProjectError(f"There is no class {target}.")
                step.label = project.names().get(number or 0) or clean_name(str(target))
            self._apply(step, True)
        except Exception:
            project.undo()
            project.edits.undone.clear()
            raise
        self._steps.append(step)

    def _apply(self, step: _Step, applied: bool) -> None:
        doubts = {key: applied for key in step.keys if isinstance(key, int)}
        if doubts or step.before:
            with HistoryFile(self._project.path) as history:
                history.correct(dict.fromkeys(step.before, step.label) if applied else step.before, doubts)
        files = {key for key in step.keys if isinstance(key, Path)}
        self.answered_files = self.answered_files | files if applied else self.answered_files - files
        step.applied = applied

    def _teach(self, picture: Picture, target: int | str | None, step: _Step) -> None:
        """A picture that an earlier correction taught moves to its new class."""
        project = self._project
        if shots := project.shots_like(shot_digest(picture)):
            for shot in shots:
                project.correct_shot(shot, target, step)
        elif target is not None:
            project.add_shot(target, picture, Burst("file"), step)

    def _teach_object(self, picture: Picture, entry: Entry, target: int | str | None, step: _Step) -> None:
        """The other objects in its picture are taught as they were found, or they would count as background."""
        if entry.boxes and entry.zone is None:
            project, (first, *others) = self._project, entry.boxes
            is_known = project.scene_like(shot_digest(picture))
            others = [] if is_known else [box for box in others if project.number_of(box.label)]
            project.import_scene(picture, [Box(target, first.corners), *others], None, step, keep=True)
