"""One answer, and its form for each kind of receiver."""

import csv
import io
import itertools
import json
import string
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from pythonosc.osc_message_builder import OscMessageBuilder

from ...core.results import LOST, FoundObject, Result
from ...core.text import as_cell

CSV_HEADER = "\ufefftime,source,frame,class,label,best,score,familiarity"
"""Without the mark, Excel garbles accents."""
OSC_NAMES = {"counts": "count", "objects": "object"}
"""Each entry of a table or a list is a message of its own."""

DIGITS = f"{string.digits}{string.ascii_lowercase}+"

MAX_SERIAL_LINE = 63
"""An Arduino's serial buffer holds no more."""


@dataclass(frozen=True)
class Message:
    result: Result
    requested: bool = False
    made: float = field(default_factory=time.monotonic)
    when: datetime = field(default_factory=datetime.now)

    @property
    def transient(self) -> bool:
        """Whether a later message makes it worthless, as it does the answer for a stream's frame."""
        return self.result.frame is not None and not self.requested

    @property
    def score(self) -> float:
        """Of the label, so 0 without one."""
        answer = self.result.prediction
        return answer.scores.get(answer.label, answer.score) if answer.label else 0.0

    @property
    def _common(self) -> tuple[int, float, str, float]:
        answer = self.result.prediction
        return self.result.class_number, float(self.score), answer.label or "", float(answer.familiarity or 0)

    def as_requested(self) -> "Message":
        return replace(self, requested=True, made=time.monotonic(), when=datetime.now())

    def json_line(self) -> bytes:
        """As `predict --json` prints it. Each line is a picture's, so a lost camera has none."""
        return b"" if self.result.class_number == LOST else f"{self.result.json_line()}\n".encode()

    def csv_header(self) -> bytes:
        return (",".join([CSV_HEADER, *self.result.prediction.form.columns]) + "\r\n").encode()

    def csv_line(self) -> bytes:
        result, answer, line = self.result, self.result.prediction, io.StringIO()
        figures = [f"{answer.score:.4f}", f"{answer.familiarity:.4f}"] if answer.best else ["", ""]
        when = self.when.isoformat(" ", "milliseconds")
        cells = [when, result.source, result.frame, result.class_number, answer.label, answer.best, *figures]
        zones = {
            name: each.counts if each.form.counts_objects else each.label for name, each in (answer.zones or {}).items()
        }
        added = map((result.as_dict() | {"zones": zones}).get, answer.form.columns)
        cells += [json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value for value in added]
        csv.writer(line).writerow(map(as_cell, cells))
        return line.getvalue().encode(errors="backslashreplace")

    def mqtt_payload(self) -> str:
        return json.dumps({**self.result.as_dict(), "class": self.result.class_number})

    def osc_packets(self, address: str) -> list[bytes]:
        """The one that every task has comes last, and so ends the frame."""
        answer = self.result.prediction
        added = (
            _osc(f"{address}/{OSC_NAMES.get(name, name)}", row)
            for name, value in answer.values.items()
            if name != "zones"
            for row in _rows(value)
        )
        zones = (
            packet
            for name, zone in self.result.zones.items()
            for packet in (
                *(_osc(f"{address}/zone/count", (name, *row)) for row in _rows(zone.prediction.counts)),
                _osc(f"{address}/zone", (name, *Message(zone)._common)),
            )
        )
        return [*zones, *added, _osc(address, self._common)]

    def serial_line(self) -> bytes:
        """A long name is cut between characters, and never inside an escape. Other fields come whole or not at all."""
        answer = self.result.prediction
        fields = [_serial_field(self.result, name) for name in answer.form.columns[:1]]
        fields += [",".join(map(str, each.box)) for each in (answer.objects or ())[:1]]
        start = f"{self.result.class_number},{self.score:.2f},"
        end = _longest([b"", *(f"\t{each}".encode() for each in fields)], MAX_SERIAL_LINE - len(start))
        parts = [part.encode("unicode_escape") for part in (start, *(answer.label or ""))]
        return _longest(parts, MAX_SERIAL_LINE - len(end)) + end + b"\n"


def _longest(parts: list[bytes], room: int) -> bytes:
    return max((start for start in itertools.accumulate(parts) if len(start) < room), key=len)


def _serial_field(result: Result, name: str) -> str:
    answer = result.prediction
    if name == "zones":  # One character each, so that the line has room for many.
        return "".join(map(_zone_digit, result.zones.values()))
    if name == "counts":  # By class number, which is shorter than a name.
        numbers = {**result.numbers, **{each.label: each.number for each in answer.objects or ()}}
        counts = sorted((numbers[each], count) for each, count in (answer.counts or {}).items() if count)
        return ",".join(f"{number}:{count}" for number, count in counts)
    cells = (cell for row in _rows(answer.values.get(name)) for cell in row)
    return ",".join(f"{cell:.2f}" if isinstance(cell, float) else ascii(cell).strip("'") for cell in cells)


def _zone_digit(zone: Result) -> str:
    """Its class's number, or how many objects it holds."""
    number = len(zone.prediction.objects or ()) if zone.prediction.form.counts_objects else zone.class_number
    return "-" if zone.class_number == LOST else DIGITS[min(number, len(DIGITS) - 1)]


def _rows(value: Any) -> list[tuple[Any, ...]]:
    """A named value as rows of numbers and texts."""
    match value:
        case None:
            return []
        case FoundObject():
            return [(value.number, value.score, value.label, *value.box, value.track or 0)]
        case Mapping():
            return [(key, *row) for key, each in value.items() for row in _rows(each)]
        case tuple() | list():
            return [row for each in value for row in _rows(each)]
    return [(value,)]


def _osc(address: str, row: Iterable[Any]) -> bytes:
    builder = OscMessageBuilder(address)
    for value in row:
        builder.add_arg(value)
    return builder.build().dgram
