"""What is asked of a camera, as its address says it: `camera:NAME?size=1920x1080&focus=lock`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ...core.errors import UsageError

DEFAULT_SIZE = (1280, 720)
LOCKS = ("exposure", "focus", "white-balance")


@dataclass(frozen=True)
class CameraSettings:
    wanted: str
    """An index, a name or a part of one."""
    size: tuple[int, int] = DEFAULT_SIZE
    locks: Mapping[str, float | None] = field(default_factory=dict)
    """In the driver's own units. None holds whatever the camera settles on."""

    @property
    def address(self) -> str:
        options = ["size={}x{}".format(*self.size)] if self.size != DEFAULT_SIZE else []
        options += [f"{name}={'lock' if value is None else f'{value:.10g}'}" for name, value in self.locks.items()]
        return f"camera:{self.wanted}" + (f"?{'&'.join(options)}" if options else "")

    def locking(self, name: str, locked: bool) -> "CameraSettings":
        others = {other: value for other, value in self.locks.items() if other != name}
        return replace(self, locks={**others, name: None} if locked else others)


def parse_camera(address: str) -> CameraSettings:
    text = address.removeprefix("camera:")
    wanted, _, query = text.rpartition("?") if re.search(r"\?[\w-]+=", text) else (text, "", "")
    if not wanted.strip():
        raise UsageError("Say which camera, as in camera:0 or camera:NAME.")
    size, locks = DEFAULT_SIZE, {}
    for option in filter(None, query.split("&")):
        name, _, value = option.partition("=")
        if name == "size" and (match := re.fullmatch(r"([1-9]\d{1,3})[x×]([1-9]\d{1,3})", value)):
            size = int(match[1]), int(match[2])
        elif name in LOCKS and re.fullmatch(r"lock|-?\d{1,10}(\.\d+)?", value):
            locks[name] = None if value == "lock" else float(value)
        else:
            choices = "size=1920x1080, and exposure, focus or white-balance, each =lock or a number"
            raise UsageError(f"A camera cannot take {option}. It takes {choices}.")
    return CameraSettings(wanted.strip(), size, locks)
