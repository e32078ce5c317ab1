"""A session's present state as one value."""

from dataclasses import dataclass, field, replace

from ...core.project.contents import Contents
from ..outputs.targets import Target
from ..sources.grabber import SourceState
from . import events


@dataclass(frozen=True)
class Snapshot:
    """What the events so far add up to, for a client that has not followed them."""

    project: events.ProjectOpened
    contents: Contents = field(default_factory=Contents)
    source: SourceState | None = None
    outputs: tuple[Target, ...] = ()
    model: events.ModelInUse | None = None
    head: str | None = None
    strictness: float | None = None
    hold: float = 0.0
    jobs: frozenset[events.Job] = frozenset()
    answer: events.Answer | None = None
    tally: tuple[tuple[int, int], ...] = ()
    notices: tuple[events.Notice, ...] = ()
    """Those that hold until they are withdrawn."""

    def after(self, event: events.Event) -> "Snapshot":
        match event:
            case events.ProjectOpened() if event.project_id == self.project.project_id:  # Its task has changed.
                return Snapshot(event, source=self.source, jobs=self.jobs, notices=self.notices)
            case events.ProjectOpened():
                return Snapshot(event, jobs=self.jobs)
            case events.ContentsChanged(contents):
                return replace(self, contents=contents)
            case SourceState():
                return replace(self, source=event, answer=None)
            case events.OutputsChosen(targets):
                return replace(self, outputs=targets)
            case events.ModelInUse():
                return replace(self, model=event)
            case events.HeadChosen(name):
                return replace(self, head=name)
            case events.StrictnessChosen(strictness):
                return replace(self, strictness=strictness)
            case events.HoldChosen(seconds):
                return replace(self, hold=seconds)
            case events.Working(job, progress):
                return replace(self, jobs=self.jobs | {job} if progress else self.jobs - {job})
            case events.TallyChanged(counts):
                return replace(self, tally=counts)
            case events.Notice(about=str() as about):
                others = tuple(each for each in self.notices if each.about != about)
                return replace(self, notices=others if event.transient or not event.text else (*others, event))
            case events.Answer(held=None):
                return replace(self, answer=event)
        return self
