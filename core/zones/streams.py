"""Putting a task's question to each zone."""

from collections.abc import Mapping, Sequence

from ..arrays import Picture
from ..pictures.frame import Frame
from ..pictures.zone import Points, Zone
from ..results import Result
from ..tasks.interface import FittedTask, JudgesZones, TaskStream, ZoneStream


def open_zone_stream(fitted: FittedTask, previous: ZoneStream | None = None) -> ZoneStream:
    """The task's own, if it has one. Otherwise each zone is a region, with a stream to itself."""
    if isinstance(fitted, JudgesZones) and (own := fitted.open_zone_stream(previous)):
        return own
    return _StreamForEachZone(fitted, previous.streams if isinstance(previous, _StreamForEachZone) else {})


class _StreamForEachZone:
    def __init__(self, fitted: FittedTask, streams: Mapping[Points, TaskStream]) -> None:
        self._fitted, self.streams = fitted, streams

    def update(self, frame: Frame, zones: Sequence[Zone], pictures: Mapping[str, Picture]) -> dict[str, Result]:
        if frame.still:
            return {zone.name: _limited(zone, self._fitted.predict(frame, zone.region)) for zone in zones}
        self.streams = {zone.points: self._fitted.open_stream(self.streams.get(zone.points)) for zone in zones}
        return {zone.name: _limited(zone, self.streams[zone.points].update(frame, zone.region)) for zone in zones}


def _limited(zone: Zone, result: Result) -> Result:
    return result if zone.allows(result.class_number) else result.without_label()
