"""One answer, and its form for each kind of receiver."""

import csv
import io
import itertools
import json
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime

from pythonosc.osc_message_builder import OscMessageBuilder

from ...core.tasks.result import FrameResult
from ...core.text import as_cell

LOST = -1
"""The class number while the camera is lost."""
CSV_HEADER = "\ufefftime,source,frame,class,label,best,score,familiarity"
"""Without the mark, Excel garbles accents."""
ADDED_KEYS = {"classify": (), "detect": ("counts", "objects", "crossings"), "inspect": ("anomaly", "objects")}

MAX_SERIAL_LINE = 63
"""An Arduino's serial buffer holds no more."""


@dataclass(frozen=True)
class Message:
    result: FrameResult
    requested: bool = False
    made: float = field(default_factory=time.monotonic)
    when: datetime = field(default_factory=datetime.now)

    @property
    def transient(self) -> bool:
        """Whether a later message makes it worthless, as it does the answer for a stream's frame."""
        return self.result.frame is not None and not self.requested

    @property
    def state(self) -> object:
        """Equal until something has changed. Among several objects, which is the surest changes for no reason."""
        said = self.result.prediction
        return (self.result.class_number, said.label) if said.counts is None else (said.counts, said.crossings)

    @property
    def score(self) -> float:
        """Of the label, so 0 without one."""
        return self.result.prediction.score if self.result.prediction.label else 0.0

    def as_requested(self) -> "Message":
        return replace(self, requested=True, made=time.monotonic(), when=datetime.now())

    def json_line(self) -> bytes:
        """As `predict --json` prints it. Each line is a picture's, so a lost camera has none."""
        return b"" if self.result.class_number == LOST else f"{self.result.json_line()}\n".encode()

    def csv_header(self) -> bytes:
        return (",".join([CSV_HEADER, *ADDED_KEYS[self.result.prediction.task]]) + "\r\n").encode()

    def csv_line(self) -> bytes:
        result, answer, line = self.result, self.result.prediction, io.StringIO()
        figures = [f"{answer.score:.4f}", f"{answer.familiarity:.4f}"] if answer.best else ["", ""]
        when = self.when.isoformat(" ", "milliseconds")
        cells = [when, result.source, result.frame, result.class_number, answer.label, answer.best, *figures]
        added = map(result.as_dict().get, ADDED_KEYS[answer.task])
        cells += [json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value for value in added]
        csv.writer(line).writerow(map(as_cell, cells))
        return line.getvalue().encode(errors="backslashreplace")

    def mqtt_payload(self) -> str:
        return json.dumps({**self.result.as_dict(), "class": self.result.class_number})

    def osc_packets(self, address: str) -> list[bytes]:
        """The one that every task has comes last, and so ends the frame."""
        answer = self.result.prediction
        return [
            *(_osc(f"{address}/count", "si", *pair) for pair in (answer.counts or {}).items()),
            *(
                _osc(f"{address}/crossings", "ssi", name, *pair)
                for name, ways in (answer.crossings or {}).items()
                for pair in ways.items()
            ),
            *(
                _osc(f"{address}/object", "ifsiiiii", each.number, each.score, each.label, *each.box, each.track or 0)
                for each in answer.objects or ()
            ),
            *([] if answer.anomaly is None else [_osc(f"{address}/anomaly", "f", answer.anomaly)]),
            _osc(address, "ifsf", self.result.class_number, self.score, answer.label or "", answer.familiarity or 0.0),
        ]

    def serial_line(self) -> bytes:
        """A long name is cut between characters, and never inside an escape. Other fields come whole or not at all."""
        answer, fields = self.result.prediction, []
        if answer.task != "classify":
            counts = Counter(each.number for each in answer.objects or ())
            fields = [",".join(f"{number}:{counts[number]}" for number in sorted(counts))]
            fields = fields if answer.anomaly is None else [f"{answer.anomaly:.2f}"]
            fields += [",".join(map(str, each.box)) for each in (answer.objects or ())[:1]]
        start = f"{self.result.class_number},{self.score:.2f},"
        end = _longest([b"", *(f"\t{each}".encode() for each in fields)], MAX_SERIAL_LINE - len(start))
        parts = [part.encode("unicode_escape") for part in (start, *(answer.label or ""))]
        return _longest(parts, MAX_SERIAL_LINE - len(end)) + end + b"\n"


def _longest(parts: list[bytes], room: int) -> bytes:
    return max((start for start in itertools.accumulate(parts) if len(start) < room), key=len)


def _osc(address: str, kinds: str, *values: str | float) -> bytes:
    builder = OscMessageBuilder(address)
    for value, kind in zip(values, kinds, strict=True):
        builder.add_arg(value, kind)
    return builder.build().dgram
