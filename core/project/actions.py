"""What is to happen when a class arrives. It is only data: nothing here runs anything."""

import json
import re
from dataclasses import asdict, dataclass, fields
from urllib.parse import urlsplit

from ..errors import ProjectError

SOUNDS = "beep", "chime", "buzz", "fanfare"
"""Those that come with fewcam. Any other is named by the digest of its bytes, as a picture is."""
MODIFIERS = "shift", "ctrl", "alt", "cmd"
NAMED_KEYS = (
    *("space", "enter", "left", "right", "up", "down", "tab", "esc", "backspace", "delete"),
    *("home", "end", "page_up", "page_down", *(f"f{number}" for number in range(1, 13)), *MODIFIERS),
)
MAX_REST = 3600.0


@dataclass(frozen=True)
class Actions:
    sound: str = ""
    say: bool = False
    picture: str = ""
    key: str = ""
    """A character or a named key, after any modifiers, as in `ctrl+z`."""
    hold: bool = False
    """Whether the key stays down until the class leaves."""
    address: str = ""
    post: bool = False
    save_frame: bool = False
    min_score: float = 0.7
    rest: float = 1.0
    """Seconds before it may fire again."""
    each_object: bool = False
    """Whether it fires once for each object that passes, whatever `min_score`, `rest` and `hold` say."""

    def __post_init__(self) -> None:
        for name in ("min_score", "rest"):
            object.__setattr__(self, name, float(getattr(self, name)))
        if self.key and not keys_of(self.key):
            raise ProjectError(
                f"There is no key called “{self.key}”. Give a character, or a name such as space or left."
            )
        if self.address and not _is_web_address(self.address):
            raise ProjectError("A web address starts with http:// or https://, and holds no spaces and no password.")
        if not (0 <= self.min_score <= 1 and 0 <= self.rest <= MAX_REST):
            raise ProjectError(
                f"The least confidence is from 0 to 1, and the rest time from 0 to {MAX_REST:.0f} seconds."
            )

    @property
    def needing_consent(self) -> list[str]:
        """In words, those that reach beyond fewcam."""
        return [
            *[f"press {self.key}"] * bool(self.key),
            *[f"call {self.address}"] * bool(self.address),
            *["save frames beside the project"] * self.save_frame,
        ]

    @property
    def summary(self) -> str:
        key = f"{'hold' if self.hold else 'press'} {self.key}"
        parts = {
            "sound": self.sound,
            "say": self.say,
            "picture": self.picture,
            key: self.key,
            "call": self.address,
            "save": self.save_frame,
        }
        return ", ".join(word for word, chosen in parts.items() if chosen)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str) -> "Actions":
        """What fewcam would not have written is left out, since the shots matter more."""
        try:
            stored = json.loads(text)
            return Actions(
                **{each.name: stored[each.name] for each in fields(Actions) if type(stored.get(each.name)) is each.type}
            )
        except (ValueError, TypeError, AttributeError, ProjectError):
            return Actions()


def keys_of(text: str) -> list[str]:
    """In the order in which they go down. Empty where the text names none."""
    match = re.fullmatch(rf"((?:(?:{'|'.join(MODIFIERS)})\+)*)([^\s\x00-\x1f]|{'|'.join(NAMED_KEYS)})", text)
    return [*match[1].split("+")[:-1], match[2]] if match else []


def _is_web_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        return (
            url.scheme in ("http", "https")
            and bool(url.hostname)
            and url.port != 0
            and "@" not in url.netloc
            and not re.search(r"[\s\x00-\x1f]", text)
        )
    except ValueError:
        return False
