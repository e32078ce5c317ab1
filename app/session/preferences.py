"""What belongs to the person at this computer rather than to a project."""

import os
import secrets
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import platformdirs

from ...core.errors import FewcamError
from ...core.files import replacing
from .. import private
from ..notices import Notify, reporting_errors

MAX_RECENT = 8


@dataclass(frozen=True)
class Preferences:
    recent: tuple[str, ...] = ()
    """Projects, the last one opened first."""
    agreed: tuple[str, ...] = ()
    """Stream addresses and outputs that this user has chosen or allowed, so that a project may use them unasked."""
    theme: str = "system"
    mirror: bool = False
    countdown: int = 0


class PreferenceStore:
    """Saves each change. One that cannot be saved is reported, and still holds until fewcam is closed."""

    def __init__(self, value: Preferences, notify: Notify) -> None:
        self.value, self._notify = value, notify

    def change(self, **changes: Any) -> None:
        if (value := replace(self.value, **changes)) != self.value:
            self.value = value
            with reporting_errors(self._notify):
                write_preferences(value)

    def add_recent(self, project: Path) -> None:
        self.change(recent=tuple(dict.fromkeys([str(project.resolve()), *self.value.recent]))[:MAX_RECENT])

    def agree_to(self, addresses: Iterable[str]) -> None:
        self.change(agreed=tuple(dict.fromkeys([*self.value.agreed, *addresses])))


def read_preferences() -> Preferences:
    """The defaults, where there is no usable file."""
    stored = private.read()
    try:
        return Preferences(
            **{name: type(default)(stored.get(name, default)) for name, default in vars(Preferences()).items()}
        )
    except (ValueError, TypeError):
        return Preferences()


def write_preferences(preferences: Preferences) -> None:
    with private.editing() as stored:
        agreed = dict.fromkeys([*read_preferences().agreed, *preferences.agreed])  # Also in another window.
        stored.update(asdict(preferences), agreed=list(agreed))


def projects_folder() -> Path:
    """Where a project goes when the user has named none."""
    return Path(os.environ.get("FEWCAM_HOME") or platformdirs.user_documents_path() / "fewcam")


def access_token() -> str:
    """What other devices and sites need to reach the server. It lasts until its file is deleted."""
    if token := os.environ.get("FEWCAM_TOKEN"):
        return token
    path = private.preferences_file().with_name("token")
    try:
        if not (path.exists() and path.read_text().strip()):
            with replacing(path) as scratch:
                scratch.touch(0o600)
                scratch.write_text(secrets.token_urlsafe(16))
        return path.read_text().strip()
    except OSError as error:
        raise FewcamError(f"Cannot keep the server's token in {path}: {error.strerror}. Set FEWCAM_TOKEN.") from error
