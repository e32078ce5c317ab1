"""Where predictions go besides the screen."""

from collections.abc import Iterable
from pathlib import Path

from ...core.errors import FewcamError, UsageError
from ...core.pictures.video import Frame
from ...core.recognition.prediction import Prediction
from .addresses import is_url, without_secrets


def parse_output(target: str) -> str:
    """The target as a project stores it, which means the same from any folder."""
    if is_url(target) or not target.lower().endswith(".jsonl"):
        raise UsageError(f"Cannot send answers to {without_secrets(target)}. Give a file whose name ends in .jsonl.")
    return str(Path(target).expanduser().absolute())


class Outputs:
    """Adds to the end of each file. It holds none open, so a reader may move or empty one at any time."""

    def __init__(self, targets: Iterable[str] = ()) -> None:
        self.targets = tuple(dict.fromkeys(map(parse_output, targets)))
        self._append("")

    def send(self, prediction: Prediction, frame: Frame) -> None:
        self._append(prediction.json_line(frame.source, frame.index) + "\n")

    def _append(self, text: str) -> None:
        for target in self.targets:
            try:
                with Path(target).open("ab") as file:
                    file.write(text.encode())
            except OSError as error:
                raise FewcamError(f"Cannot write answers to {target}: {error.strerror}.") from error
