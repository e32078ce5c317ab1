"""What the history keeps of each frame: its events, with each thing counted once, and the pictures in doubt."""

import io
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import numpy as np
from PIL import Image

from ..arrays import Picture
from ..boxes import Box, clipped
from ..events.kinds import Crossed, ObjectPassed, StateChanged
from ..pictures.miniature import ChangeDetector
from ..pictures.stills import MAX_SHOT_SIDE
from ..pipeline import ProcessedFrame
from ..results import Form, FoundObject, Result
from ..tasks.interface import HasHeads
from .doubt import WORTH_KEEPING, doubt_of
from .entries import Doubt, Entry, Record, State

DOUBT_SECONDS, DOUBT_INTERVAL = 1.0, 5.0
"""In a stream, a doubt must last so long to be kept, and a zone's next comes so much later at the soonest."""
FORGOTTEN_SECONDS = 5.0


def sees_objects_pass(form: Form) -> bool:
    """Whether the task's answers are about things that come and go, which it counts or gives a verdict."""
    return "counts" in form.empty or not form.graded


@dataclass
class _Doubting:
    since: float = math.inf
    kept_at: float = -math.inf
    changes: ChangeDetector = field(default_factory=ChangeDetector)


class Observer:
    """One thing that passes also changes the state, and may cross the line. Only one of these is kept.

    That is its crossing where there is a line, else its passage where objects are counted, else the changed state.
    A zone's states are always kept, and so is the verdict on the zones.
    """

    def __init__(self, states: Mapping[str | None, Any]) -> None:
        """`states` are those that were stored last."""
        self._states = dict(states)
        self._doubting: defaultdict[str | None, _Doubting] = defaultdict(_Doubting)
        self._sightings: dict[int, tuple[float, FoundObject, ProcessedFrame]] = {}
        """By track: when it was last seen, and its surest sighting. Once it has passed, it may be out of view."""
        self._last: ProcessedFrame | None = None
        self._jpegs: dict[tuple[int, str | None], bytes] = {}

    def records(self, processed: ProcessedFrame, objects: bool, now: datetime) -> list[Record]:
        is_new, self._last = not self._last or self._last.frame is not processed.frame, processed
        self._jpegs, has_line = {}, processed.result.shapes.line is not None
        zones, records = processed.result.zones, list[Record]()
        has_verdict = processed.result.prediction.failed is not None
        if is_new:
            self._follow_tracks(processed)
        for event in processed.events:
            match event:
                case Crossed(number, direction):
                    records.append(self._crossing(processed, number, direction, now))
                case ObjectPassed(result) if not has_line:
                    records.append(self._object(processed, result, now))
                case StateChanged(result, zone) if zone is not None:
                    records += self._state(processed, result, zone, now)
                case StateChanged(result) if not processed.frame.still and (has_verdict or not (objects or has_line)):
                    records += self._state(processed, result, None, now)
        if is_new and processed.frame.still and (has_verdict or not (objects or zones)):
            records += self._state(processed, processed.result, None, now)
        backgrounds = processed.fitted.classifier.support.backgrounds if isinstance(processed.fitted, HasHeads) else ()
        for zone, answer in (zones or {None: processed.result}).items() if is_new else ():
            if self._is_worth_asking(processed, zone, doubt := doubt_of(answer.prediction, backgrounds)):
                records.append(Doubt(now, zone, answer.prediction.label, doubt, self._jpeg(processed, zone)))
        return records

    def _state(self, processed: ProcessedFrame, result: Result, zone: str | None, now: datetime) -> Iterator[Record]:
        """A state that was stored last is no news, as after a restart. Each still picture is a thing of its own."""
        prediction, is_still = result.prediction, processed.frame.still and zone is None
        before = self._states.get(zone, {"shown": None})
        shown = _shown(result)
        shown = [shown, result.source] if is_still else shown
        if shown == before["shown"]:
            return
        # A zone that was blocked for a while is still in the state that it was counted in.
        is_blocked = zone is not None and prediction.label is None and prediction.form.graded
        counted = before.get("counted") if is_blocked else [result.class_number or prediction.label]
        self._states[zone] = state = {"shown": shown, "counted": counted}
        yield State(zone, state)
        if isinstance(shown, dict):
            earlier = before["shown"] if isinstance(before["shown"], dict) else {}
            for name, count in shown.items():
                if change := count - earlier.get(name, 0):
                    score = max((each.score for each in prediction.objects or () if each.label == name), default=None)
                    entry = self._entry(processed, result, zone, now)
                    yield replace(entry, label=name, score=score, amount=max(change, 0))
        else:
            is_counted = is_still or (prediction.label is not None and counted != before.get("counted"))
            yield replace(self._entry(processed, result, zone, now), amount=int(is_counted))

    def _object(self, processed: ProcessedFrame, result: Result, now: datetime) -> Entry:
        if result.prediction.counts is None or not result.prediction.objects:
            return self._entry(processed, result, None, now)
        found = result.prediction.objects[0]
        _, seen, surest = self._sightings.get(found.track or 0, (0, found, processed))
        boxes = _boxes(surest, _first(seen, found.label, surest))
        return replace(self._entry(surest, result, None, now), score=found.score, boxes=boxes)

    def _crossing(self, processed: ProcessedFrame, number: int, direction: str, now: datetime) -> Entry:
        """Of the objects of its class, the one that has just crossed is the nearest to the line."""
        result = replace(processed.result, zones={})
        start, end = np.reshape(result.shapes.line or (), (2, 2))
        normal = (end - start)[::-1] * (1, -1)

        def distance(found: FoundObject) -> float:
            return abs((np.reshape(processed.frame.shares_of(found.box), (2, 2)).mean(axis=0) - start) @ normal)

        label = next((name for name, each in result.numbers.items() if each == number), None)
        found = min((o for o in result.prediction.objects or () if o.number == number), key=distance, default=None)
        alone = replace(result, prediction=replace(result.prediction, values={"objects": [found] if found else []}))
        boxes = _boxes(processed, _first(found, found.label, processed)) if found else ()
        entry = self._entry(processed, alone, None, now)
        return replace(entry, label=label, score=found and found.score, direction=direction, boxes=boxes)

    def _entry(self, processed: ProcessedFrame, result: Result, zone: str | None, now: datetime) -> Entry:
        prediction, plain = result.prediction, result.as_dict()
        # Each zone has events of its own, so a verdict on them all only names those that failed.
        values = {name: plain[name] for name in (["failed"] if result.zones else prediction.values) if name in plain}
        return Entry(
            now,
            zone,
            prediction.label,
            prediction.scores.get(prediction.label or "", prediction.score),
            {"source": result.source, "frame": result.frame, "values": values},
            boxes=_boxes(processed, list(prediction.objects or ())) if zone is None and not result.zones else (),
            jpeg=self._jpeg(processed, zone),
        )

    def _follow_tracks(self, processed: ProcessedFrame) -> None:
        time = processed.frame.time
        sightings = {track: each for track, each in self._sightings.items() if 0 <= time - each[0] < FORGOTTEN_SECONDS}
        for found in processed.result.prediction.objects or ():
            if found.track:
                known = sightings.get(found.track)
                sightings[found.track] = (
                    (time, *known[1:]) if known and known[1].score >= found.score else (time, found, processed)
                )
        self._sightings = sightings

    def _is_worth_asking(self, processed: ProcessedFrame, zone: str | None, doubt: float) -> bool:
        """Not while something is only moving into view, and not for a picture like the last that was kept."""
        doubting, time = self._doubting[zone], processed.frame.time
        if doubt < WORTH_KEEPING:
            doubting.since = math.inf
            return False
        doubting.since = min(doubting.since, time)
        is_due = time >= doubting.since + DOUBT_SECONDS and not 0 <= time - doubting.kept_at < DOUBT_INTERVAL
        has_event = any(isinstance(event, ObjectPassed) for event in processed.events)
        if not (processed.frame.still or is_due or has_event):
            return False
        doubting.kept_at = time
        return doubting.changes.has_changed(processed.picture_of(zone))

    def _jpeg(self, processed: ProcessedFrame, zone: str | None) -> bytes:
        if (key := (id(processed), zone)) not in self._jpegs:
            self._jpegs[key] = encode(processed.picture_of(zone))
        return self._jpegs[key]


