"""From one source's frames to results and events. The window, the server, `predict` and Python all run it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .arrays import Picture
from .boxes import Corners
from .events.counts import Counts
from .events.crossings import Line
from .events.hold import Hold
from .events.kinds import ObjectPassed, Occurrence, StateChanged
from .events.passages import Passages
from .pictures.frame import Frame
from .pictures.region import Region
from .results import LOST, Form, Result
from .tasks.interface import FittedTask, TaskStream


@dataclass(frozen=True)
class Watch:
    """What to look out for."""

    region: Region = field(default_factory=Region)
    line: Corners | None = None
    objects: bool = False
    """Whether anyone wants to hear of each object that passes. It costs some time at each."""
    hold: float = 0.0
    """So many seconds must a state last before it is an event."""


@dataclass(frozen=True, eq=False)
class ProcessedFrame:
    frame: Frame
    region: Region
    result: Result
    fitted: FittedTask
    events: tuple[Occurrence, ...] = ()
    zone_pictures: Mapping[str, Picture] = field(default_factory=dict)

    @property
    def picture(self) -> Picture:
        return self.frame.within(self.region)

    def picture_of(self, zone: str | None) -> Picture:
        """What a zone, or for None the region, was judged on. Teaching it would store the same."""
        return self.picture if zone is None else self.zone_pictures[zone]


class Pipeline:
    """The fitted task may change from one frame to the next, and the source may drop out and come back."""

    def __init__(self, form: Form) -> None:
        self.counts, self._form = Counts(), form
        self._stream: TaskStream | None = None
        self._passages: Passages | None = None
        self._line: Line | None = None
        self._last: ProcessedFrame | None = None
        self._hold = Hold()

    def update(self, frame: Frame, fitted: FittedTask, watch: Watch) -> ProcessedFrame:
        """The same frame may come again, under another fit or region. It then has no events."""
        last, events = self._last, list[Occurrence]()
        if last and not (frame is last.frame or _follows(frame, last.frame)):
            events += self._unfinished()
            self._stream = self._passages = None
            self._line = self._line and Line(self._line.ends, _aspect(last.frame))
        if watch.line != (self._line and self._line.ends):
            self._line = watch.line and Line(watch.line, _aspect(frame))
            self.counts.crossed.clear()
        if not (watch.objects and self._passages and self._passages.region == watch.region):
            self._passages = Passages(watch.region) if watch.objects and not self._form.momentary else None

        self._stream = fitted.open_stream(self._stream)
        result, is_new = self._stream.update(frame, watch.region), not last or frame is not last.frame
        if self._line and not frame.still:
            self.counts.add(crossed := list(self._line.crossings(frame, result)) if is_new else [])
            events += crossed
            result = self._with_crossings(replace(result, shapes=replace(result.shapes, line=watch.line)))
        if is_new and self._passages:
            self.counts.add(passed := list(map(ObjectPassed, self._passages.update(frame, result, fitted))))
            events += passed
        if self._form.momentary:
            if is_new and result.prediction.label:
                self.counts.add([ObjectPassed(result)])
            result = self._with_totals(result)
            events += [ObjectPassed(result)] if is_new and result.prediction.label else []
        elif is_new and self._hold.has_changed(result.state, frame.time, 0 if frame.still else watch.hold):
            events.append(StateChanged(result))
        self._last = ProcessedFrame(frame, watch.region, result, fitted, tuple(events))
        return self._last

    def finish(self) -> ProcessedFrame | None:
        """The source has ended, or is lost. Returns its last frame, with the objects that were still on their way."""
        self._hold = Hold()
        return self._last and replace(self._last, events=self._unfinished())

    def lost(self, source: str) -> Result:
        """What stands in for the answer while there is no picture. Any thread may call it."""
        last = self._last
        result = Result(source, None, self._form.prediction(), LOST, numbers=last.result.numbers if last else {})
        return self._with_totals(result) if self._form.momentary else self._with_crossings(result)

    def _unfinished(self) -> tuple[Occurrence, ...]:
        if not (self._passages and (last := self._last)):
            return ()
        self.counts.add(passed := tuple(map(ObjectPassed, self._passages.finish(last.frame, last.result, last.fitted))))
        return passed

    def _with_totals(self, result: Result) -> Result:
        counts = {name: self.counts.passed[number] for name, number in result.numbers.items()}
        return replace(result, prediction=result.prediction.with_values(counts=counts))

    def _with_crossings(self, result: Result) -> Result:
        if not (line := self._line):
            return result
        crossings = self.counts.crossings(result.numbers, line.directions)
        return replace(result, prediction=result.prediction.with_values(crossings=crossings))


def _follows(frame: Frame, last: Frame) -> bool:
    """A camera that is back after a break goes on where it was, so that what lies before it is not counted again."""
    return frame.source == last.source and frame.time >= last.time and not frame.still


def _aspect(frame: Frame) -> float:
    return frame.size[0] / frame.size[1]
