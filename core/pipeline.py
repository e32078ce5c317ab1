"""From one source's frames to results and events. The window, the server, `predict` and Python all run it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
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
from .pictures.zone import Zone
from .results import LOST, Form, Result
from .tasks.interface import FittedTask, TaskStream, ZoneStream
from .zones.answers import combined, objects_inside
from .zones.streams import open_zone_stream

WHOLE_FRAME = Region(sides=(1, 1))


@dataclass(frozen=True)
class Watch:
    """What to look out for."""

    region: Region = field(default_factory=Region)
    line: Corners | None = None
    objects: bool = False
    """Whether anyone wants to hear of each object that passes. It costs some time at each."""
    hold: float = 0.0
    """So many seconds must a state last before it is the answer, and an event."""
    zones: tuple[Zone, ...] = ()
    """They take the region's place, unless the task finds objects in it."""


@dataclass(frozen=True, eq=False)
class ProcessedFrame:
    frame: Frame
    region: Region
    result: Result
    fitted: FittedTask
    events: tuple[Occurrence, ...] = ()
    zone_pictures: Mapping[str, Picture] = field(default_factory=dict)
    states: Mapping[str | None, Result] = field(default_factory=dict)
    """The answers to act on: of each zone, or for None of the region, once a state has lasted there."""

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
        self._zone_stream: ZoneStream | None = None
        self._passages: Passages | None = None
        self._line: Line | None = None
        self._last: ProcessedFrame | None = None
        self._zones: Sequence[Zone] = ()
        self._holds: defaultdict[str | None, Hold] = defaultdict(Hold)
        self._told: dict[str | None, object] = {}
        """The state of each zone's last event."""

    @property
    def form(self) -> Form:
        return self._form

    def predict(self, frame: Frame, fitted: FittedTask, watch: Watch) -> Result:
        """From this frame alone. Any thread may call it."""
        if not (zones := watch.zones):
            return fitted.predict(frame, watch.region)
        if self._form.counts_objects:
            whole = fitted.predict(frame, watch.region)
            return combined(zones, {zone.name: objects_inside(zone, whole, frame) for zone in zones}, whole)
        answers = open_zone_stream(fitted).update(replace(frame, index=None), zones, _pictures(frame, zones))
        return replace(combined(zones, answers), frame=frame.index)

    def update(self, frame: Frame, fitted: FittedTask, watch: Watch) -> ProcessedFrame:
        """The same frame may come again, under another fit or region. It then has no events."""
        last, events, zones = self._last, list[Occurrence](), watch.zones
        if last and not (frame is last.frame or _follows(frame, last.frame)):
            events += self._unfinished()
            self._stream = self._passages = None
            self._line = self._line and Line(self._line.ends, _aspect(last.frame))
            self._holds.clear()
        is_new, pictures = not last or frame is not last.frame, _pictures(frame, zones)
        edited, self._zones = not last or fitted is not last.fitted or zones != self._zones, zones

        def held(zone: str | None, result: Result) -> Result:
            return self._holds[zone].answer(result, frame.time, 0 if frame.still else watch.hold, edited=edited)

        if zones and not self._form.counts_objects:
            self._zone_stream, self._passages = open_zone_stream(fitted, self._zone_stream), None
            answers, region, whole = self._zone_stream.update(frame, zones, pictures), WHOLE_FRAME, None
        else:
            region, whole = watch.region, self._in_region(frame, fitted, watch, events, is_new=is_new)
            answers = {zone.name: objects_inside(zone, whole, frame) for zone in zones}
        if zones or whole is None:
            result = combined(zones, {name: held(name, answer) for name, answer in answers.items()}, whole)
        else:
            result = whole if self._form.momentary else held(None, whole)
        if not frame.still:
            result = self._with_crossings(result)
        states: dict[str | None, Result] = {
            name: answer for name, answer in (result.zones or {None: result}).items() if self._holds[name].has_lasted
        }
        if is_new and not self._form.momentary:
            events += self._changes(result, states)
        self._last = ProcessedFrame(frame, region, result, fitted, tuple(events), pictures, states)
        return self._last

    def finish(self) -> ProcessedFrame | None:
        """The source has ended, or is lost. Returns its last frame, with the objects that were still on their way.

        A zone is a fixed place, so it is no event if the next picture finds it as it was.
        """
        self._holds.clear()
        self._told.pop(None, None)
        return self._last and replace(self._last, events=self._unfinished())

    def lost(self, source: str, zones: Sequence[Zone] = ()) -> Result:
        """What stands in for the answer while there is no picture. Any thread may call it."""
        last = self._last
        result = Result(source, None, self._form.prediction(), LOST, numbers=last.result.numbers if last else {})
        if zones:
            whole = result if self._form.counts_objects else None
            result = combined(zones, dict.fromkeys((zone.name for zone in zones), result), whole)
        return self._with_totals(result) if self._form.momentary else self._with_crossings(result)

    def _in_region(
        self, frame: Frame, fitted: FittedTask, watch: Watch, events: list[Occurrence], *, is_new: bool
    ) -> Result:
        """It adds the crossings and the objects that have passed to the events."""
        if watch.line != (self._line and self._line.ends):
            self._line = watch.line and Line(watch.line, _aspect(frame))
            self.counts.crossed.clear()
        if not (watch.objects and self._passages and self._passages.region == watch.region):
            self._passages = Passages(watch.region) if watch.objects and not self._form.momentary else None

        self._stream = fitted.open_stream(self._stream)
        result = self._stream.update(frame, watch.region)
        if self._line and not frame.still:
            self.counts.add(crossed := list(self._line.crossings(frame, result)) if is_new else [])
            events += crossed
            result = replace(result, shapes=replace(result.shapes, line=watch.line))
        if is_new and self._passages:
            self.counts.add(passed := list(map(ObjectPassed, self._passages.update(frame, result, fitted))))
            events += passed
        if self._form.momentary:
            if is_new and result.prediction.label:
                self.counts.add([ObjectPassed(result)])
            result = self._with_totals(result)
            events += [ObjectPassed(result)] if is_new and result.prediction.label else []
        return result

    def _changes(self, result: Result, states: Mapping[str | None, Result]) -> list[StateChanged]:
        now = {zone: answer.state for zone, answer in states.items()}
        if result.prediction.failed is not None and len(states) == len(result.zones):
            now[None] = result.prediction.failed
        changed = [zone for zone, state in now.items() if self._told.get(zone) != state]
        self._told = {zone: state for zone, state in self._told.items() if zone in (None, *result.zones)} | now
        return [StateChanged(states.get(zone, result), zone) for zone in changed]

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


def _pictures(frame: Frame, zones: Sequence[Zone]) -> dict[str, Picture]:
    return {zone.name: frame.within(zone.region) for zone in zones}