def encode(picture: Picture) -> bytes:
    """Good enough to be taught, at a third of a shot's size."""
    image, buffer = Image.fromarray(picture), io.BytesIO()
    image.thumbnail((MAX_SHOT_SIDE, MAX_SHOT_SIDE), Image.Resampling.BILINEAR)
    image.save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


def _shown(result: Result) -> object:
    """A state, as JSON. A class goes by its number, which outlasts a renaming."""
    prediction = result.prediction
    if prediction.failed is not None:
        return [prediction.label, *prediction.failed]
    return [result.class_number or prediction.label] if prediction.counts is None else dict(prediction.counts)


def _first(found: FoundObject, label: str, processed: ProcessedFrame) -> list[FoundObject]:
    others = (each for each in processed.result.prediction.objects or () if each is not found and each != found)
    return [replace(found, label=label), *others]


def _boxes(processed: ProcessedFrame, objects: list[FoundObject]) -> tuple[Box[str], ...]:
    """From the frame's own pixels to shares of the region's picture."""
    if not objects:
        return ()
    frame, size = processed.frame, processed.picture.shape[1::-1]
    pixels = np.reshape([frame.shares_of(found.box) for found in objects], (-1, 2, 2)) * frame.pixels.shape[1::-1]
    shares = ((pixels - frame.origin_of(processed.region)) / size).round(4)
    return tuple(Box(found.label, box) for found, each in zip(objects, shares, strict=True) if (box := clipped(each)))
