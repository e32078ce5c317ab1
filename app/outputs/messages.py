"""One answer, and its form for each kind of receiver."""

import csv
import io
import itertools
import json
import time
from dataclasses import dataclass, field, replace
from datetime import datetime

from pythonosc.osc_message_builder import OscMessageBuilder

from ...core.tasks.result import Prediction
from ...core.text import as_cell

NONE, LOST = 0, -1
CSV_HEADER = "\ufefftime,source,frame,class,label,best,score,familiarity\r\n".encode()
"""Without the mark, Excel garbles accents."""

MAX_SERIAL_LINE = 63
"""An Arduino's serial buffer holds no more."""


@dataclass(frozen=True)
class Message:
    number: int
    """The class's, or `NONE`, or `LOST`."""
    prediction: Prediction
    source: str
    frame: int | None = None
    requested: bool = False
    made: float = field(default_factory=time.monotonic)
    when: datetime = field(default_factory=datetime.now)

    @property
    def passing(self) -> bool:
        """Whether a later message makes it worthless, as it does the answer for a stream's frame."""
        return self.frame is not None and not self.requested

    @property
    def score(self) -> float:
        """Of the label, so 0 without one."""
        return self.prediction.score if self.prediction.label else 0.0

    def as_requested(self) -> "Message":
        return replace(self, requested=True, when=datetime.now())

    def json_line(self) -> bytes:
        """As `predict --json` prints it. Each line is a picture's, so a lost camera has none."""
        return b"" if self.number == LOST else f"{self.prediction.json_line(self.source, self.frame)}\n".encode()

    def csv_line(self) -> bytes:
        answer, line = self.prediction, io.StringIO()
        figures = [f"{answer.score:.4f}", f"{answer.familiarity:.4f}"] if answer.best else ["", ""]
        when = self.when.isoformat(" ", "milliseconds")
        cells = [when, self.source, self.frame, self.number, answer.label, answer.best, *figures]
        csv.writer(line).writerow(map(as_cell, cells))
        return line.getvalue().encode(errors="backslashreplace")

    def mqtt_payload(self) -> str:
        return json.dumps({**self.prediction.as_dict(self.source, self.frame), "class": self.number})

    def osc_packet(self, address: str) -> bytes:
        builder = OscMessageBuilder(address)
        values = self.number, self.score, self.prediction.label or "", self.prediction.familiarity or 0.0
        for value, kind in zip(values, "ifsf", strict=True):
            builder.add_arg(value, kind)
        return builder.build().dgram

    def serial_line(self) -> bytes:
        """A long name is cut between characters, and never inside an escape."""
        parts = [f"{self.number},{self.score:.2f},", *(self.prediction.label or "")]
        starts = itertools.accumulate(part.encode("unicode_escape") for part in parts)
        return max((start for start in starts if len(start) < MAX_SERIAL_LINE), key=len) + b"\n"
