"""The user's preferences file, which nobody else can read, and the whole addresses in it.

A project holds an address without its secrets. If that leaves out a query, a random tag stands for it, so that two
addresses of one camera stay apart, and the project can be moved or renamed.
"""

import contextlib
import json
import os
import re
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
import platformdirs

from ..core.errors import FewcamError
from ..core.files import replacing
from .addresses import is_url, split_login, without_secrets

_TAG = r"#private-[0-9a-f]{8}$"


def preferences_file() -> Path:
    folder = os.environ.get("FEWCAM_HOME") or platformdirs.user_config_path("fewcam", appauthor=False)
    return Path(folder) / "preferences.json"


def read() -> dict[str, Any]:
    """Empty, where there is no usable file."""
    try:
        return dict(json.loads(preferences_file().read_text("utf-8-sig")))
    except (OSError, ValueError, TypeError):
        return {}


@contextlib.contextmanager
def editing() -> Iterator[dict[str, Any]]:
    """What is in the file now, to be changed and saved. Another fewcam waits its turn."""
    path = preferences_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(path.with_suffix(".lock"), timeout=10), replacing(path) as scratch:
            yield (stored := read())
            scratch.touch(0o600)
            scratch.write_text(json.dumps(stored, indent=1))
    except OSError as error:
        raise FewcamError(f"Cannot save the preferences in {path}: {error.strerror or error}.") from error


def keep_address(whole: str) -> str:
    """Returns what a project may store in its place."""
    if not is_private(whole):
        return whole
    with editing() as stored:
        kept, name = stored.setdefault("addresses", {}), without_secrets(whole)
        if name != split_login(whole)[0]:
            name = next((key for key in kept if kept[key] == whole), f"{name}#private-{secrets.token_hex(4)}")
        kept[name] = whole
    return name


def keep_login(address: str, whole: str) -> None:
    """For an output, whose query holds nothing but fewcam's own options."""
    if whole != whole_address(address):
        with editing() as stored:
            stored.setdefault("addresses", {})[address] = whole


def is_private(address: str) -> bool:
    """Whether it holds anything that a project must not. An action's `?name={label}` has no value yet."""
    plain = re.sub(rf"{_TAG}|\?\w+=\{{label\}}$", "", address)
    return is_url(address) and without_secrets(plain) != plain


def whole_address(address: str) -> str:
    """What a project's address stands for. Any other comes back as it is."""
    whole = read().get("addresses", {}).get(address, address)
    if re.search(_TAG, whole):
        raise FewcamError(
            f"The project holds only the start of the address {without_secrets(address)}. "
            "The rest stayed on the computer where it was given, so give the whole address again."
        )
    return whole
