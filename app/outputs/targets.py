"""An output, as the user writes it."""

import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from ...core.errors import UsageError
from ..addresses import credentials, is_url, split_login, without_secrets

Kind = Literal["jsonl", "csv", "osc", "mqtt", "serial"]
MODES = ("every", "changes", "request", "objects")
FORMS = "FILE.jsonl, FILE.csv, osc://host:port, mqtt://host/topic, mqtts://host/topic or serial:PORT"


@dataclass(frozen=True)
class Target:
    kind: Kind
    address: str
    """What a project stores. It means the same from any folder, and never holds a password."""
    place: str
    """A file, a serial port or a host."""
    send: str = "every"
    port: int = 0
    topic: str = ""
    """Or the OSC address."""
    login: tuple[str, str] | None = field(default=None, repr=False)
    baud: int = 115_200
    wait: float = 2.0
    """For a board that resets when its port is opened, and hears nothing until it has started."""
    status: bool = True
    """Whether a broker also gets the retained state, the availability and Home Assistant's discovery."""
    encrypted: bool = False

    @property
    def whole_address(self) -> str:
        login = ":".join(quote(part, safe="") for part in self.login) + "@" if self.login else ""
        return self.address.replace("://", f"://{login}", 1)

    @property
    def is_file(self) -> bool:
        return self.kind in ("jsonl", "csv")

    @property
    def title(self) -> str:
        return self.place if self.is_file or self.kind == "serial" else self.address.partition("?")[0]


def parse_target(text: str, send: str | None = None) -> Target:
    """`send` is for a target that does not say itself. Nothing is opened."""
    match = re.fullmatch(r"(.*)\?([\w-]+=[^?@/]*)", text.strip(), re.DOTALL)
    base, query = match.groups() if match else (text.strip(), "")
    options = dict(parse_qsl(query, keep_blank_values=True))
    if send and send != "every":
        options.setdefault("send", send)
    try:
        return _target(base, options)
    except ValueError as error:
        raise UsageError(f"Cannot send answers to {without_secrets(text)}: {error}.") from error


def _target(base: str, options: dict[str, str]) -> Target:
    serial = base.lower().startswith("serial:")
    known = ("send", "baud", "wait") if serial else ("send", "status") if re.match("(?i)mqtts?:", base) else ("send",)
    if unknown := options.keys() - set(known):
        raise ValueError(f"it has no option {min(unknown)}, only {', '.join(known)}")
    if (send := options.get("send", "every")) not in MODES:
        raise ValueError("send must be every, changes, request or objects")
    query = f"?{urlencode(sorted(options.items()))}" if options else ""
    if serial:
        if not (port := base[len("serial:") :].removeprefix("//")):
            raise ValueError("name the port, as in serial:/dev/ttyACM0 or serial:COM3. `fewcam doctor` lists them")
        baud, wait = _number(options, "baud", Target.baud, 50, 12_000_000), _number(options, "wait", Target.wait, 0, 60)
        return Target("serial", f"serial:{port}{query}", port, send, baud=int(baud), wait=wait)
    if is_url(base):
        if (status := options.get("status", "on")) not in ("on", "off"):
            raise ValueError("status must be on or off")
        return replace(_network_target(base, query, send), status=status == "on")
    if not base.lower().endswith((".jsonl", ".csv")):
        raise ValueError(f"an output is {FORMS}")
    path = str(Path(base).expanduser().absolute())
    return Target("csv" if path.lower().endswith(".csv") else "jsonl", path + query, path, send)


def _network_target(text: str, query: str, send: str) -> Target:
    base, login = split_login(text)
    url = urlsplit(base, allow_fragments=False)
    if url.scheme not in ("osc", "mqtt", "mqtts") or not url.hostname or "?" in base:
        raise ValueError(f"an output is {FORMS}")
    url.hostname.encode("idna")  # What cannot be a host's name is refused now, and not at each attempt.
    if not re.fullmatch(r"(\[.*\]|[^:]*)(:\d{1,5})?", url.netloc):
        raise ValueError("its port must be a number up to 65535")
    if url.scheme == "osc":
        topic = url.path.rstrip("/") or "/fewcam"
        if not url.port or not re.fullmatch(r"(/[\w.~-]+)+", topic, re.ASCII):
            raise ValueError("write it as osc://host:port, or as osc://host:port/some/address")
        return Target("osc", base + query, url.hostname, send, url.port, topic)
    topic = unquote(url.path[1:])
    if not topic or re.search(r"[+#\0]", topic):
        raise ValueError("it needs a topic with no + or # in it, as in mqtt://host/fewcam")
    encrypted = url.scheme == "mqtts"
    port = url.port or (8883 if encrypted else 1883)
    return Target("mqtt", base + query, url.hostname, send, port, topic, credentials(login), encrypted=encrypted)


def _number(options: dict[str, str], name: str, default: float, low: float, high: float) -> float:
    text = options.get(name, str(default))
    number = float(text) if re.fullmatch(r"\d+(\.\d+)?", text) else math.nan
    if not low <= number <= high:
        raise ValueError(f"{name} must be a number from {low} to {high}")
    return number
