"""One answer, and its form for each kind of receiver."""

import csv
import io
import itertools
import json
import time
from dataclasses import dataclass, field, replace
from datetime import datetime

from pythonosc.osc_message_builder import OscMessageBuilder

from ...core.tasks.result import FrameResult
from ...core.text import as_cell

LOST = -1
"""The class number while the camera is lost."""
CSV_HEADER = "\ufefftime,source,frame,class,label,best,score,familiarity\r\n".encode()
"""Without the mark, Excel garbles accents."""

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
    def score(self) -> float:
        """Of the label, so 0 without one."""
        return self.result.prediction.score if self.result.prediction.label else 0.0

    def as_requested(self) -> "Message":
        return replace(self, requested=True, made=time.monotonic(), when=datetime.now())

    def json_line(self) -> bytes:
        """As `predict --json` prints it. Each line is a picture's, so a lost camera has none."""
        return b"" if self.result.class_number == LOST else f"{self.result.json_line()}\n".encode()

    def csv_line(self) -> bytes:
        result, answer, line = self.result, self.result.prediction, io.StringIO()
        figures = [f"{answer.score:.4f}", f"{answer.familiarity:.4f}"] if answer.best else ["", ""]
        when = self.when.isoformat(" ", "milliseconds")
        cells = [when, result.source, result.frame, result.class_number, answer.label, answer.best, *figures]
        csv.writer(line).writerow(map(as_cell, cells))
        return line.getvalue().encode(errors="backslashreplace")

    def mqtt_payload(self) -> str:
        return json.dumps({**self.result.as_dict(), "class": self.result.class_number})

    def osc_packet(self, address: str) -> bytes:
        builder, answer = OscMessageBuilder(address), self.result.prediction
        values = self.result.class_number, self.score, answer.label or "", answer.familiarity or 0.0
        for value, kind in zip(values, "ifsf", strict=True):
            builder.add_arg(value, kind)
        return builder.build().dgram

    def serial_line(self) -> bytes:
        """A long name is cut between characters, and never inside an escape."""
        parts = [f"{self.result.class_number},{self.score:.2f},", *(self.result.prediction.label or "")]
        starts = itertools.accumulate(part.encode("unicode_escape") for part in parts)
        return max((start for start in starts if len(start) < MAX_SERIAL_LINE), key=len) + b"\n"
